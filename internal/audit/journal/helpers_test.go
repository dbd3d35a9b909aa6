package journal

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"
)

const noLimit = math.MaxInt64

// entry is numbered and of one size, so that tests can count lines by bytes.
func entry(n int) []byte { return fmt.Appendf(nil, `{"n":"%04d"}`, n) }

// threeLines seals a segment once it has three entries.
var threeLines = Options{SegmentBytes: 500}

// add appends one entry, and returns the transaction as it was before that.
func add(t testing.TB, w *Writer, text []byte) (before Tx, err error) {
	t.Helper()
	err = w.Update(t.Context(), func(tx *Tx) error {
		before = *tx
		if err := tx.Append(noLimit, text); err != nil {
			return err
		}
		return tx.Save(text)
	})
	return before, err
}

func mustAdd(t testing.TB, w *Writer, text []byte) Tx {
	t.Helper()
	before, err := add(t, w, text)
	must(t, err)
	return before
}

// filled returns a journal of entries 1 to n, and its writer.
func filled(t testing.TB, n int, options Options) (Dir, *Writer) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "audit")
	w := NewWriter(dir, options)
	for i := 1; i <= n; i++ {
		mustAdd(t, w, entry(i))
	}
	return Dir(dir), w
}

func drain(t testing.TB, r *Reader) (records []Record, damage []*Damage) {
	t.Helper()
	defer r.Close()
	for {
		record, err := r.Next()
		if d, ok := errors.AsType[*Damage](err); ok {
			damage = append(damage, d)
			continue
		}
		if errors.Is(err, io.EOF) {
			return records, damage
		}
		must(t, err)
		record.Entry = append([]byte(nil), record.Entry...)
		records = append(records, *record)
	}
}

func open(t testing.TB, dir Dir) *View {
	t.Helper()
	view, err := Open(dir)
	must(t, err)
	return view
}

func readAll(t testing.TB, dir Dir) ([]Record, []*Damage) {
	t.Helper()
	return drain(t, open(t, dir).Read(Mark{}))
}

// wantEntries checks that the journal is sound and holds entries from to through.
func wantEntries(t *testing.T, dir Dir, from, through int) {
	t.Helper()
	records, damage := readAll(t, dir)
	if len(damage) > 0 || len(records) != through-from+1 {
		t.Fatalf("got %d entries and damage %v, want entries %d to %d", len(records), damage, from, through)
	}
	for i, record := range records {
		if n := from + i; record.Mark.Seq != uint64(n) || string(record.Entry) != string(entry(n)) {
			t.Fatalf("entry %d is number %d, %s", n, record.Mark.Seq, record.Entry)
		}
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func rewrite(t testing.TB, path string, change func([]byte) []byte) {
	t.Helper()
	must(t, os.WriteFile(path, change(readFile(t, path)), 0o600))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
