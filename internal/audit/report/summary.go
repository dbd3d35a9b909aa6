package report

import (
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// Summary is a page's main figures, for a program.
type Summary struct {
	Valid  bool         `json:"valid"`
	Status trail.Status `json:"status"`
	Calls  int          `json:"calls"`
	Listed int          `json:"listed"`
	// Rerun and Facts count the listed calls that match, by how far they were checked.
	Rerun   int `json:"rerun"`
	Facts   int `json:"facts"`
	Stale   int `json:"stale"`
	Missed  int `json:"missed"`
	Refused int `json:"refused"`
	// The calls that a filter could not judge, and those that Stale may lack.
	Unjudged     int `json:"unjudged"`
	StaleUnknown int `json:"staleUnknown"`
	// MissedUnknown is 0, since an entry tells by itself what it missed. Release 0.2 documented the key.
	MissedUnknown int `json:"missedUnknown"`
}

// Summary returns the page's main figures.
func (p *Page) Summary() Summary {
	return Summary{
		Valid: p.Valid(), Status: p.Status(), Calls: p.Total, Listed: len(p.Calls), Rerun: p.Replayed.Rerun, Facts: p.Replayed.Facts,
		Stale: p.Stale, Missed: p.Missed, Refused: p.Refused, Unjudged: p.Unjudged.Count, StaleUnknown: p.StaleUnknown.Count,
	}
}

// Failures says, a line each, why the page cannot be relied on, whatever the trails' verdicts.
func (p *Page) Failures() (lines []string) {
	if n := p.Replayed.Mismatch; n > 0 {
		lines = append(lines, fmt.Sprintf("the replay of %s is a mismatch; see audit replay", text.Count(n, "listed call")))
	}
	return append(lines, p.Unjudged.Lines()...)
}

// Doubts says, a line each, which calls the page could not check.
func (p *Page) Doubts() (lines []string) {
	if n := p.Replayed.Unavailable; n > 0 {
		lines = append(lines, fmt.Sprintf("%s could not be replayed; see audit replay", text.Count(n, "listed call")))
	}
	for _, line := range p.StaleUnknown.Lines() {
		lines = append(lines, "stale answers: "+line)
	}
	return lines
}
