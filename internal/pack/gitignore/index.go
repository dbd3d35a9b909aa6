package gitignore

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// An Index finds the few patterns that may match a path, so that the time for a
// path does not grow with their number. Each pattern is filed in a trie under
// its key: the stretch of plain text in it that the fewest others share. A path
// that the pattern matches, in whatever letter case, must hold that text.
type Index struct {
	children map[edge]int
	patterns map[int][]int // by the node of their key; at the root if they have none
}

type edge struct {
	from int
	by   byte
}

// NewIndex files patterns, which may have git's wildcards and braces.
func NewIndex(patterns []string) Index {
	texts, shared := make([][]string, len(patterns)), map[string]int{}
	for i, pattern := range patterns {
		texts[i] = plainTexts(pattern)
		for _, text := range texts[i] {
			shared[text]++
		}
	}
	index := Index{map[edge]int{}, map[int][]int{}}
	for i := range patterns {
		key := ""
		if len(texts[i]) > 0 {
			key = slices.MinFunc(texts[i], func(a, b string) int { return cmp.Or(shared[a]-shared[b], len(b)-len(a)) })
		}
		node := 0
		for _, b := range []byte(key) {
			step := edge{node, b}
			if node = index.children[step]; node == 0 {
				node = len(index.children) + 1
				index.children[step] = node
			}
		}
		index.patterns[node] = append(index.patterns[node], i)
	}
	return index
}

// Candidates returns, in order, the positions of the patterns that may match a
// path, which is given as [Fold] returns it.
func (x Index) Candidates(folded string) []int {
	found := slices.Clone(x.patterns[0])
	for start := range len(folded) {
		node := 0
		for at := start; at < len(folded); at++ {
			if node = x.children[edge{node, folded[at]}]; node == 0 {
				break
			}
			found = append(found, x.patterns[node]...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// plainTexts returns, folded, stretches of text that every match of pattern
// holds. It passes over all from the first bracket or brace to the last, as
// their syntax differs between kinds of pattern.
func plainTexts(pattern string) (texts []string) {
	if !utf8.ValidString(pattern) {
		return nil
	}
	if first := strings.IndexAny(pattern, "[{"); first >= 0 {
		pattern = pattern[:first] + "*" + pattern[max(first, strings.LastIndexAny(pattern, "]}"))+1:]
	}
	return strings.FieldsFunc(Fold(pattern), func(r rune) bool { return strings.ContainsRune(`*?/\`, r) })
}
