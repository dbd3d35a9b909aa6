package report

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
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
		call := Ref{Number: i + 1}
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
	e := &trail.Entry{Type: trail.TypeCall, Time: "2026-03-03T12:00:00.000Z", Call: entry.Call{Tool: "knolo_read", Outcome: entry.OK}}
	page := new(Page)
	page.store.size = maxPageTextBytes - 3<<19
	passage := shown.Passage{Source: prose.Source{Bytes: []byte(text)}}
	passage.Text, passage.End = &text, len(text)
	first, again := page.list(Ref{}, e, []shown.Passage{passage}, nil), page.list(Ref{}, e, []shown.Passage{passage}, nil)
	passage.ObjectID[0]++
	if other := page.list(Ref{}, e, []shown.Passage{passage}, nil); first.Passages[0] != again.Passages[0] || other.LeftOut != 1 || !page.Full() {
		t.Errorf("a passage takes room once, and one without room is counted: %d left out", other.LeftOut)
	}
}

func TestOnlyWhatDiffersIsMarked(t *testing.T) {
	long := strings.Repeat("and so on ", 100)
	for _, c := range [][3]string{
		{"Leave is 25 days.", "Leave is 28 days.", "Leave is [25] days."},
		{"年假是二十五天。", "年假是二十八天。", "年假是二十[五]天。"},
		{"One two three four.", "One four.", "One [two three ]four."},
		{long + "5 " + long, long + "6 " + long, "… " + long[4:100] + "[5] " + long[:96] + " …"},
		{long + "due " + long, long + "not due " + long, "… " + long[4:100] + "due " + long[:93] + " …"},
	} {
		got := ""
		for _, run := range markOwn(c[0], c[1]) {
			if run.Marked {
				run.Text = "[" + run.Text + "]"
			}
			got += run.Text
		}
		if got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func TestAPictureAScanAndATotalAreShown(t *testing.T) {
	ocr := cbor.AppendTrue(cbor.AppendText(cbor.AppendMap(nil, 1), "ocr"))
	objects := []shelf.Content{{Bytes: []byte("\x89PNG\r\n\x1a\n")}, {Bytes: []byte("Pay 1O0"), Meta: ocr}}
	e := &trail.Entry{Type: trail.TypeCall, Call: entry.Call{
		Outcome: entry.OK, Disclosed: []entry.Disclosure{{ObjectID: image.Digest{1}, End: 8}, {ObjectID: image.Digest{2}, End: 7}, {ObjectID: image.Digest{3}, End: 1}},
		SQL: &entry.SQL{Columns: []string{"<sum>"}, Rows: [][]json.RawMessage{{[]byte("1012.6")}}},
	}}
	contents := func(d entry.Disclosure) (shelf.Content, error) {
		if int(d.ObjectID[0]) > len(objects) {
			return shelf.Content{}, shelf.ErrWithdrawn
		}
		return objects[d.ObjectID[0]-1], nil
	}
	c := new(counter)
	c.page.Trails = []Checked{{Verdict: new(trail.Verdict)}}
	ref := c.add("", e, filter.Miss{}, nil, func(entry.Disclosure) string { return "" })
	call := c.page.list(ref, e, shown.Passages(&e.Call, contents, func(string, string) cbor.Value { return nil }), nil)
	c.page.addTotal(call, e, []shown.Table{{Table: entry.Table{Path: "ledger.csv"}}})
	var out strings.Builder
	if err := c.finish(false).Write(&out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`<img src="data:image/png;base64,iVBORw0KGgo="`, "Read from a scan", "was withdrawn", "&lt;sum&gt;</th>", "1012.6</td>", "ledger.csv"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestOneBusyDayPrintsShort(t *testing.T) {
	e := &trail.Entry{Type: trail.TypeCall, Time: "2026-03-03T12:00:00.000Z", Call: entry.Call{Tool: "knolo_read", Outcome: entry.OK}}
	page := new(Page)
	for range openCalls + 1 {
		page.list(Ref{}, e, nil, nil)
	}
	page.Days = daysOf(page.Calls)
	var html strings.Builder
	if err := page.render(&html, "calls", page); err != nil || !strings.Contains(html.String(), `class="day"`) || strings.Contains(html.String(), " open>") {
		t.Errorf("the day is not folded: %v", err)
	}
}
