package text

import (
	"encoding/binary"
	"unicode/utf8"
)

// IsASCII reports whether text has no byte above 0x7F. It reads eight at a time.
func IsASCII(text []byte) bool {
	var all uint64
	if len(text) < 8 {
		for _, c := range text {
			all |= uint64(c)
		}
		return all < utf8.RuneSelf
	}
	all = binary.LittleEndian.Uint64(text[len(text)-8:])
	for ; len(text) >= 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64(text)
	}
	return all&0x8080808080808080 == 0
}
