package report_test

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
)

var (
	tag   = regexp.MustCompile(`<[^>]*>`)
	style = regexp.MustCompile(`(?s)<style>.*?</style>`)
)

// visible returns a page's text.
func visible(page string) string {
	return html.UnescapeString(tag.ReplaceAllString(style.ReplaceAllString(page, ""), ""))
}

func says(t *testing.T, page string, want bool, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(visible(page), phrase) != want {
			t.Errorf("the page has %q: %t", phrase, !want)
		}
	}
}

const allFresh = "is still in its documents"

// busySite has two stale calls, two missed searches, a refusal and a call that is none of those.
func busySite(t *testing.T) (s site, oldImage string) {
	drill := doc("drill.md", "The drill is on Tuesday.")
	s = newSite(t, slices.Concat(doc("leave.md", "Annual leave is 25 days. ¦Ask for leave in good time."), drill)...)
	oldImage = s.Mounts[0].Path
	s.search("leave")
	s.read("leave.md")
	s.search("zeppelin")
	s.search("ZEPPELIN")
	s.call("query", testenv.Args{"imageId": "kb", "eql": "FROM chunk"})
	s.pin(slices.Concat(doc("leave.md", "Annual leave is 28 days. ¦Ask for leave in good time."), drill)...)
	s.search("drill")
	return s, oldImage
}

func TestPage(t *testing.T) {
	s, _ := busySite(t)
	page, text := s.page(filter.Selection{}, report.MaxCalls)
	if got, want := page.Summary(), (report.Summary{Valid: true, Status: trail.Sound, Rerun: 5, Calls: 6, Listed: 6, Stale: 2, Missed: 2, Refused: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if top := page.Documents.Rows[0]; top.Key.Path != "leave.md" || top.Calls != 2 {
		t.Errorf("a call counts once for a document, however many of its chunks it got: %+v", top)
	}
	if rows := page.Misses.Rows; len(rows) != 1 || rows[0].Calls != 2 {
		t.Errorf("one question in two cases is one row: %+v", rows)
	}
	says(t, text, true, "The record is sound", "Not checked:", "Not allowed", "program test 1.2", "The drill is on Tuesday.", "5 listed calls gave the recorded answer")
	says(t, text, false, "was not fully checked", allFresh)
	for _, markup := range []string{"is <mark>25</mark> days", "is <mark>28</mark> days", "<mark>Annual leave is 25 days.</mark></blockquote>", `<rect class="refused"`} {
		if !strings.Contains(text, markup) {
			t.Errorf("the page lacks %s", markup)
		}
	}

	page, text = s.page(filter.Selection{}, 1)
	if len(page.Calls) != 1 || page.Calls[0].Seq != 6 || page.Stale != 2 || strings.Contains(text, `href="#c1"`) {
		t.Errorf("the latest call alone is listed, all are counted, and no link leads nowhere: %+v", page.Summary())
	}
	says(t, text, true, "The latest 1 of 6 calls", "Calls that this page does not list were not checked")

	_, text = s.page(filter.Selection{Text: "tuesday"}, 1)
	says(t, text, true, "covers only calls that were shown “tuesday”", allFresh)
	says(t, text, false, "zeppelin", "25 days")
}

func TestPageGivesNoAllClearOnWhatItDidNotCheck(t *testing.T) {
	s, oldImage := busySite(t)
	if err := os.Remove(oldImage); err != nil {
		t.Fatal(err)
	}
	page, text := s.page(filter.Selection{}, report.MaxCalls)
	says(t, text, true, "2 calls could not be checked", "Entries: 1, 2", "The text cannot be shown", "was not fully checked", "4 listed calls could not be checked")
	says(t, text, false, allFresh, "--images", "object", "sha256")
	if len(page.Doubts()) != 2 || len(page.Failures()) != 0 {
		t.Errorf("doubts %q, failures %q", page.Doubts(), page.Failures())
	}

	page, text = s.page(filter.Selection{Stale: true}, report.MaxCalls)
	says(t, text, true, "This report may be incomplete")
	if len(page.Failures()) != 1 {
		t.Errorf("failures %q", page.Failures())
	}

	segment := filepath.Join(s.AuditDir, "journal", "00000000000000000001.jsonl")
	testenv.WriteFile(t, segment, []byte(strings.Replace(string(must(os.ReadFile(segment))), "FROM chunk", "FROM chink", 1)))
	page, text = s.page(filter.Selection{}, report.MaxCalls)
	says(t, text, true, "The record has been damaged or changed", "at entry 5")
	says(t, text, false, "is sound", ".jsonl")
	if page.Valid() {
		t.Error("a changed trail is valid")
	}

	s.AuditDir = t.TempDir()
	_, text = s.page(filter.Selection{}, report.MaxCalls)
	says(t, text, true, "No entry was read")
	says(t, text, false, "passes its check", allFresh)
}

func TestPageMarksAFalseRecordInASoundChain(t *testing.T) {
	s := newSite(t, doc("a.md", "Annual leave.")...)
	s.read("a.md")
	var forged string
	for _, e := range testtrail.Entries(t, s.AuditDir) {
		forged = strings.Replace(string(e.Line.Entry), `"end":13`, `"end":6`, 1)
	}
	err := journal.NewWriter(s.AuditDir, journal.Options{}).Update(t.Context(), func(tx *journal.Tx) error {
		return errors.Join(tx.Append(math.MaxInt64, []byte(forged)), tx.Save(tx.Note))
	})
	if err != nil {
		t.Fatal(err)
	}
	page, text := s.page(filter.Selection{}, report.MaxCalls)
	says(t, text, true, "The record has been damaged or changed", "The documents do not bear this record out")
	if page.Valid() || !page.Trails[0].Valid || len(page.Failures()) != 1 {
		t.Errorf("%+v, with the failures %q", page.Summary(), page.Failures())
	}
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = `</title></style></details><script>alert(1)</script><evil onload="x" href='javascript:y'>{{.Total}}&lt;`
	const steering = "\u202e\x1b[2J"
	chunk := func(text string) []imagewriter.Object {
		return []imagewriter.Object{testenv.Chunk(hostile+steering+text, "path", hostile, "heading", hostile+steering, "locator", hostile)}
	}
	s := newSite(t, chunk(" is old")...)
	s.Settings["sessionId"] = hostile
	s.Save()
	s.search(hostile + steering + " zeppelin")
	s.call("query", testenv.Args{"imageId": "kb", "eql": hostile + steering})
	s.call("list", testenv.Args{})
	s.pin(chunk(" is new")...)
	_, trailPage := s.page(filter.Selection{}, report.MaxCalls)
	_, filteredPage := s.page(filter.Selection{Text: hostile + steering}, report.MaxCalls)

	keyFile := filepath.Join(t.TempDir(), "key")
	key := must(proof.ReadVerifier(must(proof.GenerateKey("<evil>", keyFile))))
	signed, _, err := proof.Sign(t.Context(), s.trail().FS, must(proof.ReadSigner(keyFile)), nil, func(*trail.Entry) error { return nil })
	var zip bytes.Buffer
	if err == nil {
		_, _, err = proof.Export(t.Context(), &zip, s.trail().FS, proof.Request{
			Signed: signed, Images: s.picker(filter.Selection{}).Images(), Choose: func(*trail.Entry) (bool, error) { return true, nil }, Progress: func(uint64) {},
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	var bundlePage strings.Builder
	if err := must(report.OfBundle(t.Context(), must(proof.Check(t.Context(), bytes.NewReader(zip.Bytes()), int64(zip.Len()), key)), key)).Write(&bundlePage); err != nil {
		t.Fatal(err)
	}
	says(t, bundlePage.String(), true, "The bundle passes its check")
	says(t, bundlePage.String(), false, "Stale answers", "found nothing")

	forbidden := regexp.MustCompile(`<(script|evil|img|link|iframe)|<[^>]*(src|href)=["'][^#]|url\(|@import|ZgotmplZ|\x{202e}|\x1b`)
	for _, page := range []string{trailPage, filteredPage, bundlePage.String()} {
		if found := forbidden.FindString(page); found != "" || strings.Count(page, "</style>") != 1 {
			t.Errorf("the page has %q", found)
		}
		says(t, page, true, hostile+`\u202e\x1b[2J`)
	}
}

func TestACorrectedCellIsShownInItsTable(t *testing.T) {
	const table = "| Grade | <Pay> |\n|---|---|\n| Grade 1 | 500 |\n| Grade 2 | 500 |\n"
	s := newSite(t, doc("pay.csv", table)...)
	for i := range 6 {
		s.Settings["agentId"] = fmt.Sprint("bot", i)
		s.Mounts[0].Agents = []string{fmt.Sprint("bot", i)}
		s.Save()
		s.read("pay.csv")
	}
	s.pin(doc("pay.csv", strings.Replace(table, "2 | 500", "2 | 650", 1))...)
	_, text := s.page(filter.Selection{}, 0)
	says(t, text, true, "(agent bot0)", "(agent bot5)", "shown from kb")
	says(t, text, false, "Grade 1", "|")
	if !strings.Contains(text, `&lt;Pay&gt;</th></tr></thead><tr><td dir="auto">Grade 2</td><td dir="auto"><mark>650</mark></td>`) {
		t.Errorf("the page is %s", text)
	}
	if page, text := s.page(filter.Selection{}, 6); len(page.Passages()) != 1 || strings.Count(text, "Grade 1") != 1 || !strings.Contains(text, `href="#day-`) {
		t.Error("six calls share one passage, and the chart leads to their day")
	}
}

func TestMissedQuestionsAreMergedAndAskedAgain(t *testing.T) {
	pages := slices.Concat(doc("hr/leave.md", "Annual leave."), doc("it/vpn.md", "Use the tunnel."))
	s := newSite(t, pages...)
	s.search("Parking?")
	s.search("parking")
	s.search("zeppelin")
	s.call("search", testenv.Args{"query": "tunnel", "path": "hr"})
	s.pin(slices.Concat(pages, doc("hr/parking.md", "Parking is free."))...)
	page, text := s.page(filter.Selection{}, 0)
	var got []string
	for _, row := range page.Misses.Rows {
		got = append(got, fmt.Sprint(row.Detail.Text, row.Calls, row.Detail.FoundNow, row.Detail.FoundElsewhere))
	}
	if slices.Sort(got); strings.Join(got, ", ") != "parking2 true false, tunnel1 false true, zeppelin1 false false" {
		t.Errorf("got %q", got)
	}
	says(t, text, true, "only within hr", "Now finds something")
}
