package report

import (
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// Summary is a page's main figures, for a program.
type Summary struct {
	Valid   bool `json:"valid"`
	Calls   int  `json:"calls"`
	Listed  int  `json:"listed"`
	Stale   int  `json:"stale"`
	Missed  int  `json:"missed"`
	Refused int  `json:"refused"`
	// The calls that a filter could not judge, and those that Stale and Missed may lack.
	Unjudged      int `json:"unjudged"`
	StaleUnknown  int `json:"staleUnknown"`
	MissedUnknown int `json:"missedUnknown"`
}

// Summary returns the page's main figures.
func (p *Page) Summary() Summary {
	return Summary{p.Valid(), p.Total, len(p.Calls), p.Stale, p.Missed, p.Refused, p.Unjudged.Count, p.StaleUnknown.Count, p.MissUnknown.Count}
}

// Failures says, a line each, why the page cannot be relied on.
func (p *Page) Failures() (lines []string) {
	for _, t := range p.Trails {
		if t.Problems.Count > 0 {
			lines = append(lines, t.Wrap(fmt.Errorf("the audit trail does not verify: %s", t.Problems.First[0].Message)).Error())
		}
	}
	if n := p.Replayed(replay.Mismatch); n > 0 {
		lines = append(lines, fmt.Sprintf("the replay of %s is a mismatch; see audit replay", text.Count(n, "listed call")))
	}
	return append(lines, p.Unjudged.Lines()...)
}

// Doubts says, a line each, what the page warns of or could not check.
func (p *Page) Doubts() (lines []string) {
	if n := p.Warnings(); n > 0 {
		lines = append(lines, fmt.Sprintf("audit verify gives %s, which the page has too", text.Count(n, "warning")))
	}
	if n := p.Replayed(replay.Unavailable); n > 0 {
		lines = append(lines, fmt.Sprintf("%s could not be replayed; see audit replay", text.Count(n, "listed call")))
	}
	for _, line := range p.StaleUnknown.Lines() {
		lines = append(lines, "stale answers: "+line)
	}
	for _, line := range p.MissUnknown.Lines() {
		lines = append(lines, "missed searches: "+line)
	}
	return lines
}
