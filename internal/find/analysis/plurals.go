package analysis

import (
	"slices"
	"strings"
)

// Snowball's algorithms part many a plural from its singular: ciudades gives
// ciudad, and ciudad gives ciud. The functions here take a folded word to its
// singular first, so that both go the same way. They need not give a real word.

// englishSingular covers abbreviations such as VMs, SLAs and GPUs, whose s the
// algorithm keeps for want of an early vowel.
func englishSingular(word string) string {
	n := len(word)
	if n < 3 || word[n-1] != 's' || word[n-2] == 's' || strings.ContainsAny(word[:n-2], "aeiouy") ||
		slices.Contains(notPlurals, word) {
		return word
	}
	return word[:n-1]
}

// notPlurals would each become another term without their s.
var notPlurals = strings.Fields("bus cis cms dns ftps gas gps https mms mrs plus rms sms thus tls")

func germanSingular(word string) string {
	switch {
	case len(word) > 9 && strings.HasSuffix(word, "innen"):
		return word[:len(word)-len("nen")]
	case len(word) > 3 && endsWithAny(word, "as", "os", "ys"):
		return word[:len(word)-1]
	}
	return word
}

func frenchSingular(word string) string {
	if len(word) > 3 {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

func spanishSingular(word string) string {
	switch n := len(word); {
	case n > 4 && isVowel(word[n-4]) && endsWithAny(word, "des", "les", "nes", "res", "ses"):
		return word[:n-2]
	case n > 3 && endsWithAny(word, "as", "os") && !strings.HasSuffix(word, "mos"): // mos ends verbs
		return word[:n-1]
	}
	return word
}

var portuguesePlurals = []respelling{
	{"oes", "ao"}, {"aes", "ao"}, {"ais", "al"}, {"eis", "el"}, {"ns", "m"}, {"eses", "es"},
}

func portugueseSingular(word string) string {
	switch {
	case len(word) > 4:
		return respellEnd(word, portuguesePlurals)
	case len(word) == 4 && endsWithAny(word, "as", "os"):
		return word[:3]
	}
	return word
}

type respelling struct{ from, to string }

// respellEnd applies the first respelling that fits the end of word.
func respellEnd(word string, respellings []respelling) string {
	for _, r := range respellings {
		if rest, ok := strings.CutSuffix(word, r.from); ok {
			return rest + r.to
		}
	}
	return word
}

func endsWithAny(word string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

func isVowel(b byte) bool { return strings.IndexByte("aeiou", b) >= 0 }
