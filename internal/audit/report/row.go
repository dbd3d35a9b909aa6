// Package report says what the entries of an audit trail record, for people and for programs.
package report

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// Row is an entry in JSON output. The first nine keys are always there.
type Row struct {
	Seq        uint64     `json:"seq"`
	Time       string     `json:"time"`
	Type       trail.Type `json:"type"`
	AgentID    string     `json:"agentId"`
	Tool       string     `json:"tool"`
	Outcome    string     `json:"outcome"`
	ReceiptIDs []string   `json:"receiptIds"`
	Run        string     `json:"run"`
	Checkpoint string     `json:"checkpoint"`

	Trail         string             `json:"trail,omitempty"`
	User          string             `json:"user,omitempty"`
	Host          string             `json:"host,omitempty"`
	ClientVersion string             `json:"clientVersion,omitempty"`
	Imported      bool               `json:"imported,omitempty"`
	ClaimedTime   string             `json:"claimedTime,omitempty"`
	SessionID     string             `json:"sessionId,omitempty"`
	Via           string             `json:"via,omitempty"`
	Query         string             `json:"query,omitempty"`
	Arguments     json.RawMessage    `json:"arguments,omitempty"`
	ArgumentsCut  *trail.Cut         `json:"argumentsCut,omitempty"`
	Pins          []trail.Pin        `json:"pins,omitempty"`
	Disclosed     []trail.Disclosure `json:"disclosed,omitempty"`
	DeniedItems   []int              `json:"deniedItems,omitempty"`
	Repin         *trail.Repin       `json:"repin,omitempty"`
	Torn          *trail.Torn        `json:"torn,omitempty"`
	LostHead      *journal.Head      `json:"lostHead,omitempty"`
	Prune         *trail.Pruned      `json:"prune,omitempty"`
	Evidence      *Evidence          `json:"evidence,omitempty"`

	Miss
	// UnmatchedError says why a search's unmatched words are not known.
	UnmatchedError string `json:"unmatchedError,omitempty"`
	// Stale is set only where the selection asks for it.
	Stale []Gone `json:"stale,omitempty"`
}

func rowOf(e *trail.Entry) Row {
	row := Row{
		Seq: e.Line.Mark.Seq, Time: e.Time, Type: e.Type, AgentID: e.Caller.AgentID, Tool: e.Tool,
		Outcome: cmp.Or(e.Outcome, trail.OK), ReceiptIDs: e.IDs(), Run: e.Run, Checkpoint: e.Line.Mark.String(),
		User: e.User, Host: e.Host, ClientVersion: e.ClientVersion,
		SessionID: e.Caller.SessionID, Via: e.Via, Arguments: e.Arguments, ArgumentsCut: e.ArgumentsCut,
		Pins: e.Pins, Disclosed: e.Disclosed, DeniedItems: e.DeniedItems,
		Repin: e.Repin, Torn: e.Torn, LostHead: e.LostHead, Prune: e.Prune, Evidence: evidenceOf(e),
	}
	if len(e.Receipts) > 0 {
		row.Query = e.Receipts[0].Query
	}
	if e.Type == trail.TypeImport {
		row.Imported, row.ClaimedTime = true, e.ClaimedTime()
	}
	return row
}

// RowOf returns the row that a list without filters has for an entry.
func RowOf(ctx context.Context, shelf *replay.Shelf, e *trail.Entry) Row {
	row := rowOf(e)
	row.setMiss(missOf(ctx, shelf, e))
	return row
}

// ProvenRow is [RowOf] for an entry of a bundle, which comes without images.
func ProvenRow(ctx context.Context, e *trail.Entry) Row {
	row := RowOf(ctx, new(replay.Shelf), e)
	if row.UnmatchedError != "" {
		row.UnmatchedError = "the bundle does not hold enough to tell"
	}
	return row
}

func (r *Row) setMiss(miss Miss, err error) {
	if r.Miss = miss; err != nil {
		r.UnmatchedError = err.Error()
	}
}

// Row returns the row for a picked entry, with what it missed and, if the
// selection asks for that, with what is stale.
func (p *Picker) Row(t Trail, picked *Picked) Row {
	row := rowOf(picked.Entry)
	row.Trail = t.Name
	row.setMiss(picked.Miss())
	if p.selection.Stale {
		row.Stale, _ = picked.Stale() // it was picked for what is known to be gone
	}
	return row
}

// Notes returns what follows [Describe] on the row's line.
func (r Row) Notes() (notes string) {
	if r.Any() {
		notes += "  [" + text.Clip(r.Missed(), 200) + "]"
	}
	if r.UnmatchedError != "" {
		notes += "  [unmatched words unknown]"
	}
	if len(r.Stale) > 0 {
		first := r.Stale[0]
		notes += fmt.Sprintf(`  [gone from %s: "%s"`, cmp.Or(first.Path, first.ImageID), text.Clip(text.Squeeze(first.Text), 60))
		if len(r.Stale) > 1 {
			notes += fmt.Sprintf(", and %d more", len(r.Stale)-1)
		}
		notes += "]"
	}
	if r.User != "" && r.Tool != "" {
		notes += "  by " + account(r.User, r.Host)
	}
	return notes
}

// account names a user of a machine.
func account(user, host string) string { return strings.TrimSuffix(user+"@"+host, "@") }

// Describe says in a line what an entry records.
func Describe(e *trail.Entry) string {
	const width = 100
	switch e.Type {
	case trail.TypeCall, trail.TypeImport:
		asked := text.Clip(Arguments(e), width)
		if len(e.Receipts) > 0 {
			asked = `"` + text.Clip(e.Receipts[0].Query, width) + `"`
		} else if e.Evidence != nil && e.Type == trail.TypeCall {
			asked = `"` + text.Clip(subjectOf(e), width) + `"`
		}
		if e.Type == trail.TypeImport {
			asked = "imported  " + asked
		}
		return strings.Join([]string{e.Caller.AgentID, e.Tool, Outcome(e), cmp.Or(strings.Join(e.IDs(), ","), "-"), asked}, "  ")
	case trail.TypeRepin:
		from, to := e.Repin.From, e.Repin.To
		return fmt.Sprintf("repin: %s moved from sha256 %.12s (as %s) to %.12s (as %s)", to.ImageID, from.ByteSHA256, from.Principal, to.ByteSHA256, to.Principal)
	case trail.TypeTorn:
		return fmt.Sprintf("torn: an interrupted write of %d bytes was set aside in journal/%s", e.Torn.Bytes, e.Torn.File)
	case trail.TypeLost:
		if *e.LostHead == (journal.Head{}) {
			return "lost: the journal was found deleted, and its last entry is unknown"
		}
		return fmt.Sprintf("lost: the journal was found gone or cut short, without entry %s", e.LostHead)
	case trail.TypePrune:
		return "prune: " + DescribePruned(e.Prune)
	}
	return string(e.Type)
}

// Outcome says how a call ended.
func Outcome(e *trail.Entry) string {
	if len(e.DeniedItems) > 0 {
		return fmt.Sprintf("%s (items %v denied)", e.Outcome, e.DeniedItems)
	}
	if evidence := evidenceOf(e); evidence != nil {
		return fmt.Sprintf("%s (%s)", e.Outcome, evidence)
	}
	return e.Outcome
}

// Arguments returns what the entry kept of a call's arguments.
func Arguments(e *trail.Entry) string {
	if cut := e.ArgumentsCut; cut != nil {
		return fmt.Sprintf("(%d bytes, cut) %s", cut.Bytes, cut.Prefix)
	}
	return string(e.Arguments)
}

// DescribePruned names the segments that a prune removes.
func DescribePruned(p *trail.Pruned) string {
	first, last := p.Segments[0], p.Segments[len(p.Segments)-1]
	return fmt.Sprintf("%s from before %s: entries %d to %d", text.Count(len(p.Segments), "segment"), p.Limit(), first.First, last.Last.Seq)
}
