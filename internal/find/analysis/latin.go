package analysis

import (
	"bytes"
	"iter"
	"slices"
)

// LatinLanguages yields every language that [Detect] may choose.
func LatinLanguages() iter.Seq[*Language] { return slices.Values(latinLanguages) }

// IsStopWord reports whether a word's term is that of a stop word, without the cost of stemming.
func IsStopWord(word []byte, latin *Language) bool {
	language := languageOf(word, latin)
	if language == nil {
		return false
	}
	stopWords := language.stopWords()
	return stopWords[string(word)] || bytes.IndexByte(word, '\'') >= 0 && stopWords[string(withoutClitics(word, language))]
}
