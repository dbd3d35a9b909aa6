package listing

import (
	"cmp"
	"encoding/json"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
)

// Evidence is how an evidence check came out. The call's own outcome is ok
// even if the check failed.
type Evidence struct {
	OK   bool   `json:"ok"`
	Code string `json:"code,omitempty"` // the receipt's code, or else its status
}

// EvidenceOf returns nil for an entry without an evidence receipt.
func EvidenceOf(e *trail.Entry) *Evidence {
	if e.Evidence == nil {
		return nil
	}
	var outcome struct {
		OK           *bool
		Code, Status string
	}
	_ = json.Unmarshal(e.Evidence.Outcome, &outcome) // one that cannot be read has not passed
	passed := outcome.Status == string(kar.Satisfied)
	if outcome.OK != nil {
		passed = *outcome.OK
	}
	return &Evidence{passed, cmp.Or(outcome.Code, outcome.Status)}
}

// String says whether the check passed, with its code.
func (v Evidence) String() string {
	verdict := "check failed"
	if v.OK {
		verdict = "check passed"
	}
	if v.Code != "" {
		verdict += ": " + text.Clip(text.EscapeLine(v.Code), 120)
	}
	return verdict
}
