package search

import (
	"cmp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// Highlights returns the byte ranges of text that match a query or its alternatives,
// ascending and apart. It is for display: without an index, it judges the language from the
// text at hand.
func Highlights(query, text string, alternatives ...string) [][2]int {
	chunk := []byte(text)
	language := analysis.Detect(slices.Values([][]byte{chunk, []byte(query)}))
	r := parseQuery(query, alternatives).readStops(language)
	ones := slices.Repeat([]int64{1}, len(r.words))
	r.weigh(&pooled{ones, ones}, true)
	matches, _ := r.matches(chunk)
	slices.SortFunc(matches, func(a, b span) int { return cmp.Compare(a.start, b.start) })

	var ranges [][2]int
	for _, m := range matches {
		if last := len(ranges) - 1; last >= 0 && m.start <= ranges[last][1] {
			ranges[last][1] = max(ranges[last][1], m.end)
		} else {
			ranges = append(ranges, [2]int{m.start, m.end})
		}
	}
	return ranges
}
