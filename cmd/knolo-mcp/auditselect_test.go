package main_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func (s auditSite) rows(code int, flags ...string) (rows []listing.Row) {
	s.t.Helper()
	for line := range strings.Lines(s.run(code, append([]string{"audit", "list", "--json"}, flags...)...).Stdout) {
		rows = append(rows, testenv.Decode[listing.Row](s.t, line))
	}
	return rows
}

func TestAuditFiltersAreShared(t *testing.T) {
	s := newAuditSite(t, 1)
	old := s.Mounts[0].Path
	s.search("leave")
	s.search("zeppelin")
	s.Mount("docs", testenv.AllowAll, testenv.Chunk("Annual leave, rule 7.", "path", "people/0.md"))
	s.search("leave")
	first := s.rows(0)[0]
	if first.User == "" || first.Host == "" {
		t.Errorf("the row lacks its user or host: %+v", first)
	}
	page := filepath.Join(s.Dir, "report.html")
	for flag, want := range map[string]int{
		"--stale": 1, "--missed": 1, "--text=LEAVE, rule 0": 1, "--path=./people/0.md": 2, "--user=" + first.User: 3, "--user=nobody at all": 0,
	} {
		listed, replayed := len(s.rows(0, flag)), strings.Count(s.run(0, "audit", "replay", "--json", flag).Stdout, "\n")
		reported := testenv.Decode[report.Summary](t, s.run(0, "audit", "report", "--json", "--out", page, flag).Stdout).Calls
		if listed != want || replayed != want || reported != want {
			t.Errorf("%s: %d listed, %d replayed and %d reported, want %d", flag, listed, replayed, reported, want)
		}
	}
	s.says(0, "[no hit; unmatched: zeppelin]", "audit", "list")
	s.says(0, `[gone from people/0.md: "Annual leave, rule 0."]`, "audit", "list", "--stale")
	s.says(0, "user       "+first.User, "audit", "show", "1")
	s.says(2, "cannot be empty", "audit", "list", "--text=")
	s.says(2, "only white space", "audit", "list", "--text= ")
	s.says(2, "is not replaced", "audit", "report", "--out", s.Config)

	if err := os.Remove(old); err != nil {
		t.Fatal(err)
	}
	for _, command := range [][]string{{"list"}, {"replay"}, {"report", "--out", page}} {
		s.says(1, "entry 1 cannot be judged", append([]string{"audit", command[0], "--stale"}, command[1:]...)...)
	}
	s.says(0, "stale answers: entry 1 cannot be judged", "audit", "report", "--out", page)
}

func TestAuditOfSeveralTrails(t *testing.T) {
	s := newAuditSite(t, 1)
	ana, ben := filepath.Join(s.Dir, "ana"), filepath.Join(s.Dir, "ben")
	for _, dir := range []string{ben, ana, ana, ben} {
		s.AuditDir = dir
		s.Save()
		s.search("leave")
	}
	page := filepath.Join(s.Dir, "team.html")
	both := func(args ...string) []string {
		return append(args, "--audit-dir", ana, "--audit-dir", ben, "--audit-dir", ana+string(filepath.Separator))
	}
	merged := func(code int) (got string) {
		for _, row := range s.rows(code, both()...) {
			got += fmt.Sprint(filepath.Base(row.Trail), row.Seq, " ")
		}
		return got
	}
	if got := merged(0); got != "ben1 ana1 ana2 ben2 " {
		t.Errorf("merged as %s", got)
	}
	s.says(0, "4 match", both("audit", "replay")...)
	s.says(0, "4 calls", both("audit", "report", "--out", page)...)
	for _, command := range [][]string{{"audit", "show", "1"}, {"audit", "checkpoint"}, {"audit", "prune", "--before", "today"}} {
		s.says(2, "takes one trail", both(command...)...)
	}
	s.says(1, "nowhere", "audit", "list", "--audit-dir", filepath.Join(s.Dir, "nowhere"), "--audit-dir", ben)

	for _, name := range []string{"journal", "journal.state"} {
		if err := os.RemoveAll(filepath.Join(ana, name)); err != nil {
			t.Fatal(err)
		}
	}
	if got := merged(1); got != "ben1 ben2 ana1 ana2 " {
		t.Errorf("with one trail deleted, merged as %s", got)
	}
	s.says(1, "4 match", both("audit", "replay")...)
	s.says(1, ana+": the audit trail does not verify", both("audit", "report", "--out", page)...)
	if text, err := os.ReadFile(page); err != nil || !strings.Contains(string(text), "Entries are missing") {
		t.Errorf("the page does not give the verdict: %v", err)
	}
}

func TestAuditDirNeedsNoConfigFromTheEnvironment(t *testing.T) {
	s := newAuditSite(t, 1)
	s.search("leave")
	t.Setenv("KNOLO_MCP_CONFIG", filepath.Join(s.Dir, "missing.json"))
	exit := testenv.Run(t, "", "audit", "list", "--audit-dir", s.AuditDir)
	if exit.Code != 0 || !strings.Contains(exit.Stdout, "leave") || !strings.Contains(exit.Stderr, "missing.json") {
		t.Errorf("got %+v", exit)
	}
}

func TestAuditReportChecksASignedCheckpoint(t *testing.T) {
	s := newAuditSite(t, 1)
	s.search("leave")
	key, checkpoint, page := filepath.Join(s.Dir, "key"), filepath.Join(s.Dir, "checkpoint"), filepath.Join(s.Dir, "report.html")
	verifier := strings.TrimSpace(s.run(0, "audit", "keygen", "example.com/trail", "--out", key).Stdout)
	s.run(0, "audit", "sign", "--key", key, "--out", checkpoint)
	for code, want := range []string{"example.com/trail</bdi> signed for", "damaged or changed"} {
		s.run(code, "audit", "report", "--out", page, "--signed", checkpoint, "--key", verifier)
		if text, err := os.ReadFile(page); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("the page lacks %q: %v", want, err)
		}
		s.AuditDir = t.TempDir() // a trail that was rewritten whole
		s.Save()
		s.search("leave")
	}
}

func TestAuditKnowsEvidenceReceipts(t *testing.T) {
	s := newAuditSite(t, 1)
	m := s.Mounts[0]
	r := &evidence.Receipt{ImageID: m.ID, ByteSHA256: m.SHA256, StateRoot: m.StateRoot, Tool: "knolo_kar_verify", Outcome: []byte(`{"ok":true}`)}
	if err := errors.Join(r.Seal(), os.Mkdir(s.AuditDir, 0o700)); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, filepath.Join(s.AuditDir, r.ReceiptID+".json"), r.JSON())
	s.says(0, `which is not replayed: {"ok":true}`, "audit", "show", r.ReceiptID)
	s.says(0, r.RecordDigest, "audit", "show", r.ReceiptID+".json", "--json")
	s.says(0, r.ReceiptID, "audit", "list")
	s.says(0, "1 call", "audit", "report", "--out", filepath.Join(s.Dir, "report.html"))
}

func TestAuditShowsThatAnEvidenceCheckFailed(t *testing.T) {
	s := newAuditSite(t, 1)
	example := filepath.Join(testenv.Root(), "docs", "evidence")
	s.run(0, "pin", filepath.Join(example, "ferry.knolo"), "--graph", filepath.Join(example, "ferry.kar.json"))
	plan, noPlan := filepath.Join(example, "plan.json"), filepath.Join(s.Dir, "plan.json")
	testenv.WriteFile(t, noPlan, []byte("{}"))
	s.run(0, "kar", "evaluate", "Bikes ride free.", "--image", "ferry", "--plan", plan)
	s.run(1, "kar", "evaluate", "Bikes ride free.", "--image", "ferry", "--plan", noPlan)
	s.run(1, "kar", "verify", "Bikes pay.", "--image", "ferry", "--plan", plan, "--result", filepath.Join(example, "result.json"))
	s.run(1, "cortex", "verify", filepath.Join(example, "trace.json"), "--image", "ferry", "--question", "Another?")
	page := filepath.Join(s.Dir, "report.html")
	s.run(0, "audit", "report", "--out", page, "--calls", "0")
	rows, html := s.rows(0), string(testenv.ReadFile(t, page))
	for i, want := range []listing.Evidence{{OK: true, Code: "SATISFIED"}, {Code: "KAR_PLAN_INVALID"}, {Code: "KAR_RESULT_MISMATCH"}, {Code: "CORTEX_ROOT_MISMATCH"}} {
		if rows[i].Outcome != "ok" || *rows[i].Evidence != want || strings.Contains(html, want.Code) == want.OK {
			t.Errorf("%s has the outcome %s and %+v, or the page is wrong", want.Code, rows[i].Outcome, rows[i].Evidence)
		}
	}
	s.says(0, "ok (check failed: KAR_RESULT_MISMATCH)", "audit", "list")
	_, signed, _ := s.signed()
	s.says(0, "the arguments of 1 evidence check,", "audit", "export", "--signed", signed, "--out", filepath.Join(s.Dir, "call.zip"), "3")
}

func TestAuditRefusesAnEmptyOrRepeatedFilter(t *testing.T) {
	s := newAuditSite(t, 1)
	s.search("leave")
	_, signed, _ := s.signed()
	out := filepath.Join(s.Dir, "out")
	for _, flag := range []string{"--agent", "--image", "--path"} {
		s.says(2, flag+" cannot be empty", "audit", "export", "--signed", signed, "--out", out, flag, "")
		s.says(2, flag+" cannot be empty", "audit", "report", "--out", out, flag, "")
		s.says(0, "1 match", "audit", "replay", flag, "", "--audit-dir", "")
		s.says(0, "keeps every entry", "audit", "list", flag, "")
	}
	for _, flag := range []string{"--agent", "--image", "--path", "--user", "--text", "--since", "--until"} {
		s.says(2, "takes one value", "audit", "list", flag, "1d", flag, "2d")
	}
	s.run(0, "audit", "list", "--path", "a", "--path", "a")
	s.says(2, "takes one value", "audit", "verify", "--signed", out, "--signed", signed)
}
