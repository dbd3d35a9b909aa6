// Package charset turns the bytes of a document into text.
package charset

import (
	"bytes"
	"errors"
	"fmt"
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

// An Error reports bytes that are not in the encoding that applies.
type Error struct{ Found, Remedy string }

func (e *Error) Error() string { return e.Found + "; " + e.Remedy }

// An Encoding is that of the files that have no byte order mark. The zero value is UTF-8.
type Encoding struct {
	name     string
	codec    encoding.Encoding
	declared bool
}

// Declared returns an encoding that a file names for itself. Unlike one given
// for a whole folder, it holds even if the bytes are valid UTF-8.
func Declared(codec encoding.Encoding) Encoding {
	return Encoding{name: "the encoding that it declares", codec: codec, declared: true}
}

// IsUTF16 reports an encoding in which text has NUL bytes.
func (e Encoding) IsUTF16() bool { return strings.HasPrefix(e.name, "utf-16") }

// Decode returns data as UTF-8 with LF line ends and no byte order mark. It
// fails with an [*Error] or [ErrBinary].
func Decode(data []byte, unmarked Encoding) ([]byte, error) {
	decoded, err := textfile.Decode(data, unmarked.of(data))
	if err != nil {
		found, remedy, _ := strings.Cut(err.Error(), "; ")
		switch {
		case HasMark(data):
			return nil, &Error{found, remedy}
		case unmarked.name == "":
			return nil, &Error{found, remedy + ", or give its encoding, as in --encoding windows-1252"}
		}
		return nil, &Error{"it is neither UTF-8 nor " + unmarked.name, "give its encoding with --encoding, or save it as UTF-8"}
	}
	if bytes.IndexByte(decoded, 0) >= 0 {
		return nil, ErrBinary
	}
	return UnixLines(bytes.TrimLeft(decoded, "\uFEFF")), nil
}

// UnixLines turns CRLF and CR into LF, and also the CRCRLF of a file that was converted twice.
func UnixLines(text []byte) []byte {
	for _, lineEnd := range []string{"\r\r\n", "\r\n", "\r"} {
		if bytes.Contains(text, []byte(lineEnd)) {
			text = bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
		}
	}
	return text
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
	return Encoding{name: name, codec: codec}, nil
}

// of returns the encoding to read data in, should it have no byte order mark.
// UTF-8 stays as it is. UTF-16 has NULs, and a 7-bit encoding only ASCII, so
// neither is taken for it.
func (e Encoding) of(data []byte) encoding.Encoding {
	if e.declared {
		return e.codec
	}
	if e.codec == nil || utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 && (e.name != "iso-2022-jp" || !text.IsASCII(data)) {
		return encoding.Nop
	}
	return e.codec
}

// HasMark reports whether data starts with a byte order mark.
func HasMark(data []byte) bool {
	return slices.ContainsFunc([]string{"\xff\xfe", "\xfe\xff", "\uFEFF"}, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) })
}
