package pdfium

import (
	"sync"

	"github.com/tetratelabs/wazero/experimental"
)

const (
	smallMemory  = 32 << 20 // enough for most files
	mediumMemory = 96 << 20
)

// smallMemories holds memories that are all zeros. To take a new one from the
// system costs as much as to read a page.
var smallMemories = sync.Pool{New: func() any { return new([smallMemory]byte) }}

// A memory is the linear memory of one sandbox. wazero's own grows by copying
// itself many times, which at the limit takes nearly four times the limit.
type memory struct {
	bytes []byte
	limit uint64
}

func newMemory(_, limit uint64) experimental.LinearMemory {
	return &memory{bytes: smallMemories.Get().(*[smallMemory]byte)[:0], limit: limit}
}

// Reallocate moves the memory at most twice.
func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		capacity := m.limit
		if size <= mediumMemory {
			capacity = mediumMemory
		}
		moved := append(make([]byte, 0, capacity), m.bytes...)
		m.Free()
		m.bytes = moved
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

// Free leaves nothing of one file for the next.
func (m *memory) Free() {
	if cap(m.bytes) == smallMemory {
		clear(m.bytes)
		smallMemories.Put((*[smallMemory]byte)(m.bytes[:smallMemory]))
	}
	m.bytes = nil
}
