package search

import (
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// Unmatched returns the UnmatchedTerms of a recorded search, without ranking.
// Since version 2 the plan lists them. That of version 1 tells which words no
// chunk has, but not which of them were stop words. So indexOf is called for each
// mount, but only if the languages differ on that.
func Unmatched(query string, plan Plan, indexOf func(Counts) (*Index, error)) ([]string, error) {
	if err := CheckVersion(plan.Version); err != nil {
		return nil, err
	}
	if err := plan.checkPossible(); err != nil {
		return nil, err
	}
	if plan.Pool != nil {
		return plan.Unmatched, nil
	}
	counts := plan.pool().counts
	if !slices.Contains(counts, 0) {
		return nil, nil
	}
	q := parseQuery(rankers[plan.Version], query, nil)
	if !slices.Equal(plan.Words, q.words) {
		return nil, fmt.Errorf("%w: its words are not those that this build finds in the query", ErrUnsupported)
	}
	in := func(languages ...*analysis.Language) []string {
		readings := make([]*reading, len(languages))
		for i, language := range languages {
			readings[i] = q.readStops(language)
		}
		return q.unmatched(readings, counts, plan.Relaxed)
	}
	var answers [][]string
	for language := range analysis.LatinLanguages() {
		answers = append(answers, in(language))
	}
	if len(slices.CompactFunc(answers, slices.Equal)) == 1 {
		return answers[0], nil
	}
	var languages []*analysis.Language
	for _, mount := range plan.Mounts {
		index, err := indexOf(mount)
		if err != nil {
			return nil, err
		}
		languages = append(languages, index.parts[0].language)
	}
	return in(languages...), nil
}

// readStops returns a reading that knows which words are stop words, and no more.
func (q *query) readStops(language *analysis.Language) *reading {
	r := &reading{query: q, part: &part{language: language}, terms: make([]term, len(q.words))}
	for i, word := range q.words {
		r.terms[i].stop = analysis.IsStopWord([]byte(word), language)
	}
	return r
}
