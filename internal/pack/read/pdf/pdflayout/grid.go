package pdflayout

import (
	"cmp"
	"slices"
)

const (
	// maxRules bounds the joined rules of a page. One that has more is a drawing.
	maxRules = 1000
	// ruleSlack is how far apart two rules may be and still meet.
	ruleSlack = 3 * Point
)

// A grid is rules that meet and enclose cells.
type grid struct {
	Box
	xs, ys       []int // where its columns and rows start, and the last one ends
	downs, lanes []Box // vertical rules, and horizontal rules with X and Y exchanged
}

func (b Box) transposed() Box { return Box{b.Top, b.Left, b.Bottom, b.Right} }

func findGrids(rules []Box) []grid {
	var downs, lanes []Box
	for _, r := range rules {
		if r.Height() > r.Width() {
			downs = append(downs, r)
		} else {
			lanes = append(lanes, r.transposed())
		}
	}
	downs, lanes = joinRules(downs), joinRules(lanes)
	if len(downs)+len(lanes) > maxRules {
		return nil
	}
	var grids []grid
	for len(downs) > 0 {
		g := grid{Box: downs[0], downs: []Box{downs[0]}}
		downs = downs[1:]
		for d, l := 0, 0; d < len(g.downs) || l < len(g.lanes); {
			for ; d < len(g.downs); d++ {
				g.Box = g.Union(g.downs[d])
				g.lanes, lanes = takeCrossing(g.lanes, lanes, g.downs[d])
			}
			for ; l < len(g.lanes); l++ {
				g.Box = g.Union(g.lanes[l].transposed())
				g.downs, downs = takeCrossing(g.downs, downs, g.lanes[l])
			}
		}
		g.xs, g.ys = positions(g.downs, g.Left, g.Right), positions(g.lanes, g.Top, g.Bottom)
		if len(g.xs) > 2 && len(g.ys) > 2 {
			grids = append(grids, g)
		}
	}
	// A table inside a frame gets its text first.
	slices.SortStableFunc(grids, func(a, b grid) int { return cmp.Compare(a.Width()*a.Height(), b.Width()*b.Height()) })
	return grids
}

// joinRules makes one vertical rule, of no width, of the pieces that continue each other.
func joinRules(rules []Box) (joined []Box) {
	slices.SortStableFunc(rules, func(a, b Box) int { return cmp.Compare(a.centreX(), b.centreX()) })
	for len(rules) > 0 {
		x, n := rules[0].centreX(), 1
		for n < len(rules) && rules[n].centreX()-x <= ruleSlack {
			n++
		}
		slices.SortStableFunc(rules[:n], func(a, b Box) int { return cmp.Compare(a.Top, b.Top) })
		for i, r := range rules[:n] {
			if last := len(joined) - 1; i > 0 && r.Top <= joined[last].Bottom+ruleSlack {
				joined[last].Bottom = max(joined[last].Bottom, r.Bottom)
			} else {
				joined = append(joined, Box{x, r.Top, x, r.Bottom})
			}
		}
		rules = rules[n:]
	}
	return slices.DeleteFunc(joined, func(r Box) bool { return r.Height() < 2*ruleSlack })
}

// takeCrossing moves the rules that meet rule, which runs the other way, from free to taken.
func takeCrossing(taken, free []Box, rule Box) (nowTaken, stillFree []Box) {
	stillFree = free[:0]
	for _, r := range free {
		if r.Touches(rule.transposed(), ruleSlack) {
			taken = append(taken, r)
		} else {
			stillFree = append(stillFree, r)
		}
	}
	return taken, stillFree
}

// positions sorts rules and returns where they stand. A table may be open at its sides.
func positions(rules []Box, from, to int) []int {
	slices.SortStableFunc(rules, func(a, b Box) int { return cmp.Compare(a.Left, b.Left) })
	all := []int{from}
	for _, r := range rules {
		if r.Left > all[len(all)-1]+ruleSlack {
			all = append(all, r.Left)
		}
	}
	if to > all[len(all)-1]+ruleSlack {
		all = append(all, to)
	}
	return all
}

// slot returns the column, among starts, whose rule is the nearest to the left
// of a point. A merged cell thereby counts as the first that it covers.
func slot(rules []Box, starts []int, x, y int) int {
	end, _ := slices.BinarySearchFunc(rules, x, func(r Box, x int) int { return cmp.Compare(r.Left, x) })
	for _, r := range slices.Backward(rules[:end]) {
		if r.Top <= y && y <= r.Bottom {
			next, _ := slices.BinarySearch(starts, r.Left+1)
			return min(max(next-1, 0), len(starts)-2)
		}
	}
	return 0
}

// ruledTable returns the table that g makes of spans, and the indexes of the
// spans in it. It returns nil for a frame or a chart.
func (c composer) ruledTable(g grid, spans []span) (*Block, []int) {
	var inside []int
	bands := make([][]span, len(g.ys)-1)
	for i, s := range spans {
		if len(s.words) == 0 || !g.Holds(s.Box) {
			continue
		}
		inside = append(inside, i)
		// Narrow cells leave no wide gap, so a span may run over a rule.
		for _, piece := range splitSpan(s, g.column) {
			band := slot(g.lanes, g.ys, piece.centreY(), piece.centreX())
			bands[band] = append(bands[band], piece)
		}
	}
	var rows []tableRow
	for _, band := range bands {
		if lines := findRows(band); len(lines) > 0 {
			for _, r := range rowsAsDrawn(lines, g.column) {
				rows = append(rows, unstack(r, g.column)...)
			}
		}
	}
	return c.table(rows, g.column, g.Box), inside
}

func (g grid) column(b Box) int { return slot(g.downs, g.xs, b.centreX(), b.centreY()) }

// splitSpan cuts s wherever its words pass into another column.
func splitSpan(s span, column func(Box) int) []span {
	var pieces []span
	previous := -1
	for i, w := range s.words {
		if at := column(w.Box); i == 0 || at != previous {
			pieces, previous = append(pieces, span{}), at
		}
		pieces[len(pieces)-1].extend(span{Box: w.Box, words: []word{w}, order: s.order})
	}
	return pieces
}
