package search

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestGoldenRankings(t *testing.T) {
	sources := []Source{handbook(t), germanNotes(t), newSource(t, "drawn", drawChunks(someWords, 3, 300, "the")...)}
	requests := []Request{
		{Query: "How big is the retry budget?"},
		{Query: "budget budget travel"},
		{Query: "retry_budget timeout", Path: "docs/queue"},
		{Query: `"retry budget" spent`},
		{Query: `"travel queue" OR zebra`},
		{Query: "die Häuser am Fluss"},
		{Query: "C++ v1.2.3 in IT"},
		{Query: "to be or not"},
		{Query: "w2000 w2001 w1 state-of-the-art"},
		{Query: "重试预算 ภาษา книгами"},
	}
	for _, c := range ruleCases {
		requests = append(requests, Request{Query: c.query, Alternatives: c.also, Path: c.path, Limit: c.limit})
	}
	sources = append(sources, wiki(t), newSource(t, "marked", drawChunks(moreWords, 4, 200, "the")...))
	var got bytes.Buffer
	for _, request := range requests {
		request.Limit = cmp.Or(request.Limit, 5)
		result := mustSearch(t, request, sources...)
		result.Plan.Unicode = "any"
		plan, err := json.Marshal(result.Plan)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&got, "%s\n%s\nunmatched %q\n", request.Query, plan, result.UnmatchedTerms)
		for _, h := range result.Merged {
			start, end := result.Excerpt(h, 48)
			fmt.Fprintf(&got, "%10d %s/%s all=%v [%d,%d)\n", h.Score, sources[h.Source].ImageID, nameOf(h, sources), h.All, start, end)
			if copies, more := result.Copies(h); copies != nil {
				fmt.Fprintf(&got, "%10s %v more=%v\n", "also in", copies, more)
			}
		}
		got.WriteString("\n")
	}
	testenv.Golden(t, "rankings", got.String())
}
