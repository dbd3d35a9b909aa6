package prose

import (
	"math"
	"slices"
	"strings"
)

// reordered returns the units that are kept, and whose new order may change their meaning.
func (c *Comparison) reordered(counts map[uint64]int) map[int]bool {
	sequences, neighbours := map[int][]int{}, map[*context][]int{}
	for i, u := range c.then {
		if key := u.key(); c.places[i] < 0 || len(c.now.places[key]) != counts[key] {
			continue
		}
		if u.sequence > 0 {
			sequences[u.sequence] = append(sequences[u.sequence], i)
		}
		if u.mayBeStep || u.kind == Row {
			neighbours[u.context] = append(neighbours[u.context], i)
		}
	}
	found := map[int]bool{}
	for _, units := range sequences {
		c.findPassed(units, func(*Unit) bool { return true }, found)
	}
	for _, units := range neighbours {
		c.findPassed(units, (*Unit).mayHeadGroup, found)
		c.findSwapped(units, found)
	}
	return found
}

// findPassed marks each of some units that is now on the other side of a landmark among them.
func (c *Comparison) findPassed(units []int, isLandmark func(*Unit) bool, found map[int]bool) {
	highest, lowest := -1, math.MaxInt
	for _, i := range units {
		if highest > c.places[i] {
			found[i] = true
		} else if isLandmark(c.then[i]) {
			highest = c.places[i]
		}
	}
	for _, i := range slices.Backward(units) {
		if lowest < c.places[i] {
			found[i] = true
		} else if isLandmark(c.then[i]) {
			lowest = c.places[i]
		}
	}
}

// mayHeadGroup is true of what may be a heading without the marks of one: words
// that are no sentence, or a row with nothing after its first cell.
func (u *Unit) mayHeadGroup() bool {
	if u.kind == Row {
		_, rest, hasCells := strings.Cut(u.words, "|")
		return hasCells && strings.Trim(rest, "|") == ""
	}
	return u.kind == Paragraph && !fullStop.MatchString(u.words)
}

// findSwapped marks the neighbours that now come the other way round, since
// paragraphs and bullets may be steps too. What a moved one only passes is spared.
func (c *Comparison) findSwapped(units []int, found map[int]bool) {
	before := -1
	for _, i := range units {
		if !c.then[i].mayBeStep {
			continue
		}
		if before >= 0 && c.places[before] > c.places[i] {
			found[before], found[i] = true, true
		}
		before = i
	}
}
