package analysis

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// Detect returns the language of the words in Latin script: the one whose stop
// words the samples use most. It is English unless another has a twentieth of
// the words, so that stray matches in code or tables decide nothing. Neighbours
// share many stop words, so in a short text the letters settle a tie.
func Detect(samples iter.Seq[[]byte]) *Language { return vote(latinLanguages[0], samples, false) }

// DetectOr is [Detect] for one short text, with another language in the place of
// English. Names in code are often some language's stop words, so here one counts
// only in a sentence, and a language needs two different ones.
func DetectOr(usual *Language, sample []byte) *Language {
	return vote(usual, slices.Values([][]byte{sample}), true)
}

func vote(usual *Language, samples iter.Seq[[]byte], proseOnly bool) *Language {
	var (
		lexer   Lexer
		voters  = stopWordVoters()
		votes   = make([]int, len(latinLanguages))
		letters = make([]int, len(latinLanguages))
		words   int
		first   = make([]string, len(latinLanguages)) // the first word that voted for each
		varied  = make([]bool, len(latinLanguages))   // whether another has too
	)
	for sample := range samples {
		mixedCase := bytes.ContainsFunc(sample, unicode.IsLower)
		lexer.Tokens(sample, func(t Token) {
			// Single letters are more often names of variables than words.
			if t.Kind != Word || len(t.Word) == 1 || !isLatin(t.Word) {
				return
			}
			words++
			written := sample[t.Start:t.End]
			if mixedCase && !bytes.ContainsFunc(written, unicode.IsLower) {
				return // MIT, DES and EU
			}
			if bytes.ContainsFunc(written, isVietnamese) {
				vietnamese := slices.Index(latinLanguages, vietnameseLanguage)
				votes[vietnamese], varied[vietnamese] = votes[vietnamese]+1, true
				return
			}
			voter := t.Word
			if i := bytes.IndexByte(voter, '\''); i >= 0 && voters[string(voter[:i+1])] != nil {
				voter = voter[:i+1]
			}
			for _, language := range voters[string(voter)] {
				if proseOnly && !inSentence(sample, t) {
					break
				}
				if votes[language]++; first[language] == "" {
					first[language] = string(voter)
				}
				varied[language] = varied[language] || first[language] != string(voter)
			}
			if !text.IsASCII(written) {
				countLetters(letters, written)
			}
		})
	}
	best := slices.Index(latinLanguages, usual)
	for language, n := range votes {
		if n > 0 && n*20 >= words && (varied[language] || !proseOnly) && (n > votes[best] || n == votes[best] && letters[language] > letters[best]) {
			best = language
		}
	}
	return latinLanguages[best]
}

// inSentence reports whether white space comes before a word, and a space and another word after it.
func inSentence(sample []byte, t Token) bool {
	next, _ := utf8.DecodeRune(sample[min(t.End+1, len(sample)):])
	return (t.Start == 0 || sample[t.Start-1] == ' ' || sample[t.Start-1] == '\n') &&
		t.End < len(sample) && (sample[t.End] == ' ' || sample[t.End] == '\n') && (unicode.IsLetter(next) || unicode.IsDigit(next))
}

// isVietnamese reports whether no other language has r. Folded, its syllables
// are everyone's stop words, so such a word votes by its letters alone.
func isVietnamese(r rune) bool { return 0x1EA0 <= r && r <= 0x1EF9 || r == 'ơ' || r == 'ư' }

// countLetters adds one for each language that has a letter of word.
func countLetters(counts []int, word []byte) {
	word = norm.NFC.Bytes(word)
	for i, language := range latinLanguages {
		if bytes.ContainsAny(word, ownLetters[language.name]) {
			counts[i]++
		}
	}
}

// ownLetters are each language's letters beyond ASCII. English has the é of its
// loan words, so that a café does not tip the scale.
var ownLetters = map[string]string{
	"english": "é", "german": "äöüß", "french": "àâçèéêëîïôùûœ", "spanish": "áéíñóú", "italian": "àèéìòù",
	"portuguese": "àáâãçéêíóôõú", "dutch": "éëï", "swedish": "åäö", "danish": "åæø", "norwegian": "åæø",
	"finnish": "äö", "hungarian": "áéíóöőúüű", "romanian": "ăâîșşțţ", "turkish": "çğıöşü", "irish": "áéíóú",
}

// elidedVoters are the stop words that an apostrophe ties to the next word.
var elidedVoters = map[string]string{
	"french":  "c' d' j' l' n' qu' s'",
	"italian": "all' c' d' dall' dell' l' nell' sull' un'",
}

// stopWordVoters maps a stop word to its languages' places in latinLanguages.
var stopWordVoters = sync.OnceValue(func() map[string][]int {
	voters := make(map[string][]int)
	for i, language := range latinLanguages {
		for word := range language.stopWords() {
			voters[word] = append(voters[word], i)
		}
		for word := range strings.FieldsSeq(elidedVoters[language.name]) {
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

// ForeignTerms returns the terms, in a language of Latin script, of the stop
// words that only other languages have. A text with several is worth a [Detect].
func ForeignTerms(latin *Language) map[string]bool { return foreignTerms()[latin]() }

var foreignTerms = sync.OnceValue(func() map[*Language]func() map[string]bool {
	byLanguage := make(map[*Language]func() map[string]bool)
	for _, language := range latinLanguages {
		byLanguage[language] = sync.OnceValue(func() map[string]bool {
			terms, stemmer := make(map[string]bool), NewStemmer(language)
			for word := range stopWordVoters() {
				if term := stemmer.Term([]byte(word)); len(word) > 1 && !IsStop(term) {
					terms[string(term)] = true
				}
			}
			return terms
		})
	}
	return byLanguage
})
