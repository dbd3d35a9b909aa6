package search

import "github.com/knolomcp/knolo-mcp/internal/find/analysis"

// A worker reads chunks of one language in ascending order and logs their postings.
type worker struct {
	words   *vocabulary
	cutter  analysis.Cutter
	lexer   analysis.Lexer
	stemmer *analysis.Stemmer
	logs    *[shardCount]postingLog
	counts  termCounts // of the current chunk
	pairs   stopPairs  // likewise

	// Of the runs that the cutter last gave: their stop words, and where among them
	// are those that countShort left.
	stops [analysis.MaxRuns]runStops
	left  [analysis.MaxRuns]uint8

	short *shortMemo // most runs are short words
	runs  memo       // nearly all the others are repeats
	parts memo       // and so are most parts and grams of the rest
}

// newWorker returns the worker for stretch n, of about size bytes of text. Its
// memos are in proportion to that, so that more cores take no more memory.
func newWorker(words *vocabulary, n, size int) *worker {
	return &worker{
		words:   words,
		stemmer: analysis.NewStemmer(words.part.language),
		logs:    &words.logs[n],
		counts:  termCounts{slots: make([]uint32, countSlots)},
		short:   new(shortMemo),
		runs:    newMemo(size / 6),
		parts:   newMemo(size / 64),
	}
}

// log turns what has been counted into a chunk's postings.
func (w *worker) log(chunk int) {
	for _, c := range w.counts.entries {
		w.logs[c.id.shard()].add(logEntry{chunk, c.id.number(), c.tf})
	}
	w.reset()
}

func (w *worker) reset() {
	w.counts.reset()
	w.pairs = 0
}

// languageOf returns the language of the text just counted. Detection costs more
// than indexing, so it is tried only if two different foreign stop words or more
// make up an eighth of the length, and only on the start of the text.
func (w *worker) languageOf(text []byte, length uint64) *analysis.Language {
	const sampleBytes = 512
	var distinct, foreign uint64
	for _, c := range w.counts.entries {
		distinct, foreign = distinct+c.id.foreign(), foreign+c.id.foreign()*uint64(c.tf)
	}
	if distinct < 2 || 8*foreign < length {
		return w.words.part.language
	}
	return analysis.DetectOr(w.words.part.language, text[:min(len(text), sampleBytes)])
}

// count adds the terms of one field, and returns its weighted length: the number
// of its atoms that are no stop words.
func (w *worker) count(text []byte, weight uint32) uint64 {
	total, before := 0, stopSet(0)
	for at := 0; at < len(text); {
		var runs []analysis.Run
		runs, at = w.cutter.Next(text, at)
		rest, length := w.countShort(text, runs, weight)
		total += length + w.countRest(text, rest, weight)
		before = w.pairs.add(before, w.stops[:len(runs)])
	}
	w.lexer.Addresses(text, func(t analysis.Token) { w.counts.add(w.intern(t), weight) })
	return uint64(total) * uint64(weight)
}

// countShort counts the runs that w.short knows, and returns the others.
func (w *worker) countShort(text []byte, runs []analysis.Run, weight uint32) (rest []analysis.Run, length int) {
	var ids [analysis.MaxRuns]termID
	known, unknown := 0, 0
	for i, r := range runs {
		key := shortKey(text, r)
		slot := w.short.slot(key)
		ids[known], runs[unknown] = slot.id, r
		w.stops[i], w.left[unknown] = runStops{own: slot.id.stops()}, uint8(i)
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
		var stops runStops
		if !known {
			length, stops.own = w.analyze(text[r.Start:r.End], hashes[i], weight)
		}
		single := terms.isSingle()
		if single && length == terms.first().length() { // which an emoji's is not
			w.short.add(shortKey(text, r), terms.first())
		}
		for ; len(terms) > 0; terms = terms.rest() {
			w.counts.add(terms.first(), weight)
			stops.own |= terms.first().stops()
		}
		if !single {
			w.pairs |= pairsOf(stops.own, stops.own)
		}
		if length == 0 { // it may be no word at all, such as a dash
			stops.through = ^stopSet(0)
		}
		w.stops[w.left[i]] = stops
		total += length
	}
	return total
}

// analyze counts a run the long way, and remembers it.
func (w *worker) analyze(run []byte, hash uint64, weight uint32) (length int, stops stopSet) {
	terms := make([]termID, 0, maxMemoTerms+1) // one more shows that there are too many
	w.lexer.RunTokens(run, analysis.Run{End: len(run)}, func(t analysis.Token) {
		var id termID
		if t.End-t.Start == len(run) || t.Kind == analysis.Whole {
			id = w.intern(t)
		} else {
			id = w.partID(t)
		}
		w.counts.add(id, weight)
		stops |= id.stops()
		if t.Atom {
			length += id.length()
		}
		if len(terms) < cap(terms) {
			terms = append(terms, id)
		}
	})
	w.runs.add(run, hash, terms, length)
	return length, stops
}

func (w *worker) intern(t analysis.Token) termID {
	return w.words.intern(w.stemmer.Term(t.Word), t.Kind == analysis.Word)
}

func (w *worker) partID(t analysis.Token) termID {
	hash := hashOf(t.Word)
	if terms, _, known := w.parts.get(t.Word, hash); known {
		return terms.first()
	}
	id := w.intern(t)
	w.parts.add(t.Word, hash, []termID{id}, 0)
	return id
}
