package search

import (
	"math/bits"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/analysis"
	"github.com/knolomcp/knolo-mcp/internal/document"
)

// A worker reads chunks in ascending order and logs their postings.
type worker struct {
	words   *vocabulary
	lexer   analysis.Lexer
	stemmer *analysis.Stemmer
	logs    *[shardCount]postingLog
	paths   map[string]string // so that a document's chunks share one string
	cache   []cachedRun       // by hash; a newer run replaces an older
	counts  termCounts        // of the current chunk
}

// A cachedRun is the outcome of analyzing a run, in one cache line. Most runs
// are repeats, and cost no more than finding theirs.
type cachedRun struct {
	text     [33]byte
	textLen  uint8
	length   uint8 // what the run adds to a chunk's length
	termsLen uint8
	terms    [7]termID
}

// newWorker returns a worker for about size bytes of text. Its cache is at most
// a sixteenth of that, so that more cores take no more memory.
func newWorker(words *vocabulary, size int) *worker {
	entries := min(max(size/(16*64), 1<<8), 1<<16)
	return &worker{
		words:   words,
		stemmer: analysis.NewStemmer(words.index.language),
		logs:    new([shardCount]postingLog),
		paths:   make(map[string]string),
		cache:   make([]cachedRun, 1<<(bits.Len(uint(entries))-1)),
		counts:  termCounts{slots: make([]uint32, 1<<10)},
	}
}

// read logs a chunk's postings, and returns its path and its length: the number
// of its atoms that are no stop words.
func (w *worker) read(chunk int, object image.Object) (path string, length uint64) {
	source := document.Describe(object)
	length = w.count(object.Bytes, 1) +
		w.count([]byte(source.Heading), labelWeight) +
		w.count([]byte(source.Path), labelWeight)
	for _, c := range w.counts.entries {
		w.logs[c.id.shard()].add(logEntry{chunk, c.id.number(), c.tf})
	}
	w.counts.reset()

	path, known := w.paths[source.Path]
	if !known {
		path = source.Path
		w.paths[path] = path
	}
	return path, length
}

// count adds the terms of one field, and returns its weighted length.
func (w *worker) count(text []byte, weight uint32) uint64 {
	length := 0
	for start, end := analysis.NextRun(text, 0); start < end; start, end = analysis.NextRun(text, end) {
		run := text[start:end]
		cached := &w.cache[hashOf(run)&uint64(len(w.cache)-1)]
		if string(cached.text[:cached.textLen]) != string(run) {
			length += w.analyze(run, weight, cached)
			continue
		}
		length += int(cached.length)
		for _, id := range cached.terms[:cached.termsLen] {
			w.counts.add(id, weight)
		}
	}
	return uint64(length) * uint64(weight)
}

// analyze counts a run the long way, and keeps the outcome in slot if it fits.
func (w *worker) analyze(run []byte, weight uint32, slot *cachedRun) (length int) {
	var outcome cachedRun
	tokens := 0
	w.lexer.Tokens(run, func(t analysis.Token) {
		id := w.words.idOf(t.Word, w.stemmer)
		w.counts.add(id, weight)
		if t.Atom && !id.isStop() {
			length++
		}
		if tokens < len(outcome.terms) {
			outcome.terms[tokens] = id
		}
		tokens++
	})
	if tokens <= len(outcome.terms) && len(run) <= len(outcome.text) {
		outcome.textLen = uint8(copy(outcome.text[:], run))
		outcome.length, outcome.termsLen = uint8(length), uint8(tokens)
		*slot = outcome
	}
	return length
}

// termCounts sums tf by term for one chunk, in a table that stays in the
// nearest cache, as an array over the whole vocabulary would not.
type termCounts struct {
	entries []termCount
	slots   []uint32 // open addressing: an index in entries, plus one
}

type termCount struct {
	id       termID
	tf, slot uint32
}

func (c *termCounts) add(id termID, tf uint32) {
	mask := uint32(len(c.slots) - 1)
	slot := uint32(uint64(id)*0x9E3779B97F4A7C15>>32) & mask
	for ; c.slots[slot] != 0; slot = (slot + 1) & mask {
		if entry := &c.entries[c.slots[slot]-1]; entry.id == id {
			entry.tf += tf
			return
		}
	}
	c.entries = append(c.entries, termCount{id, tf, slot})
	c.slots[slot] = uint32(len(c.entries))
	if 2*len(c.entries) > len(c.slots) {
		c.grow()
	}
}

func (c *termCounts) grow() {
	entries := c.entries
	c.entries, c.slots = make([]termCount, 0, len(c.slots)+1), make([]uint32, 2*len(c.slots))
	for _, entry := range entries {
		c.add(entry.id, entry.tf)
	}
}

func (c *termCounts) reset() {
	for _, entry := range c.entries {
		c.slots[entry.slot] = 0
	}
	c.entries = c.entries[:0]
}
