package search

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

var update = flag.Bool("update", false, "write the golden file of a ranker version that is not yet released")

// Receipts in users' hands replay only while these files stay as they are.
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
	checkGolden(t, 1, requests, sources)
	for _, c := range ranker2Cases {
		requests = append(requests, Request{Query: c.query, Alternatives: c.also, Path: c.path, Limit: c.limit})
	}
	checkGolden(t, 2, requests, append(sources, wiki(t), newSource(t, "marked", drawChunks(moreWords, 4, 200, "the")...)))
}

func checkGolden(t *testing.T, version int, requests []Request, images []Source) {
	var sources []Source
	for _, source := range images {
		sources = append(sources, sourceAt(t, version, source))
	}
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
	file := fmt.Sprintf("testdata/ranker-v%d.golden", version)
	if *update && version == Version {
		testenv.WriteFile(t, file, got.Bytes())
	}
	if !bytes.Equal(got.Bytes(), testenv.ReadFile(t, file)) {
		t.Errorf("the results differ from %s, and are now:\n%s", file, &got)
	}
}
