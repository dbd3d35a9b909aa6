package analysis

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/german"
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

// after stems what prepare makes of a word.
func after(prepare func(string) string, stem stemFunc) stemFunc {
	return func(env *snowballstem.Env, word string) string { return stem(env, prepare(word)) }
}

// respelled evens out a stem's last letter where an ending changes it, as in luz
// and luces, or brief and brieven.
func respelled(stem stemFunc, respellings ...respelling) stemFunc {
	return func(env *snowballstem.Env, word string) string { return respellEnd(stem(env, word), respellings) }
}

// twice stems a long stem again. Where endings stack, or a root ends like one,
// a single run leaves the longer forms of a word a step behind the shorter.
func twice(stem stemFunc) stemFunc {
	return func(env *snowballstem.Env, word string) string {
		once := stem(env, word)
		if once == word || utf8.RuneCountInString(once) <= 4 {
			return once
		}
		return atLeastThree(stem(env, once), once)
	}
}

// past goes on from a long stem that still has an ending which the algorithm
// leaves: the t of verwendet, the article of systemet, the s of française.
func past(ending string, stem stemFunc) stemFunc {
	return func(env *snowballstem.Env, word string) string {
		s := stem(env, word)
		for range 2 { // paketet
			rest, ok := strings.CutSuffix(s, ending)
			if !ok || utf8.RuneCountInString(s) <= 4 {
				break
			}
			s = atLeastThree(stem(env, rest), rest)
		}
		return s
	}
}

// atLeastThree returns stem unless it is too short to tell words apart.
func atLeastThree(stem, otherwise string) string {
	if utf8.RuneCountInString(stem) < 3 {
		return otherwise
	}
	return stem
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
		best, byFolded := stem(env, word), spellings()
		for i := 1; i < len(word); i++ {
			for _, ending := range byFolded[word[i:]] {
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

// stemGerman lets Systeme follow System, whose end is taken for an ending.
func stemGerman(env *snowballstem.Env, word string) string {
	stem := snowball(german.Stem)
	s := stem(env, word)
	if len(s) > 4 && endsWithAny(s, "em", "en", "er") {
		return stem(env, s)
	}
	return s
}

// stemTurkish restores vowel harmony, which the algorithm checks before it takes
// an ending off. Each i, o and u follows the next a or e, or else the last one.
func stemTurkish(env *snowballstem.Env, word string) string {
	if strings.IndexByte("fhjlpqtvwxy", word[len(word)-1]) >= 0 {
		return word // no suffix ends so, and the algorithm is slow to find that out
	}
	var spelled strings.Builder
	spelled.Grow(2 * len(word))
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
	stem := snowball(turkish.Stem)(env, spelled.String())
	if utf8.RuneCountInString(stem) < 3 && len(word) >= 3 && word[2] == 'n' {
		return word[:3] // the n of gün and son is no ending
	}
	return stem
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
	noun := withoutParticles(strings.TrimPrefix(stem(env, "ال"+word), "ال"))
	return atLeastThree(stem(env, noun), noun)
}

// withoutParticles removes the "and", "for" and "with" that the algorithm leaves
// on a noun without the article. A word that only starts like one loses the
// letter in all its forms alike.
func withoutParticles(noun string) string {
	for {
		least := 4
		switch {
		case strings.HasPrefix(noun, "لا"), strings.HasPrefix(noun, "با"):
			least = 5 // four letters are more often a participle, like لاعب
		case !strings.HasPrefix(noun, "و") && !strings.HasPrefix(noun, "ل"):
			return noun
		}
		if utf8.RuneCountInString(noun) < least {
			return noun
		}
		noun = noun[len("و"):]
	}
}
