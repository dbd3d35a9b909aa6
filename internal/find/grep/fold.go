package grep

import (
	"encoding/binary"
	"sync"
	"unicode"
	"unicode/utf8"
)

// appendFolded appends text with each letter replaced by one that stands for all
// of its cases. No character changes its length, so offsets carry over; the
// price is that the Kelvin sign is not a k, nor the long s an s.
func appendFolded(dst, text []byte) []byte {
	start := len(dst)
	dst = append(dst, text...)
	for rest := dst[start:]; len(rest) > 0; {
		// Eight ASCII characters at a time: adding sets a byte's high bit from
		// 'A' up, and again from past 'Z'.
		for len(rest) >= 8 {
			w := binary.LittleEndian.Uint64(rest)
			if w&highBits != 0 {
				break
			}
			capitals := (w + (0x80-'A')*ones) &^ (w + (0x7F-'Z')*ones) & highBits
			binary.LittleEndian.PutUint64(rest, w|capitals>>2)
			rest = rest[8:]
		}
		if len(rest) > 0 {
			r, width := utf8.DecodeRune(rest)
			if folded := fold(r); folded != r {
				utf8.EncodeRune(rest, folded)
			}
			rest = rest[width:]
		}
	}
	return dst
}

func fold(r rune) rune {
	if r < tableSize {
		return foldTable()[r]
	}
	return representative(r)
}

// tableSize covers the alphabets, and the first of the scripts without case.
const tableSize = 0x2000

var foldTable = sync.OnceValue(func() *[tableSize]rune {
	var table [tableSize]rune
	for r := range table {
		table[r] = representative(rune(r))
	}
	return &table
})

// representative returns the greatest of r's cases that is as long as r, which
// for ASCII is the lower case.
func representative(r rune) rune {
	if r >= 0x3000 && r < 0xA640 { // Chinese and Japanese have no case
		return r
	}
	best := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if other > best && utf8.RuneLen(other) == utf8.RuneLen(r) {
			best = other
		}
	}
	return best
}
