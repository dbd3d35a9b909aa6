package search

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// Unmatched returns the UnmatchedTerms of a recorded search. A plan that release
// 0.1 stored does not list them: it only counts each word. So they are inferred,
// without any that is a stop word in some language.
func Unmatched(query string, plan *Plan) []string {
	if plan.Pool != nil {
		return plan.Unmatched
	}
	counts := make([]int64, len(plan.Words))
	for _, mount := range plan.Mounts {
		for word, count := range mount.Counts[:min(len(mount.Counts), len(counts))] {
			counts[word] += int64(count)
		}
	}
	if !slices.Contains(counts, 0) {
		return nil
	}
	q := parseQuery(query, nil)
	if !slices.Equal(plan.Words, q.words) {
		// The query is cut into other words today, so only the plan's own spelling is known.
		return absentWords(plan.Words, counts)
	}
	var readings []*reading
	for language := range analysis.LatinLanguages() {
		readings = append(readings, q.readStops(language))
	}
	return q.unmatched(readings, counts, plan.Relaxed)
}

func absentWords(words []string, counts []int64) (absent []string) {
	languages := slices.Collect(analysis.LatinLanguages())
	for i, word := range words {
		stops := func(language *analysis.Language) bool { return analysis.IsStopWord([]byte(word), language) }
		if counts[i] == 0 && !slices.ContainsFunc(languages, stops) {
			absent = append(absent, word)
		}
	}
	return absent
}

// readStops returns a reading that knows which words are stop words, and no more.
func (q *query) readStops(language *analysis.Language) *reading {
	r := &reading{query: q, part: &part{language: language}, terms: make([]term, len(q.words))}
	for i, word := range q.words {
		r.terms[i].stop = analysis.IsStopWord([]byte(word), language)
	}
	return r
}
