package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
)

func TestChartCountsEveryCallInFewBars(t *testing.T) {
	start := time.Date(2026, 1, 31, 23, 58, 0, 0, time.UTC)
	for want, end := range map[string]time.Time{
		"a minute": start, "10 minutes": start.Add(2 * time.Hour), "an hour": start.Add(day), "6 hours": start.Add(7 * day),
		"a day": start.Add(30 * day), "a week, from Monday": start.AddDate(1, 0, 0), "a month": start.AddDate(3, 0, 0),
		"a year": start.AddDate(-20, 0, 0), "200 years": start.AddDate(7973, 0, 0),
	} {
		var l timeline
		l.add(start, answered)
		l.add(end, refused)
		l.add(start, missed)
		c, sum, ticks := l.chart(), Bar{}, ""
		for _, b := range c.Bars {
			sum.Answered, sum.Missed, sum.Refused = sum.Answered+b.Answered, sum.Missed+b.Missed, sum.Refused+b.Refused
			ticks += b.Tick
		}
		if c.Step != want || len(c.Bars) > maxBars || sum.Answered != 1 || sum.Missed != 1 || sum.Refused != 1 || ticks == "" {
			t.Errorf("%s: %d bars of %s, with %+v and the labels %q", want, len(c.Bars), c.Step, sum, ticks)
		}
	}
}

func TestTallyForgetsOnlyTheRareAndSaysSo(t *testing.T) {
	var counts tally[int, struct{}]
	for i := range 2 * maxKeys {
		call := Ref{Anchor: fmt.Sprint(i)}
		counts.add(-1, call, "ana")
		counts.add(i, call, "ana")
		if i == 10 && counts.table(1).Inexact {
			t.Error("a small tally is inexact")
		}
	}
	if got := counts.table(1); got.Rows[0].Calls != 2*maxKeys || !got.Inexact || got.Groups > maxKeys {
		t.Errorf("got %+v, first %+v", got, got.Rows[0])
	}
}

func TestPageStopsGrowingAndSaysSo(t *testing.T) {
	text := strings.Repeat("x", 1<<20)
	d := entry.Disclosure{ImageID: "kb", Path: "a.md", End: len(text)}
	e := &trail.Entry{Type: trail.TypeCall, Time: "2026-03-03T12:00:00.000Z", Call: entry.Call{Tool: "knolo_read", Outcome: entry.OK, Disclosed: []entry.Disclosure{d}}}
	bundle := NewBundle(Proof{})
	for range MaxCalls + 1 {
		bundle.Add(e, []shelf.Passage{{Disclosure: d, Text: &text}})
	}
	var out strings.Builder
	if err := bundle.Page().Write(&out); err != nil {
		t.Fatal(err)
	}
	page := out.String()
	if len(page) > maxPageTextBytes+1<<20 || !strings.Contains(page, "The first 2,000 of 2,001 calls") || !strings.Contains(page, "1 passage for which there is no room") {
		t.Errorf("the page has %d bytes, or does not say what it leaves out", len(page))
	}
}
