package search

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestUnmatchedIsWhatTheSearchSaid(t *testing.T) {
	sources := []Source{
		newSource(t, "en", named("a", "The leave of the staff is long, and it is paid. 年假")),
		newSource(t, "de", named("b", "Der Urlaub ist lang und er wird nicht von der Firma bezahlt.")),
	}
	words := strings.Fields(`leave Urlaub Zeppelins the would WHO die hatte l'eau it's "paid " pay_day staffRoom 年假 病假 OR 42 это`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		query := ""
		for range 1 + random.IntN(4) {
			query += " " + words[random.IntN(len(words))]
		}
		query = query[1:]
		searched := sources[random.IntN(2):][:1]
		if random.IntN(2) == 0 {
			searched = sources
		}
		result := mustSearch(t, Request{Query: query, Limit: 3}, searched...)
		got, err := Unmatched(query, result.Plan, func(c Counts) (*Index, error) {
			return sources[slices.IndexFunc(sources, func(s Source) bool { return s.ImageID == c.ImageID })].Index, nil
		})
		if err != nil || !slices.Equal(got, result.UnmatchedTerms) {
			t.Fatalf("%q: got %q, %v; the search said %q", query, got, err, result.UnmatchedTerms)
		}
	}

	query := "leave Zeppelins"
	got, err := Unmatched(query, mustSearch(t, Request{Query: query, Limit: 3}, sources...).Plan, func(Counts) (*Index, error) { return nil, errors.ErrUnsupported })
	if err != nil || !slices.Equal(got, []string{"Zeppelins"}) {
		t.Errorf("a word that is a stop word in no language needs no image: got %q, %v", got, err)
	}
}
