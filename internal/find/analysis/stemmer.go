package analysis

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/blevesearch/snowballstem"
)

// stopMark starts the term of a stop word, and no other. It keeps "will" apart
// from the stem of "willing".
const stopMark = ' '

// MaxTermBytes bounds the size of a term.
const MaxTermBytes = 255

// A Stemmer maps words to terms. It serves one goroutine.
type Stemmer struct {
	latin      *Language
	env        snowballstem.Env
	stem, term []byte
}

// NewStemmer returns a stemmer that takes words in Latin script to be in the
// given language, and others to be in the language of their script.
func NewStemmer(latin *Language) *Stemmer { return &Stemmer{latin: latin} }

// Term returns the term of a token's word. It is valid until the next call, and
// for as long as word is.
func (s *Stemmer) Term(word []byte) []byte {
	language := languageOf(word, s.latin)
	if language == nil {
		return withoutNumberEnding(word)
	}
	stopWords := language.stopWords()
	if bytes.IndexByte(word, '\'') >= 0 && !stopWords[string(word)] {
		word = withoutClitics(word, language)
	}
	if stopWords[string(word)] {
		s.term = append(append(s.term[:0], stopMark), word...)
		return s.term
	}
	if !isInflected(word) {
		return word
	}
	// A copy of each word would be megabytes of garbage in a build. Nothing reads
	// this string once the stem is copied out.
	stem := language.stem(&s.env, unsafe.String(&word[0], len(word)))
	if stem == "" {
		return word
	}
	s.stem = append(s.stem[:0], stem...)
	s.term = appendFolded(s.term[:0], s.stem) // without the accents that stemming put back
	return s.term
}

// IsStop reports whether term is that of a stop word.
func IsStop(term []byte) bool { return term[0] == stopMark }

// isInflected reports whether word can have an ending: codes, addresses and cut
// words do not.
func isInflected(word []byte) bool {
	return len(word) < maxWordBytes && !slices.ContainsFunc(word, func(b byte) bool { return isDigit(b) || b == '@' })
}

// elisions are the French and Italian words of several letters that lose their
// vowel to an apostrophe.
var elisions = []string{
	"qu", "jusqu", "lorsqu", "puisqu", "quoiqu", "presqu", "quelqu",
	"un", "all", "coll", "dall", "dell", "nell", "sull", "quell", "quest", "cos", "com", "dov",
	"agl", "dagl", "degl", "negl", "sugl", "anch", "senz", "nessun", "ciascun", "quant", "quand", "qual",
	"tutt", "mezz", "cent", "vent", "trent", "sant", "sott", "bell", "buon", "grand",
}

// withoutNumberEnding drops what an apostrophe ties to a number: 747's, 2015'te.
func withoutNumberEnding(word []byte) []byte {
	if isDigit(word[0]) {
		word, _, _ = bytes.Cut(word, []byte("'"))
	}
	return word
}

// withoutClitics drops what an apostrophe ties to a word: user's, l'homme,
// dell'arte, and every ending in Turkish, as in Ankara'da.
func withoutClitics(word []byte, language *Language) []byte {
	word = bytes.TrimSuffix(word, []byte("'s"))
	before, after, found := bytes.Cut(word, []byte("'"))
	switch {
	case !found, len(after) == 0:
		return word
	case language == turkishLanguage:
		return before
	case len(before) == 1, slices.Contains(elisions, string(before)):
		return after
	}
	return word
}
