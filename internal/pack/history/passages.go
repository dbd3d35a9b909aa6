package history

import (
	"bytes"
	"hash/maphash"
	"iter"
	"unicode"
	"unicode/utf8"
)

// Two texts share a passage if this many words in a row are the same. Fewer
// would be a turn of phrase, unless they are all that a document says.
const (
	passageWords      = 8
	leastPassageWords = 3
)

// passages recognizes parts of some texts in others, whatever their case,
// punctuation and line breaks.
type passages struct {
	width int
	runs  map[uint64]bool
	// wholes has what is no text, such as a picture.
	wholes map[uint64]bool
	seed   maphash.Seed
}

// An overlap is how much of something is recognized.
type overlap struct{ words, sharedWords, sharedPictures int }

func (o *overlap) add(other overlap) {
	o.words += other.words
	o.sharedWords += other.sharedWords
	o.sharedPictures += other.sharedPictures
}

func (o overlap) some() bool { return o.sharedWords+o.sharedPictures > 0 }
func (o overlap) most() bool { return 2*o.sharedWords > o.words }

func newPassages(texts [][]byte) *passages {
	p := &passages{width: leastPassageWords, runs: map[uint64]bool{}, wholes: map[uint64]bool{}, seed: maphash.MakeSeed()}
	var worded [][]uint64
	for _, text := range texts {
		if !utf8.Valid(text) {
			p.wholes[maphash.Bytes(p.seed, text)] = true
			continue
		}
		words := p.words(text)
		worded, p.width = append(worded, words), max(p.width, min(len(words), passageWords))
	}
	for _, words := range worded {
		for _, run := range p.runsOf(words) {
			p.runs[run] = true
		}
	}
	return p
}

func (p *passages) in(text []byte) (found overlap) {
	if !utf8.Valid(text) {
		if p.wholes[maphash.Bytes(p.seed, text)] {
			found.sharedPictures = 1
		}
		return found
	}
	words, counted := p.words(text), 0
	found.words = len(words)
	for start, run := range p.runsOf(words) {
		if p.runs[run] {
			found.sharedWords += start + p.width - max(start, counted)
			counted = start + p.width
		}
	}
	return found
}

// runsOf yields the hash of each run of words, with its start.
func (p *passages) runsOf(words []uint64) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for start := 0; start+p.width <= len(words); start++ {
			var run [passageWords]uint64
			copy(run[:], words[start:start+p.width])
			if !yield(start, maphash.Comparable(p.seed, run)) {
				return
			}
		}
	}
}

// words returns a hash of each word. In a script without spaces, each character
// is one. So is a web address, or any two links to one site would be a passage.
func (p *passages) words(text []byte) (hashes []uint64) {
	var word []byte
	end := func() {
		if len(word) > 0 {
			hashes, word = append(hashes, maphash.Bytes(p.seed, word)), word[:0]
		}
	}
	inAddress := false
	for at, r := range string(text) {
		if r == ':' && bytes.HasPrefix(text[at:], []byte("://")) {
			inAddress = true
		} else if r <= ' ' || r > '~' || r == ')' {
			inAddress = false
		}
		if !inAddress && !unicode.IsLetter(r) && !unicode.IsNumber(r) {
			end()
			continue
		}
		word = utf8.AppendRune(word, unicode.ToLower(r))
		if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			end()
		}
	}
	end()
	return hashes
}
