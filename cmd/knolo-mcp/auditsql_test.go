package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func newTablesSite(t *testing.T) auditSite {
	s := newAuditSite(t, 1)
	s.Mount("docs", testenv.AllowAll,
		testenv.Chunk("# Takeover\n\n| Target | Bid |\n|---|---|\n| Zebra | 91 |\n", "path", "board.md", "heading", "Takeover"),
		testenv.Chunk("| Item | Fee |\n|---|---|\n| Tea | 2 |\n", "path", "fees.md")).Tools = []string{"sql"}
	s.Save()
	return s
}

// withdraw moves the first mount's image into a history, less one document.
func (s auditSite) withdraw(path string) {
	m := *s.Mounts[0]
	img, err := image.Open(testenv.ReadFile(s.t, m.Path), image.MaxBytes)
	s.check(err)
	digest, err := image.ParseDigest("sha256-" + m.SHA256)
	s.check(err)
	h := new(historyfile.History)
	h.Add(digest, img, time.Now(), testenv.ReadFile(s.t, m.PolicyPath))
	for i := range img.Len() {
		if o := img.Object(i); document.Describe(o).Path == path {
			h.Erase(o.ID)
		}
	}
	data, err := h.Encode()
	s.check(err)
	testenv.WriteFile(s.t, filepath.Join(filepath.Dir(m.Path), "docs.history"), data)
	s.Mount("docs", testenv.AllowAll, testenv.Chunk("Nothing.", "path", "other.md"))
	s.Save()
	s.check(os.Remove(m.Path))
}

func TestAnSQLAnswerFromAWithdrawnDocumentIsNotPassedOn(t *testing.T) {
	s := newTablesSite(t)
	s.run(0, "sql", "select * from board")
	s.run(1, "sql", "select absent from board")
	s.run(0, "sql", "select * from tables")
	s.run(0, "sql", "select heading from tables")
	s.run(0, "sql", "select * from fees")
	s.run(0, "sql", "select path, name from tables where path = 'fees.md'")
	_, checkpoint, _ := s.signed()
	s.withdraw("board.md")

	bundle, page := filepath.Join(s.Dir, "call.zip"), filepath.Join(s.Dir, "report.html")
	s.run(0, "audit", "report", "--out", page)
	s.pageSays(page, "This answer is withdrawn", "Tea")
	printed := string(testenv.ReadFile(t, page))
	for _, seq := range []string{"1", "2", "3", "4"} {
		s.says(1, "withdrawn document", "audit", "export", "--signed", checkpoint, "--out", bundle, seq)
		s.says(0, "result     (withdrawn)", "audit", "show", seq)
		printed += s.run(0, "audit", "show", seq).Stdout + s.run(0, "audit", "show", "--json", seq).Stdout
	}
	for _, secret := range []string{"Zebra", "Takeover", "Target"} {
		if strings.Contains(printed, secret) {
			t.Errorf("show or the report still has %q", secret)
		}
	}
	s.says(1, "entries 1, 2, 3 cannot be judged", "audit", "list", "--text", "Zebra")
	s.run(0, "audit", "export", "--signed", checkpoint, "--out", bundle, "5", "6")
}

func TestCheckPrintsAllThatABundleHoldsOfATable(t *testing.T) {
	s := newTablesSite(t)
	s.run(0, "sql", "select sum(Bid) from board")
	s.run(1, "sql", "select absent from board")
	_, checkpoint, verifier := s.signed()
	bundle, page := filepath.Join(s.Dir, "call.zip"), filepath.Join(s.Dir, "call.html")
	if out := s.run(0, "audit", "export", "--signed", checkpoint, "--out", bundle, "2").Stdout; strings.Contains(out, "rows") || !strings.Contains(out, "1 SQL error") {
		t.Errorf("the export of a refusal says:\n%s", out)
	}
	s.says(0, "rows of 1 SQL result", "audit", "export", "--signed", checkpoint, "--out", bundle, "1")
	digest := s.rows(0)[0].SQL.Tables[0].Digest.String()
	for _, want := range []string{"heading    Takeover", digest} {
		s.says(0, want, "audit", "check", bundle, "--key", verifier, "--html", page)
	}
	s.pageSays(page, "Takeover", digest)
}
