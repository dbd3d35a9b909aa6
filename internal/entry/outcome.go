package entry

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
)

// NotVerified is the outcome of a quote that does not stand in its chunk.
const NotVerified = "NOT_VERIFIED"

// A FailedItem is a read or a quote that failed in a batch that was answered.
type FailedItem struct {
	Item    int    `json:"item"`    // its position in the arguments, from 0
	Outcome string `json:"outcome"` // NotVerified, or the code of its error
}

// Failures returns the items that failed. Before reply version 3, only denials were recorded.
func (c *Call) Failures() []FailedItem {
	if len(c.FailedItems) > 0 {
		return c.FailedItems
	}
	var denied []FailedItem
	for _, item := range c.DeniedItems {
		denied = append(denied, FailedItem{item, string(fault.AccessDenied)})
	}
	return denied
}

// A Match says how well a search or a grep fared.
type Match string

// The matches.
const (
	// MatchAll says that a hit has every word of some phrasing, or that a grep found a line.
	MatchAll     Match = "all"
	MatchPartial Match = "partial"
	MatchNone    Match = "none"
)

// Missed reports whether the call asked for something that the documents did not
// have. It cannot tell for a search or a grep whose entry has no Match.
func (c *Call) Missed() bool {
	isAbsent := func(f FailedItem) bool { return f.Outcome == string(fault.NotFound) }
	if c.Outcome == string(fault.NotFound) || slices.ContainsFunc(c.FailedItems, isAbsent) {
		return true
	}
	return c.Match == MatchPartial || c.Match == MatchNone
}
