package search

import (
	"bytes"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A lexicon lists the terms that a word may be found in: those of letters alone
// that stand in the text as a word. That leaves out the wholes of identifiers,
// which are most of a vocabulary and whose parts are listed anyway.
type lexicon struct {
	terms   []byte // with a line break before and after each
	letters []rune // all that the terms use, ascending
}

// maxNearBytes bounds the words that have near terms, and those terms.
const maxNearBytes = 64

func (p *part) newLexicon() *lexicon {
	l := &lexicon{terms: []byte{'\n'}}
	letters := make(map[rune]bool)
	for r := 'a'; r <= 'z'; r++ {
		letters[r] = true
	}
	for i := range p.shards {
		for term, value := range p.shards[i].terms.all {
			if value&wordFlag == 0 || !isLetters(term) {
				continue
			}
			l.terms = append(append(l.terms, term...), '\n')
			for _, r := range string(term) {
				if r >= utf8.RuneSelf {
					letters[r] = true
				}
			}
		}
	}
	l.letters = slices.Sorted(maps.Keys(letters))
	return l
}

// isLetters reports whether a word or a term is spelled, and so no number or code.
func isLetters(word []byte) bool {
	return len(word) <= maxNearBytes && !bytes.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// containing calls use with each term that begins or ends with piece and, if
// anywhere is set, with each that has it in the middle.
func (l *lexicon) containing(piece []byte, anywhere bool, use func(term []byte)) {
	for rest := l.terms; ; {
		at := bytes.Index(rest, piece)
		if at < 0 {
			return
		}
		start, end := bytes.LastIndexByte(rest[:at], '\n')+1, at+bytes.IndexByte(rest[at:], '\n')
		if term := rest[start:end]; anywhere || start == at || bytes.HasSuffix(term, piece) {
			use(term)
		}
		rest = rest[end:]
	}
}

// edits calls use with each text that is one edit from word, within its last
// letters: one dropped, added or changed, or two swapped. The new letters are those of the lexicon from
// the block of Unicode that word begins in.
func (l *lexicon) edits(word []byte, last int, use func(edited []byte)) {
	const block = 0x100
	first, _ := utf8.DecodeRune(word)
	from, _ := slices.BinarySearch(l.letters, first&^(block-1))
	to, _ := slices.BinarySearch(l.letters, first&^(block-1)+block)
	buf := make([]byte, 0, len(word)+utf8.UTFMax)
	at := 0
	for utf8.RuneCount(word[at:]) > last {
		_, size := utf8.DecodeRune(word[at:])
		at += size
	}
	for {
		_, size := utf8.DecodeRune(word[at:])
		buf = append(buf[:0], word[:at]...)
		head, rest := buf, word[at+size:]
		for _, letter := range l.letters[from:to] {
			use(append(utf8.AppendRune(head, letter), word[at:]...))
			if size > 0 {
				use(append(utf8.AppendRune(head, letter), rest...))
			}
		}
		if size == 0 {
			return
		}
		use(append(head, rest...))
		if _, next := utf8.DecodeRune(rest); next > 0 {
			use(append(append(append(head, rest[:next]...), word[at:at+size]...), rest[next:]...))
		}
		at += size
	}
}
