package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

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
	rules, err := s.checkSearch(e, r, img, p, objectsOf(own))
	if err != nil {
		return err
	}
	whole := s.mergeOnce(ctx, e, r, outer.Limit, plan, merged)
	if whole.err != nil {
		return whole.err
	}
	if shown := len(slices.DeleteFunc(slices.Clone(e.Disclosed), isName)); shown > outer.Limit {
		return mismatchf("its entry returns %d hits, over its limit of %d", shown, outer.Limit)
	}
	kept := keptOf(own, r, img, plan, whole)
	mayRead := rules.Allows(p.Principal, policy.Read, document.ChunkKind)
	for _, maxBytes := range s.excerptLimits(e, r, plan.Brief) {
		ranges := excerpts(img, objectsOf(kept), func(i int) (int, int) {
			if mayRead {
				return result.Excerpt(kept[i], maxBytes)
			}
			return opening(img, eql.Hit{Object: kept[i].Object}, maxBytes)
		})
		if whole.kept == nil {
			ranges = ranges[:min(len(ranges), len(r.Returned))]
		}
		if slices.Equal(r.Returned, ranges) {
			return checkNames(e, r.ImageID, result, whole)
		}
	}
	if e.Type == trail.TypeImport {
		return fmt.Errorf("its hits match, but its ranges do not under the config's maxExcerptBytes, and it does not record its own")
	}
	return mismatchf("the ranges that it returns are not the excerpts of the hits that the merge keeps")
}

func objectsOf(hits []search.Hit) []eql.Hit {
	objects := make([]eql.Hit, len(hits))
	for i, hit := range hits {
		objects[i].Object = hit.Object
	}
	return objects
}

// keptOf returns those of an image's own hits that the merge keeps. Without all
// the images that is unknown: ranker 1 keeps some of the best, and a later one
// may pass over any that another image has too.
func keptOf(own []search.Hit, r *receipt.Receipt, img *loaded, plan search.Plan, whole merge) []search.Hit {
	return slices.DeleteFunc(slices.Clone(own), func(h search.Hit) bool {
		if whole.kept != nil {
			return !slices.Contains(whole.kept[r.ImageID], h.Object)
		}
		id := img.Object(h.Object).ID
		return plan.Pool != nil && !slices.ContainsFunc(r.Returned, func(span receipt.Range) bool { return span.ObjectID == id })
	})
}

// checkNames checks the other paths that an entry names in one image.
func checkNames(e *trail.Entry, imageID string, result *search.Result, whole merge) error {
	if whole.misnamed {
		return mismatchf("its entry has the hits in another order, or with other paths, than the merge gives")
	}
	paths := map[string]bool{}
	for _, hit := range result.Own[0] {
		for _, path := range result.Paths(hit) {
			paths[text.Clip(path, tools.MaxNameBytes)] = true
		}
	}
	for _, d := range e.Disclosed {
		if isName(d) && d.ImageID == imageID && (result.Plan.Pool == nil || !paths[d.Path] || d.Start != 0 || d.End != 0) {
			return mismatchf("its entry names the path %q, which has none of its hits", d.Path)
		}
	}
	return nil
}
