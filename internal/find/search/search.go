package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/release"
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
	Query        string   // after NFKC and squeezing
	Alternatives []string // other phrasings, likewise
	Path         string   // a file or folder to stay within, or empty
	Limit        int
	Brief        bool // only for the record: the caller chooses the size of excerpts
}

// A Hit is a chunk that was found.
type Hit struct {
	Source int // a position in the sources
	Object int // a position in that source's image
	Score  int64
	All    bool // whether it has every phrase, and every word that counts in some phrasing
}

// A Result is the answer to a search. Hits are best first.
type Result struct {
	Plan           Plan     // with every source's counts
	Own            [][]Hit  // each source's own best Limit
	Merged         []Hit    // the best Limit of those
	UnmatchedTerms []string // words of the query that no chunk has, under any path

	query   *query
	pool    *pooled
	sources []*sourceReading
	twins   map[Hit][]Hit // of a merged hit, in the other sources' own lists
}

// Search ranks the sources' chunks in one list. Ties go by object id, then by the
// order of the sources. It fails only on a Limit below 1 or when ctx ends.
func Search(ctx context.Context, request Request, sources []Source) (*Result, error) {
	if request.Limit < 1 {
		return nil, fmt.Errorf("the limit is %d, and must be at least 1", request.Limit)
	}
	q := parseQuery(request.Query, request.Alternatives)
	result := &Result{query: q, Plan: Plan{
		Version: release.ReplyVersion,
		Unicode: analysis.UnicodeVersion(),
		Path:    request.Path,
		Words:   q.words,
		Mounts:  make([]Counts, 0, len(sources)),
	}}
	plan := &result.Plan
	for _, source := range sources {
		s := source.Index.read(q)
		result.sources = append(result.sources, s)
		plan.Mounts = append(plan.Mounts, s.counts(source.ImageID))
	}
	if result.pool = plan.pool(); slices.Contains(result.pool.counts, 0) {
		for i, s := range result.sources {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			plan.Mounts[i].Near, plan.Mounts[i].NearTerms = s.standIn(q, result.pool.counts)
		}
		result.pool = plan.pool()
	}

	err := result.rank(ctx, request.Limit)
	if err == nil && len(q.phrases) > 0 && len(slices.Concat(result.Own...)) == 0 {
		plan.Relaxed = true
		err = result.rank(ctx, request.Limit)
	}
	if err == nil {
		err = result.merge(ctx, request.Limit)
	}
	if err != nil {
		return nil, err
	}
	plan.Alternatives, plan.Brief, plan.Unmatched = request.Alternatives, request.Brief, result.UnmatchedTerms
	plan.Pool = new(sumOf(plan.Mounts, len(q.words)))
	return result, nil
}

// rank fills in each source's own hits and the unmatched terms.
func (result *Result) rank(ctx context.Context, limit int) (err error) {
	var readings []*reading
	result.Own = make([][]Hit, len(result.sources))
	for source, s := range result.sources {
		for _, r := range s.readings {
			r.weigh(result.pool, result.Plan.Relaxed)
		}
		readings = append(readings, s.readings...)
		if result.Own[source], err = result.best(ctx, source, limit, nil); err != nil {
			return err
		}
	}
	result.UnmatchedTerms = result.query.unmatched(readings, result.pool.counts, result.Plan.Relaxed)
	return nil
}

// best returns a source's best hits, but none that a non-nil barred names.
func (result *Result) best(ctx context.Context, source, limit int, barred func(chunk int) bool) ([]Hit, error) {
	s, relaxed := result.sources[source], result.Plan.Relaxed
	p := shortlist{index: s.index, path: result.Plan.Path, limit: limit, barred: barred}
	for _, r := range s.readings {
		rank := r.rankWords
		if len(r.phrases) > 0 && !relaxed {
			rank = r.rankPhrases
		}
		p.restart()
		if err := rank(ctx, &p); err != nil {
			return nil, err
		}
	}
	hits, complete := make([]Hit, len(p.places)), make(map[*reading]func(int) bool)
	for i, place := range p.places {
		r := s.of(place.chunk)
		if complete[r] == nil {
			complete[r] = r.completion(result.pool.counts, relaxed)
		}
		hits[i] = Hit{source, int(s.index.objects[place.chunk]), place.score, complete[r](place.chunk)}
	}
	return hits, nil
}
