package search

import "encoding/binary"

// A table maps short byte strings to numbers, in a third of the memory of a Go
// map and with nothing for the collector to trace. Its zero value is empty.
type table struct {
	tags    []uint8  // by slot: part of the key's hash, or zero if the slot is free
	slots   []uint32 // open addressing: where a record is
	records pages    // each a number of four bytes, the key's size, and the key
	len     int
}

const recordHeader = 5

// A cell is where a table keeps a key's value.
type cell []byte

func (c cell) get() uint32      { return binary.LittleEndian.Uint32(c) }
func (c cell) set(value uint32) { binary.LittleEndian.PutUint32(c, value) }

// find looks up a key, whose hash must be hashOf(key). It returns nil for none.
func (t *table) find(key []byte, hash uint64) cell {
	if t.len == 0 {
		return nil
	}
	mask := uint64(len(t.slots) - 1)
	for i := hash & mask; t.tags[i] != 0; i = (i + 1) & mask {
		if t.tags[i] != tagOf(hash) {
			continue
		}
		if record := t.records.at(t.slots[i]); string(keyOf(record)) == string(key) {
			return record
		}
	}
	return nil
}

func (t *table) all(yield func(key []byte, value uint32) bool) {
	for _, page := range t.records {
		for ; len(page) > 0; page = page[recordHeader+len(keyOf(page)):] {
			if !yield(keyOf(page), cell(page).get()) {
				return
			}
		}
	}
}

// add stores a key that is absent and at most analysis.MaxTermBytes long.
func (t *table) add(key []byte, hash uint64, number uint32) {
	if t.len++; t.len*4 > len(t.slots)*3 {
		t.grow()
	}
	page, address := t.records.reserve(recordHeader + len(key))
	*page = binary.LittleEndian.AppendUint32(*page, number)
	*page = append(append(*page, byte(len(key))), key...)
	t.place(hash, address)
}

func (t *table) place(hash uint64, address uint32) {
	mask := uint64(len(t.slots) - 1)
	i := hash & mask
	for t.tags[i] != 0 {
		i = (i + 1) & mask
	}
	t.tags[i], t.slots[i] = tagOf(hash), address
}

func (t *table) grow() {
	t.slots = make([]uint32, max(16, 2*len(t.slots)))
	t.tags = make([]uint8, len(t.slots))
	for n, page := range t.records {
		for at := 0; at < len(page); {
			key := keyOf(page[at:])
			t.place(hashOf(key), uint32(n*pageSize+at))
			at += recordHeader + len(key)
		}
	}
}

// tagOf lets a probe pass over other keys without fetching their records.
func tagOf(hash uint64) uint8 { return uint8(hash>>32) | 1 }

func keyOf(record []byte) []byte {
	return record[recordHeader : recordHeader+int(record[recordHeader-1])]
}

// pages hold a sequence of small records. They grow without copying, where a
// slice would leave several times its size as garbage.
type pages [][]byte

const pageSize = 2048

// reserve returns a page with room to append size bytes, and their address.
func (p *pages) reserve(size int) (page *[]byte, address uint32) {
	last := len(*p) - 1
	if last < 0 || len((*p)[last])+size > pageSize {
		*p = append(*p, make([]byte, 0, pageSize))
		last++
	}
	return &(*p)[last], uint32(last*pageSize + len((*p)[last]))
}

// at returns the rest of a page from an address.
func (p pages) at(address uint32) []byte { return p[address/pageSize][address%pageSize:] }
