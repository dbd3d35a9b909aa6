package report

import (
	"cmp"
	"fmt"
	"slices"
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

// Name is the account with its agent, since one account may run several.
func (a Asker) Name() string {
	if a.Account == "" {
		return "agent " + a.Agent
	}
	return a.Account + " (agent " + a.Agent + ")"
}

var refusals = map[fault.Code]string{
	fault.AccessDenied:      "Not allowed",
	fault.AuditUnavailable:  "The call could not be recorded",
	fault.ImageInvalid:      "The collection failed its check",
	fault.ImageUnavailable:  "The collection was unavailable",
	fault.NotFound:          "No such page",
	entry.NotVerified:       "Quotation not verified",
	fault.QueryInvalid:      "The request could not be answered as put",
	fault.StateRootMismatch: "The collection had been updated",
}

// refusalsOf says why a call, or parts of it, were refused.
func refusalsOf(e *trail.Entry) (reasons []string) {
	word := func(outcome string) string {
		return cmp.Or(refusals[fault.Code(outcome)], label(outcome, maxNameBytes))
	}
	if e.Outcome != entry.OK {
		return []string{word(e.Outcome)}
	}
	for _, f := range e.Failures() {
		if reason := word(f.Outcome); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// describeLoss says what is missing and who accepted that, without the words of the journal's files.
func describeLoss(l trail.Loss) string {
	when := func(stamp string) string {
		at, _ := time.Parse(time.RFC3339, stamp)
		return moment(at)
	}
	what := "An unknown number of entries are missing"
	if first := l.After.Seq + 1; l.Last.Seq == first {
		what = fmt.Sprintf("Entry %d is missing", first)
	} else if l.Last.Seq > first {
		what = fmt.Sprintf("Entries %d to %d are missing", first, l.Last.Seq)
	}
	if l.From != "" {
		what += ", from after " + when(l.From)
	}
	if l.Until != "" {
		what += ", from before " + when(l.Until)
	}
	if a := l.Acknowledged; a != nil {
		return label(fmt.Sprintf("%s. %s acknowledged this on %s: “%s”", what, trail.Account(a.User, a.Host), when(a.Time), a.Reason), maxArgumentsBytes)
	}
	return what + ". Nobody has acknowledged this."
}

// faultyEntries names the entries at which a trail has problems other than its losses.
func faultyEntries(v *trail.Verdict) string {
	var named []string
	for _, problem := range v.Problems.First[min(len(v.OpenLosses()), len(v.Problems.First)):] {
		if seq := strconv.FormatUint(problem.Seq, 10); problem.Seq > 0 && !slices.Contains(named, seq) {
			named = append(named, seq)
		}
	}
	return strings.Join(named, ", ")
}

// nameCollections names the first few.
func nameCollections(ids []string) string {
	const most = 3
	switch {
	case len(ids) > most:
		return label(strings.Join(ids[:most-1], ", "), maxLabelBytes) + " and " + count(len(ids)-most+1, "other collection")
	case len(ids) > 1:
		return label(strings.Join(ids[:len(ids)-1], ", ")+" and "+ids[len(ids)-1], maxLabelBytes)
	}
	return label(strings.Join(ids, ""), maxLabelBytes)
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
	add(s.Run != "", "in the server’s run “%s”", s.Run)
	add(s.Call != "", "with the id “%s”", s.Call)
	add(s.Query != "", "that asked for “%s”", text.Clip(s.Query, 300))
	add(s.Text != "", "that were shown “%s”", text.Clip(s.Text, 300))
	add(s.Stale, "that were shown text which has changed since")
	add(s.Missed, "that looked for something and did not find it")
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
