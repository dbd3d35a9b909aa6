package analysis

import (
	"bytes"
	"unicode/utf8"
)

// A Matcher finds a few words again in a text, in any form that has their
// terms. It serves one goroutine.
type Matcher struct {
	stemmer  Stemmer
	byTerm   map[string]int
	byWord   map[string]int // spares stemming a word twice
	initials [256]bool      // of the terms
}

// NewMatcher returns a matcher that knows no word yet.
func NewMatcher(latin *Language) *Matcher {
	return &Matcher{stemmer: Stemmer{latin: latin}, byTerm: make(map[string]int), byWord: make(map[string]int)}
}

// Add returns the number of a token's word. Words with one term share a number,
// and numbers count up from zero.
func (m *Matcher) Add(word string) int { return m.AddTerm(m.stemmer.Term([]byte(word))) }

// AddTerm is Add for a term.
func (m *Matcher) AddTerm(term []byte) int {
	number, known := m.byTerm[string(term)]
	if !known {
		number = len(m.byTerm)
		m.byTerm[string(term)] = number
		m.initials[initial(bytes.TrimPrefix(term, []byte{stopMark}))] = true
		clear(m.byWord)
	}
	return number
}

// Len returns how many numbers Add has given out.
func (m *Matcher) Len() int { return len(m.byTerm) }

// Match returns the number of a token's word, or -1 if it has none.
func (m *Matcher) Match(word []byte) int {
	if !m.initials[initial(word)] && m.keepsInitial(word) {
		return -1
	}
	if languageOf(word, m.stemmer.latin) == nil {
		return m.number(withoutNumberEnding(word))
	}
	number, known := m.byWord[string(word)]
	if !known {
		number = m.number(m.stemmer.Term(word))
		m.byWord[string(word)] = number
	}
	return number
}

func (m *Matcher) number(term []byte) int {
	if number, ok := m.byTerm[string(term)]; ok {
		return number
	}
	return -1
}

// keepsInitial reports whether word's term is sure to start as word does. Of the
// languages in Latin script, only Irish inflects the front of a word.
func (m *Matcher) keepsInitial(word []byte) bool {
	cyrillic := word[0] == 0xD0 || word[0] == 0xD1
	return (cyrillic || isLatin(word) && m.stemmer.latin != irishLanguage) && bytes.IndexByte(word, '\'') < 0
}

// initial is the byte that best tells a word's first letter from others.
func initial(word []byte) byte {
	if word[0] < utf8.RuneSelf {
		return word[0]
	}
	return word[1]
}
