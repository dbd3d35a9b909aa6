package analysis

import (
	"bytes"
	"embed"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
)

// A Language is a stop list and a way to stem.
type Language struct {
	name      string
	stem      stemFunc
	stopWords func() map[string]bool // folded
}

// A stemFunc maps a folded word to its stem, with env as its scratch space.
type stemFunc func(env *snowballstem.Env, word string) string

// String returns the language's name in English, in lower case.
func (l *Language) String() string { return l.name }

// latinLanguages are those that Detect chooses from. The earlier wins a tie.
var latinLanguages = []*Language{
	newLanguage("english", after(englishSingular, stemEnglish)),
	newLanguage("german", after(digraphs.Replace, after(germanSingular, past("t", stemGerman)))),
	newLanguage("french", respelled(past("s", after(frenchSingular, withEndings(french.Stem, frenchEndings))), respelling{"y", "i"})),
	newLanguage("spanish", respelled(withoutFinalI(after(spanishSingular, withEndings(spanish.Stem, spanishEndings))), respelling{"z", "c"})),
	newLanguage("italian", withEndings(italian.Stem, italianEndings)),
	newLanguage("portuguese", after(portugueseSingular, withEndings(portuguese.Stem, portugueseEndings))),
	newLanguage("dutch", respelled(snowball(dutch.Stem), respelling{"v", "f"}, respelling{"z", "s"})),
	newLanguage("swedish", past("et", snowball(swedish.Stem))),
	newLanguage("danish", snowball(danish.Stem)),
	newLanguage("norwegian", snowball(norwegian.Stem)),
	newLanguage("finnish", twice(snowball(finnish.Stem))),
	newLanguage("hungarian", twice(withEndings(hungarian.Stem, hungarianEndings))),
	newLanguage("romanian", withEndings(romanian.Stem, romanianEndings)),
	turkishLanguage,
	irishLanguage,
	vietnameseLanguage,
}

var (
	turkishLanguage = newLanguage("turkish", past("s", stemTurkish))
	irishLanguage   = newLanguage("irish", withEndings(irish.Stem, irishEndings))
	// Vietnamese has no endings, and borrows its technical terms from English.
	vietnameseLanguage = newLanguage("vietnamese", stemEnglish)
)

// scriptLanguages gives the language of words in the scripts other than Latin.
var scriptLanguages = []struct {
	script   *unicode.RangeTable
	language *Language
}{
	{unicode.Cyrillic, newLanguage("russian", twice(snowball(russian.Stem)))},
	{unicode.Arabic, newLanguage("arabic", stemArabic)},
	{unicode.Greek, newLanguage("greek", withoutEnding(greekEndings, 3))},
	{unicode.Devanagari, newLanguage("hindi", withoutEnding(hindiEndings, 2))},
	{unicode.Tamil, newLanguage("tamil", snowball(tamil.Stem))},
}

//go:embed stopwords/*.txt
var stopLists embed.FS

// newLanguage leaves the stop list unread until it is needed, to keep it out of
// the server's start.
func newLanguage(name string, stem stemFunc) *Language {
	return &Language{name, stem, sync.OnceValue(func() map[string]bool {
		list, err := stopLists.ReadFile("stopwords/" + name + ".txt")
		if err != nil {
			panic(err) // the lists are compiled in
		}
		words := make(map[string]bool)
		for word := range bytes.FieldsSeq(list) {
			words[string(appendFolded(nil, word))] = true
		}
		return words
	})}
}

// languageOf returns the language of a word by its script, or nil for none.
func languageOf(word []byte, latin *Language) *Language {
	if isLatin(word) {
		return latin
	}
	r, _ := utf8.DecodeRune(word)
	for _, s := range scriptLanguages {
		if unicode.Is(s.script, r) {
			return s.language
		}
	}
	return nil
}

// isLatin goes by the first letter, which folding has brought into ASCII.
func isLatin(word []byte) bool { return 'a' <= word[0] && word[0] <= 'z' }
