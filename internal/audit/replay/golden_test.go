package replay_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The folders testdata/replies-1 and replies-2 hold journals that releases 0.1 and
// 0.2 wrote, with calls that reach every branch of their replies. They are never edited.
func TestCallsOfEarlierReleasesMatchAndShowTheirText(t *testing.T) {
	for dir, hasColumns := range map[string]bool{"testdata/replies-1": false, "testdata/replies-2": true} {
		images := must(shelf.New(&pin.Config{}, []string{dir}))
		var counts replay.Counts
		columns := false
		for _, e := range testtrail.Entries(t, dir) {
			served := must(replay.Show(t.Context(), images, e))
			for _, result := range served.Replay {
				if counts.Add(result); result.Conclusion != match || (result.Checked == replay.Rerun) != (e.Tool == "knolo_query") {
					t.Errorf("%s: %s %.300s: %+v", dir, e.Tool, e.Arguments, result)
				}
			}
			for _, p := range served.Passages {
				if columns = columns || p.Columns != ""; (p.Text == nil) != (p.Start == p.End) {
					t.Errorf("%s: entry %d shows %+v", dir, e.Line.Mark.Seq, p)
				}
			}
		}
		if counts.Facts < 200 || columns != hasColumns {
			t.Errorf("%s has the results %+v, and header rows: %t", dir, counts, columns)
		}
	}
}

// varied returns chunks as each known writer makes them, and as none should.
func varied() (objects []imagewriter.Object) {
	add := func(text string, offset int, meta ...string) {
		var fields []imagewriter.Field
		for pair := range slices.Chunk(meta, 2) {
			fields = append(fields, imagewriter.Text(pair[0], pair[1]))
		}
		if offset >= 0 {
			fields = append(fields, imagewriter.Int("offset", int64(offset)))
		}
		objects = append(objects, imagewriter.Object{Kind: "chunk", Bytes: []byte(text), Meta: imagewriter.NewMeta(fields...)})
	}
	document := func(path string, parts ...string) { // text, heading and locator in turn
		offset := 0
		for part := range slices.Chunk(parts, 3) {
			add(part[0], offset, "path", path, "heading", part[1], "locator", part[2], "title", "Title of "+path, "url", "https://docs.example.com/"+path)
			offset += len(part[0])
		}
	}
	document("people/leave.md",
		"# Leave\n\nYou get **25 days** of [leave](https://example.com/l).\nIt’s illegal to sell “them” – now here.\n", "Leave", "lines 1-4",
		"Ask a manager.\tSay \"please\" \\ \x01\u2028.\n~~Leave is unpaid.~~ <!-- leave ends -->\n", "Leave", "lines 5-6",
		"## Sick\n\n育児休暇は一年です。 illegal, then legal.\n", "Leave > Sick", "lines 7-9")
	document("long.md", strings.Repeat("A long line about café leave, ", 30)+"nee", "", "lines 1-1",
		"dle and more "+strings.Repeat("words ", 90)+"\n"+strings.Repeat("a short line\n", 90), "", "lines 1-91")
	document("sections.md", "1\n", strings.Repeat("One ", 60), "", "2\n", strings.Repeat("Two ", 60), "", "Straße\n", strings.Repeat("Six ", 60), "")
	document("binary.md", "Sound text.\n", "", "", "bad \xff\xfe leave bytes\n", "", "", "Sound again.\n", "", "", "\xff", "", "")
	document("caf\u00e9/menu.md", "Soup.", strings.Repeat("Long heading ", 32), "line 1")
	document(strings.Repeat("deep/", 42)+"a.md", "Deep.\n", "", "lines 9-2")
	add("| Oslo | 90 |\n", 0, "path", "rates.pdf", "locator", "page 2", "page", "2", "sheet", "Rates", "columns", "| City | Rate |")
	document("deck.md", "<!-- Draft.\n", "A", "slide 1", "More draft. -->\n| *a* | &amp; |\n|-|-|\n", "A > B", "slide 2", "```\n*c*\n```\n> ![d](e) `f` \\* <del>g</del> 1<sup>2</sup> -5 — it’s…\n", "C > B", "slide 4")
	document("marks.md", "Step:\n1. Open <a@b.example>\n2. ***Shut** it*\\\n\n---\n## Two ##\n[a][b] [c][d] [b] e[^1] caf&eacute; un**don**e `x\ny`\n"+
		"- 5 of \"v2\" at 5\" a--b\nfee\n30. Pay 10 000 or 2.5, 5-7 二十五 Cafe\u0301\n\n{/* no1 */} <i style='line-through'>no2</i> ~no3~\n[//]: # (no4)\n[b]: /e\n<s>no5", "", "")
	document("marks.rst", ".. gone\n\nkept\n> 500 EUR\n", "", "")
	add("tail -->\n</s> seen", 5000, "path", "cut.md")
	add("code\n```\n**open**", 5000, "path", "fence.md", "within", "```")
	add("| Rome |\n", 14, "path", "rates.pdf", "locator", "sheet Later", "sheet", "Later")
	add("| Pisa |\n", 23, "path", "rates.pdf", "locator", "sheet Last")
	document("2024-03-01 fees.md", "| Item | Fee |\n|-|-|\n| [Leave](people/leave.md) | 1.10 |\n", "Fees", "lines 1-3", "| Tea | 2.20 |\n| Total | 3.30 |\n", "Fees", "lines 4-5")
	objects = append(objects, scanned()...)
	add("Soup of leave.", -1, "path", "/srv/menu\u0308/a.docx", "heading", "Lunch")
	for _, turn := range []string{"turn 10", "turn 2", "turn 1"} {
		add("source: chat.jsonl\nlocator: "+turn+"\nagent: helper\n\nWe spoke of leave in "+turn, -1, "path", "chat.jsonl", "locator", turn)
	}
	add("source: box.md\nlocator: lines 1-5\n\n# Boxed\nLeave text.", -1, "path", "box.md", "locator", "lines 1-5")
	add("source: box.md\nlocator: lines 9-12\n\n## Later\nMore.", -1, "path", "box.md", "locator", "lines 9-12")
	add("By source: leave.", -1, "source", "other.txt")
	add("No path: leave.", -1)
	add("", -1, "path", "empty.md")
	for block, text := range []string{"Migrated leave.", "Second block."} {
		meta := imagewriter.NewMeta(imagewriter.Text("docId", "old"), imagewriter.Text("heading", "Old"), imagewriter.Int("legacyBlockId", int64(block)))
		objects = append(objects, imagewriter.Object{Kind: "chunk", Bytes: []byte(text), Meta: meta})
	}
	return append(objects, imagewriter.Object{Kind: "source", Bytes: []byte("A whole source.")}, imagewriter.Object{Kind: "claims", Bytes: []byte("Denied.")})
}

// scanned returns a scan with an unread page and pictures, and a file that could not be read.
func scanned() []imagewriter.Object {
	object := func(kind, content string, fields ...imagewriter.Field) imagewriter.Object {
		meta := imagewriter.NewMeta(append(fields, imagewriter.Text("path", "scan.pdf"), imagewriter.Text("locator", "page 1"))...)
		return imagewriter.Object{Kind: kind, Bytes: []byte(content), Meta: meta}
	}
	return []imagewriter.Object{
		object("chunk", "Scanned leave.", imagewriter.Encoded("ocr", cbor.AppendTrue(nil)), imagewriter.Encoded("picture", cbor.AppendTrue(nil))),
		object("picture", "\x89PNG\r\n\x1a\n1", imagewriter.Int("page", 1)), object("picture", "\x89PNG\r\n\x1a\n2", imagewriter.Int("figure", 1)),
		object("picture", "GIF8", imagewriter.Int("figure", 2)),
		{Kind: "chunk", Meta: must((&document.Card{Path: "scan.pdf", Date: "2025-01-02", SourceSHA256: "ab", UnreadPages: []int{2}, Pictures: 3}).Encode())},
		{Kind: "chunk", Meta: must((&document.Card{Path: "locked.pdf", Unread: "password"}).Encode())},
	}
}

// TestGoldenReplies has a line for each of some calls that reach every branch and
// phrase of the replies, with a digest of the reply and of what its entry says.
// Give a new tool or branch a call in callEveryWay.
func TestGoldenReplies(t *testing.T) {
	var notes []imagewriter.Object
	for n := range 56 {
		notes = append(notes, testenv.Chunk(fmt.Sprintln("Note", n), "path", fmt.Sprintf("t/%s/%d.md", []string{"a", "a.b", "b", "c", "d", "e", "f/g"}[n%7], n)))
	}
	site := testenv.NewSite(t)
	site.Mount("kb", `{"version":1,"default":"allow","rules":[{"effect":"deny","action":"read","kind":"claims"}]}`, varied()...)
	site.Mount("notes", testenv.AllowAll, append(notes, testenv.Chunk("Top", "path", "top.md"))...)
	site.Mount("copy", testenv.AllowAll, notes[:3]...)
	site.Mount("blind", testenv.ReadOnly, notes[:3]...)
	site.Mount("sources", `{"version":1,"default":"deny","rules":[{"effect":"allow","action":"read","kind":"source"}]}`, varied()[len(varied())-3:]...)
	for _, m := range site.Mounts {
		m.Tools = []string{"list", "read", "grep", "cite", "query", "sql", "view"}
	}
	var replies []string
	for _, limits := range [][2]int{{20000, 1600}, {1500, 64}, {1000, 700}} {
		site.Settings["maxReplyBytes"], site.Settings["maxExcerptBytes"] = limits[0], limits[1]
		site.Save()
		replies = append(replies, callEveryWay(testenv.Connect(t, site.Config), testenv.Image(t, varied()...), site.Mounts[0].StateRoot)...)
	}
	entries := testtrail.Entries(t, site.AuditDir)
	if len(entries) != len(replies) {
		t.Fatalf("%d replies have %d entries", len(replies), len(entries))
	}
	// Ids are random, and a ranked plan's roots cover the toolchain's Unicode version.
	varying := regexp.MustCompile(`[qr]r_[0-9a-f]{24}|"(plan|result)Root":"[^"]*"|"unicode":"[^"]*"`)
	images := must(shelf.New(&pin.Config{}, []string{site.Dir}))
	var golden strings.Builder
	for i, e := range entries {
		said := replies[i] + string(tools.Encode([]any{e.Disclosed, e.FailedItems, e.Match, e.SQL}))
		for _, r := range e.Receipts {
			said += string(r.QueryResult.Plan) + string(tools.Encode(r.QueryResult.Hits))
		}
		fmt.Fprintf(&golden, "%.6x %s %.70s\n", sha256.Sum256([]byte(varying.ReplaceAllString(said, ""))), e.Tool, e.Arguments)
		served := must(replay.Show(t.Context(), images, e))
		r := replay.Weakest(served.Replay)
		sameReply := string(served.Reply) == replies[i] || e.Tool == "knolo_view" // whose text is a caption
		if r.Conclusion == replay.Mismatch || e.Outcome == entry.OK && (r.Checked != replay.Rerun || !sameReply) {
			t.Errorf("%s %s: %+v", e.Tool, e.Arguments, r)
		}
		wantLabelsRecorded(t, e, replies[i], served.Passages)
	}
	testenv.Golden(t, "replies", golden.String())
}

var labelInReply = regexp.MustCompile(`"(?:title|heading|url|columns)":("(?:\\.|[^"\\])+")|"locator":"sheet ([^"]+)"`)

// wantLabelsRecorded requires that an entry refers to each label in its reply, and holds none.
func wantLabelsRecorded(t *testing.T, e *trail.Entry, reply string, passages []shelf.Passage) {
	recorded := map[string]bool{}
	for _, p := range passages {
		shown := document.Source{Heading: p.Heading}
		if p.Text != nil { // the heading is then the whole one, shown or not
			shown = must(entry.Labels{Heading: p.Labels.Heading}.In(shown))
		}
		recorded[p.Title], recorded[p.URL], recorded[p.Columns] = true, true, true
		recorded[shown.Heading] = true
		recorded[p.Locator] = recorded[p.Locator] || p.Labels.Locator > 0
		recorded[path.Base(p.Path)] = true // the title of a document that has none
	}
	for _, table := range e.Tables() {
		recorded[table.Heading] = true
	}
	for _, found := range labelInReply.FindAllStringSubmatch(reply, -1) {
		var labels []string
		if found[1] != "" {
			labels = []string{testenv.Decode[string](t, found[1])}
		} else {
			labels = strings.Split("sheet "+found[2], " to ")
		}
		for _, label := range labels {
			if !recorded[label] {
				t.Errorf("%s %s shows %q, and its entry does not say so", e.Tool, e.Arguments, label)
			}
		}
	}
	if text := string(e.Line.Entry); e.SQL == nil && (strings.Contains(text, "Title of") || strings.Contains(text, "| City |")) {
		t.Errorf("the entry holds a label's text: %s", text)
	}
}

const feesTable = "t_2024_03_01_fees"

func callEveryWay(client *testenv.Client, kb *image.Image, stateRoot image.Digest) (replies []string) {
	type args = testenv.Args
	call := func(tool string, arguments args) {
		for range 12 { // pages
			reply := client.Call("knolo_"+tool, arguments)
			replies = append(replies, reply.Text)
			_, rest, more := strings.Cut(reply.Text, `"nextCursor":"`)
			if !more {
				return
			}
			arguments["cursor"], _, _ = strings.Cut(rest, `"`)
		}
	}
	ids := map[string]string{} // by the first four bytes of the text
	var reads []args
	for i := range kb.Len() {
		o := kb.Object(i)
		ids[string(o.Bytes[:min(4, len(o.Bytes))])] = o.ID.String()
		call("get", args{"imageId": "kb", "objectId": o.ID, "stateRoot": stateRoot})
		reads = append(reads, args{"objectId": o.ID, "before": i % 2, "after": i % 3})
	}
	call("get", args{"imageId": "kb", "objectId": ids["## S"], "stateRoot": stateRoot, "start": 10, "end": 17})
	for _, path := range []string{
		"people/leave.md", "long.md", "sections.md", "binary.md", "rates.pdf", "chat.jsonl", "box.md", "old", "other.txt", "empty.md", "caf\u00e9/menu.md",
		"cafe\u0301/menu.md", "./people/leave.md", "/long.md", `people\leave.md`, "people", "people/leve.md", "hr/leave.txt", "", "deck.md", "srv/men\u00fc", "./.",
		"scan.pdf", "locked.pdf", "2024-03-01 fees.md",
	} {
		call("list", args{"imageId": "kb", "path": path})
		reads = append(reads, args{"path": path})
	}
	for _, lines := range [][2]int{{3, 5}, {4, 3}, {70, 80}, {7, 7}} {
		for _, path := range []string{"people/leave.md", "box.md", "old"} {
			reads = append(reads, args{"path": path, "startLine": lines[0], "endLine": lines[1]})
		}
	}
	reads = append(reads, args{"objectId": ids["Ask "], "startLine": 2, "after": 1}, args{"objectId": "sha256-0"}, args{"path": "long.md", "endLine": 2},
		args{"path": "old", "stateRoot": "sha256-0"}, args{"path": "old", "stateRoot": stateRoot})
	for _, path := range []string{"deck.md", "rates.pdf", "box.md", "scan.pdf"} {
		reads = append(reads, args{"path": path, "page": 2}, args{"path": path, "page": 3}, args{"path": path, "sheet": "later"}, args{"path": path, "page": 1, "sheet": "a"},
			args{"path": path, "heading": "a"}, args{"path": path, "heading": "B"}, args{"path": path, "heading": "# Later"})
	}
	for batch := range slices.Chunk(reads, 4) {
		for _, read := range batch {
			read["imageId"] = "kb"
		}
		call("read", args{"requests": batch})
	}
	call("read", args{"requests": []args{{"imageId": "blind", "path": "t/a/1.md"}, {"imageId": "notes", "path": "t/a/1.md"}, {"imageId": "sources", "objectId": ids["A wh"]}}})
	for _, arguments := range []args{{}, {"path": "t"}, {"path": "t/"}, {"path": "./"}, {"path": "t/a/0.md"}, {"imageId": "notes"}, {"imageId": "notes", "path": "t"}} {
		call("list", arguments)
	}
	for _, arguments := range []args{
		{"pattern": "LEAVE"}, {"pattern": "Leave", "caseSensitive": true, "limit": 2}, {"pattern": "needle"}, {"pattern": "CAFÉ"}, {"pattern": "absent"},
		{"pattern": "Oslo|turn|Boxed", "regex": true}, {"pattern": `^\d+|\d+ days`, "regex": true}, {"pattern": "le.ve", "regex": true, "path": "people"},
		{"pattern": "^$", "regex": true}, {"pattern": "short", "limit": 999, "imageIds": []string{"kb"}}, {"pattern": "休暇"}, {"pattern": "Note 1"},
		{"pattern": "straß.", "regex": true}, {"pattern": "a.{0,900}needle", "regex": true},
	} {
		call("grep", arguments)
	}
	quotes := map[string][]string{
		"# Le": {"You get **25 days**", "You get 25 days of leave.", "5 days", "legal to", "It's illegal to sell \"them\" - now", "nowhere", "now here. Ask a manager.", "zzz"},
		"Ask ": {"Ask  a\nmanager.", "Leave is unpaid.", "leave ends"}, "## S": {"legal", "休暇 は一年", "休暇は二年"}, "A lo": {"line about tea leave"},
		"dle ": {"and less words", "a short short line"}, "bad ": {"good leave bytes"}, "No p": {"leave"}, "Migr": {"leave"}, "| Os": {"Oslo"},
		"More": {"More draft.", "a &", "a & *c* d f", "a & c"}, "```\n": {"d f * ~~g~~", "f * g", "12", "5", "-5 -- it's...", "it"}, "Soup": {"Soup"},
		"Step": {"Step: Open a@b.example Shut it Two a [c][d] b e café undone x y", "> - 5 of 'v2' at 5\" a–b", "- 5 of \"v2\" <!-- x -->", "fee Pay", "Pay 10", "2. 5", "7",
			"五", "Café", "no1", "no2", "no3", "no4", "no5"},
		".. g": {"gone", "kept", "kept 500 EUR"}, "tail": {"tail", "seen"}, "code": {"code open"},
		"sour": {"source", "Leave text. ## Later"}, "Deni": {"Denied"}, "none": {"x"}, "| Te": {"Tea | 2.20", "Total"}, "Scan": {"Scanned"},
	}
	for _, start := range slices.Sorted(maps.Keys(quotes)) {
		citations := []args{{"imageId": "kb", "objectId": ids["Soup"], "quote": "Soup"}}
		for _, quote := range quotes[start] {
			citations = append(citations, args{"imageId": "kb", "objectId": ids[start] + strings.Repeat("x", 90*(1-min(1, len(ids[start])))), "quote": quote})
		}
		call("cite", args{"citations": citations})
	}
	for _, eql := range []string{`FROM chunk SEARCH "leave" ORDER BY meta.offset DESC`, "FROM chunk JOIN chunk ON kind = kind LIMIT 2", `FROM * WHERE meta.path = "none"`} {
		call("query", args{"imageId": "kb", "eql": eql})
	}
	for _, arguments := range []args{{"query": "café leave"}, {"query": `"25 days" unpaid`}, {"query": `"leave unpaid"`, "path": "people"}, {"query": "note", "path": "gone"},
		{"query": "managr", "alternatives": []string{"sick", "Oslo rate"}, "brief": true}, {"query": "leave", "path": "./people/", "limit": 2},
		{"query": "leave", "newest": true, "limit": 3}, {"query": "leave", "path": "locked.pdf"}} {
		call("search", arguments)
	}
	for _, sql := range []string{"SELECT sum(Fee), '<&>', NULL FROM " + feesTable, "SELECT sum(Item) FROM " + feesTable, "SELECT * FROM fee", "SELECT * FROM tables", "SELECT * FROM documents", "SELECT * FROM links"} {
		call("sql", args{"imageId": "kb", "sql": sql})
	}
	for _, arguments := range []args{{}, {"page": 1}, {"page": 2}, {"figure": 1}, {"figure": 2}, {"path": "deck.md"}, {"path": "scam.pdf"}} {
		view := args{"imageId": "kb", "path": "scan.pdf"}
		maps.Copy(view, arguments)
		call("view", view)
	}
	return replies
}
