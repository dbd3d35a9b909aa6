package search

import (
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// Unmatched returns the UnmatchedTerms of a recorded search, without ranking.
// The plan tells which words no chunk has, but not which of them were stop
// words. So indexOf is called for each mount, but only if the languages differ
// on that.
func Unmatched(query string, plan Plan, indexOf func(Counts) (*Index, error)) ([]string, error) {
	if err := CheckVersion(plan.Version); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(plan.Mounts, func(c Counts) bool { return !c.possible(len(plan.Words)) }) {
		return nil, mismatch("its counts are those of no image")
	}
	counts, rarities := plan.pool()
	if !slices.Contains(counts, 0) {
		return nil, nil
	}
	q := parseQuery(query)
	if !slices.Equal(plan.Words, q.words) {
		return nil, fmt.Errorf("%w: its words are not those that this build finds in the query", ErrUnsupported)
	}
	in := func(languages ...*analysis.Language) []string {
		readings := make([]*reading, len(languages))
		for i, language := range languages {
			readings[i] = q.readStops(language)
			readings[i].weigh(rarities, plan.Relaxed)
		}
		return q.unmatched(readings, counts)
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
		languages = append(languages, index.language)
	}
	return in(languages...), nil
}

// readStops returns a reading that knows which words are stop words, and no more.
func (q *query) readStops(language *analysis.Language) *reading {
	r := &reading{query: q, terms: make([]term, len(q.words))}
	for i, word := range q.words {
		r.terms[i].stop = analysis.IsStopWord([]byte(word), language)
	}
	return r
}
