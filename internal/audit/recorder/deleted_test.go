package recorder

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// files returns the content of all that is in the audit folder.
func (d *desk) files() map[string]string {
	files := map[string]string{}
	check(d.t, filepath.WalkDir(d.dir, func(path string, file fs.DirEntry, err error) error {
		files[path] = ""
		if err == nil && !file.IsDir() {
			files[path] = string(testenv.ReadFile(d.t, path))
		}
		return err
	}))
	return files
}

func (d *desk) remove(patterns string) {
	for pattern := range strings.FieldsSeq(patterns) {
		for _, path := range must(filepath.Glob(filepath.Join(d.dir, pattern))) {
			check(d.t, os.RemoveAll(path))
		}
	}
}

func TestADeletedJournalShows(t *testing.T) {
	for _, removed := range []string{"journal", "journal journal.state", "journal/* journal.state", "journal journal.state qr_*", "journal*"} {
		t.Run(removed, func(t *testing.T) {
			d := newDesk(t, small)
			d.searches(4)
			d.remove(removed)
			before := d.files()
			if report := d.verify(); report.Valid || report.Status != trail.Missing || !mentions(report.Problems, "was deleted") {
				t.Errorf("got %+v", report)
			}
			if !maps.Equal(d.files(), before) {
				t.Error("the folder was changed")
			}
			server := d.restart(small)
			server.searches(1)
			if report := d.verify(); d.entries()[0].Type != trail.TypeLost || report.Valid || len(report.Losses) != 1 || len(server.warnings) == 0 {
				t.Errorf("after the next call: %+v", report)
			}
		})
	}
}

func TestAKilledServerDoesNotCoverUpADeletedJournal(t *testing.T) {
	for at := 1; ; at++ {
		d := newDesk(t, small)
		check(t, d.record(evaluation(t)))
		d.remove("journal journal.state")
		in := &injector{t: t, at: at, kill: true}
		err := d.restart(journal.Options{Disk: journal.Disk{Fault: in.fault}}).record(evaluation(t))
		check(t, d.restart(small).record(evaluation(t)))
		if !mentions(d.verify().Problems, "was deleted") {
			t.Fatalf("killed at %s, the loss is not recorded", in.hit)
		}
		if err == nil {
			return
		}
	}
}
