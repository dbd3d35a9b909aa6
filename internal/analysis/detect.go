package analysis

import (
	"iter"
	"strings"
	"sync"
)

// Detect returns the language of the words in Latin script: the one whose stop
// words the samples use most. It is English unless another has a twentieth of
// the words, so that stray matches in code or tables decide nothing.
func Detect(samples iter.Seq[[]byte]) *Language {
	var (
		lexer  Lexer
		voters = stopWordVoters()
		votes  = make([]int, len(latinLanguages))
		words  int
	)
	count := func(t Token) {
		// Single letters are more often names of variables than words.
		if t.Kind == Word && len(t.Word) > 1 && isLatin(t.Word) {
			words++
			for _, language := range voters[string(t.Word)] {
				votes[language]++
			}
		}
	}
	for sample := range samples {
		lexer.Tokens(sample, count)
	}
	best := 0
	for language, n := range votes {
		if n > votes[best] && n*20 >= words {
			best = language
		}
	}
	return latinLanguages[best]
}

// stopWordVoters maps a stop word to its languages' places in latinLanguages.
var stopWordVoters = sync.OnceValue(func() map[string][]int {
	voters := make(map[string][]int)
	for i, language := range latinLanguages {
		for word := range language.stopWords() {
			voters[word] = append(voters[word], i)
		}
	}
	for word := range strings.FieldsSeq(abstaining) {
		delete(voters, word)
	}
	return voters
})

// abstaining are other languages' stop words that English and code use too. In
// a small image, one CI or Go must not make the text Italian or Irish.
const abstaining = `ad ai care cat ci com come comment dig dir door em end era fi go hat io man med men met
	min mint mod non ok op os over par per pot sale sea sig sin sit son till ton under var want war`
