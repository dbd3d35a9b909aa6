package grep

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Constants for working on the eight bytes of a word at once.
const ones, highBits = 0x0101010101010101, 0x8080808080808080

// index is bytes.Index for prose, in which a needle's first byte is common and
// bytes.Index slows to a byte at a time. It tries eight places at once for the
// needle's first and last bytes, and compares only where both stand.
func index(text, needle []byte) int {
	last := len(needle) - 1
	if last < 1 {
		return bytes.Index(text, needle)
	}
	firsts, lasts := ones*uint64(needle[0]), ones*uint64(needle[last])
	at := 0
	for misses := 0; at+last+8 <= len(text) && misses <= 8+at/8; at += 8 {
		differs := (binary.LittleEndian.Uint64(text[at:]) ^ firsts) | (binary.LittleEndian.Uint64(text[at+last:]) ^ lasts)
		// Every zero byte gets its high bit set here, as do a few others.
		for places := (differs - ones) &^ differs & highBits; places != 0; places &= places - 1 {
			if i := at + bits.TrailingZeros64(places)/8; bytes.HasPrefix(text[i:], needle) {
				return i
			}
			misses++
		}
	}
	// The tail, or text so repetitive that the comparisons could take quadratic time.
	if i := bytes.Index(text[at:], needle); i >= 0 {
		return at + i
	}
	return -1
}
