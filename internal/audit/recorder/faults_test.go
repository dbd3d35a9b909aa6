package recorder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// injector fails one file operation. As a kill, it fails all later ones too,
// so that no clean-up happens. A failed append leaves part of a line.
type injector struct {
	t        *testing.T
	at, seen int
	kill     bool
	hit      string
}

func (in *injector) fault(op, path string) error {
	if in.seen++; in.seen < in.at || in.seen > in.at && !in.kill {
		return nil
	}
	if in.seen == in.at {
		in.hit = op + " " + filepath.Base(path)
		if op == "write" && !strings.HasSuffix(path, ".state") {
			rewrite(in.t, path, func(s string) string { return s + `{"seq":` })
		}
	}
	return syscall.EIO
}

func TestFaultAtEveryFileOperation(t *testing.T) {
	for _, scene := range []struct {
		name    string
		prepare func(*desk) (answered []string)
		prune   bool
		reaches string     // shows that the scene does what its name says
		once    trail.Type // must be recorded, however the attempt ended
	}{
		{name: "first append", prepare: func(*desk) []string { return nil }, reaches: "mkdir audit"},
		{name: "append", prepare: func(d *desk) []string { return d.searches(1) }, reaches: "sync 0"},
		{name: "seal", prepare: func(d *desk) []string { return d.searches(3) }, reaches: ".jsonl.zst"},
		{name: "eviction", reaches: "remove qr_", prepare: func(d *desk) []string {
			d.caps.MaxRecords = 2
			return d.searches(4)
		}},
		{name: "import", prepare: func(d *desk) []string { return d.plant(4) }, reaches: "remove importing"},
		{name: "recovery", reaches: "truncate", once: trail.TypeTorn, prepare: func(d *desk) []string {
			ids := d.searches(1)
			rewrite(d.t, d.active(), func(s string) string { return s + s[:50] })
			return ids
		}},
		{name: "prune", prepare: func(d *desk) []string { return d.searches(7)[6:] }, prune: true, reaches: "remove 0", once: trail.TypePrune},
	} {
		for _, kill := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/kill=%t", scene.name, kill), func(t *testing.T) {
				t.Parallel()
				var hits []string
				for at := 1; ; at++ {
					in := &injector{t: t, at: at, kill: kill}
					bystander := newDesk(t, small)
					answered := scene.prepare(bystander)
					victim := bystander.restart(journal.Options{SegmentBytes: small.SegmentBytes, Disk: journal.Disk{Fault: in.fault}})
					call := search("annual leave", 1)
					if scene.prune {
						_ = victim.prune(tomorrow)
					} else if victim.record(call) == nil {
						answered = append(answered, call.IDs()...)
						_, err := os.Stat(victim.loose.path(call.IDs()[0]))
						check(t, err)
					}
					if in.hit == "" {
						break
					}
					hits = append(hits, in.hit)
					t.Logf("operation %d: %s", at, in.hit)
					if report := bystander.verify(); !report.Valid && (len(answered) > 0 || report.Status != trail.Unchecked) {
						t.Fatalf("before recovery: %+v", report.Problems)
					}
					// After an error the same process goes on, unless it was a sync that failed.
					next := bystander
					if failedSync := strings.HasPrefix(in.hit, "sync"); !kill && !failedSync {
						next = victim
					} else if failedSync && victim.record(call) == nil {
						t.Fatal("a call was answered after a failed sync")
					}
					if scene.prune {
						check(t, next.prune(tomorrow))
					}
					answered = slices.Concat(answered, next.searches(1), bystander.restart(small).searches(1))
					wantRecovered(t, bystander, answered, scene.once)
				}
				if !strings.Contains(strings.Join(hits, "\n"), scene.reaches) {
					t.Errorf("no fault fell on %q: %q", scene.reaches, hits)
				}
			})
		}
	}
}

func wantRecovered(t *testing.T, d *desk, answered []string, event trail.Type) {
	t.Helper()
	held, seen := map[string]int{}, map[trail.Type]bool{"": true}
	for _, e := range d.entries() {
		seen[e.Type] = true
		for _, id := range e.IDs() {
			held[id]++
		}
	}
	for _, id := range answered {
		if held[id] != 1 {
			t.Fatalf("the journal holds %s %d times", id, held[id])
		}
	}
	report := d.verify()
	if !report.Valid || !seen[event] || seen[trail.TypeLost] || mentions(report.Warnings, "stray") || mentions(report.Warnings, "not finished") {
		t.Fatalf("after recovery: entries of types %v, %+v", seen, report)
	}
	if files := len(d.looseIDs()); files > d.caps.MaxRecords {
		t.Fatalf("%d loose files", files)
	}
	if plain := must(filepath.Glob(filepath.Join(d.dir, "journal", "*.jsonl"))); len(plain) != 1 {
		t.Fatalf("the unsealed segments are %v", plain)
	}
}
