package recorder

import (
	"fmt"
	"testing"
)

// BenchmarkRecord makes and records searches of eight hits. With the folder
// full, each thousandth lists it and evicts; run it a few thousand times.
func BenchmarkRecord(b *testing.B) {
	for name, before := range map[string]int{"empty": 0, "full": defaultCaps.MaxRecords} {
		b.Run(name, func(b *testing.B) {
			r, n := New(b.TempDir(), nil), 0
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
