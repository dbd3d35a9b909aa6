package journal

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestEveryChangedByteIsFound(t *testing.T) {
	dir, _ := filled(t, 3, Options{})
	path := dir.path(1, plainSuffix)
	original := readFile(t, path)
	for at := range original {
		changed := bytes.Clone(original)
		changed[at] ^= 1
		must(t, os.WriteFile(path, changed, 0o600))
		_, damage := readAll(t, dir)
		if want := bytes.Count(original[:at], []byte("\n")) + 1; len(damage) == 0 || damage[0].Seq != uint64(want) || damage[0].Line != want {
			t.Fatalf("byte %d, in line %d: got %v", at, want, damage)
		}
	}
}

func TestChangedSealedSegmentNeverReadsOtherwise(t *testing.T) {
	dir, _ := filled(t, 4, threeLines)
	path := dir.path(1, sealedSuffix)
	original := readFile(t, path)
	for at := range original {
		changed := bytes.Clone(original)
		changed[at] ^= 0x04
		must(t, os.WriteFile(path, changed, 0o600))
		// A few bits of a frame, such as its window's size, do not bear on its content.
		if _, damage := readAll(t, dir); len(damage) == 0 {
			wantEntries(t, dir, 1, 4)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	lines := func(order ...int) func(*testing.T, Dir) {
		return func(t *testing.T, dir Dir) {
			rewrite(t, dir.path(7, plainSuffix), func(data []byte) (out []byte) {
				all := slices.Collect(bytes.Lines(data))
				for _, i := range order {
					out = append(out, all[i]...)
				}
				return out
			})
		}
	}
	for _, c := range []struct {
		name   string
		change func(*testing.T, Dir)
		want   string
	}{
		{"removed", lines(0, 2), "entry 8 (journal/00000000000000000007.jsonl, line 2): found entry 9"},
		{"repeated", lines(0, 1, 1, 2), "entry 9 (journal/00000000000000000007.jsonl, line 3): found entry 8"},
		{"swapped", lines(0, 2, 1), "entry 8 (journal/00000000000000000007.jsonl, line 2): found entry 9"},
		{"segment missing", func(t *testing.T, dir Dir) {
			must(t, os.Remove(dir.path(4, sealedSuffix)))
		}, "entries 4 to 6 are missing"},
		{"segment emptied", func(t *testing.T, dir Dir) {
			must(t, os.Truncate(dir.path(4, sealedSuffix), 0))
		}, "entries 4 to 6 are missing"},
		{"segment cut short", func(t *testing.T, dir Dir) {
			must(t, os.Truncate(dir.path(4, sealedSuffix), 40))
		}, "entry 4 (journal/00000000000000000004.jsonl.zst, line 1): the sealed segment is damaged"},
		{"bytes after a segment", func(t *testing.T, dir Dir) {
			rewrite(t, dir.path(4, sealedSuffix), func(data []byte) []byte { return append(data, "rubbish"...) })
		}, "the sealed segment is damaged"},
		{"segment renamed", func(t *testing.T, dir Dir) {
			must(t, os.Rename(dir.path(4, sealedSuffix), dir.path(5, sealedSuffix)))
		}, "named for entry 5 but starts with entry 4"},
		{"folder for a segment", func(t *testing.T, dir Dir) {
			must(t, os.Mkdir(dir.path(4, plainSuffix), 0o700))
		}, "4.jsonl is not a regular file"},
		{"folder after the last segment", func(t *testing.T, dir Dir) {
			must(t, os.Mkdir(dir.path(99, plainSuffix), 0o700))
		}, "99.jsonl is not a regular file"},
		{"two forms that differ", func(t *testing.T, dir Dir) {
			must(t, os.WriteFile(dir.path(7, sealedSuffix), readFile(t, dir.path(4, sealedSuffix)), 0o600))
		}, "sealed form differs"},
		{"rewritten with a right hash", func(t *testing.T, dir Dir) {
			records, _ := readAll(t, dir)
			forged, _ := appendLine(nil, records[6].Mark.Head, entry(0))
			rewrite(t, dir.path(7, plainSuffix), func(data []byte) []byte {
				copy(data[records[6].Mark.Offset:], forged)
				return data
			})
		}, "entry 9 (journal/00000000000000000007.jsonl, line 3): it does not follow"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, _ := filled(t, 9, threeLines)
			c.change(t, dir)
			records, damage := readAll(t, dir)
			if len(damage) == 0 || !strings.Contains(damage[0].Error(), c.want) {
				t.Fatalf("got %v, want %q", damage, c.want)
			}
			if !slices.ContainsFunc(records, func(r Record) bool { return r.Mark.Seq == 9 }) {
				t.Error("the reading did not go on past the damage")
			}
		})
	}
}

func TestGapBeforeAnEmptyLastSegment(t *testing.T) {
	dir, _ := filled(t, 7, threeLines)
	must(t, os.Truncate(dir.path(7, plainSuffix), 0))
	wantEntries(t, dir, 1, 6)
	must(t, os.Remove(dir.path(4, sealedSuffix)))
	if _, damage := readAll(t, dir); len(damage) != 1 || !strings.Contains(damage[0].Reason, "4 to 6 are missing") {
		t.Errorf("got %v", damage)
	}
}

func TestReadFromEachMark(t *testing.T) {
	dir, _ := filled(t, 8, threeLines)
	all, _ := readAll(t, dir)
	for i, from := range all {
		rest, damage := drain(t, open(t, dir).Read(from.Mark))
		if len(damage) > 0 || !slices.EqualFunc(rest, all[i+1:], func(a, b Record) bool { return a.Mark == b.Mark }) {
			t.Errorf("after entry %d: %d entries, damage %v", i+1, len(rest), damage)
		}
	}
}

func TestViewOutlivesAppendsAndSealing(t *testing.T) {
	dir, w := filled(t, 5, threeLines)
	view := open(t, dir)
	for n := 6; n <= 10; n++ {
		mustAdd(t, w, entry(n))
	}
	if records, damage := drain(t, view.Read(Mark{})); len(records) != 5 || len(damage) > 0 {
		t.Fatalf("got %d entries, damage %v", len(records), damage)
	}
}

func TestReaderOvertakenByPrune(t *testing.T) {
	dir, w := filled(t, 8, threeLines)
	r := open(t, dir).Read(Mark{})
	_, err := r.Next()
	must(t, err)
	mustAdd(t, w, entry(9))
	for _, segment := range []uint64{1, 4} {
		must(t, w.Update(t.Context(), func(tx *Tx) error { return tx.Remove(segment) }))
	}
	records, damage := drain(t, r)
	if len(damage) > 0 || len(records) != 5 || records[2].Mark.Seq != 7 || !records[2].First {
		t.Fatalf("got %+v, damage %v; want entries 2, 3, then 7 to 9 afresh", records, damage)
	}
}

func TestLongLines(t *testing.T) {
	dir, w := filled(t, 1, Options{})
	long := []byte(`"` + strings.Repeat("x", 700<<10) + `"`)
	mustAdd(t, w, long)
	if records, damage := readAll(t, dir); len(damage) > 0 || !bytes.Equal(records[1].Entry, long) {
		t.Fatalf("damage %v", damage)
	}
	// A sparse file stands in for a line that is too long to be an entry.
	path := dir.path(1, plainSuffix)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt([]byte("\n"), 2*MaxEntryBytes)
	must(t, err)
	must(t, file.Close())
	if _, damage := readAll(t, dir); len(damage) != 1 || damage[0].Line != 3 {
		t.Fatalf("got %v", damage)
	}
}
