package search

import (
	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A worker reads chunks in ascending order and logs their postings.
type worker struct {
	words   *vocabulary
	cutter  analysis.Cutter
	lexer   analysis.Lexer
	stemmer *analysis.Stemmer
	logs    *[shardCount]postingLog
	paths   map[string]string // so that a document's chunks share one string
	counts  termCounts        // of the current chunk

	short *shortMemo // most runs are short words
	runs  memo       // nearly all the others are repeats
	parts memo       // and so are most parts and grams of the rest
}

// newWorker returns a worker for about size bytes of text. Its memos are in
// proportion to that, so that more cores take no more memory.
func newWorker(words *vocabulary, size int) *worker {
	return &worker{
		words:   words,
		stemmer: analysis.NewStemmer(words.index.language),
		logs:    new([shardCount]postingLog),
		paths:   make(map[string]string),
		counts:  termCounts{slots: make([]uint32, countSlots)},
		short:   new(shortMemo),
		runs:    newMemo(size / 6),
		parts:   newMemo(size / 64),
	}
}

// read logs a chunk's postings, and returns its path and its length: the number
// of its atoms that are no stop words.
func (w *worker) read(chunk int, object image.Object) (path string, length uint64) {
	source, labelWeight := document.Describe(object), w.words.index.rules.labelWeight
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
	total := 0
	for at := 0; at < len(text); {
		var runs []analysis.Run
		runs, at = w.cutter.Next(text, at)
		runs, length := w.countShort(text, runs, weight)
		total += length + w.countRest(text, runs, weight)
	}
	return uint64(total) * uint64(weight)
}

// countShort counts the runs that w.short knows, and returns the others.
func (w *worker) countShort(text []byte, runs []analysis.Run, weight uint32) (rest []analysis.Run, length int) {
	var ids [analysis.MaxRuns]termID
	known, unknown := 0, 0
	for _, r := range runs {
		key := shortKey(text, r)
		slot := w.short.slot(key)
		ids[known], runs[unknown] = slot.id, r
		hit := 0 // summed, not branched on, because it cannot be predicted
		if slot.key == key {
			hit = 1
		}
		known, unknown = known+hit, unknown+1-hit
	}
	for _, id := range ids[:known] {
		w.counts.add(id, weight)
		length += id.length()
	}
	return runs[:unknown], length
}

// countRest counts any runs, and returns their length.
func (w *worker) countRest(text []byte, runs []analysis.Run, weight uint32) (total int) {
	var hashes [analysis.MaxRuns]uint64
	for i, r := range runs {
		hashes[i] = hashOf(text[r.Start:r.End])
	}
	w.runs.prefetch(hashes[:len(runs)])
	for i, r := range runs {
		terms, length, known := w.runs.get(text[r.Start:r.End], hashes[i])
		if !known {
			length = w.analyze(text[r.Start:r.End], hashes[i], weight)
		}
		if terms.isSingle() {
			w.short.add(shortKey(text, r), terms.first())
		}
		for ; len(terms) > 0; terms = terms.rest() {
			w.counts.add(terms.first(), weight)
		}
		total += length
	}
	return total
}

// analyze counts a run the long way, and remembers it.
func (w *worker) analyze(run []byte, hash uint64, weight uint32) (length int) {
	terms := make([]termID, 0, maxMemoTerms+1) // one more shows that there are too many
	w.lexer.RunTokens(run, analysis.Run{End: len(run)}, func(t analysis.Token) {
		var id termID
		if t.End-t.Start == len(run) {
			id = w.words.intern(w.stemmer.Term(t.Word))
		} else {
			id = w.partID(t.Word)
		}
		w.counts.add(id, weight)
		if t.Atom {
			length += id.length()
		}
		if len(terms) < cap(terms) {
			terms = append(terms, id)
		}
	})
	w.runs.add(run, hash, terms, length)
	return length
}

func (w *worker) partID(word []byte) termID {
	hash := hashOf(word)
	if terms, _, known := w.parts.get(word, hash); known {
		return terms.first()
	}
	id := w.words.intern(w.stemmer.Term(word))
	w.parts.add(word, hash, []termID{id}, 0)
	return id
}
