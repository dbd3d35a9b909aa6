package search

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
)

func handbook(t testing.TB) Source {
	return newSource(t, "handbook",
		named("prose", "Each service has a retry budget. Retries stop when the budget is spent.", "path", "ops/retries.md"),
		named("camel", "Set maxDelay and retryBudget in the client's options.", "path", "api/client.md"),
		named("snake", "The flag is called retry_budget here, for reasons that nobody remembers any longer.", "path", "ops2/flags.md"),
		named("apart", "The budget for travel is fixed, so do not retry the request.", "path", "ops/travel.md"),
		named("heading", "Page the person on duty.", "heading", "Escalation policy", "source", "oncall.txt"),
		named("body", "An escalation goes to the person who wrote the policy on duty.", "path", "misc.md"),
		named("cpp", "We build C++ and C# in CI since v1.2.3."),
		named("c", "Plain C and Go came with 1.2.4 of the JavaScript engine."),
		named("hamlet", "To be or not to be"),
		named("cafe", "Meet at the Café Zürich."),
		named("zh", "每个服务都有重试预算。"),
		named("th", "ร้านขายยาเปิดทุกวัน"),
		imagewriter.Object{Kind: "source", Bytes: []byte("retry budget zebra")},
	)
}

func TestSearch(t *testing.T) {
	source := handbook(t)
	for _, c := range []struct{ query, path, hits, unmatched string }{
		{query: "retry budget", hits: "prose apart camel snake"},
		{query: "retryBudget", hits: "camel snake prose apart"},
		{query: "retrybudget", hits: "camel snake"},
		{query: "What is the travel budget?", hits: "apart prose~ camel~ snake~"},
		{query: "travel Zebra zebras Zebra", hits: "apart~", unmatched: "Zebra zebras"},
		{query: "travel_zebra", hits: "apart~", unmatched: "travel_zebra"},
		{query: "escalation policy", hits: "heading body"},
		{query: "oncall", hits: "heading"},
		{query: "C++", hits: "cpp"},
		{query: "c#", hits: "cpp"},
		{query: "C", hits: "c"},
		{query: "CI", hits: "cpp"},
		{query: "Go", hits: "c"},
		{query: "v1.2.3", hits: "cpp"},
		{query: "1.2.3", hits: "cpp"},
		{query: "v1.2.4", hits: "c"},
		{query: "cafe zurich", hits: "cafe"},
		{query: "tràvel", hits: "apart"},
		{query: "to be", hits: "hamlet body~"},
		{query: "who travels", hits: "apart"},
		{query: "WHO travels", hits: "apart~ body~"},
		{query: "WHO TRAVELS", hits: "apart"},
		{query: "travel OR oncall", hits: "apart~ heading~"},
		{query: "OR travel OR", hits: "apart"},
		{query: `"travel"OR(oncall)`, hits: "apart~"},
		{query: "travel_OR", hits: "apart~ hamlet~", unmatched: "travel_OR"},
		{query: "OR", hits: "hamlet"},
		{query: "预算", hits: "zh"},
		{query: "预", hits: "zh"},
		{query: "重试斑马预算", hits: "zh~", unmatched: "斑马"},
		{query: "ขายยา", hits: "th"},
		{query: "ยา", hits: "th"},
		{query: `*?() "" -`},

		{query: `"retry budget"`, hits: "prose camel snake"},
		{query: `“retry budgets” flag`, hits: "snake prose~ camel~"},
		{query: `"retry budget" "is spent"`, hits: "prose"},
		{query: `"javascript engines"`, hits: "c"},
		{query: `"not to be" travel`, hits: "hamlet~"},
		{query: `"escalation policy"`, hits: "heading"},
		{query: `"重试预算"`, hits: "zh"},
		{query: `"fixed travel"`, hits: "apart~"},
		{query: `"duty escalation"`, hits: "heading~ body~"},
		{query: `"fixed travel`, hits: "apart"},
		{query: `5" "retry budget"`, hits: "prose~ camel~ snake~", unmatched: "5"},

		{query: "budget", path: "ops", hits: "prose apart"},
		{query: "budget", path: "ops/travel.md", hits: "apart"},
		{query: `"retry budget"`, path: "ops/travel.md", hits: "apart~"},
		{query: "budget", path: "op"},
	} {
		result := mustSearch(t, Request{Query: c.query, Path: c.path, Limit: 8}, source)
		if got := summary(result, source); got != c.hits {
			t.Errorf("%s under %q: got %q, want %q", c.query, c.path, got, c.hits)
		}
		if got := strings.Join(result.UnmatchedTerms, " "); got != c.unmatched {
			t.Errorf("%s: unmatched %q, want %q", c.query, got, c.unmatched)
		}
	}
}

func germanNotes(t testing.TB) Source {
	return newSource(t, "notizen",
		named("haus", "Die Häuser stehen an dem Fluss, und das Budget ist knapp."),
		named("zug", "Der Zug ist nicht pünktlich."))
}

func TestEachMountReadsTheQueryInItsLanguage(t *testing.T) {
	sources := []Source{handbook(t), germanNotes(t), newSource(t, "tools", named("die", "A die is a tool for the press."))}
	for query, want := range map[string]string{
		"Haus travels":    "haus~ apart~",
		"die Häuser":      "haus die~",
		`"budget ist"`:    "haus",
		`"knapp travels"`: "haus~ apart~",
	} {
		result := mustSearch(t, Request{Query: query, Limit: 8}, sources...)
		got := strings.Fields(summary(result, sources...))
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) || len(result.UnmatchedTerms) > 0 {
			t.Errorf("%s: got %q and unmatched %q, want %q", query, got, result.UnmatchedTerms, want)
		}
	}
}

func TestAwkwardInput(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	binary := make([]byte, 256<<10)
	if _, err := random.Read(binary); err != nil {
		t.Fatal(err)
	}
	var thousand strings.Builder
	for n := range 1000 {
		fmt.Fprintf(&thousand, "t%d ", n)
	}
	sources := []Source{newSource(t, "empty"), newSource(t, "awkward",
		named("nothing", ""),
		named("unbroken", strings.Repeat("z", 1<<20)),
		named("han", strings.Repeat("山，", 50_000)+"河流"+strings.Repeat("山", 50_000)),
		named("repeats", strings.Repeat("lalala ", 50_000)+"finale"),
		named("binary", string(binary)+"\xffneedle\xff"),
		named("thousand", thousand.String()),
	)}
	for query, want := range map[string]string{
		thousand.String():                                  "thousand",
		`"` + thousand.String() + `"`:                      "thousand",
		strings.Repeat("z", 4096):                          "unbroken",
		`"` + strings.Repeat("lalala ", 2000) + `finale"`:  "repeats",
		`"` + strings.Repeat("lalala ", 2000) + `t1 done"`: "repeats~",
		"河流":     "han",
		"needle": "binary",
	} {
		result := mustSearch(t, Request{Query: query, Limit: 1}, sources...)
		if got := summary(result, sources...); got != want {
			t.Fatalf("%.20s: got %q, want %q", query, got, want)
		}
		if start, end := result.Excerpt(result.Merged[0], 100); start >= end || end-start > 100 {
			t.Errorf("%.20s: the excerpt is %d to %d", query, start, end)
		}
	}
}

func TestSearchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, query := range []string{"retry", `"retry budget"`} {
		if _, err := Search(ctx, Request{Query: query, Limit: 1}, []Source{handbook(t)}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", query, err)
		}
	}
}

func TestIntegersFollowTheFormula(t *testing.T) {
	for _, c := range [][2]int64{{0, 0}, {1, 1}, {1, 3}, {17, 240}, {5000, 85000}, {1, 50 * maxChunks}} {
		want := math.Log2((float64(c[1]) + 1) / (float64(c[0]) + .5))
		if got := float64(rarity(c[0], c[1])) / (1 << rarityBits); math.Abs(got-want) > 1e-4 {
			t.Errorf("rarity of %d in %d is %f, want %f", c[0], c[1], got, want)
		}
	}
	const mean, chunks = 100, 1000
	for _, c := range [][2]uint64{{1, 0}, {1, 100}, {3, 40}, {2, 900}, {1, 90_000}, {5000, 5000}} {
		tf, length := float64(c[0]), float64(c[1])
		want := maxImpact * tf / (tf + 1.5*(1-.6+.6*length/mean))
		if got := impact(c[0], damping(c[1], mean*chunks, chunks)); got < 1 || math.Abs(float64(got)-want) > 1.1 {
			t.Errorf("impact of tf %d in length %d is %d, want %f", c[0], c[1], got, want)
		}
	}
}

func FuzzSearch(f *testing.F) {
	for _, seed := range []string{
		"retry budget", `"retry_budget" OR “C++`, `v1.2.3-rc.1 a-OR-b ""`, "重试 \"预算ยา\"", "\xff\"\u0301½'s\"", "㈱ OR ﷺ",
	} {
		f.Add(seed, uint8(30))
	}
	sources := []Source{handbook(f), germanNotes(f)}
	f.Fuzz(func(t *testing.T, query string, size uint8) {
		result := mustSearch(t, Request{Query: query, Limit: 3}, sources...)
		for _, word := range result.UnmatchedTerms {
			if word == "" || !strings.Contains(query, word) {
				t.Errorf("unmatched %q is not in the query", word)
			}
		}
		for _, h := range result.Merged {
			if start, end := result.Excerpt(h, int(size)); start < 0 || start > end || end-start > int(size) {
				t.Errorf("the excerpt is %d to %d", start, end)
			}
		}
		for _, r := range Highlights(query, query) {
			if r[0] >= r[1] || r[1] > len(query) {
				t.Errorf("highlight %v", r)
			}
		}
	})
}
