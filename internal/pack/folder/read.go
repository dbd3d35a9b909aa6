package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
)

// sniffBytes is how much of a file is read to tell text from binary, as in git.
const sniffBytes = 8000

// open also takes a file that is irregular, as Windows calls one that a cloud
// drive fetches when it is read.
func (f File) open() (*os.File, fs.FileInfo, error) {
	file, info, err := textfile.Open(f.Source)
	if err == nil {
		return file, info, nil
	}
	if info, statErr := os.Stat(f.Source); statErr == nil && info.Mode().Type() == fs.ModeIrregular {
		file, err = os.Open(f.Source)
		return file, info, err
	}
	return nil, nil, err
}

// read returns the file's bytes, unless admit refuses it by its head and size.
func (f File) read(admit func(head []byte, size int64) error) (data []byte, err error) {
	unreadable := func(err error) error {
		return fmt.Errorf("cannot read it: %w; make it readable, or drop it with --exclude", withoutPath(err))
	}
	file, info, err := f.open()
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	head := make([]byte, min(info.Size(), sniffBytes))
	if _, err := io.ReadFull(file, head); err != nil {
		return nil, unreadable(err)
	}
	if isLFSPointer(head) {
		return nil, ErrLFSPointer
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
	_, err := f.Read(charset.Encoding{}, func(int64) error { return io.EOF })
	return errors.Is(err, charset.ErrBinary)
}

// Read is ReadBytes for a file that must be text, which it decodes.
func (f File) Read(fallback charset.Encoding, reserve func(size int64) error) ([]byte, error) {
	data, err := f.read(func(head []byte, size int64) error {
		if !isText(head, fallback) {
			return charset.ErrBinary
		}
		return reserve(size)
	})
	if err != nil {
		return nil, err
	}
	return charset.Decode(data, fallback)
}

// CopyTo writes the file's bytes to w, and holds few of them at a time.
func (f File) CopyTo(w io.Writer) (size int64, err error) {
	file, _, err := f.open()
	if err != nil {
		return 0, withoutPath(err)
	}
	size, err = io.Copy(w, file)
	return size, errors.Join(withoutPath(err), file.Close())
}

// isText judges a file by its head.
func isText(head []byte, fallback charset.Encoding) bool {
	switch {
	case bytes.HasPrefix(head, []byte("%PDF-")):
		return false
	case charset.HasMark(head), fallback.IsUTF16():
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

// withoutPath drops the absolute path from an error that is to be shown beside
// the path as the user knows it.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
