package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// merges remembers, by plan root, what the receipts of one search share.
type merges map[image.Digest]merge

// merge is what the images at hand say of a search as a whole.
type merge struct {
	// kept counts, by mount, the hits that made the merged list.
	// It is nil unless every image is at hand.
	kept map[string]int
	err  error
}

// ranked replays a ranked search: from the receipt's own image and the plan's
// counts, and then as far as the other images are at hand.
func (s *Shelf) ranked(ctx context.Context, e *trail.Entry, r *receipt.Receipt, outer eql.Plan, merged merges) (err error) {
	var plan search.Plan
	if err := cmp.Or(json.Unmarshal(outer.Ranked, &plan), search.CheckVersion(plan.Version)); err != nil {
		return fmt.Errorf("its plan is unsupported: %w", err)
	}
	want := eql.ChunkPlan(outer.Limit)
	if want.Ranked = outer.Ranked; !isPlan(r, want) {
		return mismatchf("its plan is not that of a ranked search")
	}
	if e.Type != trail.TypeImport && !slices.EqualFunc(plan.Mounts, e.Pins, func(c search.Counts, p trail.Pin) bool {
		return c.ImageID == p.ImageID && c.StateRoot == p.StateRoot
	}) {
		return mismatchf("its plan counts other images than its entry pins")
	}
	img, p, err := s.imageOf(e, r)
	if err != nil {
		return err
	}
	defer func() {
		if isMismatch(err) && !plan.SameUnicode() { // which would explain any difference
			err = fmt.Errorf("it was made with Unicode %.20q, and under this build's tables %s", plan.Unicode, err.Error())
		}
	}()
	index, err := img.indexes.Index(ctx, plan.Version)
	if err != nil {
		return err
	}
	result, err := search.Replay(ctx, r.Query, outer.Limit, plan, search.Source{ImageID: r.ImageID, Index: index})
	if err != nil {
		return err
	}
	own := result.Own[0]
	hits := make([]eql.Hit, len(own))
	for i, hit := range own {
		hits[i].Object = hit.Object
	}
	rules, err := s.checkSearch(e, r, img, p, hits)
	if err != nil {
		return err
	}
	whole, known := merged[r.QueryResult.PlanRoot]
	if !known {
		whole = s.merge(ctx, r.Query, outer.Limit, plan, len(own))
		merged[r.QueryResult.PlanRoot] = whole
	}
	if whole.err != nil {
		return whole.err
	}
	if len(e.Disclosed) > outer.Limit {
		return mismatchf("its entry returns %d hits, over its limit of %d", len(e.Disclosed), outer.Limit)
	}
	if whole.kept != nil {
		hits = hits[:min(len(hits), whole.kept[r.ImageID])]
	}
	mayRead := rules.Allows(p.Principal, policy.Read, document.ChunkKind)
	for _, maxBytes := range s.excerptLimits(e, r) {
		ranges := excerpts(img, hits, func(i int) (int, int) {
			if mayRead {
				return result.Excerpt(own[i], maxBytes)
			}
			return opening(img, hits[i], maxBytes)
		})
		if whole.kept == nil { // a merge keeps the best of each mount, but how many is unknown
			ranges = ranges[:min(len(ranges), len(r.Returned))]
		}
		if slices.Equal(r.Returned, ranges) {
			return nil
		}
	}
	if e.Type == trail.TypeImport {
		return fmt.Errorf("its hits match, but its ranges do not under the config's maxExcerptBytes, and it does not record its own")
	}
	return mismatchf("the ranges that it returns are not the excerpts of the hits that the merge keeps")
}

// merge checks a plan's counts against every image at hand and, with all of
// them, runs the whole search. own counts the hits of the image just replayed.
func (s *Shelf) merge(ctx context.Context, query string, limit int, plan search.Plan, own int) merge {
	if len(plan.Mounts) == 1 {
		return merge{kept: map[string]int{plan.Mounts[0].ImageID: own}}
	}
	var sources []search.Source
	for _, mount := range plan.Mounts {
		img := s.withStateRoot(mount.StateRoot)
		if img == nil {
			continue
		}
		index, err := img.indexes.Index(ctx, plan.Version)
		if err != nil {
			return merge{err: err}
		}
		source := search.Source{ImageID: mount.ImageID, Index: index}
		if err := search.CheckCounts(query, plan, source); err != nil {
			return merge{err: err}
		}
		sources = append(sources, source)
	}
	if len(sources) < len(plan.Mounts) {
		return merge{}
	}
	result, err := search.Search(ctx, search.Request{Query: query, Path: plan.Path, Limit: limit}, sources)
	if err != nil {
		return merge{err: err}
	}
	if result.Plan.Relaxed != plan.Relaxed {
		return merge{err: mismatchf("its plan requires a phrase that no image has")}
	}
	kept := map[string]int{}
	for _, hit := range result.Merged {
		kept[sources[hit.Source].ImageID]++
	}
	return merge{kept: kept}
}
