package folder

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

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
	if err != nil || name == "utf-8" {
		return Encoding{}, err
	}
	return Encoding{name, codec}, nil
}

// Read returns the file as UTF-8 with LF line ends and no byte order mark. Once
// it knows the file for text, and before it reads it whole, it passes the size
// to reserve, whose error stops it.
func (f File) Read(fallback Encoding, reserve func(size int64) error) (text []byte, err error) {
	unreadable := func(err error) error {
		return fmt.Errorf("cannot read it: %w; make it readable, or drop it with --exclude", withoutPath(err))
	}
	file, info, err := textfile.Open(f.Source)
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	data := make([]byte, min(info.Size(), sniffBytes))
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, unreadable(err)
	}
	mark, isText := sniff(data, fallback)
	if !isText {
		return nil, ErrBinary
	}
	if err := reserve(info.Size()); err != nil {
		return nil, err
	}
	if head := data; int64(len(head)) < info.Size() {
		data = make([]byte, info.Size())
		if _, err := io.ReadFull(file, data[copy(data, head):]); err != nil {
			return nil, unreadable(err)
		}
	}
	if mark != "" {
		data = slices.Concat([]byte(mark), data)
	}
	if text, err = decode(data, fallback); err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, ErrBinary
	}
	return unixLines(bytes.TrimLeft(text, "\uFEFF")), nil
}

const (
	markLE = "\xff\xfe"
	markBE = "\xfe\xff"
)

func hasMark(data []byte) bool {
	return slices.ContainsFunc([]string{markLE, markBE, "\x00\x00" + markBE, "\uFEFF"}, func(mark string) bool {
		return bytes.HasPrefix(data, []byte(mark))
	})
}

// sniff judges a file by its head. For UTF-16 that lacks its byte order mark,
// it returns the mark.
func sniff(head []byte, fallback Encoding) (missingMark string, isText bool) {
	switch {
	case hasMark(head):
		return "", true
	case bytes.HasPrefix(head, []byte("%PDF-")):
		return "", false
	case bytes.IndexByte(head, 0) < 0:
		controls := 0
		for _, b := range head {
			if isControl(uint16(b)) {
				controls++
			}
		}
		// An eighth of random bytes are controls.
		return "", controls*20 <= len(head) || startsAsUTF8(head)
	case isUTF16(head, binary.LittleEndian, fallback.name == "utf-16le"):
		return markLE, true
	case isUTF16(head, binary.BigEndian, fallback.name == "utf-16be"):
		return markBE, true
	}
	return "", false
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

// isUTF16 wants no control characters and, since nearly any bytes are valid
// UTF-16, one more sign: that the user expects this encoding, that the text is
// mostly ASCII, or that it is lines of assigned characters in another script.
func isUTF16(head []byte, order binary.ByteOrder, expected bool) bool {
	if len(head)%2 != 0 {
		return false
	}
	units := make([]uint16, len(head)/2)
	ascii := 0
	for i := range units {
		if units[i] = order.Uint16(head[2*i:]); isControl(units[i]) {
			return false
		}
		if units[i] < utf8.RuneSelf {
			ascii++
		}
	}
	if expected || ascii*2 > len(units) {
		return true
	}
	// UTF-8 with a stray NUL would read as Chinese.
	if startsAsUTF8(head) && !slices.ContainsFunc(head, func(b byte) bool { return b != 0 && isControl(uint16(b)) }) {
		return false
	}
	text := utf16.Decode(units)
	text = text[:len(text)-1] // the head may end inside a surrogate pair
	return (slices.Contains(units, '\n') || slices.Contains(units, '\r')) && !slices.ContainsFunc(text, isStray)
}

// isStray reports a lone surrogate, or a code point that stands for nothing.
func isStray(r rune) bool {
	return r == utf8.RuneError || !unicode.IsGraphic(r) && !unicode.In(r, unicode.White_Space, unicode.Cf)
}

func isControl(c uint16) bool {
	const escape = 0x1b // colours a log
	return c < ' ' && (c < '\t' || c > '\r') && c != escape
}

func decode(data []byte, fallback Encoding) ([]byte, error) {
	switch {
	case hasMark(data):
		return textfile.Decode(data)
	case utf8.Valid(data):
		return data, nil
	case fallback.codec != nil:
		text, err := fallback.codec.NewDecoder().Bytes(data)
		if err != nil || bytes.ContainsRune(text, utf8.RuneError) {
			return nil, fmt.Errorf("it is neither UTF-8 nor %s; give its encoding with --encoding, or save it as UTF-8", fallback.name)
		}
		return text, nil
	}
	line := 1
	for text := range bytes.Lines(unixLines(data)) {
		if !utf8.Valid(text) {
			break
		}
		line++
	}
	return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8, or give its encoding, as in --encoding windows-1252", line)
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
