package search

import (
	"reflect"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A Plan is what a receipt keeps of a search, as plan.ranked. With the query and
// the limit, it gives one image's hits again without the other images.
//
// In version 1 every receipt has the counts of every mount. Since version 2 it
// has its own and their sum, so that a record grows no faster than the mounts.
type Plan struct {
	Version      int      `json:"version"`
	Unicode      string   `json:"unicode"`
	Alternatives []string `json:"alternatives,omitempty"`
	Path         string   `json:"path,omitempty"`
	Brief        bool     `json:"brief,omitempty"`
	Relaxed      bool     `json:"relaxed"` // no chunk had the phrases, so their words were searched
	Words        []string `json:"words"`
	Unmatched    []string `json:"unmatched,omitempty"`
	Pool         *Pool    `json:"pool,omitempty"`
	Mounts       []Counts `json:"mounts"`
}

// Counts are one mount's share in a search.
type Counts struct {
	ImageID   string       `json:"imageId"`
	StateRoot image.Digest `json:"stateRoot"`
	Chunks    int          `json:"chunks"`
	Counts    []int        `json:"counts"`         // for each of the plan's words, the chunks that have it
	Near      []int        `json:"near,omitempty"` // and those that have a term which stands in for it
	NearTerms []NearTerm   `json:"nearTerms,omitempty"`
	// Others is how many of the mount's last hits came in because one document
	// would have filled the merged list.
	Others int `json:"others,omitempty"`
}

// A Pool is the sum of all the mounts' counts.
type Pool struct {
	Mounts int   `json:"mounts"`
	Chunks int   `json:"chunks"`
	Counts []int `json:"counts"`
	Near   []int `json:"near,omitempty"`
}

// SameUnicode reports whether the plan was made with this build's character
// tables. If not, a replay that gives other hits proves nothing.
func (p *Plan) SameUnicode() bool { return p.Unicode == analysis.UnicodeVersion() }

// Share returns what the receipt of one source keeps of a whole search's plan.
func (p Plan) Share(source int) Plan {
	if p.Pool != nil {
		p.Mounts = p.Mounts[source : source+1]
	}
	return p
}

// IsWhole reports whether the plan has the counts of every mount searched.
func (p *Plan) IsWhole() bool { return p.Pool == nil || p.Pool.Mounts == len(p.Mounts) }

// Join undoes [Plan.Share] for the plans of all of a search's receipts, of which
// there is at least one. It fails with ErrMismatch unless they belong together.
func Join(shares []Plan) (Plan, error) {
	whole := shares[0]
	whole.Mounts = nil
	var mounts []Counts
	for _, share := range shares {
		mounts = append(mounts, share.Mounts...)
		if share.Mounts = nil; !reflect.DeepEqual(share, whole) {
			return Plan{}, mismatch("its entry's receipts are of different searches")
		}
	}
	whole.Mounts = mounts
	if whole.Pool == nil || len(mounts) != len(shares) || !whole.IsWhole() {
		return Plan{}, mismatch("it pools other mounts than its entry has receipts for")
	}
	return whole, whole.checkPossible()
}

// checkPossible checks the counts without an image.
func (p *Plan) checkPossible() error {
	words := len(p.Words)
	for _, c := range p.Mounts {
		if c.Chunks >= maxChunks || !possible(c.Chunks, c.Counts, c.Near, words) {
			return mismatch("its counts for mount %q are those of no image", c.ImageID)
		}
	}
	if rankers[p.Version].sharedPlan != (p.Pool != nil) {
		return mismatch("its keys are not those of version %d", p.Version)
	}
	if p.Pool == nil {
		return nil
	}
	pool, own := *p.Pool, sumOf(p.Mounts, words)
	if pool.Mounts < own.Mounts || pool.Mounts > maxChunks || pool.Chunks/maxChunks > pool.Mounts || !possible(pool.Chunks, pool.Counts, pool.Near, words) ||
		pool.Chunks < own.Chunks || exceeds(own.Counts, pool.Counts) || exceeds(own.Near, pool.Near) || p.IsWhole() && !reflect.DeepEqual(pool, own) {
		return mismatch("its pool is not the sum of its mounts' counts")
	}
	return nil
}

func possible(chunks int, counts, near []int, words int) bool {
	return len(counts) == words && (near == nil || len(near) == words) && chunks >= 0 &&
		!slices.ContainsFunc(slices.Concat(counts, near), func(count int) bool { return count < 0 || count > chunks })
}

// exceeds reports whether any of a is greater than its place in b.
func exceeds(a, b []int) bool {
	for i, n := range a {
		if i >= len(b) || n > b[i] {
			return true
		}
	}
	return false
}

func (s *sourceReading) counts(imageID string) Counts {
	c := Counts{ImageID: imageID, StateRoot: s.index.img.StateRoot(), Chunks: len(s.index.objects), Counts: make([]int, len(s.readings[0].terms))}
	for _, r := range s.readings {
		for i, t := range r.terms {
			c.Counts[i] += len(t.list)
		}
	}
	return c
}

func sumOf(mounts []Counts, words int) Pool {
	sum := Pool{Mounts: len(mounts), Counts: make([]int, words)}
	for _, mount := range mounts {
		sum.Chunks += mount.Chunks
		for i, count := range mount.Counts {
			sum.Counts[i] += count
		}
		if mount.Near != nil && sum.Near == nil {
			sum.Near = make([]int, words)
		}
		for i, count := range mount.Near {
			sum.Near[i] += count
		}
	}
	return sum
}

// pooled is each word's count and rarity over all the mounts, which puts the
// scores of a small mount and a large one on one scale.
type pooled struct{ counts, rarities []int64 }

// nearShare divides the rarity of near terms, which are only a guess.
const nearShare = 2

func (p *Plan) pool() *pooled {
	sum := p.Pool
	if sum == nil {
		sum = new(sumOf(p.Mounts, len(p.Words)))
	}
	pool := &pooled{make([]int64, len(p.Words)), make([]int64, len(p.Words))}
	for i, count := range sum.Counts {
		pool.counts[i], pool.rarities[i] = int64(count), rarity(int64(count), int64(sum.Chunks))
		if count == 0 && sum.Near != nil {
			pool.rarities[i] = max(1, rarity(int64(sum.Near[i]), int64(sum.Chunks))/nearShare)
		}
	}
	return pool
}
