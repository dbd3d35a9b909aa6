package report_test

import (
	"errors"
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
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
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
	page, text := s.page(filter.Selection{}, report.DefaultCalls)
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
	for _, markup := range []string{"is <mark>25</mark> days", "is <mark>28</mark> days", "<mark>Annual leave is 25 days.</mark> </blockquote>", `<rect class="refused"`} {
		if !strings.Contains(text, markup) {
			t.Errorf("the page lacks %s", markup)
		}
	}

	page, text = s.page(filter.Selection{}, 1)
	if len(page.Calls) != 1 || page.Calls[0].Seq != 6 || page.Stale != 2 || strings.Contains(text, `href="#call-`) {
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
	page, text := s.page(filter.Selection{}, report.DefaultCalls)
	says(t, text, true, "2 calls could not be checked", "entries 1, 2 cannot be judged", "The text cannot be shown", "was not fully checked", "4 listed calls could not be checked")
	says(t, text, false, allFresh)
	if len(page.Doubts()) != 2 || len(page.Failures()) != 0 {
		t.Errorf("doubts %q, failures %q", page.Doubts(), page.Failures())
	}

	page, text = s.page(filter.Selection{Stale: true}, report.DefaultCalls)
	says(t, text, true, "This report may be incomplete")
	if len(page.Failures()) != 1 {
		t.Errorf("failures %q", page.Failures())
	}

	segment := filepath.Join(s.AuditDir, "journal", "00000000000000000001.jsonl")
	testenv.WriteFile(t, segment, []byte(strings.Replace(string(must(os.ReadFile(segment))), "FROM chunk", "FROM chink", 1)))
	page, text = s.page(filter.Selection{}, report.DefaultCalls)
	says(t, text, true, "The record has been damaged or changed", "Problem: entry")
	says(t, text, false, "passes its check")
	if page.Valid() {
		t.Error("a changed trail is valid")
	}

	s.AuditDir = t.TempDir()
	_, text = s.page(filter.Selection{}, report.DefaultCalls)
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
	page, text := s.page(filter.Selection{}, report.DefaultCalls)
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
	_, trailPage := s.page(filter.Selection{}, report.DefaultCalls)
	_, filteredPage := s.page(filter.Selection{Text: hostile + steering}, report.DefaultCalls)

	bundle := report.NewBundle(report.Proof{File: hostile + steering, Signer: hostile, Key: hostile, Root: hostile})
	for _, e := range testtrail.Entries(t, s.AuditDir) {
		var passages []shelf.Passage
		for _, d := range e.Disclosed {
			passages = append(passages, shelf.Passage{Disclosure: d, Text: new(hostile + steering)})
		}
		bundle.Add(e, passages)
	}
	var bundlePage strings.Builder
	if err := bundle.Page().Write(&bundlePage); err != nil {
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
