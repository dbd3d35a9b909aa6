package recorder

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// appendRaw chains any text on, as someone who can write the folder could.
func (d *desk) appendRaw(entry string) {
	check(d.t, d.journal.Update(d.t.Context(), func(tx *journal.Tx) error { return tx.Append(math.MaxInt64, []byte(entry)) }))
}

func TestVerifyNamesThePlace(t *testing.T) {
	editLoose := func(change func(string) string) func(*desk, []string) {
		return func(d *desk, ids []string) { rewrite(d.t, d.loose.path(ids[4]), change) }
	}
	raw := func(entry string) func(*desk, []string) { return func(d *desk, _ []string) { d.appendRaw(entry) } }
	const stamp = `"time":"2026-03-03T00:00:00.000Z"`
	for _, c := range []struct {
		name   string
		change func(d *desk, ids []string)
		valid  bool
		seq    uint64
		want   string
	}{
		{"loose file differs", editLoose(func(s string) string { return strings.Replace(s, "annual", "unpaid", 1) }), false, 5, "differs"},
		{"loose file is longer", editLoose(func(s string) string { return s + "{}" }), false, 5, "differs"},
		{"loose file cut short", editLoose(func(s string) string { return s[:200] }), true, 5, "cut short"},
		{"loose file empty", editLoose(func(string) string { return "" }), true, 5, "empty"},
		{"loose file zeroed", editLoose(func(s string) string { return strings.Repeat("\x00", len(s)) }), true, 5, "empty"},
		{"loose file missing", func(d *desk, ids []string) { check(d.t, os.Remove(d.loose.path(ids[4]))) }, true, 5, "missing"},
		{"stray", func(d *desk, _ []string) { d.plant(1) }, true, 0, "stray"},
		{"stray cut short", func(d *desk, _ []string) { check(d.t, os.Truncate(d.loose.path(d.plant(1)[0]), 99)) }, true, 0, "stray"},
		{"stray under another name", func(d *desk, ids []string) {
			testenv.WriteFile(d.t, d.loose.path("qr_"+randomHex(12)), testenv.ReadFile(d.t, d.loose.path(ids[0])))
		}, false, 0, "it holds receipt"},
		{"first segment missing", func(d *desk, _ []string) { check(d.t, os.Remove(d.segments()[0])) }, false, 1, "entries 1 to 3 are missing"},
		{"middle segment missing", func(d *desk, _ []string) { check(d.t, os.Remove(d.segments()[1])) }, false, 4, "4 to 6 are missing"},
		{"last segment missing", func(d *desk, _ []string) { check(d.t, os.Remove(d.active())) }, false, 7, "entries 7 to 8 are missing"},
		{"segment missing after a prune", func(d *desk, _ []string) {
			check(d.t, d.prune(tomorrow))
			d.searches(4)
			check(d.t, os.Remove(d.segments()[0]))
		}, false, 1, "no prune accounts"},
		{"receipt edited and chained anew", func(d *desk, _ []string) {
			d.appendRaw(strings.Replace(string(d.entries()[0].Line.Entry), `"end":1000}],"recordDigest"`, `"end":9}],"recordDigest"`, 1))
		}, false, 9, "recordDigest is"},
		{"no entry", raw(`[1]`), false, 9, "malformed"},
		{"nested without end", raw(`{"x":` + strings.Repeat("[", 16<<20)), false, 9, "malformed"},
		{"later format", raw(`{"v":2}`), false, 9, "format 2"},
		{"no time", raw(`{"v":1,"type":"call"}`), false, 9, "time"},
		{"prune of nothing", raw(`{"v":1,"type":"prune",` + stamp + `}`), false, 9, "lacks"},
		{"prune with too few hashes", raw(`{"v":1,"type":"prune",` + stamp + `,"prune":{"segments":[{"last":"3:` + strings.Repeat("0", 64) + `","tree":{"first":1,"size":3}}]}}`), false, 9, "lacks"},
		{"bad policy", raw(`{"v":1,"type":"other",` + stamp + `,"policies":[1]}`), false, 9, "policy"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t, small)
			c.change(d, d.searches(8))
			report := d.verify()
			found := report.Problems
			if c.valid {
				found = report.Warnings
			}
			if report.Valid != c.valid || !slices.ContainsFunc(found.First, func(f trail.Finding) bool {
				return f.Seq == c.seq && strings.Contains(f.Message, c.want)
			}) {
				t.Errorf("got %+v", report)
			}
		})
	}
}

func TestCheckpoints(t *testing.T) {
	d := newDesk(t, small)
	marks := []journal.Head{d.verify().Head}
	for range 8 {
		d.searches(1)
		marks = append(marks, d.verify().Head)
	}
	if report := d.verify(marks...); !report.Valid || report.Head != marks[8] || report.Entries != 8 || report.LooseFiles != 8 {
		t.Fatalf("got %+v", report)
	}
	want := func(mark journal.Head, problem string) {
		t.Helper()
		if report := d.verify(mark); report.Valid != (problem == "") || !report.Valid && !mentions(report.Problems, problem) {
			t.Errorf("checkpoint %d: got %+v, want %q", mark.Seq, report.Problems, problem)
		}
	}
	rewrite(t, d.active(), func(s string) string { return s[:strings.Index(s, "\n")+1] })
	d.remove("journal.state qr_*") // or the cut shows without any checkpoint
	d = d.restart(small)
	want(marks[7], "")
	want(marks[8], "entry 8: the journal ends at entry 7")
	d.searches(1)
	want(marks[8], "rewritten")
	check(t, d.prune(tomorrow))
	want(marks[6], "")
	want(marks[5], "was pruned")
}

func TestPruneRemovesWholeOldSegments(t *testing.T) {
	d := newDesk(t, small)
	clock := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	d.now = func() time.Time { return clock }
	var ids []string
	for range 10 {
		ids = append(ids, d.searches(1)...)
		clock = clock.Add(24 * time.Hour)
	}
	check(t, d.prune(time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)))
	if len(d.entries()) != 10 {
		t.Fatal("a segment with an entry at the very time was pruned, or an empty prune recorded")
	}
	head := d.entries()[2].Line.Mark.Head
	check(t, d.prune(time.Date(2026, 3, 6, 0, 0, 0, 0, time.UTC)))
	all := d.entries()
	if got := all[len(all)-1].Prune.Segments; len(got) != 1 || got[0] != (trail.PrunedSegment{First: 1, Last: head, Newest: "2026-03-03T12:00:00.000Z", Tree: got[0].Tree}) || got[0].Tree.Size != 3 {
		t.Errorf("recorded %+v", got)
	}
	if all[0].Line.Mark.Seq != 4 || !slices.Equal(d.looseIDs(), sorted(ids[3:])) {
		t.Errorf("left entries from %d and %d loose files", all[0].Line.Mark.Seq, len(d.looseIDs()))
	}
	d.wantClean()

	check(t, os.Truncate(d.segments()[1], 50))
	if err := d.prune(clock); err == nil || len(d.segments()) != 3 {
		t.Errorf("pruning a damaged journal gave %v and left %v", err, d.segments())
	}
}

func TestPruneDoesNotHideAMissingFirstSegment(t *testing.T) {
	for _, prunedBefore := range []bool{false, true} {
		d := newDesk(t, small)
		if d.searches(4); prunedBefore {
			check(t, d.prune(tomorrow))
		}
		d.searches(8)
		check(t, os.Remove(d.segments()[0]))
		if err := d.prune(tomorrow); err == nil || d.verify().Valid {
			t.Errorf("pruned before %t: got %v", prunedBefore, err)
		}
	}
}

func TestPruneDoesNotTurnAForgedLooseFileIntoAStray(t *testing.T) {
	d := newDesk(t, small)
	forged := search("harmless", 1).Receipts[0]
	forged.ReceiptID = d.searches(4)[1]
	check(t, forged.Seal())
	check(t, d.loose.write(d.loose.blank(), loose.Receipt{ID: forged.ReceiptID, Text: forged.JSON()}))
	if err := d.prune(tomorrow); err == nil || !strings.Contains(err.Error(), forged.ReceiptID) || d.verify().Valid {
		t.Errorf("got %v", err)
	}
	check(t, os.Remove(d.loose.path(forged.ReceiptID)))
	check(t, d.prune(tomorrow))
	d.wantClean()
}

func TestVerifyWhileOthersAppendSealEvictAndPrune(t *testing.T) {
	d := newDesk(t, small)
	d.caps.MaxRecords = 10
	d.searches(1)
	running, stop := context.WithCancel(t.Context())
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	repeat := func(work func(*desk) error) {
		other := d.restart(small)
		group.Go(func() {
			for running.Err() == nil {
				if err := work(other); err != nil {
					t.Error(err)
					stop()
				}
			}
		})
	}
	for range 2 {
		repeat(func(o *desk) error { return o.record(search("annual leave", 1)) })
	}
	repeat(func(o *desk) error { return o.prune(time.Now().Add(-20 * time.Millisecond)) })
	for first := uint64(0); first < 300 && running.Err() == nil; {
		report := d.verify()
		if first = report.FirstSeq; !report.Valid || mentions(report.Warnings, "stray") {
			t.Fatalf("got %+v", report)
		}
	}
}

func TestFind(t *testing.T) {
	d := newDesk(t, small)
	read := &entry.Call{Tool: "knolo_get", Outcome: entry.OK, ReadID: entry.NewReadID(), Pins: []entry.Pin{docsPin}}
	check(t, d.record(search(read.ReadID, 1))) // only mentions the id
	ids := d.searches(3)
	check(t, d.record(read))
	for id, want := range map[string]uint64{read.ReadID: 5, ids[0]: 2, ids[2]: 4, "1": 1, "3": 3, "5": 5, "6": 0, "0": 0, entry.NewReadID(): 0} {
		e := find(t, journal.Dir(d.dir), id)
		if (e == nil) != (want == 0) || e != nil && (e.Line.Mark.Seq != want || e.Pins[0].Policy == nil) {
			t.Errorf("%s: got %+v", id, e)
		}
	}
}

func TestPruneNamesAnEntryInItsWayAndGoesPastItByNumber(t *testing.T) {
	d := newDesk(t, small)
	d.searches(1)
	d.now = func() time.Time { return time.Now().AddDate(70, 0, 0) }
	d.searches(1)
	d.now = time.Now
	d.searches(6)
	if !mentions(d.verify().Warnings, "the clock went back") {
		t.Error("nothing warns of the clock")
	}
	plan := func(cutoff Cutoff) *Plan {
		plan, verdict := PlanPrune(t.Context(), journal.Dir(d.dir), cutoff, func(uint64) {})
		check(t, verdict.Err())
		return plan
	}
	if blocked := plan(Cutoff{Time: tomorrow}); len(blocked.Segments) > 0 || blocked.StoppedAt.Line.Mark.Seq != 2 {
		t.Errorf("got %+v", blocked)
	}
	for before, segments := range map[uint64]int{3: 0, 4: 1, 6: 1, 7: 2, 99: 2} {
		if got := plan(Cutoff{Seq: before}); len(got.Segments) != segments {
			t.Errorf("before entry %d: got %+v", before, got)
		}
	}
}
