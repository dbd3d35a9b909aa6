package recorder

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// tick gives the desks one clock, on which no two appends have the same time.
func tick(desks ...*desk) {
	clock := time.Now().Add(-time.Hour)
	for _, d := range desks {
		d.now = func() time.Time {
			clock = clock.Add(time.Second)
			return clock
		}
	}
}

// backUp returns what puts the folder back as it is now.
func (d *desk) backUp() (restore func()) {
	backup := d.t.TempDir()
	check(d.t, os.CopyFS(backup, os.DirFS(d.dir)))
	return func() { check(d.t, errors.Join(os.RemoveAll(d.dir), os.CopyFS(d.dir, os.DirFS(backup)))) }
}

func (d *desk) cutLastLine() {
	rewrite(d.t, d.active(), func(s string) string { return s[:strings.LastIndex(s[:len(s)-1], "\n")+1] })
}

func (d *desk) wantLosses(all, open int) {
	d.t.Helper()
	if v := d.verify(); len(v.Losses) != all || len(v.OpenLosses()) != open || v.Valid != (open == 0) || v.Status != trail.Missing {
		d.t.Fatalf("want %d losses, %d of them open; got %+v", all, open, v)
	}
}

func TestALossThatSeveralServersNoticeIsOne(t *testing.T) {
	d := newDesk(t, small)
	early, late, latest := d.restart(small), d.restart(small), d.restart(small)
	tick(d, early, late, latest)
	d.searches(1)
	restore := d.backUp()
	for _, server := range []*desk{early, d, late, latest} {
		server.searches(1)
	}
	restore()
	d.searches(1)
	d.wantLosses(1, 1)
	d.acknowledge()
	early.searches(1)
	late.searches(6)
	d.wantLosses(1, 0)
	check(t, d.prune(tomorrow))
	latest.searches(6)
	check(t, d.prune(tomorrow))
	d.wantLosses(1, 0)
	if loss := d.verify().Losses[0]; loss.After.Seq != 1 || loss.Last.Seq != 4 || loss.Acknowledged.Reason != "a disk failed" {
		t.Errorf("got %s", loss)
	}
}

func TestAnAcknowledgementCoversNoLaterLoss(t *testing.T) {
	for _, noticed := range []string{"by its own writer", "by an idle server"} {
		d := newDesk(t, journal.Options{})
		idle := d.restart(journal.Options{})
		tick(d, idle)
		d.searches(1)
		restore := d.backUp()
		d.searches(9) // so that the later loss has numbers within this one
		idle.searches(1)
		restore()
		d.searches(1)
		d.acknowledge()
		restore = d.backUp()
		d.searches(1)
		if noticed == "by its own writer" {
			restore()
			d.searches(1)
		} else {
			d.cutLastLine()
			idle.searches(1)
		}
		d.wantLosses(2, 1)
	}
}

func TestAGapIsAcknowledgedAndPrunedButMustNotGrow(t *testing.T) {
	d := newDesk(t, small)
	d.searches(13)
	check(t, os.Remove(d.segments()[1]))
	d.wantLosses(1, 1)
	d.acknowledge()
	d.wantLosses(1, 0)
	restore := d.backUp()
	for _, next := range []int{0, 1} {
		check(t, os.Remove(d.segments()[next]))
		d.wantLosses(2, 1)
		restore()
	}
	for _, before := range []uint64{4, 10} { // up to the gap, and past it
		plan, verdict := PlanPrune(t.Context(), journal.Dir(d.dir), Cutoff{Seq: before}, func(uint64) {})
		check(t, verdict.Err())
		if removed := must(d.Prune(t.Context(), plan, receipt.Caller{})); removed != 3 {
			t.Errorf("a prune before %d removed %d receipts", before, removed)
		}
		d.wantLosses(1, 0)
	}
}
