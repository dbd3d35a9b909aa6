package doc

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
func (l tableLayout) applyMerges(g Grid) Grid {
	type span struct {
		Cell
		lastRow int
	}
	var open []span
	kept := g[:0]
	for _, r := range g {
		open = slices.DeleteFunc(open, func(s span) bool { return s.lastRow < r.Index })
		l.CountCells(len(open))
		cells := r.Cells
		if len(open) > 0 {
			cells = make([]Cell, 0, len(open)+len(r.Cells))
			for _, s := range open {
				cells = append(cells, s.Cell)
			}
			cells = append(cells, r.Cells...)
			slices.SortStableFunc(cells, func(a, b Cell) int { return cmp.Compare(a.Column, b.Column) })
		}
		r.Cells = cells[:0]
		covered, hasOwn := -1, false
		for _, c := range cells {
			if c.Column <= covered {
				continue
			}
			covered, hasOwn = c.LastColumn(), hasOwn || !c.Repeat
			if !c.Repeat || len(c.Text) <= maxLabelBytes {
				r.Add(c)
			}
			if !c.Repeat && c.Down > 0 {
				c.Repeat = true
				open = append(open, span{c, r.Index + int(c.Down)})
			}
		}
		if hasOwn {
			kept.Add(r)
		}
	}
	return kept
}

// joinHeader makes one row of a header that has several, in which a merged cell
// names a group of columns: "2024" over "Q1" and "Q2" gives "2024 Q1" and "2024 Q2".
// It joins as many rows as the file marks, if it marks any.
func joinHeader(g Grid, marked int) Grid {
	const mostRows = 4
	goesOn := func(rows int, top, next Row) bool {
		if marked != 0 {
			return rows < marked
		}
		return headerGoesOn(top, next)
	}
	top := g[0]
	for rows := 1; rows < mostRows && len(g) > 2 && goesOn(rows, top, g[1]); rows++ {
		joined := Row{Index: g[1].Index}
		for _, c := range g[1].Cells {
			above := top.between(0, c.Column)
			if len(above) > 0 && above[len(above)-1].LastColumn() >= c.Column {
				group := above[len(above)-1].Text
				if c.Repeat {
					c.Text = group
				} else {
					c.Text = group + " " + c.Text
				}
			}
			joined.Add(c)
		}
		for _, c := range top.Cells {
			if len(g[1].between(c.Column, c.LastColumn())) == 0 {
				joined.Add(c)
			}
		}
		slices.SortFunc(joined.Cells, func(a, b Cell) int { return cmp.Compare(a.Column, b.Column) })
		g = g[1:]
		g[0], top = joined, joined
	}
	return g
}

// headerGoesOn reports whether next is more of the header that top starts. It is
// data if nothing in top leaves room for it, and it has figures.
func headerGoesOn(top, next Row) bool {
	some, only := namesGroups(top, next)
	return some && (!only || !next.hasFigure())
}

// namesGroups reports whether some cells of top each span several of next, and
// whether both rows have only such cells. No row names groups if next has a
// value of its own under one of its plain cells.
func namesGroups(top, next Row) (some, only bool) {
	groups, members := 0, 0
	for _, c := range top.Cells {
		below := next.between(c.Column, c.LastColumn())
		switch {
		case len(c.Text) > maxLabelBytes:
			return false, false
		case len(below) > 1:
			groups, members = groups+1, members+len(below)
		case len(below) == 1 && !below[0].Repeat:
			return false, false
		}
	}
	return groups > 0, groups == len(top.Cells) && members == len(next.Cells)
}

// mergedTable writes a table that its author drew as one, and that may have
// merged cells. A first row that is one cell across the table is its title.
func (l tableLayout) mergedTable(g Grid) {
	g = l.applyMerges(g)
	for mayHaveMoreHeader(g) && len(g[0].Cells) == 1 && g[0].Cells[0].Right > 0 && covers(g[0].Cells[0], g[1]) {
		l.Paragraph(g[0].Line())
		g = g[1:]
		if l.HeaderRows > 0 {
			l.HeaderRows--
		}
	}
	if mayHaveMoreHeader(g) || len(g) > 0 && l.HeaderRows > 1 {
		g = joinHeader(g, l.HeaderRows)
	}
	l.writeTable(g)
}

// mayHaveMoreHeader is false for a table that marks its first row as a header,
// as HTML can, and its second as data.
func mayHaveMoreHeader(g Grid) bool {
	return len(g) > 1 && (!g[0].isBold() || g[1].Cells[len(g[1].Cells)-1].Bold)
}

func covers(c Cell, r Row) bool { return len(r.between(c.Column, c.LastColumn())) == len(r.Cells) }
