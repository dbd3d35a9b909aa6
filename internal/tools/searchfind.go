package tools

import (
	"cmp"
	"context"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/policy"
)

// briefBytes is the size of a brief excerpt.
const briefBytes = 300

// ExcerptBytes returns the most bytes in an excerpt, given the config's limit.
func ExcerptBytes(maxExcerptBytes int, brief bool) int {
	if brief {
		return min(maxExcerptBytes, briefBytes)
	}
	return maxExcerptBytes
}

// A ranking is what either kind of search finds.
type ranking struct {
	shares    []share   // by mount
	excerpts  []excerpt // in the order of the reply
	unmatched []string
	near      []search.NearTerm
}

// A share is what one mount's receipt says.
type share struct {
	plan  eql.Plan
	hits  []eql.Hit
	match entry.Match // the best among hits
}

type excerpt struct {
	mount, object, start, end int
	match                     entry.Match
	copies                    []search.Copy
	moreCopies                bool
	// withheld says that a rule denies read, so that the range is empty.
	withheld bool
}

func (r *Search) findSubstrings(ctx context.Context, j *Job, limit int) (ranking, error) {
	var found ranking
	plan := eql.SearchPlan(r.Query, limit)
	for i, m := range j.Mounts {
		hits, err := eql.Run(ctx, m.Image, plan)
		if err != nil {
			return ranking{}, err
		}
		own := share{plan, hits, entry.MatchNone}
		for _, hit := range hits {
			_, end := text.Narrow(m.Image.Object(hit.Object).Bytes, 0, ExcerptBytes(j.MaxExcerptBytes, r.Brief))
			found.excerpts = append(found.excerpts, excerpt{mount: i, object: hit.Object, end: end, match: entry.MatchAll})
			own.match = entry.MatchAll
		}
		found.shares = append(found.shares, own)
	}
	return found, nil
}

func (r *Search) findRanked(ctx context.Context, j *Job, limit int) (ranking, error) {
	sources := make([]search.Source, len(j.Mounts))
	for i, m := range j.Mounts {
		index, err := m.Index(ctx)
		if err != nil {
			return ranking{}, err
		}
		sources[i] = search.Source{ImageID: m.ID, Index: index}
	}
	request := search.Request{Query: r.Query, Alternatives: r.Alternatives, Path: r.Path, Limit: limit, Brief: r.Brief}
	if r.Newest {
		request.Limit = max(limit, newestAmong)
	}
	result, err := search.Search(ctx, request, sources)
	if err == nil && r.Newest {
		err = j.keepNewest(ctx, result, limit)
	}
	if err != nil {
		return ranking{}, err
	}
	found := ranking{unmatched: result.UnmatchedTerms}
	for i, hits := range result.Own {
		own := share{plan: eql.ChunkPlan(limit), match: entry.MatchNone}
		own.plan.Ranked = Encode(result.Plan.Share(i))
		for _, hit := range hits {
			own.hits = append(own.hits, eql.Hit{Object: hit.Object})
			if own.match != entry.MatchAll {
				own.match = matchOf(hit)
			}
		}
		found.shares = append(found.shares, own)
		// Near terms are words from anywhere in a chunk, which query alone is not shown.
		if j.Mounts[i].allows(policy.Read, document.ChunkKind) {
			found.addNear(result.Plan.Mounts[i].NearTerms)
		}
	}
	maxBytes := ExcerptBytes(j.MaxExcerptBytes, r.Brief)
	for _, hit := range result.Merged {
		e := excerpt{mount: hit.Source, object: hit.Object, match: matchOf(hit)}
		e.copies, e.moreCopies = result.Copies(hit)
		switch m := j.Mounts[hit.Source]; {
		case m.allows(policy.Read, document.ChunkKind):
			e.start, e.end = result.Excerpt(hit, maxBytes)
		case m.Policy.Denies(m.Principal, policy.Read, document.ChunkKind):
			e.withheld = true
		default: // a window that follows the query would let query alone walk through a whole chunk
			e.start, e.end = text.Narrow(m.Image.Object(hit.Object).Bytes, 0, maxBytes)
		}
		found.excerpts = append(found.excerpts, e)
	}
	return found, nil
}

// newestAmong is how many of the best hits a search for the newest chooses from.
// Superseded minutes can fill the best 50.
const newestAmong = 100

// keepNewest leaves a result its newest hits. Those of one date keep their rank.
func (j *Job) keepNewest(ctx context.Context, result *search.Result, limit int) error {
	dates := map[search.Hit]string{}
	for _, hit := range result.Merged {
		l, err := j.Mounts[hit.Source].library(ctx)
		if err != nil {
			return err
		}
		dates[hit] = l.dateOf(document.Describe(l.img.Object(hit.Object)).Path)
	}
	slices.SortStableFunc(result.Merged, func(a, b search.Hit) int { return cmp.Compare(dates[b], dates[a]) })
	result.Merged, result.Plan.Newest = result.Merged[:min(len(result.Merged), limit)], true
	clear(result.Own)
	for _, hit := range result.Merged {
		result.Own[hit.Source] = append(result.Own[hit.Source], hit)
	}
	return nil
}

func matchOf(hit search.Hit) entry.Match {
	if hit.All {
		return entry.MatchAll
	}
	return entry.MatchPartial
}

// addNear adds one mount's near terms, so that each word and term stands once.
func (found *ranking) addNear(more []search.NearTerm) {
	for _, near := range more {
		i := slices.IndexFunc(found.near, func(known search.NearTerm) bool { return known.Word == near.Word })
		if i < 0 {
			i, found.near = len(found.near), append(found.near, search.NearTerm{Word: near.Word})
		}
		for _, term := range near.Terms {
			if !slices.Contains(found.near[i].Terms, term) {
				found.near[i].Terms = append(found.near[i].Terms, term)
			}
		}
	}
}
