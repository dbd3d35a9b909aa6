package pdfium

import (
	"bytes"
	"testing"
)

func TestMemoryKeepsItsBytesAndStartsEmpty(t *testing.T) {
	for range 3 {
		m := newMemory(0, MaxMemoryBytes)
		first := m.Reallocate(wasmPageBytes)
		if !bytes.Equal(first, make([]byte, wasmPageBytes)) {
			t.Fatal("a new memory holds bytes of an earlier one")
		}
		copy(first, "text")
		if grown := m.Reallocate(40 << 20); !bytes.HasPrefix(grown, []byte("text")) {
			t.Fatal("growing lost the bytes")
		}
		m.Free()
	}
}
