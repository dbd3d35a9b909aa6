package analysis

import "sync"

// An alphabetTable holds the class and the folded form of every character of
// two bytes: accented Latin, Greek, Cyrillic, Hebrew and Arabic. Working them
// out takes several searches of Unicode's tables for each letter of a text.
type alphabetTable [0x800]struct {
	class  class
	size   uint8
	folded [3]byte // the lower case of a few takes three
}

// alphabets is made on first use, to keep it out of the server's start.
var alphabets = sync.OnceValue(func() *alphabetTable {
	var table alphabetTable
	var buf []byte
	for r := range rune(len(table)) {
		entry := &table[r]
		entry.class = classOf(r)
		buf = appendFoldedCharacter(buf[:0], []byte(string(r)))
		entry.size = uint8(copy(entry.folded[:], buf))
	}
	return &table
})
