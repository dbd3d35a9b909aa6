package search

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
)

// A cursor moves forward through one term's postings.
type cursor struct {
	term
	reach int64 // the most that this term and all before it add to a score
}

// rankWords fills the shortlist by MaxScore. Terms are ordered by the most that
// they can add. Those that together cannot beat the bar bring in no candidate:
// they are only looked up, and only while the candidate can still win. The rest
// are summed a window of chunks at a time.
func (r *reading) rankWords(ctx context.Context, p *shortlist) error {
	cursors := r.cursors()
	if len(cursors) == 0 {
		return ctx.Err()
	}
	var w window
	for weak := 0; ; {
		if err := ctx.Err(); err != nil {
			return err
		}
		for weak < len(cursors) && cursors[weak].reach <= p.bar {
			weak++
		}
		if !w.sum(cursors[weak:]) {
			return nil
		}
		w.drain(cursors[:weak], p)
	}
}

func (r *reading) cursors() []cursor {
	cursors := make([]cursor, 0, len(r.terms))
	for _, t := range r.terms {
		if t.weight > 0 && len(t.list) > 0 {
			cursors = append(cursors, cursor{t, t.weight * t.peak})
		}
	}
	slices.SortFunc(cursors, func(a, b cursor) int { return cmp.Compare(a.reach, b.reach) })
	for i := 1; i < len(cursors); i++ {
		cursors[i].reach += cursors[i-1].reach
	}
	return cursors
}

const windowSize = 2048

// A window holds partial scores for consecutive chunks.
type window struct {
	first  int
	scores [windowSize]int64
	scored [windowSize / 64]uint64 // one bit a chunk
}

// sum moves the window to the cursors' next chunk and adds up their postings in
// it. It reports whether there were any.
func (w *window) sum(cursors []cursor) bool {
	w.first = maxChunks
	for i := range cursors {
		if list := cursors[i].list; len(list) > 0 {
			w.first = min(w.first, list[0].chunk())
		}
	}
	for i := range cursors {
		list, weight, n := cursors[i].list, cursors[i].weight, 0
		for ; n < len(list); n++ {
			at := uint(list[n].chunk() - w.first)
			if at >= windowSize {
				break
			}
			w.scores[at] += weight * list[n].impact()
			w.scored[at/64] |= 1 << (at % 64)
		}
		cursors[i].list = list[n:]
	}
	return w.first < maxChunks
}

// drain completes the window's scores from the weak cursors, offers them to the
// shortlist, and leaves the window empty.
func (w *window) drain(weak []cursor, p *shortlist) {
	for i, set := range &w.scored {
		for ; set != 0; set &= set - 1 {
			at := i*64 + bits.TrailingZeros64(set)
			chunk, score := w.first+at, w.scores[at]
			w.scores[at] = 0
			for n := len(weak) - 1; n >= 0 && score+weak[n].reach > p.bar; n-- {
				score += weak[n].scoreAt(chunk)
			}
			if score > p.bar && p.admits(chunk, score) { // most fail the first test, and need no call
				p.add(chunk, score)
			}
		}
	}
	clear(w.scored[:])
}

// scoreAt moves the term's list up to a chunk, and returns what it adds there.
func (t *term) scoreAt(chunk int) int64 {
	// The chunk is mostly within a few steps, which are quicker than a search.
	const steps = 8
	list, target := t.list, newPosting(chunk, 0)
	if len(list) > steps && list[steps] >= target {
		behind := 0
		for _, p := range list[:steps] {
			behind += int((uint64(p) - uint64(target)) >> 63)
		}
		t.list = list[behind:]
	} else {
		t.list = list.from(chunk)
	}
	if t.list.startsAt(chunk) {
		return t.weight * t.list[0].impact()
	}
	return 0
}
