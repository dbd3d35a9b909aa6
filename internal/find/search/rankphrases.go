package search

import (
	"context"
	"runtime"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
)

// After patience chunks were read in vain, the rest go through sieves first, on
// several cores and a batch at a time.
const (
	patience   = 64
	sieveBatch = 2048
	maxSieves  = 8
)

// rankPhrases fills the shortlist with chunks that have every phrase. The index
// finds those with the phrases' words, and only one that would win is read.
func (r *reading) rankPhrases(ctx context.Context, p *shortlist) error {
	var (
		f, v, terms = newFinder(r), viewer{rules: r.rules}, slices.Clone(r.terms)
		needed      = r.phrasePairs()
		batch       []place
		size        = 1
		sieves      []*sieve
		inVain      int
	)
	for chunk := r.nextQuoted(terms, 0); chunk < maxChunks; {
		if err := ctx.Err(); err != nil {
			return err
		}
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
		if err := r.sift(ctx, sieves, batch); err != nil {
			return err
		}
		for _, c := range batch {
			if c.score <= p.bar || ctx.Err() != nil {
				continue
			}
			fields, _ := v.view(r.index.object(c.chunk))
			lacking := f.lacking(fields)
			if lacking < 0 {
				p.add(c.chunk, c.score)
			} else if inVain++; inVain == patience {
				size = sieveBatch
				for range min(runtime.GOMAXPROCS(0), maxSieves) {
					sieves = append(sieves, newSieve(r, lacking))
				}
			}
		}
	}
	return ctx.Err()
}

// sift takes the score from each candidate that a sieve rules out.
func (r *reading) sift(ctx context.Context, sieves []*sieve, batch []place) error {
	if len(sieves) == 0 {
		return nil
	}
	return parallel.For(len(sieves), func(n int) error {
		s := sieves[n]
		for i := len(batch) * n / len(sieves); i < len(batch)*(n+1)/len(sieves) && ctx.Err() == nil; i++ {
			if fields, _ := s.viewer.view(r.index.object(batch[i].chunk)); !slices.ContainsFunc(fields[:], s.passes) {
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
