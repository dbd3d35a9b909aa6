package recorder

import (
	"maps"
	"syscall"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

func TestAFolderThatCannotBeSynced(t *testing.T) {
	for cause, tolerated := range map[error]bool{syscall.EINVAL: true, syscall.ENOTSUP: true, syscall.EIO: false} {
		disk := journal.Disk{Fault: func(op, _ string) error {
			if op == "syncdir" {
				return cause
			}
			return nil
		}}
		d := newDesk(t, journal.Options{Disk: disk})
		probed, recorded := disk.Probe(journal.Dir(d.dir)), d.record(search("leave", 1))
		if (probed == nil) != tolerated || (recorded == nil) != tolerated {
			t.Errorf("%v: the probe gives %v, and a call %v", cause, probed, recorded)
		}
	}
}

func TestProbeTriesEachStepOfACall(t *testing.T) {
	d := newDesk(t, small)
	d.searches(1)
	before := d.files()
	for _, failing := range []string{"open", "write", "sync", "rename", "syncdir"} {
		disk := journal.Disk{Fault: func(op, _ string) error {
			if op == failing {
				return syscall.EIO
			}
			return nil
		}}
		if err := disk.Probe(journal.Dir(d.dir)); err == nil || !maps.Equal(d.files(), before) {
			t.Errorf("a failing %s gives %v, or leaves a file", failing, err)
		}
	}
}
