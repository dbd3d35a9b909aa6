package prose

import (
	"slices"
	"strings"
)

// A Revision is a change as people are told of it.
type Revision struct {
	Then Reading
	// Now is nil if nothing like the unit stands in the document.
	Now *Reading
	// Reordered says that the words are the same, and come at another place among their neighbours.
	Reordered bool
}

// A Reading is a unit as a reader sees it.
type Reading struct {
	// Under is the headings, leading words and items that it stands under.
	Under []string
	// Header is nil unless it is a row of a table that has one.
	Header []string
	// Cells has one string, unless IsRow.
	Cells  []string
	IsRow  bool
	Struck bool
}

// Revision finds what stands in the place of a change's unit.
func (ch Change) Revision() Revision {
	c, then := ch.of, ch.of.then[ch.unit]
	var now *Unit
	if ch.reordered {
		now = c.now.units[c.places[ch.unit]]
	} else {
		now = c.successorOf(ch.unit)
	}
	if now == nil {
		return Revision{Then: then.reading(false)}
	}
	showTargets := !now.hasTargetsOf(then)
	return Revision{then.reading(showTargets), new(now.reading(showTargets)), ch.reordered}
}

// successorOf returns the likeliest of the units that are new, or nil. One that
// the earlier version had too is never it, however alike they are.
func (c *Comparison) successorOf(unit int) (best *Unit) {
	const (
		reach      = 2000 // new units on either side of its place
		leastAlike = 0.45
		samePlace  = 0.3
		sameKind   = 0.1
		struckOut  = 0.55
	)
	then, expected := c.then[unit], unit
	for before := unit - 1; before >= 0; before-- {
		if c.places[before] >= 0 {
			expected = c.places[before] + unit - before
			break
		}
	}
	added := c.addedUnits()
	middle, _ := slices.BinarySearch(added, expected)
	wanted, bestScore := gramsOf(then.words), leastAlike
	for _, i := range added[max(middle-reach, 0):min(middle+reach, len(added))] {
		u := c.now.units[i]
		score := likeness(wanted, gramsOf(u.words))
		if score > 0 && i == expected {
			score += samePlace
		}
		if u.sharesContext(then) {
			score += sameKind
		}
		if strings.HasPrefix(u.words, struckMark) && !strings.HasPrefix(then.words, struckMark) {
			score = min(score, struckOut) // what replaces struck words says more than they do
		}
		if score > bestScore {
			best, bestScore = u, score
		}
	}
	return best
}

func (u *Unit) sharesContext(other *Unit) bool {
	if u.context == nil || other.context == nil {
		return u.context == other.context
	}
	return u.context.key == other.context.key
}

func (c *Comparison) addedUnits() []int {
	if c.added != nil {
		return c.added
	}
	kept := map[uint64]int{}
	for i, u := range c.then {
		if places := c.now.places[u.key()]; c.places[i] >= 0 || len(places) > 0 && c.now.units[places[0]].hasTargetsOf(u) {
			kept[u.key()]++
		}
	}
	c.added = []int{}
	for i, u := range c.now.units {
		if kept[u.key()]--; kept[u.key()] < 0 {
			c.added = append(c.added, i)
		}
	}
	return c.added
}

// gramsOf returns the pairs of characters in a text, sorted. They suit any script.
func gramsOf(words string) (grams []uint64) {
	var before rune
	for _, r := range strings.ToLower(strings.ToValidUTF8(words, "")) {
		grams, before = append(grams, uint64(before)<<32|uint64(r)), r
	}
	slices.Sort(grams)
	return grams
}

// likeness is Dice's coefficient.
func likeness(a, b []uint64) float64 {
	size, shared := len(a)+len(b), 0
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return 2 * float64(shared) / float64(max(size, 1))
}

func (u *Unit) reading(showTargets bool) Reading {
	r := Reading{Cells: u.cells(), IsRow: u.kind == Row || u.kind == Header, Struck: strings.HasPrefix(u.words, struckMark)}
	if last := len(r.Cells) - 1; showTargets && last >= 0 {
		r.Cells[last] += " " + strings.Join(u.targets(), " ")
	}
	for c := u.context; c != nil; c = c.parent {
		if c.unit.kind == Header {
			r.Header = c.unit.cells()
		} else {
			r.Under = append(r.Under, c.unit.text.Seen(c.unit.Span))
		}
	}
	slices.Reverse(r.Under)
	return r
}

func (u *Unit) cells() (cells []string) {
	if u.kind != Row && u.kind != Header {
		return []string{u.text.Seen(u.Span)}
	}
	for _, cell := range u.text.Cells(Block{Span: u.Span}) {
		cells = append(cells, u.text.Seen(cell))
	}
	return cells
}
