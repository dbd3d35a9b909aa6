package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 without a byte order mark. Data that has no
// mark is in the given encoding, or in UTF-8 if that is encoding.Nop.
func Decode(data []byte, unmarked encoding.Encoding) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data)
	// A decoder writes U+FFFD for what it cannot read, so any that data lacks is damage.
	stored := bytes.Count(data, []byte("\uFFFD")) + bytes.Count(data, []byte("\xfd\xff")) + bytes.Count(data, []byte("\xff\xfd"))
	if err == nil && utf8.Valid(text) && bytes.Count(text, []byte("\uFFFD")) <= stored {
		return text, nil
	}
	if !bytes.HasSuffix(data, text) {
		return nil, errors.New("the text is damaged or cut short; save it as UTF-8")
	}
	sound := text[:max(0, bytes.IndexRune(text, utf8.RuneError))]
	line := 1 + bytes.Count(sound, []byte("\n")) + bytes.Count(sound, []byte("\r")) - bytes.Count(sound, []byte("\r\n"))
	return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", line)
}

// DecodeJSON is Decode for JSON in UTF-8 or UTF-16.
func DecodeJSON(data []byte) ([]byte, error) { return Decode(data, JSONEncoding(data)) }

// JSONEncoding returns the encoding that JSON was saved in. Its first character
// is a byte order mark or ASCII, so two bytes settle that.
func JSONEncoding(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
	case data[0] == 0xff || data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0xfe || data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}
