package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// placed returns adjoining chunks, each given as its text and then keys and values in turn.
func placed(path string, chunks ...[]string) (objects []imagewriter.Object) {
	offset := 0
	for _, c := range chunks {
		fields := []imagewriter.Field{imagewriter.Text("path", path), imagewriter.Int("offset", int64(offset))}
		for pair := range slices.Chunk(c[1:], 2) {
			fields = append(fields, imagewriter.Text(pair[0], pair[1]))
		}
		objects, offset = append(objects, imagewriter.Object{Kind: "chunk", Bytes: []byte(c[0]), Meta: imagewriter.NewMeta(fields...)}), offset+len(c[0])
	}
	return objects
}

func boxed(path, locator, body string) imagewriter.Object {
	return testenv.Chunk("source: "+path+"\nlocator: "+locator+"\n\n"+body, "path", path, "locator", locator)
}

func connectToPlaces(t *testing.T) *testenv.Client {
	site, _ := siteOf(t, testenv.AllowAll, slices.Concat(
		placed("hr/caf\u00e9.pdf",
			[]string{"It is **paid** back.\n", "heading", "Pay", "locator", "page 1"},
			[]string{"Ten days.\n", "heading", "Pay > Notes", "locator", "page 3"},
			[]string{"Later.\n", "heading", "Pay > Notes", "locator", "page 4"},
			[]string{"Last.\n", "heading", "Leave > Notes", "locator", "page 4"}),
		placed("rates.xlsx", []string{"| Oslo |\n", "locator", "sheet Q1", "sheet", "Q1", "columns", "| City |"}, []string{"| Rome |\n", "locator", "sheet Q2", "sheet", "Q2"}),
		placed("/srv/Menu\u0308/a.docx", []string{"Soup.\n", "heading", "Lunch"}),
		placed("chat.md", []string{"Hello.\n", "heading", "#general"}, []string{"Run.\n", "heading", "Use foo & bar"}),
		[]imagewriter.Object{
			boxed("chat.jsonl", "turn 10", "C"), boxed("chat.jsonl", "turn 9", "B"), boxed("chat.jsonl", "turn 1", "A"),
			boxed("box.md", "lines 1-2", "# Boxed\nOne."), boxed("box.md", "lines 4-5", "## Later\nTwo."),
		})...)
	return testenv.Connect(t, site.Config)
}

func TestReadingByPlace(t *testing.T) {
	c := connectToPlaces(t)
	const pdf = "hr/caf\u00e9.pdf"
	for _, tc := range []struct {
		request args
		want    string // the locator, the columns and the content, or the start of the error
	}{
		{args{"path": "./hr\\cafe\u0301.pdf", "page": 4}, "page 4  Later.\nLast.\n"},
		{args{"path": "/" + pdf, "heading": "## pay"}, "pages 1-4  It is **paid** back.\nTen days.\nLater.\n"},
		{args{"path": pdf, "heading": "Leave > Notes"}, "page 4  Last.\n"},
		{args{"path": "chat.md", "heading": "#general"}, "  Hello.\n"},
		{args{"path": "chat.md", "heading": "## Use `foo` & **bar**"}, "  Run.\n"},
		{args{"path": pdf, "heading": "Notes"}, "QUERY_INVALID: 2 sections"},
		{args{"path": pdf, "heading": "Note"}, "NOT_FOUND"},
		{args{"path": pdf, "page": 2}, "NOT_FOUND: the document has no text on page 2; its last text is on page 4"},
		{args{"path": pdf, "page": 1, "heading": "Pay"}, "QUERY_INVALID: give only one"},
		{args{"path": "rates.xlsx"}, "sheet Q1 to sheet Q2 | City | | Oslo |\n| Rome |\n"},
		{args{"path": "rates.xlsx", "sheet": "q2"}, "sheet Q2  | Rome |\n"},
		{args{"path": "rates.xlsx", "page": 1}, "QUERY_INVALID: this document has no pages"},
		{args{"path": "srv/Men\u00fc/a.docx"}, "  Soup.\n"},
		{args{"path": "box.md", "heading": "Later"}, "lines 4-5  source: box.md"},
		{args{"path": "chat.jsonl"}, "turns 1-10  source: chat.jsonl\nlocator: turn 1\n\nA\nsource: chat.jsonl\nlocator: turn 9\n"},
	} {
		p := read(c, tc.request)
		if got := p.Locator + " " + p.Columns + " " + p.Content; !strings.HasPrefix(got, tc.want) && !strings.HasPrefix(p.Error, tc.want) {
			t.Errorf("%v: got %q, %s", tc.request, got, p.Error)
		}
	}
}

func TestOutlinesAndMatchesNameTheirPlace(t *testing.T) {
	c := connectToPlaces(t)
	for path, want := range map[string]string{
		"./box.md": "Boxed: Boxed lines 1-2, Later lines 4-5,", "chat.jsonl": "chat.jsonl:  turn 1,  turn 9,  turn 10,",
		"hr/cafe\u0301.pdf": "Pay: Pay page 1, Pay > Notes pages 3-4, Leave > Notes page 4,",
	} {
		listed := testenv.Result[tools.ListResult](c, "knolo_list", args{"path": path})
		got := listed.Documents[0].Title + ":"
		for _, section := range listed.Outline {
			got += " " + section.Heading + " " + section.Locator + ","
		}
		if got != want {
			t.Errorf("%s: got %q", path, got)
		}
	}
	if m := testenv.Result[tools.GrepResult](c, "knolo_grep", args{"pattern": "soup", "path": "srv/Men\u00fc"}).Matches; len(m) != 1 || m[0].Heading != "Lunch" {
		t.Errorf("got %+v", m)
	}
}

func TestAnHonestQuoteRunsIntoTheNextChunk(t *testing.T) {
	c := connectToPlaces(t)
	ids := read(c, args{"path": "hr/caf\u00e9.pdf"}).ObjectIDs
	cite := func(words string) tools.Citation {
		return testenv.Result[tools.CiteResult](c, "knolo_cite", args{"citations": []args{{"imageId": "docs", "objectId": ids[0], "quote": words}}}).Citations[0]
	}
	k := cite("It is paid back. Ten days")
	if !k.Verified || k.Text != "It is **paid** back.\nTen days" || k.ContinuesIn != ids[1] || len(k.Differences) != 1 || !strings.Contains(k.Citation, ".pdf, pages 1-3 (") {
		t.Errorf("got %+v", k)
	}
	shown := testenv.Run(t, "", "--config", c.Server.Args[2], "audit", "show", "2")
	if shown.Code != 0 || !strings.Contains(shown.Stdout, "bytes 0-8\n") || !strings.Contains(shown.Stdout, "Ten days\n") {
		t.Errorf("the record lacks the second chunk: %+v", shown)
	}
	if k := cite("paid back. Two days"); k.Verified || k.Text != "" {
		t.Errorf("got %+v", k)
	}
}

func TestManyMountsAreListedAndCounted(t *testing.T) {
	site := testenv.NewSite(t)
	first := site.Mount("m0", testenv.AllowAll, testenv.Chunk("Leave.\n", "path", "a/1.md"), testenv.Chunk("Pay.\n", "path", "a/2.md"))
	first.Tools = []string{"list", "grep"}
	for n := 1; n < 200; n++ {
		again := *first
		again.ID = fmt.Sprint("m", n)
		site.Mounts = append(site.Mounts, &again)
	}
	site.Save()
	c, documents := testenv.Connect(t, site.Config), 0
	listing := pages[tools.ListResult](t, c, "knolo_list", args{}, 20_000)
	for _, page := range listing {
		for _, doc := range page.Documents {
			if documents++; !slices.ContainsFunc(page.StateRoots, func(r tools.StateRoot) bool { return r.ImageID == doc.ImageID }) {
				t.Fatalf("%s is not named", doc.ImageID)
			}
		}
	}
	if folders := listing[0].Folders; documents != 400 || len(folders) < 10 || slices.ContainsFunc(folders, func(f tools.Folder) bool { return f.Documents != 2 }) {
		t.Errorf("%d documents, and the folders %v", documents, folders)
	}
	if found := testenv.Result[tools.GrepResult](c, "knolo_grep", args{"pattern": "leave"}); len(found.Matches) != 50 || len(found.StateRoots) != 50 {
		t.Errorf("%d matches from %d images", len(found.Matches), len(found.StateRoots))
	}
}
