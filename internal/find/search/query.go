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
	text      string     // all the phrasings, a line each
	words     []string   // distinct and folded, in order of appearance
	phrasings []phrasing // the query proper, then its alternatives
	units     []unit     // of them all
	phrases   []phrase
	numbers   map[string]int // from a word to its place in words
}

// A phrasing is one way of asking.
type phrasing struct {
	mixedCase bool
	operators bool      // whether OR and AND are passed over
	mentions  []mention // what scores, repeats included
	units     []unit
}

// A mention is one appearance of a word.
type mention struct {
	word      int
	start     int // in the query's text
	quoted    bool
	acronym   bool // in capitals among lower case, like IT and WHO, and so no stop word
	inAddress bool
	address   int // the word that it is part of, if inAddress
}

// parseQuery accepts any text. Only the query proper can have phrases.
func parseQuery(text string, alternatives []string) *query {
	q := &query{words: []string{}, numbers: make(map[string]int)}
	lexer := &analysis.Lexer{}
	for n, typed := range append([]string{text}, alternatives...) {
		from, phrases := len(q.text), len(q.phrases)
		q.text += typed
		p := q.parse(lexer, from, n == 0, true)
		if len(p.mentions) == 0 {
			q.phrases = q.phrases[:phrases]
			p = q.parse(lexer, from, n == 0, false) // OR alone is a stop word like another
		}
		q.phrasings, q.units, q.text = append(q.phrasings, p), append(q.units, p.units...), q.text+"\n"
	}
	return q
}

// parse reads the phrasing that ends the text so far.
func (q *query) parse(lexer *analysis.Lexer, from int, quoting, operators bool) phrasing {
	p := phrasing{operators: operators, mixedCase: strings.ContainsFunc(q.text[from:], unicode.IsLower)}
	for at := from; at < len(q.text); {
		start, end, next := nextQuotation(q.text, at)
		q.read(lexer, &p, at, start, false)
		q.read(lexer, &p, start, end, quoting)
		at = next
	}
	return p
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

// read adds the tokens of q.text[from:to] to a phrasing.
func (q *query) read(lexer *analysis.Lexer, p *phrasing, from, to int, quoted bool) {
	var words phrase
	lexer.Tokens([]byte(q.text[from:to]), func(t analysis.Token) {
		t.Start, t.End = from+t.Start, from+t.End
		if quoted {
			words.add(t, string(t.Word))
		}
		if t.Kind == analysis.Fragment || !quoted && p.operators && q.isOperator(t) {
			return
		}
		u := unit{whole: q.number(t.Word), start: t.Start, end: t.End, quoted: quoted, gram: t.Kind == analysis.Gram}
		u.spelled = t.Kind == analysis.Word && isLetters(t.Word) && !isCode(q.text, t.Start, t.End) && !slices.Contains(numberWords, string(t.Word))
		if t.Kind == analysis.Address {
			p.addAddress(u)
			return
		}
		p.mentions = append(p.mentions, mention{word: u.whole, start: t.Start, quoted: quoted, acronym: p.mixedCase && isCapitals(q.text[t.Start:t.End])})
		if t.Kind == analysis.Ideograph {
			return
		}
		first := len(p.units) - t.Parts
		for _, part := range p.units[first:] {
			u.parts = append(u.parts, part.whole)
		}
		if q.isIdentifier(u.parts) {
			u.partsDo = ifWholeOccurs
		}
		p.units = append(p.units[:first], u)
	})
	if len(words.atoms) > 0 {
		q.phrases = append(q.phrases, words)
	}
}

// addAddress puts an address in the place of the units that it spans.
func (p *phrasing) addAddress(address unit) {
	for i := range p.mentions {
		if m := &p.mentions[i]; address.start <= m.start && m.start < address.end {
			m.inAddress, m.address, address.parts = true, address.whole, append(address.parts, m.word)
		}
	}
	p.mentions = append(p.mentions, mention{word: address.whole, start: address.start, quoted: address.quoted})
	p.units = slices.DeleteFunc(p.units, func(u unit) bool { return address.start <= u.start && u.start < address.end })
	at, _ := slices.BinarySearchFunc(p.units, address.start, func(u unit, start int) int { return u.start - start })
	address.partsDo = never
	p.units = slices.Insert(p.units, at, address)
}

// isOperator reports whether t is an OR or AND outside an identifier. Neither
// adds anything: any word makes a hit, and more words make a better one.
func (q *query) isOperator(t analysis.Token) bool {
	typed := q.text[t.Start:t.End]
	if typed != "OR" && typed != "AND" {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(q.text[:t.Start])
	after, _ := utf8.DecodeRuneInString(q.text[t.End:])
	return (t.Start == 0 || before == '\n' || setsApart(before)) && (t.End == len(q.text) || setsApart(after))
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
