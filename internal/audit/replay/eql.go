package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// The default and the greatest maxExcerptBytes, here and in Knolo.
const (
	usualExcerptBytes = 1600
	mostExcerptBytes  = 65536
)

// eqlPlanOf returns a receipt's plan if it is in Knolo's EQL, which no release
// of ours changes. A ranked plan is not, nor is one with a later Knolo's keys.
func eqlPlanOf(r *receipt.Receipt) (plan eql.Plan, isEQL bool) {
	decoder := json.NewDecoder(bytes.NewReader(r.QueryResult.Plan))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&plan) != nil || plan.Ranked != nil {
		return plan, false
	}
	known := eql.ChunkPlan(1)
	return plan, plan.Version == known.Version && plan.Source == known.Source
}

// rerunEQL runs Knolo's search or a query again.
func (c checker) rerunEQL(ctx context.Context, r *receipt.Receipt, recorded eql.Plan) error {
	plan := eql.SearchPlan(r.Query, recorded.Limit)
	isSearch := tools.IsSearch(&c.Call)
	if c.Type == trail.TypeImport { // a loose file does not name its tool
		isSearch = isPlan(r, plan)
	}
	var err error
	if !isSearch {
		plan, err = eql.Parse(r.Query)
	}
	if err != nil || plan.Limit < 1 || !isPlan(r, plan) {
		return shelf.Falsef("its plan is not that of its query")
	}
	img, err := c.images.Image(c.Pin(r.ImageID))
	if err != nil {
		return err
	}
	hits, err := eql.Run(ctx, img, plan)
	if err != nil {
		return err
	}
	switch err := sameHits(r, img, hits); {
	case err != nil:
		return err
	case !isSearch && len(r.Returned) > 0:
		return shelf.Falsef("it returns text, which an EQL query never does")
	case isSearch && !slices.ContainsFunc(c.excerptLimits(r), func(maxBytes int) bool { return slices.Equal(r.Returned, openings(img, hits, maxBytes)) }):
		return shelf.Falsef("the ranges that it returns are not the excerpts of its hits")
	}
	return nil
}

// sameHits compares hit by hit, since the result's root leaves out their kinds.
func sameHits(r *receipt.Receipt, img *image.Image, hits []eql.Hit) error {
	recorded := r.QueryResult.Hits
	for i, hit := range hits[:min(len(hits), len(recorded))] {
		o, claim := img.Object(hit.Object), recorded[i]
		if claim.ObjectID != o.ID || claim.Kind != o.Kind {
			return shelf.Falsef("hit %d is %.40s %s, but the image gives %.40s %s", i+1, claim.Kind, claim.ObjectID, o.Kind, o.ID)
		}
		if !slices.EqualFunc(claim.JoinedObjectIDs, hit.Joined, func(id image.Digest, joined int) bool { return id == img.Object(joined).ID }) {
			return shelf.Falsef("hit %d is joined with other objects than the image gives", i+1)
		}
	}
	if len(hits) != len(recorded) {
		return shelf.Falsef("it has %d hits, but the image gives %d", len(recorded), len(hits))
	}
	return nil
}

// isPlan reports whether plan is the receipt's, by its root.
func isPlan(r *receipt.Receipt, plan eql.Plan) bool {
	result, err := receipt.NewQueryResult(r.StateRoot, tools.Encode(plan), nil)
	return err == nil && result.PlanRoot == r.QueryResult.PlanRoot
}

// excerptLimits returns the sizes that the entry's excerpts may have had. An
// imported receipt does not record that, so its ranges need only agree on some
// value: a usual one, or one that its longest range was narrowed from.
func (c checker) excerptLimits(r *receipt.Receipt) []int {
	var asked tools.Search
	_ = json.Unmarshal(c.Arguments, &asked) // Knolo's plan has no place for brief, so only these tell
	limits := []int{tools.ExcerptBytes(c.Limits.MaxExcerptBytes, asked.Brief)}
	if c.ArgumentsCut != nil {
		limits = append(limits, tools.ExcerptBytes(c.Limits.MaxExcerptBytes, true))
	}
	if c.Type == trail.TypeImport {
		longest := 0
		for _, span := range r.Returned {
			longest = max(longest, span.End-span.Start)
		}
		limits = []int{usualExcerptBytes, mostExcerptBytes}
		for more := range utf8.UTFMax {
			limits = append(limits, longest+more)
		}
	}
	return slices.DeleteFunc(limits, func(n int) bool { return n < 1 || n > mostExcerptBytes })
}

// openings returns the ranges that Knolo's search has for hits: the starts of those that are text.
func openings(img *image.Image, hits []eql.Hit, maxBytes int) (ranges []receipt.Range) {
	for _, hit := range hits {
		o := img.Object(hit.Object)
		if start, end := text.Narrow(o.Bytes, 0, maxBytes); utf8.Valid(o.Bytes[start:end]) {
			ranges = append(ranges, receipt.Range{ObjectID: o.ID, Start: start, End: end})
		}
	}
	return ranges
}
