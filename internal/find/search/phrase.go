package search

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A spelling writes out a run of tokens in two ways: with identifiers in parts,
// and with them whole.
type spelling[T any] struct{ atoms, wholes []T }

func (s *spelling[T]) add(t analysis.Token, value T) {
	switch {
	case t.Atom:
		s.atoms = append(s.atoms, value)
		s.wholes = append(s.wholes, value)
	case t.Kind == analysis.Whole:
		s.wholes = append(s.wholes[:len(s.wholes)-t.Parts], value)
	}
}

// A phrase stands in a text if either spelling does: "retry budget" is found in
// retryBudget, and "javascript engine" in JavaScript engines.
type phrase = spelling[string]

// A span is the place of a token, or of a phrase, in a text.
type span struct {
	number     int // the matcher's, or -1 for a word that the query lacks
	start, end int
}

// A finder locates a query's words and phrases in texts of one language. It
// serves one goroutine.
type finder struct {
	lexer   analysis.Lexer
	matcher *analysis.Matcher
	numbers []int // the matcher's, by query word
	phrases []phrasePatterns

	// What scan last found.
	spelled spelling[span] // only if there are phrases
	matches []span
}

type phrasePatterns struct{ atoms, wholes pattern }

func newFinder(r *reading) *finder {
	f := &finder{matcher: analysis.NewMatcher(r.part.language)}
	f.numbers = f.add(r.words)
	for _, p := range r.phrases {
		f.phrases = append(f.phrases, phrasePatterns{newPattern(f.add(p.atoms)), newPattern(f.add(p.wholes))})
	}
	return f
}

func (f *finder) add(words []string) []int {
	numbers := make([]int, len(words))
	for i, word := range words {
		numbers[i] = f.matcher.Add(word)
	}
	return numbers
}

// scan reads a text, leaving its matches in the lexer's order.
func (f *finder) scan(text []byte) {
	f.reset()
	f.lexer.Tokens(text, f.take)
}

func (f *finder) reset() {
	f.spelled = spelling[span]{f.spelled.atoms[:0], f.spelled.wholes[:0]}
	f.matches = f.matches[:0]
}

func (f *finder) take(t analysis.Token) {
	s := span{f.matcher.Match(t.Word), t.Start, t.End}
	if s.number >= 0 {
		f.matches = append(f.matches, s)
	}
	if len(f.phrases) > 0 {
		f.spelled.add(t, s)
	}
}

// locate returns the first place of phrase n in the text last scanned.
func (f *finder) locate(n int) (start, end int, ok bool) {
	if start, end, ok = f.phrases[n].atoms.find(f.spelled.atoms); ok {
		return start, end, true
	}
	return f.phrases[n].wholes.find(f.spelled.wholes)
}

// lacking returns the first phrase that stands in none of the fields, or -1.
func (f *finder) lacking(fields fields) int {
	found := make([]bool, len(f.phrases))
	for _, field := range fields {
		f.scan(field)
		for n := range found {
			if !found[n] {
				_, _, found[n] = f.locate(n)
			}
		}
		if !slices.Contains(found, false) {
			break
		}
	}
	return slices.Index(found, false)
}

// A pattern is a sequence of word numbers, prepared for Knuth, Morris and
// Pratt's search so that a repetitive text takes no longer than another.
type pattern struct {
	numbers []int
	border  []int // for each prefix, the size of the longest shorter one that ends it
}

func newPattern(numbers []int) pattern {
	p := pattern{numbers, make([]int, len(numbers))}
	for i := 1; i < len(numbers); i++ {
		p.border[i] = p.extend(p.border[i-1], numbers[i])
	}
	return p
}

// extend returns how much of the pattern is matched after one more word.
func (p pattern) extend(matched, number int) int {
	for matched > 0 && p.numbers[matched] != number {
		matched = p.border[matched-1]
	}
	if p.numbers[matched] == number {
		matched++
	}
	return matched
}

func (p pattern) find(text []span) (start, end int, ok bool) {
	matched := 0
	for i, s := range text {
		if matched = p.extend(matched, s.number); matched == len(p.numbers) {
			return text[i+1-matched].start, s.end, true
		}
	}
	return 0, 0, false
}
