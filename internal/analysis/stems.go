package analysis

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/turkish"
)

// Words are folded before they are stemmed, so that a word has one term however
// it is accented. Where a Snowball algorithm looks for accents, the functions
// here put back the ones that it needs, judging by the folded word alone.

type algorithm func(*snowballstem.Env) bool

func snowball(run algorithm) stemFunc {
	return func(env *snowballstem.Env, word string) string {
		env.SetCurrent(word)
		run(env)
		return env.Current()
	}
}

// stemEnglish skips the algorithm for a word that ends as none of its suffixes
// do, like most identifiers.
func stemEnglish(env *snowballstem.Env, word string) string {
	switch word[max(0, len(word)-2):] {
	case "al", "ci", "ed", "er", "ic", "gi", "li", "ll", "ng", "nt", "on", "or", "sm", "ti", "ul":
	default:
		if last := word[len(word)-1]; last != 'e' && last != 's' && last != 'y' {
			return word
		}
	}
	return snowball(english.Stem)(env, word)
}

// withEndings stems a word as it stands, and with each accented ending that it
// may have had, and takes the shortest stem: autorizacion goes the way of
// autorización.
func withEndings(run algorithm, endings string) stemFunc {
	stem := snowball(run)
	spellings := sync.OnceValue(func() map[string][]string {
		byFolded := make(map[string][]string)
		for ending := range strings.FieldsSeq(endings) {
			folded := string(appendFolded(nil, []byte(ending)))
			byFolded[folded] = append(byFolded[folded], ending)
		}
		return byFolded
	})
	return func(env *snowballstem.Env, word string) string {
		best := stem(env, word)
		for i := 1; i < len(word); i++ {
			for _, ending := range spellings()[word[i:]] {
				if s := stem(env, word[:i]+ending); utf8.RuneCountInString(s) < utf8.RuneCountInString(best) {
					best = s
				}
			}
		}
		return best
	}
}

// withoutFinalI keeps edificios with edificio, whose ending is taken for ió.
func withoutFinalI(stem stemFunc) stemFunc {
	return func(env *snowballstem.Env, word string) string {
		s := stem(env, word)
		if len(s) > 4 {
			return strings.TrimSuffix(s, "i")
		}
		return s
	}
}

// withoutEnding is a light stemmer for languages that Snowball's Go port lacks.
// It removes the longest listed ending that leaves least characters or more.
func withoutEnding(endings string, least int) stemFunc {
	listed := sync.OnceValue(func() map[string]bool {
		set := make(map[string]bool)
		for ending := range strings.FieldsSeq(endings) {
			set[string(appendFolded(nil, []byte(ending)))] = true
		}
		return set
	})
	return func(_ *snowballstem.Env, word string) string {
		kept := 0
		for i := range word {
			if kept >= least && listed()[word[i:]] {
				return word[:i]
			}
			kept++
		}
		return word
	}
}

// digraphs undoes German's other way to write an umlaut. The first pairs protect
// the ue that is none, as in Quelle, Bauer and neue.
var digraphs = strings.NewReplacer("que", "que", "aue", "aue", "eue", "eue", "ae", "a", "oe", "o", "ue", "u")

func withoutDigraphs(stem stemFunc) stemFunc {
	return func(env *snowballstem.Env, word string) string { return stem(env, digraphs.Replace(word)) }
}

// stemTurkish restores vowel harmony, which the algorithm checks before it takes
// an ending off. Each i, o and u follows the next a or e, or else the last one.
func stemTurkish(env *snowballstem.Env, word string) string {
	var spelled strings.Builder
	var guide byte
	for i, r := range word {
		if next := strings.IndexAny(word[i:], "ae"); next >= 0 {
			guide = word[i+next]
		}
		switch {
		case r == 'i' && guide == 'a':
			r = 'ı'
		case r == 'o' && guide == 'e' && !strings.HasSuffix(word[:i], "y"):
			r = 'ö'
		case r == 'u' && guide == 'e':
			r = 'ü'
		case r == 'g' && i > 0 && strings.IndexByte("aeiou", word[i-1]) >= 0:
			r = 'ğ'
		case r == 's' && (strings.HasSuffix(word[:i], "mi") || strings.HasSuffix(word[:i], "mu")):
			r = 'ş'
		}
		spelled.WriteRune(r)
	}
	return snowball(turkish.Stem)(env, spelled.String())
}

// arabicArticles are the article and what fuses with it, longest first.
var arabicArticles = []string{"وبال", "وال", "بال", "كال", "فال", "ولل", "ال", "لل"}

// stemArabic runs the algorithm twice. It takes a word without the article for
// a likely verb, and so parts many nouns from their definite forms. The first
// run therefore sees every word as a definite noun; the second removes the
// affixes of verbs.
func stemArabic(env *snowballstem.Env, word string) string {
	for _, article := range arabicArticles {
		if rest, ok := strings.CutPrefix(word, article); ok && utf8.RuneCountInString(rest) >= 2 {
			word = rest
			break
		}
	}
	if rest, ok := strings.CutSuffix(word, "ه"); ok {
		word = rest + "ة"
	}
	stem := snowball(arabic.Stem)
	return stem(env, strings.TrimPrefix(stem(env, "ال"+word), "ال"))
}
