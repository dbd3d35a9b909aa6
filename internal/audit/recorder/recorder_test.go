package recorder

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func wantRefusal(t *testing.T, d *desk, err error, cause string) {
	t.Helper()
	if fault.CodeOf(err) != fault.AuditUnavailable || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want a refusal for %q", err, cause)
	}
	if told := fault.From(err).ForAgent(); strings.Contains(told, d.dir) || strings.Contains(told, "prune") {
		t.Errorf("the agent is told %q", told)
	}
}

func TestCallReadsBackAsRecorded(t *testing.T) {
	d := newDesk(t, journal.Options{})
	call := search("leave", 2)
	call.ReadID, call.Reply = entry.NewReadID(), digestOf("reply")
	check(t, d.record(call))
	if got := d.entries()[0].Call; !reflect.DeepEqual(got.Receipts[0].JSON(), call.Receipts[0].JSON()) ||
		!bytes.Equal(must(json.Marshal(got)), must(json.Marshal(call))) || got.Pins[0].Policy.Root() != allowAll.Root() {
		t.Errorf("\n got %+v\nwant %+v", got, *call)
	}
	path := d.loose.path(call.Receipts[0].ReceiptID)
	if got := testenv.ReadFile(t, path); string(got) != string(call.Receipts[0].JSON())+"\n" {
		t.Errorf("the loose file is %s", got)
	}
	for path, want := range map[string]os.FileMode{path: 0o600, d.active(): 0o600, d.dir: 0o700, filepath.Dir(d.active()): 0o700} {
		if got := must(os.Stat(path)).Mode().Perm(); got != want && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %o", path, got)
		}
	}
	d.wantClean()
}

func TestAwkwardArgumentsStayOneReadableEntry(t *testing.T) {
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	for arguments, want := range map[string]string{
		"{\n\"q\": \"a\\nb\\u001b[2J\"\r\n}":               `{"q":"a\nb\u001b[2J"}`,
		"{\"q\":\"\xff\xfe\"}":                             "{\"q\":\"\ufffd\ufffd\"}",
		`{"q":"\ud800","n":1e999,"q":"[[\"[["}`:            `{"q":"\ud800","n":1e999,"q":"[[\"[["}`,
		`{"receipts":[1],"x":"\"},\"hash\":\""}`:           `{"receipts":[1],"x":"\"},\"hash\":\""}`,
		`{"q":"x` + strings.Repeat("é", 1<<20) + `"}`:      "",
		`{"q":` + deep + `}`:                               "",
		`{"q":"unfinished` + "\n" + `{"seq":2,"prev":"00"`: "",
	} {
		d := newDesk(t, journal.Options{})
		call := search("leave", 0)
		call.Arguments = []byte(arguments)
		check(t, d.record(call))
		d.wantTypes("call")
		e := d.entries()[0]
		if string(e.Arguments) != want || (want == "") != (e.ArgumentsCut != nil && e.ArgumentsCut.Bytes == len(arguments)) {
			t.Errorf("%.40q: got %.40q, cut %v", arguments, e.Arguments, e.ArgumentsCut)
		}
		if line := testenv.ReadFile(t, d.active()); !json.Valid(line) || len(line) > 5000 {
			t.Errorf("%.40q: the line is not JSON, or has %d bytes", arguments, len(line))
		}
	}
}

func TestEachSegmentHoldsItsPolicyOnce(t *testing.T) {
	d := newDesk(t, small)
	for range 8 {
		d.restart(small).searches(1)
	}
	for _, e := range d.entries() {
		if opens := e.Line.Mark.Seq == e.Line.Mark.Segment; (len(e.Policies) == 1) != opens || e.Pins[0].Policy == nil {
			t.Errorf("%s has %d policies", e.Line.Place, len(e.Policies))
		}
	}
	if len(d.segments()) != 3 {
		t.Errorf("the segments are %v", d.segments())
	}
}

func TestMovedPinIsRecordedOnce(t *testing.T) {
	d := newDesk(t, journal.Options{})
	old := docsPin
	old.StateRoot = digestOf("before")
	d.Started([]entry.Pin{old})
	d.caps.MaxJournalBytes = 1
	wantRefusal(t, d, d.record(search("leave", 1)), "size limit")
	d.caps = defaultCaps
	d.searches(2)
	d.wantTypes("repin call call")
	if moved := d.entries()[0].Repin; moved.From.StateRoot != old.StateRoot || moved.To.StateRoot != docsPin.StateRoot {
		t.Errorf("got %+v", moved)
	}
}

func TestFullDisk(t *testing.T) {
	full := false
	d := newDesk(t, journal.Options{Disk: journal.Disk{Fault: func(op, path string) error {
		if !full || op != "write" {
			return nil
		}
		rewrite(t, path, func(s string) string { return s + `{"seq":2,"pr` })
		return syscall.ENOSPC
	}}})
	ids := d.searches(1)
	full = true
	wantRefusal(t, d, d.record(search("leave", 1)), syscall.ENOSPC.Error())
	d.wantClean()
	full = false
	ids = append(ids, d.searches(1)...)
	d.wantTypes("call call")
	if !slices.Equal(d.looseIDs(), sorted(ids)) {
		t.Errorf("the loose files are %v", d.looseIDs())
	}
}

func TestStuckLockHolder(t *testing.T) {
	d := newDesk(t, journal.Options{})
	d.searches(1)
	holder := flock.New(filepath.Join(d.dir, "journal.lock"))
	check(t, holder.Lock())
	wantRefusal(t, d, d.restart(journal.Options{LockPatience: 10 * time.Millisecond}).record(search("leave", 1)), "may be stopped")
	check(t, holder.Unlock())
	d.searches(1)
	d.wantTypes("call call")
}

func TestDeletedFolder(t *testing.T) {
	d := newDesk(t, journal.Options{})
	d.searches(2)
	head := d.verify().Head
	check(t, os.RemoveAll(d.dir))
	d.searches(2)
	d.wantTypes("lost call call")
	if *d.entries()[0].LostHead != head || len(d.warnings) != 1 {
		t.Errorf("recorded %s and warned %q, want %s", d.entries()[0].LostHead, d.warnings, head)
	}
	if d.entries()[1].Pins[0].Policy == nil {
		t.Error("the new journal lacks the policy")
	}
	if !mentions(d.verify().Problems, "entries 1 to 2 are missing") {
		t.Error("verify does not tell of the loss")
	}
}

func TestTornTailIsRecorded(t *testing.T) {
	d := newDesk(t, journal.Options{})
	d.searches(1)
	rewrite(t, d.active(), func(s string) string { return s + s[:100] })
	if report := d.verify(); !report.Valid || !mentions(report.Warnings, "interrupted write of 100 bytes") {
		t.Errorf("got %+v", report)
	}
	d.searches(2)
	d.wantTypes("call torn call call")
	kept := testenv.ReadFile(t, filepath.Join(d.dir, "journal", d.entries()[1].Torn.File))
	if !bytes.Equal(kept, testenv.ReadFile(t, d.active())[:100]) || len(d.warnings) != 1 {
		t.Errorf("set aside %q and warned %q", kept, d.warnings)
	}
}

func TestJournalCap(t *testing.T) {
	d := newDesk(t, small)
	d.caps.MaxJournalBytes = 20_000
	var err error
	for err == nil {
		err = d.record(search("annual leave", 1))
	}
	wantRefusal(t, d, err, "audit prune")
	if len(d.warnings) == 0 || !strings.Contains(d.warnings[0], "% of maxJournalBytes") {
		t.Errorf("warned %q", d.warnings)
	}
	var size int64
	for _, path := range d.segments() {
		size += must(os.Stat(path)).Size()
	}
	if size > d.caps.MaxJournalBytes || size < d.caps.MaxJournalBytes-3000 {
		t.Errorf("refused at %d bytes", size)
	}
	check(t, d.restart(small).prune(tomorrow))
	d.searches(1)
	d.wantClean()
}

func TestFullnessCountsOnlyTheJournalsOwnFiles(t *testing.T) {
	d := newDesk(t, journal.Options{})
	d.searches(1)
	size := int64(len(testenv.ReadFile(t, d.active())))
	testenv.WriteFile(t, filepath.Join(d.dir, "journal", "notes.txt"), make([]byte, 2*size))
	if full, half := FullnessWarning(d.dir, size), FullnessWarning(d.dir, 2*size); !strings.Contains(full, "at 100% of") || half != "" {
		t.Errorf("full: %q; half full: %q", full, half)
	}
}

func TestProbe(t *testing.T) {
	parent := t.TempDir()
	check(t, Probe(filepath.Join(parent, "not", "yet")))
	if left := must(os.ReadDir(parent)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	for _, blocked := range []string{"", "journal"} {
		d := newDesk(t, journal.Options{})
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(d.dir, blocked)), 0o700))
		testenv.WriteFile(t, filepath.Join(d.dir, blocked), nil)
		if Probe(d.dir) == nil || d.record(search("leave", 1)) == nil {
			t.Errorf("a file in place of the folder %q passed", blocked)
		}
	}
}

func TestUnsealedReceiptIsRefused(t *testing.T) {
	d := newDesk(t, journal.Options{})
	call := search("leave", 1)
	call.Receipts[0].ReceiptID = "../escape"
	wantRefusal(t, d, d.record(call), "not sealed")
	if _, err := os.Stat(d.dir); !errors.Is(err, os.ErrNotExist) {
		t.Error("something was written")
	}
}
