package prose

import (
	"hash/maphash"
	"math"
	"slices"
	"sort"
)

var seed = maphash.MakeSeed()

// key is the same for the same words in the same context. It has 64 bits and a
// seed that no author knows, so that a match by chance is out of reach.
func (u *Unit) key() uint64 { return u.keyOf(u.words) }

func (u *Unit) keyOf(words string) uint64 {
	var within uint64
	if u.context != nil {
		within = u.context.key
	}
	return maphash.Comparable(seed, struct {
		within uint64
		words  string
	}{within, words})
}

func (u *Unit) targets() (targets []string) {
	for _, s := range overlapping(u.text.targets, u.Span) {
		targets = append(targets, string(u.text.Bytes[s.Start:s.End]))
	}
	return targets
}

// An Index holds the units of a document's present version.
type Index struct {
	units  []*Unit
	places map[uint64][]int
}

// NewIndex takes a document, or the several texts that have no path. It takes none for a document that is gone.
func NewIndex(texts ...*Text) *Index {
	index := &Index{places: map[uint64][]int{}}
	for _, t := range texts {
		index.units = append(index.units, t.units()...)
	}
	for i, u := range index.units {
		index.places[u.key()] = append(index.places[u.key()], i)
	}
	return index
}

// A Comparison is what became of an earlier version's units.
type Comparison struct {
	now     *Index
	then    []*Unit
	places  []int // of each in the present version, or -1
	changes []Change
	// added are the present units that the earlier version lacks. They are found on demand.
	added []int
}

// A Change is a unit that no longer stands as it did.
type Change struct {
	Span
	of        *Comparison
	unit      int
	reordered bool
}

// Compare looks for each unit of an earlier version in its own context, in time that
// is linear in their number. If the same words stood there twice and now stand there
// once, both have changed, since either may be the one that was corrected.
func (index *Index) Compare(then *Text) *Comparison {
	c := &Comparison{now: index, then: then.units()}
	counts, passed := map[uint64]int{}, map[uint64]int{}
	for _, u := range c.then {
		counts[u.key()]++
	}
	c.places = make([]int, len(c.then))
	ordered := map[int][]int{} // by sequence
	for i, u := range c.then {
		key := u.key()
		places := index.places[key]
		if c.places[i] = -1; len(places) >= counts[key] && index.units[places[passed[key]]].hasTargetsOf(u) {
			c.places[i] = places[passed[key]]
		}
		passed[key]++
		if c.places[i] >= 0 && u.sequence > 0 && len(places) == counts[key] {
			ordered[u.sequence] = append(ordered[u.sequence], i)
		}
	}
	reordered := map[int]bool{}
	for _, units := range ordered {
		c.findReordered(units, reordered)
	}
	c.findSwapped(reordered)
	for i, u := range c.then {
		if c.places[i] < 0 || reordered[i] {
			c.changes = append(c.changes, Change{u.Span, c, i, reordered[i]})
		}
	}
	return c
}

// hasTargetsOf lets words become a link, and no link lead elsewhere.
func (u *Unit) hasTargetsOf(earlier *Unit) bool {
	have := u.targets()
	for _, target := range earlier.targets() {
		i := slices.Index(have, target)
		if i < 0 {
			return false
		}
		have = have[i+1:]
	}
	return true
}

// findReordered marks each unit of a sequence that another has passed.
func (c *Comparison) findReordered(units []int, reordered map[int]bool) {
	highest, lowest := -1, math.MaxInt
	for _, i := range units {
		if highest = max(highest, c.places[i]); highest > c.places[i] {
			reordered[i] = true
		}
	}
	for _, i := range slices.Backward(units) {
		if lowest = min(lowest, c.places[i]); lowest < c.places[i] {
			reordered[i] = true
		}
	}
}

// findSwapped marks the neighbours that now come the other way round, since
// paragraphs and bullets may be steps too. What a moved one only passes is spared.
func (c *Comparison) findSwapped(reordered map[int]bool) {
	previous := map[*context]int{}
	for i, u := range c.then {
		if !u.mayBeStep || c.places[i] < 0 || len(c.now.places[u.key()]) > 1 {
			continue
		}
		if before, found := previous[u.context]; found && c.places[before] > c.places[i] {
			reordered[before], reordered[i] = true, true
		}
		previous[u.context] = i
	}
}

// In returns the changes that share a byte with a span of the earlier version.
func (c *Comparison) In(s Span) []Change {
	rest := c.changes[sort.Search(len(c.changes), func(i int) bool { return c.changes[i].End > s.Start }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Start >= s.End })]
}
