package analysis

import "bytes"

// The number of characters in a full Gram.
const (
	ideographGram = 2
	unspacedGram  = 3
)

// grams emits every short sequence in the stretch of one script that begins at
// run[start], and returns the stretch's end.
func (l *Lexer) grams(run []byte, start int, script class, emit func(Token)) (end int) {
	full, shorter := ideographGram, Ideograph
	if script == unspaced {
		full, shorter = unspacedGram, Fragment
	}
	var window [unspacedGram]struct{ start, end int } // the latest characters, newest first
	seen := 0
	for at, size := nextOfScript(run, start, script); size > 0; {
		copy(window[1:], window[:])
		end = at + size
		window[0].start, window[0].end = at, end
		seen++
		at, size = nextOfScript(run, end, script)

		for n := 1; n <= min(seen, full); n++ {
			kind := shorter
			if n == full || n == seen && size == 0 {
				kind = Gram
			}
			l.word = l.word[:0]
			for i := n - 1; i >= 0; i-- {
				l.word = append(l.word, run[window[i].start:window[i].end]...)
			}
			emit(l.placed(Token{Word: l.word, Start: window[n-1].start, End: end, Kind: kind, Atom: n == 1}))
		}
	}
	return end
}

// zeroWidthSpace marks where a line of Thai or Khmer may break. Nobody types it
// in a query, so grams run across it.
const zeroWidthSpace = "\u200B"

// nextOfScript steps over marks and returns the character there, or a size of
// zero if it is not of the script.
func nextOfScript(run []byte, at int, script class) (start, size int) {
	for {
		switch c, size := classAt(run, at); c {
		case script:
			return at, size
		case mark:
			at += size
		default:
			if script != unspaced || !bytes.HasPrefix(run[at:], []byte(zeroWidthSpace)) {
				return at, 0
			}
			at += size
		}
	}
}
