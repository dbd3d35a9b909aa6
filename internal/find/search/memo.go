package search

import (
	"encoding/binary"
	"math"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A memo remembers the terms of short texts for one worker, so that each is
// analyzed and stemmed once. It has a fixed size and takes no more when full:
// frequent texts come early, which also packs them together in memory.
type memo struct {
	slots   []uint32 // open addressing: 24 bits of a record's offset, 8 of its hash
	records []byte   // each a header, the text, and four bytes a term
	free    int      // how many more records the slots take
	fetched uint32   // keeps the compiler from dropping prefetch's loads
}

// A record's header has a byte for each of these.
const (
	textSizeAt = iota
	termCountAt
	lengthAt
	memoHeader
)

const (
	maxMemoText  = 96
	maxMemoTerms = 24
)

// newMemo returns a memo of about size bytes, within the bounds that make sense.
func newMemo(size int) memo {
	size = min(max(size, 16<<10), 1<<24)
	slots := size / 20
	// Offset zero marks a free slot, so no record starts there.
	return memo{slots: make([]uint32, slots), records: make([]byte, 1, size-4*slots), free: slots * 3 / 4}
}

// home returns the first slot to probe for a hash.
func (m *memo) home(hash uint64) int { return int(hash >> 32 * uint64(len(m.slots)) >> 32) }

func (m *memo) next(slot int) int {
	if slot++; slot == len(m.slots) {
		return 0
	}
	return slot
}

// get returns a text's terms, and what it adds to a chunk's length.
func (m *memo) get(text []byte, hash uint64) (terms packedTerms, length int, ok bool) {
	for i := m.home(hash); m.slots[i] != 0; i = m.next(i) {
		if uint8(m.slots[i]) != uint8(hash) {
			continue
		}
		record := m.records[m.slots[i]>>8:]
		if end := memoHeader + int(record[textSizeAt]); string(record[memoHeader:end]) == string(text) {
			return record[end : end+4*int(record[termCountAt])], int(record[lengthAt]), true
		}
	}
	return nil, 0, false
}

// add remembers a text that is absent, if there is room.
func (m *memo) add(text []byte, hash uint64, terms []termID, length int) {
	size := memoHeader + len(text) + 4*len(terms)
	if m.free == 0 || len(m.records)+size > cap(m.records) || len(text) > maxMemoText || len(terms) > maxMemoTerms {
		return
	}
	i := m.home(hash)
	for m.slots[i] != 0 {
		i = m.next(i)
	}
	m.slots[i] = uint32(len(m.records))<<8 | uint32(uint8(hash))
	m.free--
	m.records = append(append(m.records, byte(len(text)), byte(len(terms)), byte(length)), text...)
	for _, id := range terms {
		m.records = binary.LittleEndian.AppendUint32(m.records, uint32(id))
	}
}

// prefetch brings what get will read into the processor's cache. Go has no
// instruction for that, but in a loop this short many loads are under way at
// once, where get would wait for each in turn.
func (m *memo) prefetch(hashes []uint64) {
	var sum uint32
	for _, hash := range hashes {
		sum += uint32(m.records[m.slots[m.home(hash)]>>8])
	}
	m.fetched = sum
}

type packedTerms []byte

func (p packedTerms) isSingle() bool    { return len(p) == 4 }
func (p packedTerms) first() termID     { return termID(binary.LittleEndian.Uint32(p)) }
func (p packedTerms) rest() packedTerms { return p[4:] }

// A shortMemo holds the latest runs that are one word of up to eight bytes.
// Most runs are, and their bytes make an integer that is both key and hash.
type shortMemo [1 << shortBits]shortSlot

const shortBits = 13

type shortSlot struct {
	key uint64 // zero if free
	id  termID
}

// notShort is the key of every other run. No run has the byte 1.
const notShort = 1

func shortKey(text []byte, r analysis.Run) uint64 {
	if r.Start+8 > len(text) {
		return notShort
	}
	size := r.End - r.Start
	key := binary.LittleEndian.Uint64(text[r.Start:]) & (math.MaxUint64 >> ((64 - 8*size) & 63))
	if size > 8 {
		key = notShort
	}
	return key
}

func (m *shortMemo) slot(key uint64) *shortSlot { return &m[key*goldenRatio>>(64-shortBits)] }

func (m *shortMemo) add(key uint64, id termID) {
	if key != notShort {
		*m.slot(key) = shortSlot{key, id}
	}
}
