package filter

import (
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func TestParseWhen(t *testing.T) {
	now := time.Date(2026, 3, 10, 1, 0, 0, 0, time.FixedZone("east", 2*3600))
	const third, instant = "2026-03-03T00:00:00Z 24h0m0s", "2026-03-03T12:30:00Z 1ms"
	for text, want := range map[string]string{
		"2026-03-03": third, " 2026-3-3 ": third, "2026/03/03": third, "3 March 2026": third, "Mar 3, 2026": third,
		"2026-03-03T12:30:00Z": instant, "2026-03-03t14:30:00+02:00": instant, "2026-03-03 12:30Z": instant, "2026-03-03T13:30:00+0100": instant,
		"March 3rd, 2026": third, "2026-03-03 12:30 UTC": instant, "2026-03-03 07:30:00 -0500": instant, "2026-03-03 12:30 EST": "",
		"2026-03-03T12:30:00.0004Z": instant,
		"today":                     "2026-03-09T00:00:00Z 24h0m0s", "Yesterday": "2026-03-08T00:00:00Z 24h0m0s",
		"7d": "2026-03-02T23:00:00Z 1ms", "1 week ago": "2026-03-02T23:00:00Z 1ms", "168 hours": "2026-03-02T23:00:00Z 1ms",
		"30min": "2026-03-09T22:30:00Z 1ms", "0s": "2026-03-09T23:00:00Z 1ms", "now": "2026-03-09T23:00:00Z 1ms",
		"99999w": "0109-09-02T23:00:00Z 1ms",
		"":       "", "03/04/2026": "", "3.4.26": "", "26-03-03": "", "2026-03": "", "2026": "", "7": "", "6m": "", "5ms": "", "1y": "", "-7d": "",
		"2026-02-30": "", "2026-03-03T12:30:00": "", "2026-03-03 12:30": "", "3 March": "", "last tuesday": "",
	} {
		start, end, err := ParseWhen(text, now)
		if want == "" {
			if err == nil || !strings.Contains(err.Error(), WhenForms) {
				t.Errorf("%q: got %s, %v; want a refusal with the forms", text, start, err)
			}
		} else if got := start.UTC().Format(time.RFC3339Nano) + " " + end.Sub(start).String(); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestFilter(t *testing.T) {
	noon := time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)
	docsPin := entry.Pin{ImageID: "docs", ByteSHA256: "5a24", StateRoot: image.Digest{1}}
	found := &trail.Entry{Time: trail.FormatTime(noon), User: "Ana", Call: entry.Call{
		Caller: receipt.Caller{AgentID: "mcp"}, Outcome: entry.OK, Pins: []entry.Pin{docsPin, {ImageID: "wiki"}},
		Disclosed: []entry.Disclosure{{ImageID: "docs", Path: "people/leave-0.md"}},
	}}
	denied := &trail.Entry{Call: entry.Call{Tool: "knolo_read", Outcome: "ACCESS_DENIED", Arguments: []byte(`{"requests":[{"imageId":"wiki"},{"imageId":"hr"}]}`)}}
	moved := &trail.Entry{Repin: &trail.Repin{From: docsPin}}
	for _, c := range []struct {
		entry  *trail.Entry
		filter Filter
		want   bool
	}{
		{found, Filter{}, true},
		{found, Filter{Since: noon, Until: noon.Add(time.Millisecond), Agent: "mcp"}, true},
		{found, Filter{Since: noon.Add(time.Millisecond)}, false},
		{found, Filter{Until: noon}, false},
		{found, Filter{Agent: "other"}, false},
		{found, Filter{Image: "docs", Path: "people"}, true},
		{found, Filter{Image: "wiki"}, true},
		{found, Filter{Image: "wiki", Path: "people"}, false},
		{found, Filter{Image: docsPin.ByteSHA256}, true},
		{found, Filter{Image: docsPin.StateRoot.String()}, true},
		{found, Filter{Image: "hr"}, false},
		{found, Filter{Path: "people/leave-0.md"}, true},
		{found, Filter{Path: "./people/leave-0.md"}, true},
		{found, Filter{Path: `.\people\`}, true},
		{found, Filter{Path: "peo"}, false},
		{found, Filter{User: "ana"}, true},
		{found, Filter{User: "an"}, false},
		{denied, Filter{User: "ana"}, false},
		{denied, Filter{Image: "hr"}, true},
		{denied, Filter{Image: "docs"}, false},
		{moved, Filter{Image: "docs"}, true},
	} {
		if got := c.filter.Match(c.entry); got != c.want {
			t.Errorf("%+v: got %t", c.filter, got)
		}
	}
}
