package search

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A shortlist keeps the best chunks under a path, and of identical ones the
// best. Ties go to the lower chunk, and so to the lower object id. From one
// restart to the next, chunks must be offered in ascending order.
type shortlist struct {
	index  *Index
	path   string
	limit  int
	barred func(chunk int) bool // may be nil
	places []place              // best first
	bar    int64                // the score that a chunk must beat
}

type place struct {
	chunk, original int
	score           int64
}

func (a place) beats(b place) bool {
	return a.score > b.score || a.score == b.score && a.chunk < b.chunk
}

// restart lets lower chunks be offered again, which may win a tie.
func (p *shortlist) restart() {
	if len(p.places) == p.limit {
		p.bar = p.places[p.limit-1].score - 1
	}
}

func (p *shortlist) admits(chunk int, score int64) bool {
	return score > p.bar && (p.path == "" || document.Under(p.index.paths[chunk], p.path)) && (p.barred == nil || !p.barred(chunk))
}

// add places a chunk that the shortlist admits.
func (p *shortlist) add(chunk int, score int64) {
	entry := place{chunk, p.index.original(chunk), score}
	// The place to give up: that of a copy, else a new one, else the last.
	i := slices.IndexFunc(p.places, func(other place) bool { return other.original == entry.original })
	if i < 0 {
		if len(p.places) < p.limit {
			p.places = append(p.places, place{})
		}
		i = len(p.places) - 1
	}
	if !entry.beats(p.places[i]) {
		return
	}
	for ; i > 0 && entry.beats(p.places[i-1]); i-- {
		p.places[i] = p.places[i-1]
	}
	p.places[i] = entry
	if len(p.places) < p.limit {
		return
	}
	last := p.places[p.limit-1]
	if p.bar = last.score; last.chunk > chunk {
		p.bar-- // it came before the restart, and chunks yet to come may win a tie with it
	}
}
