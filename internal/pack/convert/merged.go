package convert

import (
	"cmp"
	"slices"
)

// maxLabelBytes is the most text that is a label, and so is repeated for each
// row or column that its cell spans. Longer text is prose, and stands once.
const maxLabelBytes = 120

// applyMerges drops what merged cells cover, and repeats a label in each row
// that it spans, so that a row still says what it is about when a search finds
// it alone.
func (w *writer) applyMerges(g grid) grid {
	type span struct {
		cell
		lastRow int
	}
	var open []span
	kept := g[:0]
	for _, r := range g {
		open = slices.DeleteFunc(open, func(s span) bool { return s.lastRow < r.index })
		w.countCells(len(open))
		cells := r.cells
		if len(open) > 0 {
			cells = make([]cell, 0, len(open)+len(r.cells))
			for _, s := range open {
				cells = append(cells, s.cell)
			}
			cells = append(cells, r.cells...)
			slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
		}
		r.cells = cells[:0]
		covered, hasOwn := -1, false
		for _, c := range cells {
			if c.column <= covered {
				continue
			}
			covered, hasOwn = c.lastColumn(), hasOwn || !c.repeat
			if !c.repeat || len(c.text) <= maxLabelBytes {
				r.add(c)
			}
			if !c.repeat && c.down > 0 {
				c.repeat = true
				open = append(open, span{c, r.index + int(c.down)})
			}
		}
		if hasOwn {
			kept.add(r)
		}
	}
	return kept
}

// joinHeader makes one row of a header that has several, in which a merged cell
// names a group of columns: "2024" over "Q1" and "Q2" gives "2024 Q1" and "2024 Q2".
func joinHeader(g grid) grid {
	const mostRows = 4
	top := g[0]
	for rows := 1; rows < mostRows && len(g) > 2 && headerGoesOn(top, g[1]); rows++ {
		joined := row{index: g[1].index}
		for _, c := range g[1].cells {
			above := top.between(0, c.column)
			if len(above) > 0 && above[len(above)-1].lastColumn() >= c.column {
				group := above[len(above)-1].text
				if c.repeat {
					c.text = group
				} else {
					c.text = group + " " + c.text
				}
			}
			joined.add(c)
		}
		for _, c := range top.cells {
			if len(g[1].between(c.column, c.lastColumn())) == 0 {
				joined.add(c)
			}
		}
		slices.SortFunc(joined.cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
		g = g[1:]
		g[0], top = joined, joined
	}
	return g
}

// headerGoesOn reports whether next is more of the header that top starts. It is
// data if nothing in top leaves room for it, and it has figures.
func headerGoesOn(top, next row) bool {
	some, only := namesGroups(top, next)
	return some && (!only || !next.hasFigure())
}

// namesGroups reports whether some cells of top each span several of next, and
// whether both rows have only such cells. No row names groups if next has a
// value of its own under one of its plain cells.
func namesGroups(top, next row) (some, only bool) {
	groups, members := 0, 0
	for _, c := range top.cells {
		below := next.between(c.column, c.lastColumn())
		switch {
		case len(c.text) > maxLabelBytes:
			return false, false
		case len(below) > 1:
			groups, members = groups+1, members+len(below)
		case len(below) == 1 && !below[0].repeat:
			return false, false
		}
	}
	return groups > 0, groups == len(top.cells) && members == len(next.cells)
}

// mergedTable writes a table that its author drew as one, and that may have
// merged cells. A first row that is one cell across the table is its title.
func (w *writer) mergedTable(g grid) {
	g = w.applyMerges(g)
	for mayHaveMoreHeader(g) && len(g[0].cells) == 1 && g[0].cells[0].right > 0 && covers(g[0].cells[0], g[1]) {
		w.paragraph(g[0].line())
		g = g[1:]
	}
	if mayHaveMoreHeader(g) {
		g = joinHeader(g)
	}
	w.writeTable(g)
}

// mayHaveMoreHeader is false for a table that marks its first row as a header,
// as HTML can, and its second as data.
func mayHaveMoreHeader(g grid) bool {
	return len(g) > 1 && (!g[0].isBold() || g[1].cells[len(g[1].cells)-1].bold)
}

func covers(c cell, r row) bool { return len(r.between(c.column, c.lastColumn())) == len(r.cells) }

// extraSpan returns by how much an attribute that counts a cell's rows or
// columns is over one.
func extraSpan(n *node, name string) int32 { return int32(max(n.number(name, 1), 1) - 1) }
