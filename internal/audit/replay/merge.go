package replay

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// merges remembers what the receipts of one entry share: by plan root where each
// has the whole plan, and otherwise under the zero digest.
type merges map[image.Digest]merge

// merge is what the images at hand say of a search as a whole.
type merge struct {
	// kept has, by mount, the objects that made the merged list.
	// It is nil unless every image is at hand.
	kept map[string][]int
	// misnamed is set if the entry's order of hits, or its other paths, are not the list's.
	misnamed bool
	err      error
}

func (s *Shelf) mergeOnce(ctx context.Context, e *trail.Entry, r *receipt.Receipt, limit int, plan search.Plan, merged merges) merge {
	key := r.QueryResult.PlanRoot
	if plan.Pool != nil {
		key = image.Digest{}
	}
	if _, known := merged[key]; !known {
		merged[key] = s.merge(ctx, e, r.Query, limit, plan)
	}
	return merged[key]
}

// merge checks a search's counts against every image at hand and, with all of
// them, runs the whole search.
func (s *Shelf) merge(ctx context.Context, e *trail.Entry, query string, limit int, plan search.Plan) merge {
	plan, err := wholePlan(e, plan)
	if err != nil || !plan.IsWhole() {
		return merge{err: err}
	}
	var sources []search.Source
	var images []*loaded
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
		sources, images = append(sources, source), append(images, img)
	}
	if len(sources) < len(plan.Mounts) {
		return merge{}
	}
	result, err := search.Search(ctx, search.Request{Query: query, Alternatives: plan.Alternatives, Path: plan.Path, Limit: limit}, sources)
	if err == nil {
		err = result.Confirm(plan)
	}
	if err != nil {
		return merge{err: err}
	}
	kept := map[string][]int{}
	for _, hit := range result.Merged {
		kept[sources[hit.Source].ImageID] = append(kept[sources[hit.Source].ImageID], hit.Object)
	}
	return merge{kept: kept, misnamed: plan.Pool != nil && e.Type != trail.TypeImport && !namesHits(e, result, images)}
}

// wholePlan returns the plan of an entry's whole search, given that of one of its
// receipts. An imported receipt has only its own.
func wholePlan(e *trail.Entry, plan search.Plan) (whole search.Plan, err error) {
	if e.Type == trail.TypeImport {
		return plan, nil
	}
	if whole = plan; plan.Pool != nil {
		shares := make([]search.Plan, len(e.Receipts))
		for i, r := range e.Receipts {
			outer := struct{ Ranked *search.Plan }{&shares[i]}
			if json.Unmarshal(r.QueryResult.Plan, &outer) != nil {
				return whole, mismatchf("its entry has a receipt with a malformed plan")
			}
		}
		if whole, err = search.Join(shares); err != nil {
			return whole, err
		}
	}
	if !slices.EqualFunc(whole.Mounts, e.Pins, func(c search.Counts, p trail.Pin) bool { return c.ImageID == p.ImageID && c.StateRoot == p.StateRoot }) {
		return whole, mismatchf("its plan counts other images than its entry pins")
	}
	return whole, nil
}

// namesHits reports whether an entry discloses hits in the merged order, each
// followed by its other paths. That it has them all is for its receipts to show.
func namesHits(e *trail.Entry, result *search.Result, images []*loaded) bool {
	rest := e.Disclosed
	for _, hit := range result.Merged {
		if len(rest) == 0 || rest[0].ImageID != e.Pins[hit.Source].ImageID || rest[0].ObjectID != images[hit.Source].Object(hit.Object).ID {
			continue
		}
		rest = rest[1:]
		copies, _ := result.Copies(hit)
		for _, c := range copies {
			if len(rest) == 0 || rest[0] != (trail.Disclosure{ImageID: e.Pins[c.Source].ImageID, Path: text.Clip(c.Path, tools.MaxNameBytes)}) {
				return false
			}
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

// isName reports whether a search's disclosure is the other path of a hit.
func isName(d trail.Disclosure) bool { return d.ObjectID == image.Digest{} }
