package pdflayout

import (
	"cmp"
	"math"
	"slices"
)

// alignedTables finds the tables without a grid of rules among a flow's spans.
// It takes their words out of spans, and returns each table by the order of its
// first span.
func (c composer) alignedTables(spans []span) map[int]*Block {
	tables := map[int]*Block{}
	taken := map[int]bool{}
	for rows := findRows(slices.Clone(spans)); len(rows) > 0; {
		n := tableLength(rows)
		if table := c.alignedTable(rows[:n]); table != nil {
			first := math.MaxInt
			for _, r := range rows[:n] {
				for _, s := range r.spans {
					first, taken[s.order] = min(first, s.order), true
				}
			}
			tables[first] = table
		}
		rows = rows[n:]
	}
	for i := range spans {
		if taken[spans[i].order] {
			spans[i].words = nil
		}
	}
	return tables
}

// tableLength returns how many rows, at least one, may belong to a table that
// starts with the first.
func tableLength(rows []row) int {
	if len(rows[0].spans) < 2 {
		return 1
	}
	length, model, em := 1, rows[0], rows[0].spans[0].Height()
	for i := 1; i < len(rows) && i-length < maxCellLines; i++ {
		r, gap := rows[i], rows[i].gapY(rows[i-1].Box)
		switch {
		case gap > em*5/2 || r.spans[0].Height()*4 > em*5 && gap > em/2:
			return length
		case len(r.spans) > 1:
			if length > 1 && gap > em && !sharesColumns(r, model) {
				return length
			}
			length = i + 1
			if len(r.spans) >= len(model.spans) {
				model = r
			}
		case overlapCount(r.Box, model.spans) > 1:
			return length
		case length == i && gap < em*2/3 && (r.Left > model.spans[0].Right || drawnBefore(r, rows[i-1])):
			length = i + 1 // a cell of the last row goes on
		}
	}
	return length
}

func drawnBefore(a, b row) bool { return a.spans[0].order < b.spans[len(b.spans)-1].order }

func sharesColumns(r, model row) bool {
	return !slices.ContainsFunc(r.spans, func(s span) bool { return overlapCount(s.Box, model.spans) > 1 })
}

func overlapCount(b Box, spans []span) (n int) {
	for _, s := range spans[:min(len(spans), maxColumns)] {
		if b.gapX(s.Box) < 0 {
			n++
		}
	}
	return n
}

// columns are the horizontal extents of a table's columns, from left to right.
type columns []Box

// covered returns the range of columns that b overlaps.
func (c columns) covered(b Box) (from, to int) {
	from, _ = slices.BinarySearchFunc(c, b.Left, func(column Box, x int) int { return cmp.Compare(column.Right, x) })
	for to = from; to < len(c) && c[to].Left <= b.Right; {
		to++
	}
	return from, to
}

func (c columns) index(b Box) int {
	from, _ := c.covered(b)
	return min(from, len(c)-1)
}

// findColumns lets the fullest rows speak first, so that a cell over several
// columns does not merge them.
func findColumns(rows []row) (found columns) {
	for _, r := range slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return cmp.Compare(len(b.spans), len(a.spans)) }) {
		for _, s := range r.spans {
			switch from, to := found.covered(s.Box); {
			case len(found) > maxColumns:
				return nil
			case to == from:
				found = slices.Insert(found, from, s.Box)
			case to == from+1:
				found[from] = found[from].Union(s.Box)
			}
		}
	}
	return found
}

// joinOpposed makes one column of a name that is set left and the figures that are
// set right under it, as spreadsheets print them: no row has both, and the figures
// have no name of their own.
func joinOpposed(found columns, rows []row) columns {
	if len(found) < 2 {
		return found
	}
	isNamed, isOwn := make([]bool, len(found)), make([]bool, len(found))
	for i, r := range rows {
		previous := -2
		for _, s := range r.spans {
			at := found.index(s.Box)
			isNamed[at] = isNamed[at] || i == 0
			isOwn[at] = isOwn[at] || i == 0 || at == previous+1 || !isFigure(s.words[0].text)
			previous = at
		}
	}
	joined := columns{found[0]}
	for i, column := range found[1:] {
		if last := len(joined) - 1; isNamed[i] && !isOwn[i+1] {
			joined[last] = joined[last].Union(column)
		} else {
			joined = append(joined, column)
		}
	}
	return joined
}

func (c composer) alignedTable(lines []row) *Block {
	if len(lines) < 2 {
		return nil
	}
	found := joinOpposed(findColumns(lines), lines)
	if len(found) < 2 || !c.isTabular(lines, found) {
		return nil
	}
	box := lines[0].Box
	split := make([]row, len(lines))
	for i, line := range lines {
		box, split[i].Box = box.Union(line.Box), line.Box
		for _, s := range line.spans {
			split[i].spans = append(split[i].spans, found.splitFigures(s)...)
		}
	}
	var rows []tableRow
	for _, r := range cutAt(split, rowStarts(split, found)) {
		rows = append(rows, unstack(r, found.index)...)
	}
	return c.table(rows, found.index, box)
}

// splitFigures parts cells that stand too close to be spans of their own. A
// heading over several columns stays whole.
func (c columns) splitFigures(s span) []span {
	pieces := splitSpan(s, c.index)
	for i, piece := range pieces[1:] {
		from, to := c.covered(piece.Box)
		startsColumn := to == from+1 && abs(piece.Left-c[from].Left) <= Point && isFigure(pieces[i].text())
		isApart := piece.gapX(pieces[i].Box)*2 >= s.Height() || isFigure(piece.text()) || startsColumn
		if to != from+1 || !isApart {
			return []span{s}
		}
	}
	return pieces
}

// isTabular tells a table from justified text, formulas, code and numbered headings.
func (c composer) isTabular(lines []row, found columns) bool {
	type edge struct{ column, side, x int }
	edgesOf := func(s span) [3]edge {
		at := found.index(s.Box)
		return [3]edge{{at, 0, s.Left / Point}, {at, 1, s.centreX() / Point}, {at, 2, s.Right / Point}}
	}
	edges := map[edge]int{}
	for _, line := range lines {
		for _, s := range line.spans {
			for _, e := range edgesOf(s) {
				edges[e]++
			}
		}
	}
	isShared := func(e edge) bool {
		return edges[e]+edges[edge{e.column, e.side, e.x - 1}]+edges[edge{e.column, e.side, e.x + 1}] > 1
	}
	var cells, aligned, crossing, wide, divided, numbered, code int
	for _, line := range lines {
		if len(line.spans) > 1 {
			divided++
			if len(line.spans) == 2 && sectionNumber.MatchString(line.spans[0].text()) {
				numbered++
			}
		}
		for i, s := range line.spans {
			cells++
			if own := edgesOf(s); slices.ContainsFunc(own[:], isShared) {
				aligned++
			}
			if from, to := found.covered(s.Box); to > from+1 {
				crossing++
			}
			if i > 0 && s.gapX(line.spans[i-1].Box) > 2*s.Height() {
				wide++
			}
			if s.font().Mono && !c.body.Mono {
				code++
			}
		}
	}
	return numbered < divided && code < cells && crossing*4 <= cells &&
		(divided > 2 && aligned*3 >= cells*2 || wide >= divided && (aligned*4 >= cells*3 || len(found) > 2 && cells == 2*len(found)))
}

// rowStarts returns the lines that start a row. Most programs draw a table cell
// by cell, so a row ends where all above was drawn before all below. Others
// draw it line by line, and leave the first column empty while a row goes on.
func rowStarts(lines []row, found columns) []int {
	starts := []int{0}
	for _, i := range cutsInDrawing(lines) {
		if !continuesRow(lines[i], lines[i-1], found) && !wrapsFirstCell(lines[i], lines[i-1], found) {
			starts = append(starts, i)
		}
	}
	return starts
}

// wrapsFirstCell reports a line that goes on with a name which stands higher than the rest of its row.
func wrapsFirstCell(line, above row, found columns) bool {
	name, rest := above.spans[0], line.spans[0]
	if len(above.spans) > 1 || found.index(name.Box) > 0 {
		return false
	}
	if found.index(rest.Box) > 0 { // the other cells are set level with its middle
		return rest.Top < name.Bottom
	}
	wasFull := name.Width()+rest.Height()/2+rest.words[0].Width() > found[0].Width()
	return wasFull && startsLower(rest.words[0].text) && rest.gapY(name.Box)*2 < rest.Height()
}

func continuesRow(line, above row, found columns) bool {
	if line.gapY(above.Box)*3 > line.Height()*2 {
		return false
	}
	prose := 0
	for _, s := range line.spans {
		if isFigure(s.text()) && len(line.spans) > 1 {
			return false
		}
		if len(s.words) > 4 {
			prose++
		}
	}
	if found.index(line.spans[0].Box) > 0 {
		return len(line.spans) == 1 || startsLower(line.spans[0].words[0].text)
	}
	// Columns of prose that were drawn line by line make one row, and so no table.
	return prose == len(found) && slices.ContainsFunc(line.spans, func(s span) bool { return startsLower(s.words[0].text) })
}
