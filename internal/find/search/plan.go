package search

import "github.com/knolomcp/knolo-mcp/image"

// A Plan is what a receipt keeps of a search, as plan.ranked. It has its own
// mount's counts and the sum of all, so that a record grows no faster than the
// mounts. A plan that release 0.1 stored has every mount's counts, and no Pool.
type Plan struct {
	Version      int      `json:"version"`
	Unicode      string   `json:"unicode"`
	Alternatives []string `json:"alternatives,omitempty"`
	Path         string   `json:"path,omitempty"`
	Brief        bool     `json:"brief,omitempty"`
	Newest       bool     `json:"newest,omitempty"` // the caller chose its hits from these by date
	Relaxed      bool     `json:"relaxed"`          // no chunk had the phrases, so their words were searched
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

// Share returns what the receipt of one source keeps of a whole search's plan.
func (p Plan) Share(source int) Plan {
	p.Mounts = p.Mounts[source : source+1]
	return p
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
	sum := sumOf(p.Mounts, len(p.Words))
	pool := &pooled{make([]int64, len(p.Words)), make([]int64, len(p.Words))}
	for i, count := range sum.Counts {
		pool.counts[i], pool.rarities[i] = int64(count), rarity(int64(count), int64(sum.Chunks))
		if count == 0 && sum.Near != nil {
			pool.rarities[i] = max(1, rarity(int64(sum.Near[i]), int64(sum.Chunks))/nearShare)
		}
	}
	return pool
}
