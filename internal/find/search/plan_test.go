package search

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

func TestReplayChecksThePlan(t *testing.T) {
	const query = `"retry budget" knapp`
	self, other := sourceAt(t, 1, handbook(t)), sourceAt(t, 1, germanNotes(t))
	recorded, err := json.Marshal(mustSearch(t, Request{Query: query, Limit: 8}, self, other).Plan)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name          string
		edit          func(*Plan)
		replay, check error // of self, and of other
		says          string
	}{
		{"as recorded", func(*Plan) {}, nil, nil, ""},
		{"later ranker", func(p *Plan) { p.Version++ }, ErrUnsupported, ErrUnsupported, "version 2"},
		{"other Unicode", func(p *Plan) { p.Unicode = "9.0.0" }, nil, nil, ""},
		{"own count", func(p *Plan) { p.Mounts[0].Counts[1]++ }, ErrMismatch, nil, `"budget" in 5 chunks`},
		{"other's count", func(p *Plan) { p.Mounts[1].Counts[0]++ }, nil, ErrMismatch, `"retry" in 1 chunks`},
		{"other's chunks", func(p *Plan) { p.Mounts[1].Chunks++ }, nil, ErrMismatch, "3 chunks"},
		{"negative count", func(p *Plan) { p.Mounts[1].Counts[0] = -1 }, ErrMismatch, ErrMismatch, "no image"},
		{"too few counts", func(p *Plan) { p.Mounts[1].Counts = nil }, ErrMismatch, ErrMismatch, "no image"},
		{"other words", func(p *Plan) { p.Words[0] = "x" }, ErrMismatch, ErrMismatch, "words"},
		{"state root", func(p *Plan) { p.Mounts[0].StateRoot[0]++ }, ErrMismatch, nil, "the image is sha256-"},
		{"mount left out", func(p *Plan) { p.Mounts = p.Mounts[1:] }, ErrMismatch, nil, "0 times"},
		{"mount twice", func(p *Plan) { p.Mounts = append(p.Mounts, p.Mounts[0]) }, ErrMismatch, nil, "2 times"},
		{"relaxed without need", func(p *Plan) { p.Relaxed = true }, ErrMismatch, nil, "relaxes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var plan Plan
			if err := json.Unmarshal(recorded, &plan); err != nil {
				t.Fatal(err)
			}
			c.edit(&plan)
			_, replayErr := Replay(t.Context(), query, 8, plan, self)
			checkErr := CheckCounts(query, plan, other)
			if !errors.Is(replayErr, c.replay) || !errors.Is(checkErr, c.check) {
				t.Fatalf("got %v and %v, want %v and %v", replayErr, checkErr, c.replay, c.check)
			}
			if err := errors.Join(replayErr, checkErr); err != nil && !strings.Contains(err.Error(), c.says) {
				t.Errorf("%q does not say %q", err, c.says)
			}
		})
	}
}

func TestReplayChecksAShareOfThePlan(t *testing.T) {
	const query = "travle budget"
	self := handbook(t)
	whole := mustSearch(t, Request{Query: query, Alternatives: []string{"knapp"}, Limit: 2}, self, germanNotes(t)).Plan
	shares := func() (plans []Plan) {
		recorded, err := json.Marshal([]Plan{whole.Share(0), whole.Share(1)})
		if err := errors.Join(err, json.Unmarshal(recorded, &plans)); err != nil {
			t.Fatal(err)
		}
		return plans
	}
	if joined, err := Join(shares()); err != nil || !reflect.DeepEqual(joined, whole) {
		t.Errorf("joined, the shares give %+v and %v", joined, err)
	}
	for says, edit := range map[string]func(*Plan){
		"":                func(*Plan) {},
		"words are not":   func(p *Plan) { p.Alternatives = nil },
		"near terms":      func(p *Plan) { p.Mounts[0].NearTerms[0].Terms[0] = "trifle" },
		"unmatched words": func(p *Plan) { p.Unmatched = []string{"budget"} },
		"its pool is":     func(p *Plan) { p.Pool.Counts[1] = 1 },
		"not the sum":     func(p *Plan) { p.Pool.Near = nil },
		"sum of its":      func(p *Plan) { p.Pool.Mounts = 1 },
		"its keys":        func(p *Plan) { p.Pool = nil },
		"other documents": func(p *Plan) { p.Mounts[0].Others = 1 },
	} {
		plan := shares()[0]
		edit(&plan)
		if _, err := Replay(t.Context(), query, 2, plan, self); (err == nil) != (says == "") || err != nil && (!errors.Is(err, ErrMismatch) || !strings.Contains(err.Error(), says)) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
