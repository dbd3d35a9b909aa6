package report

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

// Bounds on the text of a table's cell, which an agent or a document chose.
const (
	maxNameBytes  = 120
	maxLabelBytes = 300
)

// label returns a line of a caller's or a document's text, fit for a page. It
// is a copy, so that keeping it does not keep its entry.
func label(s string, limit int) string {
	return strings.Clone(text.Clip(cli.EscapeLine(text.Clip(s, limit)), limit))
}

func moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") + " UTC" }

// number writes n with commas between its thousands.
func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func count(n int, noun string) string {
	return number(n) + strings.TrimPrefix(text.Count(n, noun), strconv.Itoa(n))
}

// An Asker is who made a call, as the entry has it.
type Asker struct{ Account, Agent, Client string }

func askerOf(e *trail.Entry) Asker {
	return Asker{
		label(account(e.User, e.Host), maxNameBytes), label(e.Caller.AgentID, maxNameBytes),
		label(strings.TrimSpace(e.Caller.SessionID+" "+e.ClientVersion), maxNameBytes),
	}
}

// Name is the account or, for an entry that has none, the agent.
func (a Asker) Name() string { return cmp.Or(a.Account, "agent "+a.Agent) }

var actions = map[string]string{
	"knolo_search": "Search for", "knolo_grep": "Find the pattern", "knolo_query": "Query",
	"knolo_get": "Read", "knolo_read": "Read", "knolo_list": "List", "knolo_cite": "Check the quotation",
	"knolo_kar_evaluate": "Weigh the evidence for", "knolo_kar_verify": "Check a saved result for",
	"knolo_cortex_verify": "Check a saved answer",
}

func actionOf(e *trail.Entry) string {
	return cmp.Or(actions[e.Tool], "Call "+label(e.Tool, maxNameBytes))
}

// subjectOf says what a call asked for, in the caller's words where it has any.
func subjectOf(e *trail.Entry) string {
	if len(e.Receipts) > 0 {
		return label(e.Receipts[0].Query, maxLabelBytes)
	}
	var args struct {
		Query, Pattern, EQL, Proposition, Question, Path, ImageID, MountID string
		Requests, Citations                                                []struct{ Path, Quote string }
	}
	_ = json.Unmarshal(e.Arguments, &args) // they may be why it was refused
	var named []string
	add := func(name string) {
		if name != "" && len(named) < maxNames && !slices.Contains(named, name) {
			named = append(named, name)
		}
	}
	for _, item := range slices.Concat(args.Requests, args.Citations) {
		add(cmp.Or(item.Quote, item.Path))
	}
	if len(named) == 0 && e.Tool != "knolo_list" {
		for _, d := range e.Disclosed {
			add(d.Path)
		}
	}
	subject := cmp.Or(args.Query, args.Pattern, args.EQL, args.Proposition, args.Question, args.Path, strings.Join(named, "; "), args.ImageID, args.MountID)
	if e.ArgumentsCut != nil {
		subject = "a request too large to keep"
	} else if subject == "" && e.Tool == "knolo_list" {
		subject = "all documents"
	}
	return label(subject, maxLabelBytes)
}

var refusals = map[fault.Code]string{
	fault.AccessDenied:      "Not allowed",
	fault.AuditUnavailable:  "The call could not be recorded",
	fault.ImageInvalid:      "The collection failed its check",
	fault.ImageUnavailable:  "The collection was unavailable",
	fault.NotFound:          "No such document",
	fault.QueryInvalid:      "A malformed request",
	fault.StateRootMismatch: "The collection had been updated",
}

// refusalOf says why a call, or a part of it, was refused. It is empty if none was.
func refusalOf(e *trail.Entry) string {
	switch {
	case e.Outcome != trail.OK:
		return cmp.Or(refusals[fault.Code(e.Outcome)], label(e.Outcome, maxNameBytes))
	case len(e.DeniedItems) > 0:
		return "Partly not allowed"
	}
	return ""
}
