package search

import (
	"slices"
	"strings"
)

// A unit is one thing asked for: a word, an identifier, an address or a gram.
type unit struct {
	whole      int   // a word
	parts      []int // of an identifier or an address
	start, end int   // in the query's text
	partsDo    partsRule
	quoted     bool
	gram       bool
	spelled    bool // a word of a language, which may be misspelt: no number, and nothing from code
}

// A partsRule says when a chunk with all of a unit's parts has the unit.
type partsRule uint8

const (
	always partsRule = iota
	ifWholeOccurs
	never
)

// within reports whether the unit is found, given which words are, and how many
// chunks anywhere have each.
func (u *unit) within(has func(word int) bool, counts []int64) bool {
	partsDo := u.partsDo == always || u.partsDo == ifWholeOccurs && counts[u.whole] > 0
	return has(u.whole) || partsDo && len(u.parts) > 0 && !slices.ContainsFunc(u.parts, func(part int) bool { return !has(part) })
}

// isIdentifier reports whether parts make a name. A quantity or a version means
// the same with a space in it: 512MB, 30-day, go1.26, v1.2.3.
func (q *query) isIdentifier(parts []int) bool {
	isNumber := func(word int) bool { return strings.Trim(q.words[word], "0123456789.") == "" }
	if len(parts) != 2 {
		return len(parts) > 2
	}
	quantity := isNumber(parts[0]) && !isNumber(parts[1])
	version := isNumber(parts[1]) && strings.Contains(q.words[parts[1]], ".")
	return !quantity && !version
}

// numberWords are the English ones that are long enough to have near terms. A
// billion is not a misspelt million.
var numberWords = strings.Fields(`zero three four five seven eight nine eleven twelve thirteen fourteen fifteen sixteen seventeen
	eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion trillion`)

// isCode reports whether text[start:end] is written as a piece of code: ENOENT,
// os.getenv, std::sort, /etc/hosts, $home, --force, close(), or between backticks.
func isCode(text string, start, end int) bool {
	before, after := text[:start], text[end:]
	for _, joiner := range []string{".", "::", "@"} {
		head, joinedBefore := strings.CutSuffix(before, joiner)
		tail, joinedAfter := strings.CutPrefix(after, joiner)
		if joinedBefore && !strings.HasSuffix(head, ".") || joinedAfter && tail != "" && isLetters([]byte(tail[:1])) {
			return true
		}
	}
	typed := before[strings.LastIndexAny(before, " \n")+1:] // what comes before it without a space
	return isCapitals(text[start:end]) || strings.Count(before, "`")%2 == 1 && strings.Contains(after, "`") ||
		strings.IndexAny(typed, "-/~") == 0 || strings.HasPrefix(typed, "./") || strings.HasSuffix(typed, "--") ||
		strings.HasSuffix(typed, "$") || strings.HasSuffix(typed, "_") || strings.HasPrefix(after, "(") || strings.HasPrefix(after, "_")
}
