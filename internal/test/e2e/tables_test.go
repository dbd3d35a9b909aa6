package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// oneMount serves objects with every reading tool, so no call needs an imageId.
func oneMount(t *testing.T, policyJSON string, objects ...imagewriter.Object) (*testenv.Site, *testenv.Client) {
	site := testenv.NewSite(t)
	site.Mount("docs", policyJSON, objects...).Tools = []string{"list", "read", "grep", "cite", "query", "sql", "view"}
	site.Save()
	return site, testenv.Connect(t, site.Config)
}

// ledger returns a csv file as it is packed, in which row n pays n.
func ledger(chunks, rowsEach int) (objects []imagewriter.Object) {
	text, offset := "| Payee | Amount |\n| --- | --- |\n", 0
	for n := 1; n <= chunks*rowsEach; n++ {
		text += fmt.Sprintf("| Payee%d | %d |\n", n, n)
		if n%rowsEach == 0 {
			meta := imagewriter.NewMeta(imagewriter.Text("path", "ledger.csv"), imagewriter.Int("offset", int64(offset)))
			objects = append(objects, imagewriter.Object{Kind: "chunk", Bytes: []byte(text), Meta: meta})
			text, offset = "", offset+len(text)
		}
	}
	return objects
}

func card(t *testing.T, c document.Card) imagewriter.Object {
	meta, err := c.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return imagewriter.Object{Kind: "chunk", Meta: meta}
}

func lastCall(t *testing.T, site *testenv.Site) entry.Call {
	entries := calls(t, site)
	return entries[len(entries)-1].Call
}

func wantText(t *testing.T, reply testenv.Reply, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(reply.Text, part) {
			t.Errorf("want %s in %.600s", part, reply.Text)
		}
	}
}

func TestATotalIsRecordedWithItsRowsAndItsTable(t *testing.T) {
	site, c := oneMount(t, testenv.AllowAll, ledger(20, 50)...)
	wantText(t, c.Call("knolo_sql", args{"sql": "SELECT sum(Amount) FROM ledger"}), `"rows":[[500500]]`, `"sources":[{"table":"ledger","path":"ledger.csv"}]`)
	call := lastCall(t, site)
	if tables := call.Tables(); len(tables) != 1 || tables[0].End < 10_000 || string(call.SQL.Rows[0][0]) != "500500" || len(call.Disclosed) != 1 {
		t.Errorf("the entry has %+v and %+v", call.SQL, call.Disclosed)
	}

	refusal := c.Call("knolo_sql", args{"sql": "SELECT sum(Payee) FROM ledger"})
	if call := lastCall(t, site); !strings.Contains(call.SQL.Error, "Payee1") || !strings.HasSuffix(refusal.Text, call.SQL.Error) || len(call.Disclosed) != 1 {
		t.Errorf("%s is recorded as %+v", refusal.Text, call.SQL)
	}

	site.Settings["maxReplyBytes"] = 1000
	site.Save()
	cut := c.Call("knolo_sql", args{"sql": "SELECT * FROM ledger"})
	sent := testenv.Decode[struct{ Rows [][]any }](t, cut.Text).Rows
	if call := lastCall(t, site); len(cut.Text) > 1000 || !call.SQL.Truncated || len(sent) == 0 || len(call.SQL.Rows) != len(sent) {
		t.Errorf("%s is recorded as %+v", cut.Text, call.SQL)
	}
}

func TestHitsOutlinesAndCitationsNameTheirTable(t *testing.T) {
	_, c := oneMount(t, testenv.AllowAll, ledger(4, 10)...)
	hit := testenv.Result[tools.SearchResult](c, "knolo_search", args{"query": "Payee27"}).Hits[0]
	outline := testenv.Result[tools.ListResult](c, "knolo_list", args{"path": "ledger.csv"}).Outline
	if hit.Table != "ledger" || len(outline) != 1 || outline[0].Table != "ledger" {
		t.Errorf("the hit is %+v, and the outline %+v", hit, outline)
	}
	wantText(t, c.Call("knolo_cite", args{"citations": []args{{"objectId": hit.ObjectID, "quote": "Payee27 | 27"}}}), `"row":27`, `ledger.csv, row 27 (docs@`)
}

func TestTheNewestComesFirst(t *testing.T) {
	objects := []imagewriter.Object{testenv.Chunk("The fee is a fee.", "path", "undated.md"), testenv.Chunk("---\ndate: 2023-02-01\n---\nA fee.", "path", "memo.md")}
	for day := range 20 {
		objects = append(objects, testenv.Chunk(fmt.Sprint("Fee, fee ", day), "path", fmt.Sprintf("2019-01-%02d.md", day+1)))
	}
	objects = append(objects, testenv.Chunk("Among many other matters, we changed the fee.", "path", "mail.eml"), card(t, document.Card{Path: "mail.eml", Date: "2025-03-07"}))
	_, c := oneMount(t, testenv.AllowAll, objects...)
	var dates []string
	for _, hit := range testenv.Result[tools.SearchResult](c, "knolo_search", args{"query": "fee", "newest": true, "limit": 3}).Hits {
		dates = append(dates, hit.Date)
	}
	if !slices.Equal(dates, []string{"2025-03-07", "2023-02-01", "2019-01-20"}) {
		t.Errorf("the dates are %v", dates)
	}
	wantText(t, c.Call("knolo_search", args{"query": "fee", "newest": true, "path": "undated.md"}), "None of these documents has a date")
}

func TestAgentsAreToldWhatIsUnread(t *testing.T) {
	site, c := oneMount(t, testenv.AllowAll,
		testenv.Chunk("Typed.", "path", "mixed.pdf", "locator", "page 1"),
		card(t, document.Card{Path: "mixed.pdf", SourceSHA256: "abc", UnreadPages: []int{2}, Gaps: map[string]int{"scan": 1}}),
		card(t, document.Card{Path: "locked.pdf", Unread: "password", Warnings: []string{"save a copy"}}),
		card(t, document.Card{Path: "photo.png", Unread: "picture"}))
	wantText(t, c.Call("knolo_status", args{}), `"documents":1,"chunks":1,"unread":2`)
	wantText(t, c.Call("knolo_list", args{}), `"total":2`, `"unread":"it is locked with a password"`, `"sourceSha256":"abc"`, `"unreadPages":[2]`)
	if outline := testenv.Result[tools.ListResult](c, "knolo_list", args{"path": "mixed.pdf"}).Outline; len(outline) != 1 {
		t.Errorf("the outline is %+v", outline)
	}
	wantText(t, c.Call("knolo_search", args{"query": "x", "path": "locked.pdf"}), "That document is unread")
	wantText(t, c.Call("knolo_read", args{"requests": []args{{"path": "mixed.pdf"}, {"path": "locked.pdf"}, {"path": "mixed.pdf", "page": 2}}}),
		`"unreadPages":[2]`, "locked with a password", `page 2 of \"mixed.pdf\" exists, but is unread`)
	want := []entry.FailedItem{{Item: 1, Outcome: "NOT_FOUND"}, {Item: 2, Outcome: "NOT_FOUND"}}
	if call := lastCall(t, site); !slices.Equal(call.FailedItems, want) || !call.Missed() {
		t.Errorf("the items failed as %v", call.FailedItems)
	}
}

func TestMissesAndRefusedQuotesAreRecorded(t *testing.T) {
	site, c := oneMount(t, testenv.AllowAll, testenv.Chunk("Leave is 25 days.", "path", "a.md"))
	for _, call := range []struct {
		tool      string
		arguments args
		missed    bool
	}{
		{"knolo_search", args{"query": "holiday days", "alternatives": []string{"leave"}}, false}, {"knolo_search", args{"query": "holiday days"}, true},
		{"knolo_grep", args{"pattern": "25"}, false}, {"knolo_grep", args{"pattern": "26"}, true},
	} {
		c.Call(call.tool, call.arguments)
		if recorded := lastCall(t, site); recorded.Missed() != call.missed {
			t.Errorf("%v has the match %q", call.arguments, recorded.Match)
		}
	}
	id := read(c, args{"path": "a.md"}).ObjectIDs[0]
	c.Call("knolo_cite", args{"citations": []args{{"objectId": id, "quote": "25 days"}, {"objectId": id, "quote": "30 days"}}})
	if got := lastCall(t, site).FailedItems; !slices.Equal(got, []entry.FailedItem{{Item: 1, Outcome: entry.NotVerified}}) {
		t.Errorf("the items failed as %v", got)
	}
}

func TestARuleAgainstReadingWithholdsAllText(t *testing.T) {
	_, c := oneMount(t, `{"version":1,"default":"allow","rules":[{"effect":"deny","action":"read"}]}`,
		testenv.Chunk("| Top | 91000 |\n", "path", "pay.md", "heading", "Secret bands", "columns", "| Secret | Pay |"))
	reply := c.Call("knolo_search", args{"query": "top"})
	wantText(t, reply, `"path":"pay.md"`, `"excerpt":""`)
	if strings.Contains(reply.Text, "Secret") || c.Call("knolo_sql", args{"sql": "SELECT 1"}).Code != "ACCESS_DENIED" {
		t.Errorf("text is served: %s", reply.Text)
	}
}

func TestAPictureIsShownAsItIsStored(t *testing.T) {
	png := []byte("\x89PNG\r\n\x1a\nnever decoded")
	page := []imagewriter.Field{imagewriter.Text("path", "scan.pdf"), imagewriter.Text("locator", "page 2"), imagewriter.Int("page", 2)}
	objects := []imagewriter.Object{
		{Kind: document.PictureKind, Bytes: png, Meta: imagewriter.NewMeta(page...)},
		{Kind: "chunk", Bytes: []byte("Balance 1O0"), Meta: imagewriter.NewMeta(append(page, imagewriter.Encoded("ocr", cbor.AppendTrue(nil)), imagewriter.Encoded("picture", cbor.AppendTrue(nil)))...)},
	}
	site, c := oneMount(t, testenv.AllowAll, objects...)
	id := read(c, args{"path": "scan.pdf"}).ObjectIDs[0]
	for tool, arguments := range map[string]args{
		"knolo_search": {"query": "balance"}, "knolo_grep": {"pattern": "balance"}, "knolo_read": {"requests": []args{{"path": "scan.pdf"}}},
		"knolo_cite": {"citations": []args{{"objectId": id, "quote": "Balance"}}},
	} {
		wantText(t, c.Call(tool, arguments), `"ocr":true,"picture":true`)
	}
	wantText(t, c.Call("knolo_view", args{"path": "scan.pdf", "page": 9}), "NOT_FOUND", "has: page 2")
	exit := testenv.Run(t, "", "view", "scan.pdf", "--page", "2", "--config", site.Config)
	if shown := lastCall(t, site).Disclosed; !bytes.Equal([]byte(exit.Stdout), png) || len(shown) != 1 || !shown[0].Picture || shown[0].End != len(png) {
		t.Errorf("%+v is recorded as %+v", exit, shown)
	}
	if replayed := testenv.Run(t, "", "audit", "replay", "--config", site.Config); replayed.Code != 0 {
		t.Errorf("%+v", replayed)
	}

	for _, kind := range []string{"picture", "chunk"} {
		_, denied := oneMount(t, `{"version":1,"default":"allow","rules":[{"effect":"deny","action":"read","kind":"`+kind+`"}]}`, objects...)
		wantText(t, denied.Call("knolo_view", args{"path": "absent.pdf"}), "ACCESS_DENIED")
	}
}
