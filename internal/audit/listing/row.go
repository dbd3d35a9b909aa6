// Package listing says what an entry records: as a row for programs, and as a line for people.
package listing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/tools"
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
	Pins          []entry.Pin        `json:"pins,omitempty"`
	Disclosed     []entry.Disclosure `json:"disclosed,omitempty"`
	DeniedItems   []int              `json:"deniedItems,omitempty"`
	FailedItems   []entry.FailedItem `json:"failedItems,omitempty"`
	ClientIDs     map[string]string  `json:"clientIds,omitempty"`
	Match         entry.Match        `json:"match,omitempty"`
	SQL           *entry.SQL         `json:"sql,omitempty"`
	Repin         *trail.Repin       `json:"repin,omitempty"`
	Torn          *trail.Torn        `json:"torn,omitempty"`
	LostHead      *journal.Head      `json:"lostHead,omitempty"`
	Prune         *trail.Pruned      `json:"prune,omitempty"`
	Reason        string             `json:"reason,omitempty"`
	Losses        []trail.Loss       `json:"losses,omitempty"`
	Evidence      *Evidence          `json:"evidence,omitempty"`

	filter.Miss
	// Stale is set only where the selection asks for it.
	Stale []filter.Gone `json:"stale,omitempty"`
}

// RowOf returns the row that a list without filters has for an entry.
func RowOf(e *trail.Entry) Row {
	row := Row{
		Seq: e.Line.Mark.Seq, Time: e.Time, Type: e.Type, AgentID: e.Caller.AgentID, Tool: e.Tool,
		Outcome: cmp.Or(e.Outcome, entry.OK), ReceiptIDs: e.IDs(), Run: e.Run, Miss: filter.MissOf(e),
		User: e.User, Host: e.Host, ClientVersion: e.ClientVersion,
		SessionID: e.Caller.SessionID, Via: e.Via, Arguments: e.Arguments, ArgumentsCut: e.ArgumentsCut,
		Pins: e.Pins, Disclosed: e.Disclosed, DeniedItems: e.DeniedItems, FailedItems: e.Failures(), ClientIDs: e.ClientIDs, Match: e.Match, SQL: e.SQL,
		Repin: e.Repin, Torn: e.Torn, LostHead: e.LostHead, Prune: e.Prune, Reason: e.Reason, Losses: e.Losses, Evidence: EvidenceOf(e),
	}
	if e.InJournal() {
		row.Checkpoint = e.Line.Mark.String()
	}
	if len(e.Receipts) > 0 {
		row.Query = e.Receipts[0].Query
	}
	if e.Type == trail.TypeImport {
		row.Imported, row.ClaimedTime = true, e.ClaimedTime()
	}
	return row
}

// PickedRow is [RowOf] with the entry's trail and, if the selection asks for that, with what is stale.
func PickedRow(selection *filter.Selection, t filter.Trail, picked *filter.Picked) Row {
	row := RowOf(picked.Entry)
	row.Trail = t.Name
	if selection.Stale {
		row.Stale, _ = picked.Stale() // it was picked for what is known to be gone
	}
	return row
}

// Notes returns what follows [Describe] on the row's line.
func (r Row) Notes() (notes string) {
	if r.Any() {
		notes += "  [" + text.Clip(r.Missed(), 200) + "]"
	}
	if len(r.Stale) > 0 {
		first := r.Stale[0]
		what := cmp.Or(string(first.Subject), `"`+text.Clip(text.Squeeze(first.Text), 60)+`"`)
		notes += fmt.Sprintf("  [gone from %s: %s", cmp.Or(first.Path, first.ImageID), what)
		if len(r.Stale) > 1 {
			notes += fmt.Sprintf(", and %d more", len(r.Stale)-1)
		}
		notes += "]"
	}
	if r.User != "" && r.Tool != "" {
		notes += "  by " + trail.Account(r.User, r.Host)
	}
	return notes
}

// Describe says in a line what an entry records.
func Describe(e *trail.Entry) string {
	const width = 100
	switch e.Type {
	case trail.TypeCall, trail.TypeImport:
		asked := text.Clip(Arguments(e), width)
		if len(e.Receipts) > 0 {
			asked = `"` + text.Clip(e.Receipts[0].Query, width) + `"`
		} else if e.Evidence != nil && e.Type == trail.TypeCall {
			asked = `"` + text.Clip(tools.Subject(&e.Call), width) + `"`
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
	case trail.TypeAcknowledge:
		return fmt.Sprintf("acknowledge: %s accepted %s: %s", trail.Account(e.User, e.Host), CountLosses(len(e.Losses)), e.Reason)
	case trail.TypePrune:
		return "prune: " + DescribePruned(e.Prune)
	}
	return string(e.Type)
}

// CountLosses returns a number with its noun.
func CountLosses(n int) string {
	if n == 1 {
		return "1 loss"
	}
	return fmt.Sprintf("%d losses", n)
}

// Outcome says how a call ended.
func Outcome(e *trail.Entry) string {
	var failed []string
	for _, f := range e.Failures() {
		failed = append(failed, fmt.Sprintf("item %d %s", f.Item, f.Outcome))
	}
	if failed != nil {
		return fmt.Sprintf("%s (%s)", e.Outcome, strings.Join(failed, ", "))
	}
	if evidence := EvidenceOf(e); evidence != nil {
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
