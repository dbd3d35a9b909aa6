package search

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A Source is a mount to search. Every source's counts shape the scores and the
// unmatched terms, so the caller must pass only those that it may query.
type Source struct {
	ImageID string
	Index   *Index
}

// A Request is one search. No Query is invalid; one without words finds nothing.
type Request struct {
	Query string // after NFKC and squeezing
	Path  string // a file or folder to stay within, or empty
	Limit int
}

// A Hit is a chunk that was found.
type Hit struct {
	Source int // a position in the sources
	Object int // a position in that source's image
	Score  int64
	All    bool // whether it has every word that counts, and every phrase
}

// A Result is the answer to a search. Hits are best first.
type Result struct {
	Plan           Plan
	Own            [][]Hit  // each source's own best Limit
	Merged         []Hit    // the best Limit of those
	UnmatchedTerms []string // words of the query that no chunk has, under any path

	readings []*reading // by source
}

// Search ranks the sources' chunks in one list, by the version that their
// indexes share. Ties go by object id, then by the order of the sources.
// It fails only on a Limit below 1 or when ctx ends.
func Search(ctx context.Context, request Request, sources []Source) (*Result, error) {
	q := parseQuery(request.Query)
	result := &Result{Plan: Plan{
		Unicode: analysis.UnicodeVersion(),
		Path:    request.Path,
		Words:   q.words,
		Mounts:  make([]Counts, 0, len(sources)),
	}}
	for _, source := range sources {
		result.Plan.Version = source.Index.version
		r := source.Index.read(q)
		result.readings = append(result.readings, r)
		result.Plan.Mounts = append(result.Plan.Mounts, r.counts(source.ImageID))
	}
	err := result.rank(ctx, q, request.Limit)
	if err == nil && len(result.Merged) == 0 && len(q.phrases) > 0 {
		result.Plan.Relaxed = true
		err = result.rank(ctx, q, request.Limit)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// rank fills in the hits, from the plan and the readings alone.
func (result *Result) rank(ctx context.Context, q *query, limit int) error {
	if limit < 1 {
		return fmt.Errorf("the limit is %d, and must be at least 1", limit)
	}
	plan := &result.Plan
	counts, rarities := plan.pool()
	result.Own = make([][]Hit, len(result.readings))
	for source, r := range result.readings {
		r.weigh(rarities, plan.Relaxed)
		rank := r.rankWords
		if len(q.phrases) > 0 && !plan.Relaxed {
			rank = r.rankPhrases
		}
		p := shortlist{index: r.index, path: plan.Path, limit: limit}
		if err := rank(ctx, &p); err != nil {
			return err
		}
		hits := make([]Hit, len(p.places))
		for i, place := range p.places {
			hits[i] = Hit{source, int(r.index.objects[place.chunk]), place.score, !plan.Relaxed && r.hasAll(place.chunk)}
		}
		result.Own[source] = hits
	}
	merged := slices.Concat(result.Own...)
	slices.SortFunc(merged, result.compare)
	result.Merged = merged[:min(len(merged), limit)]
	result.UnmatchedTerms = q.unmatched(result.readings, counts)
	return nil
}

func (result *Result) compare(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	idA := result.readings[a.Source].index.img.Object(a.Object).ID
	idB := result.readings[b.Source].index.img.Object(b.Object).ID
	return cmp.Or(bytes.Compare(idA[:], idB[:]), cmp.Compare(a.Source, b.Source))
}
