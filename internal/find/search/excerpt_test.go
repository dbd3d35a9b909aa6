package search

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestExcerpt(t *testing.T) {
	lines := strings.Repeat("Nothing to see on this line.\n", 5)
	words := strings.Repeat("filler words ", 20)
	for _, c := range []struct {
		name, text, query string
		size              int
		want              string
	}{
		{"fits", "a short needle", "needle", 14, "a short needle"},
		{"whole lines", lines + "Here is the needle.\n" + lines, "needle", 60,
			"Here is the needle.\nNothing to see on this line.\n"},
		{"whole words", words + "needle " + words, "needle", 40, "words needle filler words filler words "},
		{"at the end", words + "needle", "needle", 30, "words filler words needle"},
		{"no room", words + "needle " + words, "needle", 8, "needle "},
		{"most words", "needle needle needle " + words + "a needle and thread " + words, "thread needle", 24, "a needle and thread "},
		{"the phrase", "thread needle\n" + lines + "a needle, then thread\n" + lines, `"needle then thread"`, 30, "a needle, then thread\n"},
		{"heading only", "First line.\n" + lines, "title", 50, "First line.\nNothing to see on this line.\n"},
		{"no spaces", strings.Repeat("山高水长，", 20) + "重试预算很小。" + strings.Repeat("山高水长，", 20), "预算", 60,
			"重试预算很小。山高水长，山高水长，"},
		{"under a character", "山高水长", "水", 2, ""},
	} {
		result := mustSearch(t, Request{Query: c.query, Limit: 1}, newSource(t, "m", named("only", c.text, "heading", "Title")))
		if start, end := result.Excerpt(result.Merged[0], c.size); c.text[start:end] != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.text[start:end], c.want)
		}
	}
}

func TestDensestFindsTheHeaviestRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 20
		weights := []int64{1, 2, 5, 9}
		matches := rapid.SliceOf(rapid.Custom(func(t *rapid.T) span {
			start := rapid.IntRange(0, 80).Draw(t, "start")
			return span{rapid.IntRange(0, 3).Draw(t, "number"), start, start + rapid.IntRange(1, size).Draw(t, "size")}
		})).Draw(t, "matches")
		weigh := func(start, end int) (sum int64) {
			for number, weight := range weights {
				if slices.ContainsFunc(matches, func(m span) bool { return m.number == number && start <= m.start && m.end <= end }) {
					sum += weight
				}
			}
			return sum
		}
		var want int64
		for _, m := range matches {
			want = max(want, weigh(m.start, m.start+size))
		}
		if start, end := densest(slices.Clone(matches), weights, size); end-start > size || weigh(start, end) != want {
			t.Fatalf("%d to %d weighs %d, want %d", start, end, weigh(start, end), want)
		}
	})
}

func TestDensestKeepsTheInnerOfNestedMatches(t *testing.T) {
	if start, end := densest([]span{{1, 1, 2}, {1, 0, 2}, {0, 3, 21}}, []int64{1, 2}, 20); start != 1 || end != 21 {
		t.Errorf("got %d to %d, want 1 to 21", start, end)
	}
}

func TestHighlights(t *testing.T) {
	for _, c := range []struct {
		query, text string
		want        []string
	}{
		{"the retry budget", "The retries use maxRetryBudget.", []string{"retries", "RetryBudget"}},
		{`"out of time"`, "We ran out of time, of course.", []string{"out of time"}},
		{"Haus", "Die Häuser und der Fluss", []string{"Häuser"}},
		{"重试", "都有重试预算", []string{"重试"}},
		{"absent", "nothing here", nil},
	} {
		var got []string
		for _, r := range Highlights(c.query, c.text) {
			got = append(got, c.text[r[0]:r[1]])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.query, got, c.want)
		}
	}
}
