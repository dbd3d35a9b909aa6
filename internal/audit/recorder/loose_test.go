package recorder

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func TestOldestLooseFilesGoDownToNinetyPercent(t *testing.T) {
	size := loose.Of(search("annual leave", 1))[0].Size()
	for name, caps := range map[string]Caps{"by number": {20, 1 << 30, 1 << 30}, "by bytes": {1000, 20 * size, 1 << 30}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, small)
			d.caps = caps
			servers := []*desk{d, d.restart(small)}
			ids := d.searches(20)
			check(t, os.Chtimes(d.loose.path(ids[0]), tomorrow, tomorrow)) // the journal's order counts, not the file's time
			for i := range 12 {
				if i == 6 {
					check(t, os.Remove(filepath.Join(d.dir, "journal.state")))
				}
				ids = append(ids, servers[i%2].searches(1)...)
				if want := ids[len(ids)-19-i%2:]; !slices.Equal(d.looseIDs(), sorted(want)) {
					t.Fatalf("after %d searches: %d files, want the newest %d", len(ids), len(d.looseIDs()), len(want))
				}
			}
			d.wantClean()
		})
	}
}

func TestLoweredCapEvictsManyAtOnce(t *testing.T) {
	d := newDesk(t, journal.Options{})
	ids := d.plant(600)
	d.searches(1)
	d.caps.MaxRecords = 100
	d.searches(1)
	if left := d.looseIDs(); len(left) != 91 || !slices.Contains(left, ids[511]) || slices.Contains(left, ids[510]) {
		t.Errorf("%d files are left", len(left))
	}
	d.wantClean()
}

func TestOnlyWhatTheJournalHoldsIsEvicted(t *testing.T) {
	d := newDesk(t, small)
	d.caps.MaxRecords = 4
	edited := d.searches(1)[0]
	rewrite(t, d.loose.path(edited), func(s string) string { return strings.Replace(s, "annual", "unpaid", 1) })
	stray := d.plant(1)[0]
	check(t, os.Chtimes(d.loose.path(stray), time.Unix(1, 0), time.Unix(1, 0)))
	ids := d.searches(10)
	if want := append(ids[8:], edited, stray); !slices.Equal(d.looseIDs(), sorted(want)) { //nolint:gocritic // ids is not used again.
		t.Errorf("got %v, want %v", d.looseIDs(), sorted(want))
	}
	strays := d.plant(5)
	last := d.searches(8)[7]
	for _, id := range append(strays, last) {
		if !slices.Contains(d.looseIDs(), id) {
			t.Errorf("%s is gone", id)
		}
	}
	if len(d.warnings) == 0 {
		t.Error("strays beyond the cap gave no warning")
	}
}

func TestReceiptsBeyondTheCaps(t *testing.T) {
	d := newDesk(t, journal.Options{})
	d.caps.MaxBytes = 500
	wantRefusal(t, d, d.record(search("leave", 1)), "maxAuditBytes")
	d.caps = defaultCaps
	d.caps.MaxRecords = 2
	call := search("leave", 1)
	call.Receipts = slices.Concat(call.Receipts, search("b", 1).Receipts, search("c", 1).Receipts)
	check(t, d.record(call))
	if len(d.looseIDs()) != 2 || len(d.entries()[0].Receipts) != 3 {
		t.Errorf("%d files for %d receipts", len(d.looseIDs()), len(d.entries()[0].Receipts))
	}
}

// plant writes receipts as Knolo's server would, each older than the next.
func (d *desk) plant(n int) (ids []string) {
	check(d.t, os.MkdirAll(d.dir, 0o700))
	for i := range n {
		r := search("planted", 1).Receipts[0]
		r.QueryResult = must(receipt.NewQueryResult(r.StateRoot, []byte(`{"version":1,"kind":"chunk","limit":8}`), r.QueryResult.Hits))
		r.Authorization = receipt.Authorize(r.QueryResult, allowAll, "crew", policy.Query)
		r.CreatedAt = time.Unix(int64(i), 0).UTC().Format("2006-01-02T15:04:05.000Z")
		check(d.t, r.Seal())
		check(d.t, looseWriter{dir: d.dir}.write(looseWriter{dir: d.dir}.blank(), loose.Receipt{ID: r.ReceiptID, Text: r.JSON()}))
		ids = append(ids, r.ReceiptID)
	}
	return ids
}

func TestNewJournalImportsReceipts(t *testing.T) {
	d := newDesk(t, small)
	ids := d.plant(4)
	rewrite(t, d.loose.path(ids[3]), func(s string) string { return strings.Replace(s, "planted", "altered", 1) })
	rewrite(t, d.loose.path(ids[1]), func(s string) string { return "\ufeff" + strings.ReplaceAll(s, `,"`, ",\r\n \"") })
	start := time.Now().Add(-time.Second)
	d.searches(1)
	late := d.plant(1)[0]
	check(t, os.Remove(filepath.Join(d.dir, "journal.state")))
	d.restart(small).searches(1)
	d.wantTypes("import import import call call")
	for i, e := range d.entries()[:3] {
		if e.IDs()[0] != ids[i] || e.At().Before(start) || e.Caller.AgentID != "mcp" || len(e.Disclosed) != 1 {
			t.Errorf("entry %d is %+v", i+1, e)
		}
	}
	report := d.verify()
	if report.Imported != 3 || report.Problems.Count != 1 || !mentions(report.Problems, ids[3]) || report.Warnings.Count != 2 || !mentions(report.Warnings, "3 of the entries were imported") || !mentions(report.Warnings, late) {
		t.Errorf("got %+v", report)
	}
}

func TestAnImportFinishesWhatAKilledOneBegan(t *testing.T) {
	for at := 1; ; at++ {
		in := &injector{t: t, at: at, kill: true}
		d := newDesk(t, journal.Options{Disk: journal.Disk{Fault: in.fault}})
		d.plant(3)
		if d.update(t.Context(), uncapped, func(*turn) error { return nil }) == nil {
			return
		}
		if report := d.verify(); !report.Valid || report.Imported != 3 {
			t.Fatalf("killed at %s, a reader gets %+v", in.hit, report)
		}
		d.restart(small).takeOver()
		if report := d.verify(); !report.Valid || report.Imported != 3 {
			t.Fatalf("killed at %s: got %+v", in.hit, report)
		}
	}
}

func TestKnolosFolderIsReadFromMemory(t *testing.T) {
	d := newDesk(t, small)
	check(t, os.CopyFS(d.dir, os.DirFS(testenv.Shared(t, "vectors/v5/receipts"))))
	before, read := d.files(), d.entries()
	if report := d.verify(); !report.Valid || report.Status != trail.Unchecked || len(read) != len(d.looseIDs()) || !maps.Equal(d.files(), before) {
		t.Errorf("got %+v, or the folder was changed", report)
	}
	d.takeOver()
	d.wantClean()
	same := func(a, b *trail.Entry) bool {
		return a.Line.Mark.Seq == b.Line.Mark.Seq && slices.Equal(a.IDs(), b.IDs())
	}
	if !slices.EqualFunc(read, d.entries(), same) {
		t.Error("the import gives other entries than the reading did")
	}
}
