package prose

import (
	"hash/maphash"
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
	for i, u := range c.then {
		key := u.key()
		places := index.places[key]
		if c.places[i] = -1; len(places) >= counts[key] && index.units[places[passed[key]]].hasTargetsOf(u) {
			c.places[i] = places[passed[key]]
		}
		passed[key]++
	}
	reordered := c.reordered(counts)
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

// In returns the changes that share a byte with a span of the earlier version.
func (c *Comparison) In(s Span) []Change {
	rest := c.changes[sort.Search(len(c.changes), func(i int) bool { return c.changes[i].End > s.Start }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Start >= s.End })]
}
