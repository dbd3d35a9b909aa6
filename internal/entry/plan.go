package entry

import (
	"slices"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// RankedPlan returns what a receipt keeps of a ranked search. It is nil for a
// plan of Knolo's, and for one that this release cannot read.
func RankedPlan(r *receipt.Receipt) *search.Plan {
	var outer struct {
		Ranked *search.Plan `json:"ranked"`
	}
	if _, err := fastjson.Parse(r.QueryResult.Plan, &outer, fastjson.DontMatchCaseInsensitiveStructFields); err != nil {
		return nil
	}
	return outer.Ranked
}

// NearTerms returns the words of the images that a search's plans name in place
// of words that no chunk had. The caller was not always shown them.
func (c *Call) NearTerms() (terms []string) {
	for _, r := range c.Receipts {
		plan := RankedPlan(r)
		if plan == nil {
			continue
		}
		for _, mount := range plan.Mounts {
			for _, near := range mount.NearTerms {
				terms = append(terms, near.Terms...)
			}
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}
