package pdflayout

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A vocabulary tells from a document's own words whether a hyphen at the end of
// a line belongs to the word, as in "well-known", or only breaks it.
type vocabulary struct {
	words       map[string]bool // in lower case; with "well-known", also "well-" and "-known"
	breaksWords bool            // the document was set with hyphenation
}

func newVocabulary(pages []sheet) vocabulary {
	v := vocabulary{words: map[string]bool{}}
	var breaks [][2]string
	lines := 0
	for _, page := range pages {
		broken := ""
		for _, s := range page.spans {
			words := s.words
			if broken != "" {
				breaks = append(breaks, [2]string{trailingLetters(broken), leadingLetters(words[0].text)})
				words = words[1:]
			}
			broken = ""
			if stem, found := cutHyphen(s.last().text); found && len(words) > 0 {
				broken, words = stem, words[:len(words)-1]
			}
			for _, w := range words {
				v.add(w.text)
			}
			if len(s.words) > 3 {
				lines++
			}
		}
	}
	joined, unknown := 0, 0
	for _, b := range breaks {
		switch {
		case b[0] == "" || b[1] == "" || v.words[b[0]+"-"+b[1]]:
		case v.words[b[0]+b[1]]:
			joined++
		case !v.words[b[0]] && !v.words[b[1]]:
			unknown++
		}
	}
	// Without hyphenation, about one line in a hundred ends in a hyphen.
	v.breaksWords = joined*10 > len(breaks) || unknown*40 > lines
	return v
}

func (v vocabulary) add(text string) {
	previous := ""
	for part := range strings.SplitSeq(text, "-") {
		if first := leadingLetters(part); previous != "" && first != "" {
			v.words[previous+"-"+first], v.words[previous+"-"], v.words["-"+first] = true, true, true
		}
		previous = trailingLetters(strings.TrimRightFunc(part, unicode.IsPunct))
		v.words[previous] = true
	}
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }

func leadingLetters(s string) string {
	if end := strings.IndexFunc(s, isNoLetter); end >= 0 {
		s = s[:end]
	}
	return strings.ToLower(s)
}

func trailingLetters(s string) string {
	return strings.ToLower(s[len(strings.TrimRightFunc(s, unicode.IsLetter)):])
}

const hyphens = "-\u2010\u00ad" + string(LineEndHyphen)

// cutHyphen returns a word without the hyphen that ends it.
func cutHyphen(text string) (stem string, found bool) {
	r, size := utf8.DecodeLastRuneInString(text)
	stem = text[:len(text)-size]
	return stem, strings.ContainsRune(hyphens, r) && stem != "" && !strings.ContainsRune(hyphens, lastRune(stem))
}

func (v vocabulary) keepsHyphen(stem, next string) bool {
	left, right := trailingLetters(stem), leadingLetters(next)
	switch {
	case left == "" || right == "" || v.words[left+"-"+right] || isAddress(stem+next):
		return true
	case v.words[left+right]:
		return false
	case strings.Contains(stem, "-") || strings.HasPrefix(next[min(len(right), len(next)):], "-"):
		return true // typesetters break a compound at its own hyphens
	case unicode.IsUpper(firstRune(next)) != unicode.IsUpper(lastRune(stem)), utf8.RuneCountInString(left) == 1:
		return true
	case !v.breaksWords:
		return true
	}
	return len(left) > 3 && len(right) > 3 && v.words[left] && v.words[right] && (v.words[left+"-"] || v.words["-"+right])
}

// isAddress reports an address of mail or of the web, which has no hyphens but its own.
func isAddress(word string) bool {
	return strings.Contains(word, "@") || strings.Contains(word, "://") || strings.Contains(word, "www.")
}

// conjunctions follow a hyphen that stands for the rest of a word, as in "pre- and post-war".
var conjunctions = map[string]bool{"and": true, "und": true, "oder": true, "bzw.": true}

var plainHyphens = strings.NewReplacer(string(LineEndHyphen), "-", "\u00ad", "-")

// join makes one line of several.
func (v vocabulary) join(lines []span) string {
	var text []byte
	for i, line := range lines {
		if i > 0 {
			last, next := lines[i-1].last().text, line.words[0].text
			stem, broken := cutHyphen(last)
			switch {
			case broken && conjunctions[next] && !v.words[trailingLetters(stem)+next]:
				text = append(text, ' ')
			case broken:
				if lastRune(last) == '\u00ad' || !v.keepsHyphen(stem, next) {
					text = bytes.TrimSuffix(text, []byte(last[len(stem):]))
				}
			case len(last) > len("–") && strings.ContainsRune("–—/", lastRune(last)) && !strings.Contains(last, "://"):
			case isUnspaced(lastRune(last)) && isUnspaced(firstRune(next)):
			default:
				text = append(text, ' ')
			}
		}
		text = append(text, line.text()...)
	}
	return plainHyphens.Replace(string(text))
}
