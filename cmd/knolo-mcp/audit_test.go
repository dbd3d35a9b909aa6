package main_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// auditSite is a site whose mount "docs" has chunks that all match "leave".
type auditSite struct {
	*testenv.Site
	t testing.TB
}

func newAuditSite(t testing.TB, chunks int) auditSite {
	s := auditSite{testenv.NewSite(t), t}
	objects := make([]imagewriter.Object, chunks)
	for i := range objects {
		objects[i] = testenv.Chunk(fmt.Sprintf("Annual leave,\nrule %d.", i), "path", fmt.Sprintf("people/%d.md", i))
	}
	s.Mount("docs", testenv.AllowAll, objects...)
	return s
}

// run runs a command on the site, checks how it exits, and returns all that it printed.
func (s auditSite) run(code int, args ...string) testenv.Exit {
	s.t.Helper()
	exit := testenv.Run(s.t, "", append(args, "--config", s.Config)...)
	if exit.Code != code {
		s.t.Fatalf("%q exited %d, want %d\n%s%s", args, exit.Code, code, exit.Stdout, exit.Stderr)
	}
	return exit
}

// says is run for a command that must print something.
func (s auditSite) says(code int, text string, args ...string) {
	s.t.Helper()
	if exit := s.run(code, args...); !strings.Contains(exit.Stdout+exit.Stderr, text) {
		s.t.Errorf("%q does not say %q:\n%s%s", args, text, exit.Stdout, exit.Stderr)
	}
}

type auditLine struct {
	Seq                                          int
	Time, Type, AgentID, Tool, Outcome, Via, Run string
	ReceiptIDs                                   []string
	Imported                                     bool
}

func (s auditSite) list(flags ...string) (lines []auditLine) {
	s.t.Helper()
	for text := range strings.Lines(s.run(0, append([]string{"audit", "list", "--json"}, flags...)...).Stdout) {
		lines = append(lines, testenv.Decode[auditLine](s.t, text))
	}
	return lines
}

func (s auditSite) search(query string) string {
	s.t.Helper()
	return testenv.Decode[tools.SearchResult](s.t, s.run(0, "search", query, "--json").Stdout).Receipts[0].ReceiptID
}

func (s auditSite) firstSegment() string {
	return filepath.Join(s.AuditDir, "journal", "00000000000000000001.jsonl")
}

// segmentBytes is where the product seals.
const segmentBytes = 16 << 20

// pad appends an entry of a type that means nothing, which is quicker than
// filling a segment with searches. Half a MiB of it does not compress.
func (s auditSite) pad(size int, options journal.Options) {
	noise := make([]byte, min(size/2, 512<<10))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	entry := fmt.Appendf(nil, `{"v":1,"type":"padding","time":"2020-01-01T00:00:00.000Z","text":"%x%s"}`, noise, strings.Repeat("x", size-2*len(noise)))
	err := journal.NewWriter(s.AuditDir, options).Update(s.t.Context(), func(tx *journal.Tx) error {
		return errors.Join(tx.Append(math.MaxInt64, entry), tx.Save(tx.Note))
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

func TestAuditAnswersWhatAnAgentWasShown(t *testing.T) {
	s := newAuditSite(t, 2)
	client := testenv.Connect(t, s.Config)
	hit := testenv.Result[tools.SearchResult](client, "knolo_search", testenv.Args{"query": "leave"}).Hits[0]
	read := testenv.Result[struct{ ReceiptID string }](client, "knolo_get",
		testenv.Args{"imageId": "docs", "objectId": hit.ObjectID, "stateRoot": hit.StateRoot, "start": 7, "end": 12})
	old := s.Mounts[0].Path
	s.Mount("docs", testenv.DenyAll, testenv.Chunk("Nothing is left."))
	client.Call("knolo_search", testenv.Args{"query": "leave", "imageIds": []string{"docs"}})
	testenv.WriteFile(t, s.Mounts[0].Path, []byte("the pin is broken now"))

	var got []string
	for _, line := range s.list() {
		got = append(got, fmt.Sprint(line.Seq, " ", line.Type, " ", line.AgentID, " ", line.Via, " ", line.Tool, " ", line.Outcome, " ", line.ReceiptIDs))
	}
	if want := []string{
		"1 call mcp mcp knolo_search ok [" + hit.ReceiptID + "]", "2 call mcp mcp knolo_get ok [" + read.ReceiptID + "]",
		"3 repin mcp mcp  ok []", "4 call mcp mcp knolo_search ACCESS_DENIED []",
	}; !slices.Equal(got, want) {
		t.Fatalf("\n got %q\nwant %q", got, want)
	}
	day := s.list()[0].Time[:len(time.DateOnly)]
	for flags, want := range map[string]int{
		"--since 1h --agent mcp --image docs": 4, "--path " + hit.Path: 2, "--until " + day + " --since " + day + " --path people/": 2,
		"--until 1h": 0, "--agent other": 0, "--image other": 0, "--path peo": 0,
	} {
		if got := len(s.list(strings.Fields(flags)...)); got != want {
			t.Errorf("%s: %d entries, want %d", flags, got, want)
		}
	}
	s.says(0, "\n"+hit.Excerpt+"\n", "audit", "show", hit.ReceiptID)
	s.says(0, "bytes 7-12\nleave\n", "audit", "show", read.ReceiptID)
	s.says(0, `"content":"leave"`, "audit", "show", "2", "--json")
	s.says(0, "docs moved from", "audit", "show", "3")
	s.says(1, "NOT_FOUND", "audit", "show", "5")
	s.says(0, "ok: 4 entries, 1 receipt, 1 loose file", "audit", "verify")
	s.says(0, "2 match (2 rerun, 0 by their facts alone)\n", "audit", "replay")

	archive := t.TempDir()
	if err := os.Rename(old, filepath.Join(archive, "old")); err != nil {
		t.Fatal(err)
	}
	s.says(1, "2 unavailable\n", "audit", "replay")
	s.says(0, "the text is unavailable", "audit", "show", "1")
	s.says(0, `"result":"match"`, "audit", "replay", "--images", archive, "--json")
	if len(s.list()) != 4 {
		t.Error("an audit command left an entry")
	}
}

func TestAuditNeedsOnlyTheAuditDir(t *testing.T) {
	s := newAuditSite(t, 1)
	s.search("leave")
	testenv.WriteFile(t, s.Config, []byte(`{"auditDir": "${configDir}/audit", "mounts": [{"sha256": "broken"}]}`))
	s.says(0, "ok: 1 entry", "audit", "verify")
	testenv.WriteFile(t, s.Config, []byte(`{"mounts": []}`))
	s.says(1, "IMAGE_INVALID", "audit", "verify")
	t.Setenv("KNOLO_MCP_CONFIG", "")
	if exit := testenv.Run(t, "", "audit", "replay", "--audit-dir", s.AuditDir, "--images", s.Dir); exit.Code != 0 || !strings.Contains(exit.Stdout, "1 match") {
		t.Errorf("got %+v", exit)
	}
	if exit := testenv.Run(t, "", "audit", "verify", "--audit-dir", s.AuditDir+"-typo"); exit.Code != 1 {
		t.Errorf("a missing folder gave %+v", exit)
	}
}

func TestAuditVerifyExitsOneAndNamesThePlace(t *testing.T) {
	s := newAuditSite(t, 1)
	ids := []string{s.search("leave"), s.search("annual"), s.search("rule")}
	checkpoint := s.run(0, "audit", "checkpoint").Stdout
	s.says(0, "1 checkpoint", "audit", "verify", "--checkpoint", strings.ToUpper(checkpoint))
	lines := slices.Collect(strings.Lines(string(testenv.ReadFile(t, s.firstSegment()))))
	for place, changed := range map[string][]string{
		"line 2): the line does not match": {lines[0], strings.Replace(lines[1], "annual", "unpaid", 1), lines[2]},
		"line 2): found entry 3":           {lines[0], lines[2]},
		"line 3): found entry 2":           {lines[0], lines[1], lines[1], lines[2]},
		"line 1): the segment is named":    {lines[1], lines[0], lines[2]},
	} {
		testenv.WriteFile(t, s.firstSegment(), []byte(strings.Join(changed, "")))
		s.says(1, place, "audit", "verify")
		s.says(1, `"valid":false`, "audit", "verify", "--json")
		s.says(1, ids[2], "audit", "list") // what can be read is still listed
		s.says(1, place, "audit", "replay")
		s.says(1, place, "audit", "checkpoint")
	}
	testenv.WriteFile(t, s.firstSegment(), []byte(lines[0]+lines[1]))
	s.says(1, "entry 3: the journal ends at entry 2", "audit", "verify", "--checkpoint", checkpoint)
	testenv.WriteFile(t, s.firstSegment(), []byte(strings.Join(lines, "")))
	testenv.WriteFile(t, filepath.Join(s.AuditDir, ids[0]+".json"), testenv.ReadFile(t, filepath.Join(s.AuditDir, ids[1]+".json")))
	s.says(1, "entry 1 ("+ids[0]+".json): the loose file differs", "audit", "verify")
	s.says(0, `{"query":"leave"}`, "audit", "show", ids[0])
}

func TestAuditReplayFailsAForgedReceiptThatVerifies(t *testing.T) {
	s := newAuditSite(t, 2)
	s.Settings["search"] = "eql"
	s.Save()
	name := s.search("leave") + ".json"
	r, err := receipt.ReadFile(filepath.Join(s.AuditDir, name))
	if err != nil {
		t.Fatal(err)
	}
	allowAll, _ := policy.Parse([]byte(testenv.AllowAll))
	r.QueryResult, _ = receipt.NewQueryResult(r.StateRoot, r.QueryResult.Plan, r.QueryResult.Hits[:1])
	r.Authorization, r.Returned = receipt.Authorize(r.QueryResult, allowAll, r.Authorization.Principal, policy.Query), r.Returned[:1]
	if err := r.Seal(); err != nil {
		t.Fatal(err)
	}
	s.AuditDir = t.TempDir()
	s.Save()
	testenv.WriteFile(t, filepath.Join(s.AuditDir, name), r.JSON())
	s.says(1, "mismatch: it has 1 hits, but the image gives 2", "audit", "replay")
	s.says(0, "(1 imported)", "audit", "verify")
	s.says(0, "imported", "audit", "list")
	s.says(1, "proves nothing", "audit", "show", r.ReceiptID)
	if lines := s.list(); !lines[len(lines)-1].Imported {
		t.Error("the entry is not marked as imported")
	}
}

func TestAuditPrintsControlCharactersAsText(t *testing.T) {
	s := newAuditSite(t, 1)
	s.Mount("docs", testenv.AllowAll, testenv.Chunk("leave \x1b[2J\u009b", "path", "a\x1b]0;\n.md"))
	s.Settings["sessionId"] = "one\ntwo\x1b[1m"
	s.Save()
	s.search("leave\n     2  forged\x1b[2K\u202e")
	s.run(1, "search", "x\ny", "--image", "none\n\x1b[A")
	for _, command := range []string{"list", "list --json", "show 1", "show 1 --json", "show 2", "replay"} {
		out := s.run(0, append([]string{"audit"}, strings.Fields(command)...)...).Stdout
		if strings.ContainsAny(out, "\x1b\u009b\u202e") || strings.HasPrefix(command, "list") && strings.Count(out, "\n") != 2 {
			t.Errorf("audit %s prints %q", command, out)
		}
	}
}

func TestAuditWrongUsage(t *testing.T) {
	s := newAuditSite(t, 1)
	for command, message := range map[string]string{
		"": "needs a command", "list extra": "extra", "list --since 03/04/2026": "2026-03-03", "list --until 6m": "30min",
		"list --since 1d --until 2d": "after", "show": "arg", "show ../x": "no id", "prune": "before", "acknowledge": "needs --reason", "verify --checkpoint 12": "no checkpoint",
	} {
		s.says(2, message, append([]string{"audit"}, strings.Fields(command)...)...)
	}
	for _, command := range []string{"list", "verify", "replay", "checkpoint", "prune --before 1d"} {
		s.says(1, "does not exist", append([]string{"audit"}, strings.Fields(command)...)...)
	}
	if err := os.Mkdir(s.AuditDir, 0o700); err != nil {
		t.Fatal(err)
	}
	s.says(1, "there are no entries", "audit", "replay")
}

func TestAuditSealsAtSixteenMiBAndPrunesPastTheCap(t *testing.T) {
	s := newAuditSite(t, 1)
	s.pad(segmentBytes-1000, journal.Options{})
	s.search("leave")
	kept := s.search("rule")
	if _, err := os.Stat(s.firstSegment() + ".zst"); err != nil {
		t.Fatal(err)
	}
	s.says(0, "Annual leave", "audit", "show", "2")
	s.Settings["maxJournalBytes"] = 256 << 10
	s.Save()
	s.says(1, "AUDIT_UNAVAILABLE", "search", "leave")
	s.says(0, "nothing to prune", "audit", "prune", "--before", "1h")
	s.says(0, "would remove 1 segment", "audit", "prune", "--before", "now", "--dry-run")
	s.says(0, "removed 1 segment", "audit", "prune", "--before", "now")
	s.search("submarine")
	lines := s.list()
	loose, _ := filepath.Glob(filepath.Join(s.AuditDir, "qr_*"))
	if len(lines) != 3 || lines[0].ReceiptIDs[0] != kept || lines[1].Type != "prune" || len(loose) != 2 {
		t.Errorf("left %+v and %d loose files", lines, len(loose))
	}
	s.says(0, "ok: 3 entries from number", "audit", "verify")
	s.says(0, "2 match", "audit", "replay")
}
