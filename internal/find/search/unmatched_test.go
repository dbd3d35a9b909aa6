package search

import (
	"slices"
	"testing"
)

func TestUnmatchedIsInferredFromAPlanThatOnlyCounts(t *testing.T) {
	source := newSource(t, "en", named("a", "The leave of the staff is long, and it is paid by the day."))
	const query = "would leave Zeppelins staffLeave"
	plan := mustSearch(t, Request{Query: query, Limit: 3}, source).Plan
	want := plan.Unmatched
	plan.Pool, plan.Unmatched = nil, nil
	if got := Unmatched(query, &plan); !slices.Contains(got, "Zeppelins") || !slices.Equal(got, want) {
		t.Errorf("got %q, and the search said %q", got, want)
	}
	plan = Plan{Words: []string{"1", "000", "would", "leave"}, Mounts: []Counts{{Counts: []int{1, 0, 0, 1}}}}
	if got := Unmatched("1,000 would leave", &plan); !slices.Equal(got, []string{"000"}) {
		t.Errorf("of words that are cut otherwise today, got %q", got)
	}
}
