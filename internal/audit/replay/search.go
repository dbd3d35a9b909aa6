package replay

import (
	"context"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// The default and the greatest maxExcerptBytes, here and in Knolo.
const (
	usualExcerptBytes = 1600
	mostExcerptBytes  = 65536
)

// search replays one image's share of a search.
func (s *Shelf) search(ctx context.Context, e *trail.Entry, r *receipt.Receipt, merged merges) error {
	plan, err := planOf(r)
	if err != nil {
		return err
	}
	if e.Type == trail.TypeImport && plan.Ranked == nil && !isPlan(r, eql.SearchPlan(r.Query, plan.Limit)) {
		return s.query(ctx, e, r) // a loose file does not name its tool
	}
	if err := agreesWithEntry(e, r, plan); err != nil {
		return err
	}
	if plan.Ranked != nil {
		return s.ranked(ctx, e, r, plan, merged)
	}
	return s.substrings(ctx, e, r, plan.Limit)
}

// agreesWithEntry ties a receipt to what its entry says was asked and shown.
func agreesWithEntry(e *trail.Entry, r *receipt.Receipt, plan eql.Plan) error {
	var disclosed []receipt.Range
	for _, d := range e.Disclosed {
		if d.ImageID == r.ImageID && (plan.Ranked == nil || !isName(d)) {
			disclosed = append(disclosed, receipt.Range{ObjectID: d.ObjectID, Start: d.Start, End: d.End})
		}
	}
	switch {
	case !slices.EqualFunc(e.Pins, e.Receipts, func(p trail.Pin, r *receipt.Receipt) bool { return p.ImageID == r.ImageID }):
		return mismatchf("its entry does not have one receipt for each image searched")
	case slices.ContainsFunc(e.Disclosed, func(d trail.Disclosure) bool { return e.Pin(d.ImageID) == trail.Pin{} }):
		return mismatchf("its entry discloses part of an image that was not searched")
	case !slices.Equal(disclosed, r.Returned):
		return mismatchf("its entry discloses other objects or ranges than it returns")
	case plan.Limit < 1:
		return mismatchf("its limit is %d", plan.Limit)
	case e.Type == trail.TypeImport || e.ArgumentsCut != nil:
		return nil
	}
	var asked tools.Search
	var ranked search.Plan
	if json.Unmarshal(e.Arguments, &asked) != nil || plan.Ranked != nil && json.Unmarshal(plan.Ranked, &ranked) != nil {
		return mismatchf("its arguments or its plan are malformed")
	}
	limit := e.Limits.MaxHits
	if asked.Limit != nil {
		limit = min(limit, *asked.Limit)
	}
	if asked.Query != r.Query || asked.Path != ranked.Path || limit != plan.Limit {
		return mismatchf("its query, path or limit is not that of its entry's arguments")
	}
	if plan.Ranked != nil && (!slices.Equal(asked.Alternatives, ranked.Alternatives) || asked.Brief != ranked.Brief) {
		return mismatchf("its alternatives, or whether it is brief, differ from its entry's arguments")
	}
	return nil
}

// substrings replays Knolo's search.
func (s *Shelf) substrings(ctx context.Context, e *trail.Entry, r *receipt.Receipt, limit int) error {
	plan := eql.SearchPlan(r.Query, limit)
	if !isPlan(r, plan) {
		return mismatchf("its plan is not that of its query")
	}
	img, p, err := s.imageOf(e, r)
	if err != nil {
		return err
	}
	hits, err := eql.Run(ctx, img.Image, plan)
	if err != nil {
		return err
	}
	if _, err := s.checkSearch(e, r, img, p, hits); err != nil {
		return err
	}
	// Knolo's plan has no place for brief, so only the arguments tell, if they were kept.
	var asked tools.Search
	limits := s.excerptLimits(e, r, json.Unmarshal(e.Arguments, &asked) == nil && asked.Brief)
	if e.ArgumentsCut != nil {
		limits = append(limits, s.excerptLimits(e, r, true)...)
	}
	for _, maxBytes := range limits {
		if slices.Equal(r.Returned, excerpts(img, hits, func(i int) (int, int) { return opening(img, hits[i], maxBytes) })) {
			return nil
		}
	}
	return mismatchf("the ranges that it returns are not the excerpts of its hits")
}

// checkSearch makes the checks that both kinds of search share, and returns the policy.
func (s *Shelf) checkSearch(e *trail.Entry, r *receipt.Receipt, img *loaded, p trail.Pin, hits []eql.Hit) (*policy.Policy, error) {
	if err := sameHits(r, img, hits); err != nil {
		return nil, err
	}
	for _, d := range e.Disclosed {
		// An auditor finds entries by these paths. An imported entry has none, and a long one is clipped.
		if i, found := img.Find(d.ObjectID); found && d.ImageID == r.ImageID && e.Type != trail.TypeImport {
			if path := document.Describe(img.Object(i)).Path; d.Path != text.Clip(path, tools.MaxNameBytes) {
				return nil, mismatchf("its entry has %s under the path %q, and the image under %q", d.ObjectID, d.Path, path)
			}
		}
	}
	rules, err := s.authorize(r, p)
	if err == nil && !rules.Allows(p.Principal, policy.Query, document.ChunkKind) {
		return nil, mismatchf("the policy does not let %q search", p.Principal)
	}
	return rules, err
}

// excerptLimits returns the size of the entry's excerpts. An imported receipt does
// not record it, so its ranges need only agree on some value: a usual one, or
// one that its longest range was narrowed from.
func (s *Shelf) excerptLimits(e *trail.Entry, r *receipt.Receipt, brief bool) []int {
	limits := []int{e.Limits.MaxExcerptBytes}
	if e.Type == trail.TypeImport {
		longest := 0
		for _, span := range r.Returned {
			longest = max(longest, span.End-span.Start)
		}
		limits = []int{s.excerptBytes, usualExcerptBytes, mostExcerptBytes}
		for more := range utf8.UTFMax {
			limits = append(limits, longest+more)
		}
	}
	limits = slices.DeleteFunc(limits, func(n int) bool { return n < 1 || n > mostExcerptBytes })
	for i := range limits {
		limits[i] = tools.ExcerptBytes(limits[i], brief)
	}
	return limits
}

func opening(img *loaded, hit eql.Hit, maxBytes int) (start, end int) {
	return text.Narrow(img.Object(hit.Object).Bytes, 0, maxBytes)
}

// excerpts returns the ranges that a reply has for hits: those that are text.
func excerpts(img *loaded, hits []eql.Hit, window func(i int) (start, end int)) (ranges []receipt.Range) {
	for i, hit := range hits {
		o := img.Object(hit.Object)
		if start, end := window(i); utf8.Valid(o.Bytes[start:end]) {
			ranges = append(ranges, receipt.Range{ObjectID: o.ID, Start: start, End: end})
		}
	}
	return ranges
}
