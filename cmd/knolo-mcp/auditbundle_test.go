package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func (s auditSite) pageSays(file string, phrases ...string) {
	s.t.Helper()
	page := string(testenv.ReadFile(s.t, file))
	for _, phrase := range phrases {
		if !strings.Contains(page, phrase) {
			s.t.Errorf("the page does not say %q", phrase)
		}
	}
}

func TestABundleLeadsToTheOriginalAndShowsAllThatItHolds(t *testing.T) {
	s, digest := newAuditSite(t, 1), strings.Repeat("ab", 32)
	card, err := (&document.Card{Path: "pay.pdf", SourceSHA256: digest}).Encode()
	s.check(err)
	s.search("leave")
	s.remove("journal")
	s.Mount("docs", testenv.AllowAll, testenv.Chunk("| Clerk | 91000 |\n| Chief | 120000 |\n", "path", "pay.pdf", "locator", "page 2"),
		imagewriter.Object{Kind: document.ChunkKind, Meta: card}).Tools = []string{"grep"}
	s.Save()
	s.run(0, "grep", "Clerk")
	s.run(0, "audit", "acknowledge", "--reason", "an old backup")
	_, checkpoint, verifier := s.signed()
	bundle, page := filepath.Join(s.Dir, "call.zip"), filepath.Join(s.Dir, "call.html")
	s.says(0, "has lost entries", "audit", "export", "--signed", checkpoint, "--out", bundle, "--query", "clerk")

	out := s.run(0, "audit", "check", bundle, "--key", verifier, "--html", page).Stdout
	for _, want := range []string{"place      page 2\nsource     sha256 " + digest, "| | Chief | 120000 |", "\nloss: ", "an old backup"} {
		if !strings.Contains(out, want) {
			t.Errorf("check does not say %q:\n%s", want, out)
		}
	}
	if strings.Count(out, "\nloss: ") != 1 {
		t.Errorf("a loss and its acknowledgement are one loss:\n%s", out)
	}
	s.pageSays(page, "<h2>Entries are missing", "an old backup", digest, "<mark>120000</mark>")

	s.check(os.Truncate(bundle, 100))
	s.run(1, "audit", "check", bundle, "--key", verifier, "--html", page)
	s.pageSays(page, "<h2>The bundle did not pass")
}

func TestAReportThatFailsReplacesTheLastOne(t *testing.T) {
	s := newAuditSite(t, 1)
	s.search("leave")
	page := filepath.Join(s.Dir, "report.html")
	for code, flags := range map[int][]string{1: {"--images", filepath.Join(s.Dir, "absent")}, 2: {"--agent", ""}} {
		s.run(0, "audit", "report", "--out", page)
		s.pageSays(page, "<h2>The record is sound")
		s.run(code, append([]string{"audit", "report", "--out", page}, flags...)...)
		s.pageSays(page, "<h2>This report could not be made")
	}
}

func TestShowNamesTheRowsOfATable(t *testing.T) {
	s := newAuditSite(t, 1)
	s.Mount("docs", testenv.AllowAll, testenv.Chunk("| Name | Pay |\n|---|---|\n| Clerk | 91 |\n| Chief | 120 |\n", "path", "pay.csv")).Tools = []string{"grep", "read"}
	s.Save()
	s.run(0, "grep", "Chief")
	s.run(0, "read", "pay.csv")
	s.says(0, "place      row 2\n", "audit", "show", "1")
	s.says(0, "place      rows 1-2\n", "audit", "show", "2")
}
