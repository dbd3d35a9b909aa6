package trail

import (
	"fmt"
	"testing"
)

// BenchmarkRecord makes and records searches of eight hits. With the folder
// full, each thousandth lists it and evicts; run it a few thousand times.
func BenchmarkRecord(b *testing.B) {
	for name, before := range map[string]int{"empty": 0, "full": defaultCaps.MaxRecords} {
		b.Run(name, func(b *testing.B) {
			r, n := NewRecorder(b.TempDir(), nil), 0
			record := func() {
				n++
				check(b, r.Record(b.Context(), search(fmt.Sprint("annual leave ", n), 8), defaultCaps))
			}
			for range before {
				record()
			}
			b.ReportAllocs()
			for b.Loop() {
				record()
			}
		})
	}
}

// BenchmarkDecodeEntry is most of what verify does for a search of eight hits.
func BenchmarkDecodeEntry(b *testing.B) {
	text := must((&Entry{Version: formatVersion, Type: TypeCall, Time: "2026-03-03T00:00:00.000Z", Call: *search("annual leave", 8)}).encode())
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		must(decodeEntry(text))
	}
}
