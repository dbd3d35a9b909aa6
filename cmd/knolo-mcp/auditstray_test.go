package main_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func (s auditSite) wantLosses(all, open int) {
	s.t.Helper()
	v := testenv.Decode[trail.Verdict](s.t, s.run(min(open, 1), "audit", "verify", "--json").Stdout)
	if v.Status != trail.Missing || len(v.Losses) != all || len(v.OpenLosses()) != open {
		s.t.Fatalf("want %d losses, %d of them open; got %+v", all, open, v)
	}
}

func (s auditSite) acknowledge() {
	s.t.Helper()
	s.says(0, "acknowledged: ", "audit", "acknowledge", "--reason", "a disk failed")
}

func (s auditSite) allowQueries() {
	s.Mounts[0].Tools = []string{"query"}
	s.Save()
}

// loseCall makes a call, and then leaves no trace of it but its receipt file.
func (s auditSite) loseCall(args ...string) {
	segments := s.files("journal/*.jsonl")
	active := segments[len(segments)-1]
	before, state := testenv.ReadFile(s.t, active), testenv.ReadFile(s.t, filepath.Join(s.AuditDir, "journal.state"))
	s.run(0, args...)
	testenv.WriteFile(s.t, active, before)
	testenv.WriteFile(s.t, filepath.Join(s.AuditDir, "journal.state"), state)
}

func TestAReceiptWithoutItsEntryIsALoss(t *testing.T) {
	for name, harm := range map[string]func(scene){
		"a cut end without the state": func(s scene) {
			s.edit(func(lines []string) []string { return lines[:2] })
			s.remove("journal.state")
		},
		"an older journal and state": func(s scene) { s.loseCall("search", "leave") },
		"a query, as Knolo's are": func(s scene) {
			s.allowQueries()
			s.loseCall("query", "FROM chunk LIMIT 1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			harm(s)
			s.wantVerdict(1, trail.Missing, "missing")
			s.search("leave")
			s.wantLosses(1, 1)
			s.acknowledge()
			s.wantLosses(1, 0)
			s.seal()
			s.search("leave")
			s.says(0, "removed", "audit", "prune", "--before", "now")
			s.wantLosses(1, 0)
			s.loseCall("search", "leave")
			s.wantLosses(2, 1)
		})
	}
}

func TestALeftoverImportFlagHidesNoLoss(t *testing.T) {
	s := newAuditSite(t, 1)
	s.search("leave")
	s.loseCall("search", "leave")
	testenv.WriteFile(t, filepath.Join(s.AuditDir, "journal", string(trail.Importing)), nil)
	s.wantLosses(1, 1)
}

func TestAReceiptThatOutlivesAPruneIsNoLoss(t *testing.T) {
	s := newAuditSite(t, 1)
	path := filepath.Join(s.AuditDir, loose.Name(s.search("leave")))
	kept := testenv.ReadFile(t, path)
	s.seal()
	s.search("leave")
	s.says(0, "removed", "audit", "prune", "--before", "now")
	testenv.WriteFile(t, path, kept)
	s.says(0, "stray", "audit", "verify")
}

// Release 0.1 imported the receipts of a deleted journal, and recorded no loss unless the state was left.
func TestAnImportOfOurOwnReceiptIsALoss(t *testing.T) {
	s := newAuditSite(t, 1)
	id := s.search("leave")
	s.remove("journal", "journal.state", "journal.lock")
	e, err := trail.ImportEntry(loose.Files{FS: journal.Dir(s.AuditDir)}, []string{id})
	s.check(err)
	e.Time = trail.FormatTime(time.Now())
	text, err := e.Encode()
	s.check(err)
	s.check(journal.NewWriter(s.AuditDir, journal.Options{}).Update(t.Context(), func(tx *journal.Tx) error { return tx.Append(math.MaxInt64, text) }))
	s.wantLosses(1, 1)
	s.acknowledge()
	s.wantLosses(1, 0)
	s.seal()
	s.search("leave")
	s.says(0, "removed", "audit", "prune", "--before", "now")
	s.wantLosses(1, 0)
}

func TestAJournalCutWithinItsFirstLineIsNotKnolosFolder(t *testing.T) {
	s := newAuditSite(t, 1)
	s.allowQueries()
	s.run(0, "query", "FROM chunk LIMIT 1")
	s.check(os.Truncate(s.firstSegment(), 50))
	s.remove("journal.state")
	s.wantLosses(1, 1)
	s.acknowledge()
	s.wantLosses(1, 0)
}
