package journal

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// traced returns options that log each file operation.
func traced(options Options, log *[]string) Options {
	options.Disk.Fault = func(op, path string) error {
		*log = append(*log, op+" "+filepath.Base(path))
		return nil
	}
	return options
}

// No crash short of a power cut shows a missing sync, so the order is pinned here.
func TestOrderOfWrites(t *testing.T) {
	const one, four = "00000000000000000001.jsonl", "00000000000000000004.jsonl"
	var log []string
	parent := t.TempDir()
	w := NewWriter(filepath.Join(parent, "audit"), traced(threeLines, &log))
	usual := []string{"open journal.state", "open " + one, "write " + one, "sync " + one, "write journal.state"}
	for n, want := range [][]string{
		{
			"mkdir audit", "open journal.state", "open journal.lock", "open journal.state", "mkdir journal", "open " + one,
			"syncdir journal", "syncdir audit", "syncdir " + filepath.Base(parent), "write " + one, "sync " + one, "write journal.state",
		},
		usual,
		usual,
		{
			"open journal.state", "open " + one,
			"open partial.tmp", "write partial.tmp", "sync partial.tmp", "rename " + one + ".zst", "syncdir journal", "remove " + one, "syncdir journal",
			"open " + four, "syncdir journal", "write " + four, "sync " + four, "write journal.state",
		},
	} {
		log = nil
		if mustAdd(t, w, entry(n+1)); !slices.Equal(log, want) {
			t.Errorf("append %d:\n got %q\nwant %q", n+1, log, want)
		}
	}
}

func TestWritersHandOn(t *testing.T) {
	dir, first := filled(t, 1, threeLines)
	writers := []*Writer{first, NewWriter(string(dir), threeLines), NewWriter(string(dir), threeLines)}
	for n := 2; n <= 20; n++ {
		tx := mustAdd(t, writers[n*n%7%3], entry(n))
		found, err := list(dir)
		must(t, err)
		if !tx.Current || !bytes.Equal(tx.Note, entry(n-1)) || len(tx.Lost)+len(tx.Torn) > 0 {
			t.Fatalf("before entry %d: %+v", n, tx)
		}
		if saved := readState(bytes.NewReader(readFile(t, dir.Path(stateName)))); saved.bytes != found.bytes {
			t.Fatalf("the running total is %d, the files hold %d", saved.bytes, found.bytes)
		}
	}
	wantEntries(t, dir, 1, 20)
}

func TestConcurrentWritersKeepOneChain(t *testing.T) {
	dir, shared := filled(t, 0, threeLines)
	var group sync.WaitGroup
	for i := range 6 {
		w := shared
		if i%2 == 0 {
			w = NewWriter(string(dir), threeLines)
		}
		group.Go(func() {
			for range 10 {
				if _, err := add(t, w, entry(i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if records, damage := readAll(t, dir); len(records) != 60 || len(damage) > 0 {
		t.Fatalf("got %d entries, damage %v", len(records), damage)
	}
}

func TestNothingRestsOnTheState(t *testing.T) {
	for name, change := range map[string]func(old, current []byte) []byte{
		"empty":   func(_, _ []byte) []byte { return nil },
		"cut":     func(_, current []byte) []byte { return current[:len(current)-1] },
		"changed": func(_, current []byte) []byte { current[16]++; return current },
		"old":     func(old, _ []byte) []byte { return old },
	} {
		t.Run(name, func(t *testing.T) {
			dir, w := filled(t, 4, threeLines)
			old := readFile(t, dir.Path(stateName))
			mustAdd(t, w, entry(5))
			rewrite(t, dir.Path(stateName), func(current []byte) []byte { return change(old, current) })
			if tx := mustAdd(t, NewWriter(string(dir), threeLines), entry(6)); tx.Current || len(tx.Lost) > 0 {
				t.Errorf("got %+v", tx)
			}
			wantEntries(t, dir, 1, 6)
		})
	}
}

func TestTornTailIsSetAside(t *testing.T) {
	for name, torn := range map[string]string{
		"start of a line": `{"seq":3,"prev":"ab`,
		"zeros":           "\x00\x00\x00\x00",
		"line with holes": `{"seq":3,` + strings.Repeat("\x00", 2*sectorBytes) + "\"}\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir, w := filled(t, 2, Options{})
			rewrite(t, dir.path(1, plainSuffix), func(data []byte) []byte { return append(data, torn...) })
			if _, damage := readAll(t, dir); len(damage) > 0 || open(t, dir).TornBytes() != int64(len(torn)) {
				t.Errorf("a reader does not take it for torn: %v", damage)
			}
			// A writer that recovers but never appends leaves the recording to the next.
			must(t, NewWriter(string(dir), Options{}).Update(t.Context(), func(*Tx) error { return nil }))
			tx := mustAdd(t, w, entry(3))
			if len(tx.Torn) != 1 || string(readFile(t, filepath.Join(dir.files(), tx.Torn[0].Name))) != torn {
				t.Fatalf("got %+v", tx.Torn)
			}
			if tx := mustAdd(t, w, entry(4)); len(tx.Torn) > 0 {
				t.Error("the recovery is reported again")
			}
			wantEntries(t, dir, 1, 4)
		})
	}
}

func TestDamageIsNeverRepaired(t *testing.T) {
	for _, n := range []int{2, 3} {
		dir, w := filled(t, 3, Options{})
		path := dir.path(1, plainSuffix)
		rewrite(t, path, func(data []byte) []byte { return bytes.Replace(data, entry(n), entry(99), 1) })
		damaged := readFile(t, path)
		must(t, os.Remove(dir.Path(stateName)))
		mustAdd(t, w, entry(4))
		records, damage := readAll(t, dir)
		if !bytes.HasPrefix(readFile(t, path), damaged) || len(damage) != 1 || damage[0].Seq != uint64(n) || records[2].Mark.Seq != 4 {
			t.Errorf("entry %d damaged: got %v", n, damage)
		}
	}
}

func TestChangedLastEntryIsNotTakenForTorn(t *testing.T) {
	long := []byte(`"` + strings.Repeat("x", 3*sectorBytes) + `"`)
	for name, c := range map[string]struct {
		change     func(data []byte)
		needsState bool
	}{
		"newline changed":   {change: func(data []byte) { data[len(data)-1] = ' ' }},
		"newline zeroed":    {change: func(data []byte) { data[len(data)-1] = 0 }},
		"hash digit zeroed": {change: func(data []byte) { data[len(data)-9] = 0 }},
		"text zeroed":       {change: func(data []byte) { data[2*sectorBytes] = 0 }},
		"end overwritten":   {func(data []byte) { copy(data[len(data)-4:], "xxxx") }, true},
		"sectors zeroed":    {func(data []byte) { clear(data[sectorBytes : len(data)-1]) }, true},
	} {
		for _, keepState := range slices.Compact([]bool{true, c.needsState}) {
			dir, w := filled(t, 1, Options{})
			mustAdd(t, w, long)
			path := dir.path(1, plainSuffix)
			rewrite(t, path, func(data []byte) []byte { c.change(data); return data })
			changed := readFile(t, path)
			if !keepState {
				must(t, os.Remove(dir.Path(stateName)))
			}
			for n := 3; n <= 5; n++ {
				if records, damage := readAll(t, dir); len(damage) != 1 || damage[0].Seq != 2 || len(records) != n-2 {
					t.Errorf("%s, state %t, before entry %d: %d entries, damage %v", name, keepState, n, len(records), damage)
				}
				mustAdd(t, NewWriter(string(dir), Options{}), entry(n))
			}
			if !bytes.HasPrefix(readFile(t, path), changed) {
				t.Errorf("%s, state %t: the changed entry was cut off", name, keepState)
			}
		}
	}
}

func TestOldStateAndAnExpandedSegmentDoNotForkTheChain(t *testing.T) {
	dir, w := filled(t, 3, threeLines)
	state, full := readFile(t, dir.Path(stateName)), readFile(t, dir.path(1, plainSuffix))
	mustAdd(t, w, entry(4))
	must(t, os.WriteFile(dir.Path(stateName), state, 0o600))
	must(t, os.WriteFile(dir.path(1, plainSuffix), full, 0o600))
	mustAdd(t, NewWriter(string(dir), threeLines), entry(5))
	wantEntries(t, dir, 1, 5)
}

func TestLinkLeadsNoWriteOutOfTheFolder(t *testing.T) {
	if writeFlags == 0 {
		t.Skip("links are followed on this system")
	}
	dir, w := filled(t, 1, Options{})
	outside := filepath.Join(t.TempDir(), "notes")
	must(t, os.WriteFile(outside, []byte("no newline"), 0o600))
	must(t, os.Symlink(outside, dir.path(2, plainSuffix)))
	must(t, os.Remove(dir.Path(stateName)))
	if _, err := add(t, w, entry(2)); err == nil || string(readFile(t, outside)) != "no newline" {
		t.Errorf("got %v, and the file holds %q", err, readFile(t, outside))
	}
}

func TestEveryNewFolderIsSynced(t *testing.T) {
	var log []string
	top := t.TempDir()
	mustAdd(t, NewWriter(filepath.Join(top, "a", "b", "audit"), traced(Options{}, &log)), entry(1))
	for _, name := range []string{filepath.Base(top), "a", "b", "audit", "journal"} {
		if !slices.Contains(log, "syncdir "+name) {
			t.Errorf("%s is not synced: %q", name, log)
		}
	}
}

func TestLossIsNoticed(t *testing.T) {
	for name, lose := range map[string]func(*testing.T, Dir){
		"folder deleted":  func(t *testing.T, dir Dir) { must(t, os.RemoveAll(string(dir))) },
		"journal deleted": func(t *testing.T, dir Dir) { must(t, os.RemoveAll(dir.files())) },
		"segment deleted": func(t *testing.T, dir Dir) { must(t, os.Remove(dir.path(4, plainSuffix))) },
		"segment emptied": func(t *testing.T, dir Dir) { must(t, os.Truncate(dir.path(4, plainSuffix), 0)) },
		"replaced by a longer one": func(t *testing.T, dir Dir) {
			must(t, os.RemoveAll(string(dir)))
			for n := range 9 {
				mustAdd(t, NewWriter(string(dir), threeLines), entry(100+n))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir, w := filled(t, 5, threeLines)
			head, err := w.seen.Head, error(nil)
			must(t, err)
			lose(t, dir)
			if tx := mustAdd(t, w, entry(6)); !slices.Equal(tx.Lost, []Head{head}) {
				t.Errorf("lost %v, want %v", tx.Lost, head)
			}
			if tx := mustAdd(t, w, entry(7)); len(tx.Lost) > 0 {
				t.Error("the loss is reported again")
			}
			if _, damage := readAll(t, dir); len(damage) > 0 {
				t.Error(damage)
			}
		})
	}
}

func TestPruneIsNoLoss(t *testing.T) {
	dir, idle := filled(t, 2, threeLines)
	busy := NewWriter(string(dir), threeLines)
	for n := 3; n <= 7; n++ {
		mustAdd(t, busy, entry(n))
	}
	remove := func(segment uint64) error {
		return busy.Update(t.Context(), func(tx *Tx) error { return tx.Remove(segment) })
	}
	if remove(4) == nil {
		t.Error("a segment was removed from the middle")
	}
	must(t, errors.Join(remove(1), remove(1), remove(4)))
	if remove(7) == nil {
		t.Error("the active segment was removed")
	}
	if tx := mustAdd(t, idle, entry(8)); len(tx.Lost) > 0 || tx.Current {
		t.Errorf("got %+v", tx)
	}
	wantEntries(t, dir, 7, 8)
}

func TestFailedWriteIsRetriedButFailedSyncIsNot(t *testing.T) {
	for _, failing := range []string{"write", "sync"} {
		dir, _ := filled(t, 2, Options{})
		armed := true
		w := NewWriter(string(dir), Options{Disk: Disk{Fault: func(op, path string) error {
			if !armed || op != failing {
				return nil
			}
			rewrite(t, path, func(data []byte) []byte { return append(data, `{"seq":`...) })
			return syscall.ENOSPC
		}}})
		before := readFile(t, dir.path(1, plainSuffix))
		if _, err := add(t, w, entry(3)); !errors.Is(err, syscall.ENOSPC) || !bytes.Equal(readFile(t, dir.path(1, plainSuffix)), before) {
			t.Fatalf("%s: got %v, or the segment was not cut back", failing, err)
		}
		armed = false
		_, err := add(t, w, entry(3))
		if errors.Is(err, ErrSync) != (failing == "sync") {
			t.Fatalf("%s: the next append gave %v", failing, err)
		}
		if err != nil {
			mustAdd(t, NewWriter(string(dir), Options{}), entry(3))
		}
		wantEntries(t, dir, 1, 3)
	}
}

func TestSealIsCheckedBeforeTheOriginalGoes(t *testing.T) {
	dir, _ := filled(t, 3, threeLines)
	options := threeLines
	options.Disk.Fault = func(op, path string) error {
		if op == "write" && path == dir.Path(tempName) {
			return os.WriteFile(path, make([]byte, 4096), 0o600) // outlasts the real bytes
		}
		return nil
	}
	if _, err := add(t, NewWriter(string(dir), options), entry(4)); err == nil {
		t.Error("a sealed form that does not expand was accepted")
	}
	wantEntries(t, dir, 1, 3)
}

func TestRefusedEntries(t *testing.T) {
	dir, w := filled(t, 1, Options{})
	try := func(limit int64, text []byte) error {
		return w.Update(t.Context(), func(tx *Tx) error { return tx.Append(limit, text) })
	}
	size := int64(len(readFile(t, dir.path(1, plainSuffix))))
	if err := try(2*size-1, entry(2)); !errors.Is(err, ErrFull) {
		t.Errorf("over the limit: %v", err)
	}
	if err := try(noLimit, make([]byte, MaxEntryBytes+1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("too large: %v", err)
	}
	if try(noLimit, []byte("{\n}")) == nil {
		t.Error("a newline was accepted")
	}
	must(t, try(2*size, entry(2)))
	wantEntries(t, dir, 1, 2)
}

func TestStuckLockHolder(t *testing.T) {
	dir, w := filled(t, 1, Options{})
	holder := flock.New(dir.Path(lockName))
	must(t, holder.Lock())
	w.patience = 20 * time.Millisecond
	for range 3 {
		if _, err := add(t, w, entry(2)); !errors.Is(err, ErrLocked) {
			t.Fatalf("got %v", err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := w.Update(cancelled, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantEntries(t, dir, 1, 1) // a reader does without the lock
	must(t, holder.Unlock())
	// The wait that was given up must let go of the lock when it gets it.
	mustAdd(t, NewWriter(string(dir), Options{}), entry(2))
	w.patience = time.Minute
	mustAdd(t, w, entry(3))
	wantEntries(t, dir, 1, 3)
}
