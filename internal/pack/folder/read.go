package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// ErrBinary reports a file that is not text in any encoding.
var ErrBinary = errors.New("the file is binary")

// sniffBytes is how much of a file is read to tell text from binary, as in git.
const sniffBytes = 8000

// An Encoding is that of the files that are not UTF-8 and have no byte order
// mark. With the zero value such files are errors.
type Encoding struct {
	name  string
	codec encoding.Encoding
}

// ParseEncoding looks an encoding up by any name that web browsers know it by.
func ParseEncoding(label string) (Encoding, error) {
	if label == "" {
		return Encoding{}, nil
	}
	codec, err := htmlindex.Get(label)
	if err != nil { // Python's spellings: latin-1, euc_kr
		if codec, err = htmlindex.Get(strings.NewReplacer("n-", "n", "_", "-").Replace(strings.ToLower(label))); err != nil {
			return Encoding{}, fmt.Errorf("unknown encoding %q; examples are windows-1252, iso-8859-2, shift_jis, gbk and euc-kr", label)
		}
	}
	name, err := htmlindex.Name(codec)
	switch {
	case err != nil || name == "utf-8":
		return Encoding{}, err
	case codec == encoding.Replacement:
		return Encoding{}, fmt.Errorf("the encoding %q cannot be read; convert the files to UTF-8", label)
	}
	return Encoding{name, codec}, nil
}

// Of returns the encoding to read data in, should it have no byte order mark.
// UTF-8 stays as it is. UTF-16 has NULs, and a 7-bit encoding only ASCII, so
// neither is taken for it.
func (e Encoding) Of(data []byte) encoding.Encoding {
	if e.codec == nil || utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 && (e.name != "iso-2022-jp" || !text.IsASCII(data)) {
		return encoding.Nop
	}
	return e.codec
}

// read returns the file's bytes, unless admit refuses it by its head and size.
func (f File) read(admit func(head []byte, size int64) error) (data []byte, err error) {
	unreadable := func(err error) error {
		return fmt.Errorf("cannot read it: %w; make it readable, or drop it with --exclude", withoutPath(err))
	}
	file, info, err := textfile.Open(f.Source)
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	head := make([]byte, min(info.Size(), sniffBytes))
	if _, err := io.ReadFull(file, head); err != nil {
		return nil, unreadable(err)
	}
	if err := admit(head, info.Size()); err != nil || int64(len(head)) == info.Size() {
		return head, err
	}
	data = make([]byte, info.Size())
	if _, err := io.ReadFull(file, data[copy(data, head):]); err != nil {
		return nil, unreadable(err)
	}
	return data, nil
}

// ReadBytes returns the file as it is. Before it reads it whole, it passes the
// size to reserve, whose error stops it.
func (f File) ReadBytes(reserve func(size int64) error) ([]byte, error) {
	return f.read(func(_ []byte, size int64) error { return reserve(size) })
}

func (f File) isBinary() bool {
	_, err := f.Read(Encoding{}, func(int64) error { return io.EOF })
	return errors.Is(err, ErrBinary)
}

// Read is ReadBytes for a file that must be text. It returns UTF-8 with LF line
// ends and no byte order mark.
func (f File) Read(fallback Encoding, reserve func(size int64) error) (content []byte, err error) {
	data, err := f.read(func(head []byte, size int64) error {
		if !isText(head, fallback) {
			return ErrBinary
		}
		return reserve(size)
	})
	if err != nil {
		return nil, err
	}
	if content, err = decode(data, fallback); err != nil {
		return nil, err
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, ErrBinary
	}
	return unixLines(bytes.TrimLeft(content, "\uFEFF")), nil
}

func hasMark(data []byte) bool {
	return slices.ContainsFunc([]string{"\xff\xfe", "\xfe\xff", "\uFEFF"}, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) })
}

// isText judges a file by its head.
func isText(head []byte, fallback Encoding) bool {
	switch {
	case bytes.HasPrefix(head, []byte("%PDF-")):
		return false
	case hasMark(head), strings.HasPrefix(fallback.name, "utf-16"):
		return true
	}
	const escape = 0x1b // colours a log
	controls := 0
	for _, b := range head {
		if b < ' ' && (b < '\t' || b > '\r') && b != escape {
			controls++
		}
	}
	// An eighth of random bytes are controls.
	return bytes.IndexByte(head, 0) < 0 && (controls*20 <= len(head) || startsAsUTF8(head))
}

// startsAsUTF8 allows for a character that the end of the head cuts short.
func startsAsUTF8(head []byte) bool {
	for len(head) > 0 && utf8.FullRune(head) {
		r, size := utf8.DecodeRune(head)
		if r == utf8.RuneError && size == 1 {
			return false
		}
		head = head[size:]
	}
	return true
}

func decode(data []byte, fallback Encoding) ([]byte, error) {
	decoded, err := textfile.Decode(data, fallback.Of(data))
	switch {
	case err == nil || hasMark(data):
		return decoded, err
	case fallback.name == "":
		return nil, fmt.Errorf("%w, or give its encoding, as in --encoding windows-1252", err)
	}
	return nil, fmt.Errorf("it is neither UTF-8 nor %s; give its encoding with --encoding, or save it as UTF-8", fallback.name)
}

// unixLines turns CRLF and CR into LF, in place.
func unixLines(text []byte) []byte {
	first := bytes.IndexByte(text, '\r')
	if first < 0 {
		return text
	}
	out := text[:first]
	for i := first; i < len(text); i++ {
		switch {
		case text[i] != '\r':
			out = append(out, text[i])
		case i+1 == len(text) || text[i+1] != '\n':
			out = append(out, '\n')
		}
	}
	return out
}

// withoutPath drops the absolute path from an error that is to be shown beside
// the path as the user knows it.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
