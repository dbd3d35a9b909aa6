package search

import "encoding/binary"

// A postingLog holds what one worker found for one shard, in the order of the
// chunks. An entry takes about three bytes, as varints: the step from the last
// chunk, with a low bit that says whether tf is above 1; the term; and such a tf.
type postingLog struct {
	pages     pages
	lastChunk int
}

type logEntry struct {
	chunk    int
	term, tf uint32 // the term by its number in the shard
}

func (l *postingLog) add(e logEntry) {
	page, _ := l.pages.reserve(3 * binary.MaxVarintLen32)
	step := uint64(e.chunk-l.lastChunk) << 1
	l.lastChunk = e.chunk
	if e.tf > 1 {
		step |= 1
	}
	b := binary.AppendUvarint(binary.AppendUvarint(*page, step), uint64(e.term))
	if e.tf > 1 {
		b = binary.AppendUvarint(b, uint64(e.tf))
	}
	*page = b
}

func (l *postingLog) all(yield func(logEntry) bool) {
	var e logEntry
	for _, page := range l.pages {
		for at := 0; at < len(page); {
			var step uint32
			step, at = uvarint(page, at)
			e.chunk += int(step >> 1)
			e.term, at = uvarint(page, at)
			if e.tf = 1; step&1 != 0 {
				e.tf, at = uvarint(page, at)
			}
			if !yield(e) {
				return
			}
		}
	}
}

// uvarint is binary.Uvarint for trusted bytes, small enough to be inlined.
func uvarint(b []byte, at int) (value uint32, next int) {
	for shift := 0; ; shift += 7 {
		c := b[at]
		at++
		value |= uint32(c&0x7F) << (shift & 31)
		if c < 0x80 {
			return value, at
		}
	}
}
