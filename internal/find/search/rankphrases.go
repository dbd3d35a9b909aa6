package search

import (
	"context"
	"runtime"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
)

// After patience chunks were read in vain, the rest are read on several cores,
// a batch at a time.
const (
	patience    = 64
	phraseBatch = 2048
	maxReaders  = 8
)

// A phraseReader tells whether chunks have a query's phrases. It serves one goroutine.
type phraseReader struct {
	viewer viewer
	finder *finder
}

// rankPhrases fills the shortlist with chunks that have every phrase. The index
// finds those with the phrases' words, and only one that would win is read.
func (r *reading) rankPhrases(ctx context.Context, p *shortlist) error {
	terms, needed := slices.Clone(r.terms), r.phrasePairs()
	readers := []*phraseReader{{finder: newFinder(r)}}
	var batch []place
	size, inVain := 1, 0
	for chunk := r.nextQuoted(terms, 0); chunk < maxChunks; {
		for batch = batch[:0]; chunk < maxChunks && len(batch) < size; chunk = r.nextQuoted(terms, chunk+1) {
			if !needed.mayBeIn(r.index.pairs[chunk]) {
				continue
			}
			var score int64
			for i := range terms {
				score += terms[i].scoreAt(chunk)
			}
			if p.admits(chunk, score) {
				batch = append(batch, place{chunk: chunk, score: score})
			}
		}
		if err := r.readPhrases(ctx, readers, batch); err != nil {
			return err
		}
		for _, c := range batch {
			if c.score == 0 {
				inVain++
			} else if c.score > p.bar {
				p.add(c.chunk, c.score)
			}
		}
		if inVain >= patience && size == 1 {
			size = phraseBatch
			for len(readers) < min(runtime.GOMAXPROCS(0), maxReaders) {
				readers = append(readers, &phraseReader{finder: newFinder(r)})
			}
		}
	}
	return ctx.Err()
}

// readPhrases takes the score from each candidate that lacks a phrase.
func (r *reading) readPhrases(ctx context.Context, readers []*phraseReader, batch []place) error {
	return parallel.For(len(readers), func(n int) error {
		reader := readers[n]
		for i := len(batch) * n / len(readers); i < len(batch)*(n+1)/len(readers) && ctx.Err() == nil; i++ {
			fields, _ := reader.viewer.view(r.index.object(batch[i].chunk))
			if reader.finder.lacking(fields) >= 0 {
				batch[i].score = 0
			}
		}
		return ctx.Err()
	})
}

// nextQuoted returns the first chunk at or after from that has every quoted unit,
// or maxChunks. It moves the terms' lists no further than that.
func (r *reading) nextQuoted(terms []term, from int) int {
	next := func(word int) int {
		t := &terms[word]
		if t.list = t.list.from(from); len(t.list) == 0 {
			return maxChunks
		}
		return t.list[0].chunk()
	}
	for settled := false; !settled; {
		settled = true
		for i := range r.units {
			u := &r.units[i]
			if !u.quoted {
				continue
			}
			earliest := next(u.whole)
			if len(u.parts) > 0 && u.partsDo != never {
				inParts := from
				for _, part := range u.parts {
					inParts = max(inParts, next(part))
				}
				earliest = min(earliest, inParts)
			}
			if earliest == maxChunks {
				return maxChunks
			}
			if earliest > from {
				from, settled = earliest, false
			}
		}
	}
	return from
}
