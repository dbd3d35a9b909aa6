package filter

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// A Miss is what a call looked for and did not find. It is zero for any other entry.
type Miss struct {
	NoHit     bool     `json:"noHit,omitempty"`
	Unmatched []string `json:"unmatchedTerms,omitempty"`
	// Absent says that it named a document, or a part of one, that was not there.
	Absent bool `json:"absent,omitempty"`
}

// Any reports whether the call missed anything.
func (m Miss) Any() bool { return m.NoHit || m.Absent || len(m.Unmatched) > 0 }

// Missed says what was missed, or is empty.
func (m Miss) Missed() string {
	var parts []string
	if m.NoHit {
		parts = append(parts, "no hit")
	}
	if m.Absent {
		parts = append(parts, "no such page")
	}
	if len(m.Unmatched) > 0 {
		parts = append(parts, "unmatched: "+strings.Join(m.Unmatched, ", "))
	}
	return strings.Join(parts, "; ")
}

// byName are the tools that ask for documents by name. For the others, what is not found is only a wrong id.
var byName = []string{"knolo_read", "knolo_grep", "knolo_list", "knolo_view"}

// MissOf returns what an entry's call did not find.
func MissOf(e *trail.Entry) Miss {
	switch {
	case e.Match == entry.MatchAll:
		return Miss{}
	case tools.IsSearch(&e.Call):
		return searchMiss(&e.Call)
	case !slices.Contains(byName, e.Tool):
		return Miss{}
	case e.Outcome == string(fault.NotFound) || slices.ContainsFunc(e.FailedItems, isAbsent):
		return Miss{Absent: true}
	}
	isEmptyGrep := e.Tool == "knolo_grep" && e.Outcome == entry.OK && len(e.Disclosed) == 0
	// An empty later page is only the end of the matches.
	return Miss{NoHit: isEmptyGrep && QuestionOf(e).Cursor == ""}
}

func isAbsent(f entry.FailedItem) bool { return f.Outcome == string(fault.NotFound) }

// searchMiss takes a hit with only some of the words for an answer, if the documents have
// them all: that is how most questions in whole sentences are answered.
func searchMiss(call *entry.Call) (miss Miss) {
	hasHits := slices.ContainsFunc(call.Receipts, func(r *receipt.Receipt) bool { return len(r.Authorization.AllowedHits) > 0 })
	miss.NoHit = !hasHits && len(call.Disclosed) == 0
	// All of a search's receipts agree on its words.
	if plan := entry.RankedPlan(call.Receipts[0]); plan != nil {
		miss.Unmatched = search.Unmatched(call.Receipts[0].Query, plan)
		// An import may lack the receipt of the image that had the hits.
		miss.NoHit = miss.NoHit && (plan.Pool == nil || plan.Pool.Mounts == len(call.Receipts))
	}
	return miss
}
