package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A query is parsed text. It knows no language, so that mounts in different
// languages can pool their counts by its words.
type query struct {
	text      string
	mixedCase bool
	operators bool      // whether OR and AND are passed over
	words     []string  // distinct and folded, in order of appearance
	mentions  []mention // what scores, repeats included
	units     []unit
	phrases   []phrase
	numbers   map[string]int // from a word to its place in words
}

// A mention is one appearance of a word.
type mention struct {
	word    int
	quoted  bool
	acronym bool // in capitals among lower case, like IT and WHO, and so no stop word
}

// A unit is one thing asked for: a word, an identifier or a gram. A chunk has it
// if it has the whole, or every part.
type unit struct {
	whole      int   // a word
	parts      []int // of an identifier
	start, end int   // in the query's text
	quoted     bool
	gram       bool
}

// within reports whether the unit is found, given which words are.
func (u *unit) within(has func(word int) bool) bool {
	return has(u.whole) || len(u.parts) > 0 && !slices.ContainsFunc(u.parts, func(part int) bool { return !has(part) })
}

// parseQuery accepts any text.
func parseQuery(text string) *query {
	q := parse(text, true)
	if len(q.words) == 0 {
		return parse(text, false) // OR alone is a stop word like another
	}
	return q
}

func parse(text string, operators bool) *query {
	q := &query{text: text, operators: operators, mixedCase: strings.ContainsFunc(text, unicode.IsLower), words: []string{}, numbers: make(map[string]int)}
	var lexer analysis.Lexer
	for at := 0; at < len(text); {
		start, end, next := nextQuotation(text, at)
		q.read(&lexer, at, start, false)
		q.read(&lexer, start, end, true)
		at = next
	}
	return q
}

const quoteMarks = `"“”„`

// nextQuotation returns the range between the next two quote marks, and the end
// of the second. Without two, all three are the end of the text.
func nextQuotation(text string, from int) (start, end, next int) {
	start = -1
	for i, r := range text[from:] {
		i += from
		switch {
		case !strings.ContainsRune(quoteMarks, r):
		case start >= 0:
			return start, i, i + utf8.RuneLen(r)
		case i == 0 || text[i-1] < '0' || text[i-1] > '9': // after a digit it means inches
			start = i + utf8.RuneLen(r)
		}
	}
	return len(text), len(text), len(text)
}

// read adds the tokens of q.text[from:to].
func (q *query) read(lexer *analysis.Lexer, from, to int, quoted bool) {
	var p phrase
	lexer.Tokens([]byte(q.text[from:to]), func(t analysis.Token) {
		t.Start, t.End = from+t.Start, from+t.End
		if quoted {
			p.add(t, string(t.Word))
		}
		if t.Kind == analysis.Fragment || !quoted && q.isOperator(t) {
			return
		}
		u := unit{whole: q.number(t.Word), start: t.Start, end: t.End, quoted: quoted, gram: t.Kind == analysis.Gram}
		q.mentions = append(q.mentions, mention{u.whole, quoted, q.mixedCase && isCapitals(q.text[t.Start:t.End])})
		if t.Kind == analysis.Ideograph {
			return
		}
		first := len(q.units) - t.Parts
		for _, part := range q.units[first:] {
			u.parts = append(u.parts, part.whole)
		}
		q.units = append(q.units[:first], u)
	})
	if len(p.atoms) > 0 {
		q.phrases = append(q.phrases, p)
	}
}

// isOperator reports whether t is an OR or AND outside an identifier. Neither
// adds anything: any word makes a hit, and more words make a better one.
func (q *query) isOperator(t analysis.Token) bool {
	typed := q.text[t.Start:t.End]
	if !q.operators || typed != "OR" && typed != "AND" {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(q.text[:t.Start])
	after, _ := utf8.DecodeRuneInString(q.text[t.End:])
	return (t.Start == 0 || setsApart(before)) && (t.End == len(q.text) || setsApart(after))
}

// setsApart reports whether r is one of the characters written beside an
// operator. No identifier runs across these.
func setsApart(r rune) bool { return strings.ContainsRune(" (),"+quoteMarks, r) }

func isCapitals(word string) bool {
	return utf8.RuneCountInString(word) > 1 && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsUpper(r) })
}

func (q *query) number(word []byte) int {
	n, known := q.numbers[string(word)]
	if !known {
		n = len(q.words)
		q.words = append(q.words, string(word))
		q.numbers[q.words[n]] = n
	}
	return n
}
