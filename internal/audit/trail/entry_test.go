package trail

import (
	"bytes"
	"path/filepath"
	"slices"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// FuzzEntry starts from every entry in an active segment that a release stored.
func FuzzEntry(f *testing.F) {
	segments, _ := filepath.Glob("../replay/testdata/*/*/journal/*.jsonl")
	for _, path := range segments {
		for line := range bytes.Lines(testenv.ReadFile(f, path)) {
			record, err := journal.ParseRecord(bytes.TrimSuffix(line, []byte("\n")))
			if err != nil {
				f.Fatal(err)
			}
			f.Add(record.Entry)
		}
	}
	f.Add([]byte(`{"v":1,"type":"acknowledge","time":"2026-03-03T00:00:00.000Z","reason":"r","losses":[{"kind":"segment","until":"2026"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		e, err := decodeEntry(data)
		if err != nil {
			return
		}
		r := &reading{Verdict: newVerdict()}
		r.chain(e)
		r.conclude()
		text, err := e.Encode()
		if err != nil {
			return // its raw arguments were readable, but are not ones that a recorder keeps
		}
		if again, err := decodeEntry(text); err != nil || !slices.Equal(again.IDs(), e.IDs()) {
			t.Fatalf("%q does not read back: %v", text, err)
		}
	})
}
