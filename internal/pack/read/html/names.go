package html

import (
	"strings"

	"golang.org/x/net/html"
)

// hasNameWord reports whether the id or a class of n has one of some words.
func hasNameWord(n *html.Node, words map[string]bool) bool {
	return len(n.Attr) > 0 && (hasWord(attrOf(n, "class"), words) || hasWord(attrOf(n, "id"), words))
}

// hasWord takes each run of letters in names for a word, in either case.
func hasWord(names string, words map[string]bool) bool {
	const mostBytes = 1 << 10 // each child may ask about its parent's
	for word := range strings.FieldsFuncSeq(names[:min(len(names), mostBytes)], func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' }) {
		if words[strings.ToLower(word)] {
			return true
		}
	}
	return false
}
