package kar

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

// MaxVisits bounds the sets that one call tries, over all its evaluations.
const MaxVisits = 1_000_000

// ErrTooManyVisits reports a search that its plan allows and MaxVisits does not.
// Any status for it would be one that Knolo does not give.
var ErrTooManyVisits = fmt.Errorf("the search would try more than %d sets of evidence; lower the plan's cardinalityBound or bounds.maxCoverVisits", MaxVisits)

// A candidate is an object of the pool.
type candidate struct {
	object int
	covers []need
}

// A need is one of the things that a frontier requires.
type need struct {
	frontier frontier
	index    int
}

// poolOf returns the objects that cover something, ascending.
func poolOf(p *plan, c closure) (pool []candidate) {
	seen := map[string]bool{}
	for _, object := range c.objects() {
		covers, signature := coversOf(p, c, object)
		if len(covers) == 0 || seen[signature] {
			continue
		}
		if p.profile == minimumCover {
			seen[signature] = true
		}
		pool = append(pool, candidate{object, covers})
	}
	return pool
}

// coversOf also returns the object's signature. Knolo escapes nothing in it, so
// objects that cover different needs can share one, and we must merge them too.
func coversOf(p *plan, c closure, object int) (covers []need, signature string) {
	var parts []string
	for _, f := range listedOrder {
		if !c.serves(object, f) {
			continue
		}
		if p.nonempty {
			covers, parts = append(covers, need{f, 0}), append(parts, f.String())
			continue
		}
		var asked []string
		for _, name := range c.offers(object, f) {
			if i, found := slices.BinarySearchFunc(p.requirements[f], name, jcs.Compare); found {
				covers, asked = append(covers, need{f, i}), append(asked, name)
			}
		}
		if asked != nil {
			parts = append(parts, f.String()+"="+strings.Join(asked, "+"))
		}
	}
	return covers, strings.Join(parts, "|")
}

// A tally follows what a set covers as candidates come and go.
type tally struct {
	times   [frontierCount][]int // how many candidates cover each need
	covered coverage
}

func newTally(p *plan) (t tally) {
	for f, required := range p.required {
		t.times[f] = make([]int, required)
	}
	return t
}

func (t *tally) add(c candidate) {
	for _, n := range c.covers {
		if t.times[n.frontier][n.index]++; t.times[n.frontier][n.index] == 1 {
			t.covered[n.frontier]++
		}
	}
}

func (t *tally) remove(c candidate) {
	for _, n := range c.covers {
		if t.times[n.frontier][n.index]--; t.times[n.frontier][n.index] == 0 {
			t.covered[n.frontier]--
		}
	}
}

// A choice is a set that passes.
type choice struct {
	set     []candidate
	covered coverage
	// redundancy is set only under the profile that ranks by it.
	redundancy *big.Rat
}

// A search visits the pool's subsets by size, and within a size in lexicographic order.
type search struct {
	plan    *plan
	pool    []candidate
	overlap *overlap
	// The visits that the plan and the call still allow.
	planLeft int
	callLeft *int

	set []candidate
	tally
	best     *choice
	exceeded bool
	err      error
}

// choose returns the status of the search, and with Satisfied the chosen set.
func choose(ctx context.Context, img *image.Image, p *plan, c closure, visitsLeft *int) (Status, choice, error) {
	s := &search{plan: p, pool: poolOf(p, c), overlap: newOverlap(img), planLeft: p.bounds.visits, callLeft: visitsLeft, tally: newTally(p)}
	for size := 0; size <= min(p.cardinality, len(s.pool)); size++ {
		if !s.extend(ctx, 0, size) || s.best != nil && p.profile == leastRedundant {
			break
		}
	}
	switch {
	case s.err != nil:
		return "", choice{}, s.err
	case s.exceeded:
		return SearchBoundExceeded, choice{}, nil
	case s.best == nil:
		return Unsatisfied, choice{}, nil
	}
	if p.profile == leastRedundant {
		s.best.redundancy = mean(s.overlap.best)
	}
	return Satisfied, *s.best, nil
}

// extend visits each way to add more candidates, from pool[from:], to the set.
// It reports whether the search goes on.
func (s *search) extend(ctx context.Context, from, more int) bool {
	if more == 0 {
		return s.visit(ctx)
	}
	for i := from; i+more <= len(s.pool); i++ {
		s.set = append(s.set, s.pool[i])
		s.add(s.pool[i])
		if !s.extend(ctx, i+1, more-1) {
			return false
		}
		s.remove(s.pool[i])
		s.set = s.set[:len(s.set)-1]
	}
	return true
}

func (s *search) visit(ctx context.Context) bool {
	switch {
	case s.planLeft == 0:
		s.exceeded = true
	case *s.callLeft == 0:
		s.err = ErrTooManyVisits
	default:
		s.err = ctx.Err()
	}
	if s.exceeded || s.err != nil {
		return false
	}
	s.planLeft--
	*s.callLeft--
	if !s.plan.passes(s.covered) {
		return true
	}
	if s.improves() {
		s.best = &choice{set: slices.Clone(s.set), covered: s.covered}
	}
	return s.plan.profile != minimumCover
}

// improves reports whether the set, which passes, is better than all before it.
func (s *search) improves() bool {
	if s.plan.profile == leastRedundant {
		return s.overlap.improves(s.set)
	}
	if s.best == nil {
		return true
	}
	for _, f := range [...]frontier{opposition, support, qualification, temporal, authority} {
		if s.covered[f] != s.best.covered[f] {
			return s.covered[f] > s.best.covered[f]
		}
	}
	return false
}
