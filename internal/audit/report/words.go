package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// Bounds on the text of a table's cell, which an agent or a document chose.
const (
	maxNameBytes  = 120
	maxLabelBytes = 300
)

// label returns a line of a caller's or a document's text, fit for a page. It
// is a copy, so that keeping it does not keep its entry.
func label(s string, limit int) string {
	return strings.Clone(text.Clip(text.EscapeLine(text.Clip(s, limit)), limit))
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
		label(trail.Account(e.User, e.Host), maxNameBytes), label(e.Caller.AgentID, maxNameBytes),
		label(strings.TrimSpace(e.Caller.SessionID+" "+e.ClientVersion), maxNameBytes),
	}
}

// Name is the account or, for an entry that has none, the agent.
func (a Asker) Name() string { return cmp.Or(a.Account, "agent "+a.Agent) }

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
	case e.Outcome != entry.OK:
		return cmp.Or(refusals[fault.Code(e.Outcome)], label(e.Outcome, maxNameBytes))
	case len(e.DeniedItems) > 0:
		return "Partly not allowed"
	}
	return ""
}

// conditionsOf says in words what the selection wants.
func conditionsOf(s filter.Selection) (words []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(!s.Since.IsZero(), "from %s on", moment(s.Since))
	add(!s.Until.IsZero(), "before %s", moment(s.Until))
	add(s.Agent != "", "by the agent “%s”", s.Agent)
	add(s.User != "", "by the user “%s”", s.User)
	add(s.Image != "", "to the collection “%s”", s.Image)
	add(s.Path != "", "that were shown something of “%s”", s.Path)
	add(s.Text != "", "that were shown “%s”", text.Clip(s.Text, 300))
	add(s.Stale, "that were shown text which has changed since")
	add(s.Missed, "that searched for something and did not find it")
	return words
}

func actionOf(e *trail.Entry) string {
	if tool, known := tools.Named(e.Tool); known && tool.Action != "" {
		return tool.Action
	}
	return "Call " + label(e.Tool, maxNameBytes)
}

func subjectOf(e *trail.Entry) string {
	if e.ArgumentsCut != nil && len(e.Receipts) == 0 {
		return "a request too large to keep"
	}
	return label(tools.Subject(&e.Call), maxLabelBytes)
}
