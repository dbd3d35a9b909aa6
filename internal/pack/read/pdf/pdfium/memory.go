package pdfium

import "github.com/tetratelabs/wazero/experimental"

// A memory is the linear memory of one sandbox. wazero's own grows by copying
// itself many times, which at the limit takes nearly four times the limit.
type memory struct {
	bytes []byte
	limit uint64
}

func newMemory(_, limit uint64) experimental.LinearMemory { return &memory{limit: limit} }

// Reallocate moves the memory at most twice. The system backs only the part
// that is used.
func (m *memory) Reallocate(size uint64) []byte {
	const small, medium = 32 << 20, 96 << 20
	if size > uint64(cap(m.bytes)) {
		capacity := m.limit
		if size <= small {
			capacity = small
		} else if size <= medium {
			capacity = medium
		}
		m.bytes = append(make([]byte, 0, capacity), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *memory) Free() { m.bytes = nil }
