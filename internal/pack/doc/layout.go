package doc

import (
	"cmp"
	"slices"
)

// A sheet does not say where its tables are, so they are found from its empty
// rows and columns. Where that is in doubt, cells stay in one table: to join two
// tables loses nothing, while to split one parts values from their labels.

const (
	// maxSplits is how often tables that stand side by side are split in turn.
	maxSplits = 3
	// maxTitleRows is how many rows above a header can be a title or a preamble.
	maxTitleRows = 10
)

// layOut writes the tables and the loose lines of g.
func (l tableLayout) layOut(g Grid, splits int) {
	for _, region := range regions(g) {
		var sides []Grid
		if splits > 0 {
			sides = sideBySide(region)
		}
		if len(sides) < 2 {
			l.region(region)
			continue
		}
		for _, side := range sides {
			l.layOut(side, splits-1)
		}
	}
}

// regions cuts g at the empty rows that end a table.
func regions(g Grid) []Grid {
	var all []Grid
	// g[start:end] is the table so far. Lone cells after it are labels within it
	// if it goes on, and else the title of the next.
	start, end := 0, 0
	var header Row
	for at := 0; at < len(g); {
		next := at + 1
		for next < len(g) && g[next].Index <= g[next-1].Index+1+g[next-1].HiddenBelow {
			next++
		}
		band := g[at:next]
		first := slices.IndexFunc(band, func(r Row) bool { return len(r.Cells) > 1 })
		if first >= 0 {
			if end > start && startsTable(header, g[end-1], band[first:], first > 0 || at > end) {
				all, start = append(all, g[start:end]), end
			}
			// Until a table has a second row, its first may prove to be a preamble.
			if own := band[headerIndex(band)]; end == start || len(own.Cells) > 2*len(header.Cells) {
				header = own
			}
			end = next
		}
		at = next
	}
	if end > start {
		all = append(all, g[start:end])
	}
	if end < len(g) {
		all = append(all, g[end:])
	}
	return all
}

// startsTable reports whether band, which follows an empty row, is a new table
// and not more of the one with the given header and last row.
func startsTable(header, last Row, band Grid, hasTitle bool) bool {
	top := band[0]
	left, right := header.Cells[0].Column, header.Cells[len(header.Cells)-1].LastColumn()
	switch {
	case len(top.between(left, right)) == 0:
		return true
	case len(band) < 2 || last.Index == header.Index && len(top.Cells) <= len(header.Cells):
		return false
	case top.isBold() && !last.isBold() && !band[1].isBold():
		return true
	case top.hasFigure():
		// Years can head columns, but so can a row of data follow a gap.
		return hasTitle && len(top.Cells) > len(header.Cells)
	}
	sameColumns := slices.EqualFunc(top.Cells, header.Cells, func(a, b Cell) bool { return a.Column == b.Column })
	likeLast := !last.hasFigure() && (sameColumns || len(top.Cells) == len(last.Cells) && len(top.Cells) < len(header.Cells))
	return !likeLast || band[1].hasFigure()
}

// sideBySide cuts g at empty columns, if the parts are tables of their own: each
// has two columns or more, and their rows are not the same rows.
func sideBySide(g Grid) []Grid {
	// A title may span several tables, and the gaps between them.
	reach := map[int]int{}
	for _, r := range g {
		for _, c := range r.Cells {
			if len(r.Cells) > 1 {
				reach[c.Column] = max(reach[c.Column], c.LastColumn())
			}
		}
	}
	columns := g.Columns()
	cuts, width, end := []int{0}, 0, -1 // the first column of each side
	for i, column := range columns {
		if width > 1 && column > end+1 && i+1 < len(columns) && columns[i+1] == column+1 {
			cuts, width = append(cuts, column), 0
		}
		width, end = width+1, max(end, column, reach[column])
	}
	if len(cuts) == 1 {
		return nil
	}
	sides := make([]Grid, len(cuts))
	rows, shared := 0, 0
	for _, r := range g {
		touched := 0
		for cells := r.Cells; len(cells) > 0; touched++ {
			side, _ := slices.BinarySearch(cuts, cells[0].Column+1)
			part := r
			part.Cells = cells
			if side < len(cuts) {
				part.Cells = part.between(0, cuts[side]-1)
			}
			sides[side-1].Add(part)
			cells = cells[len(part.Cells):]
		}
		if len(r.Cells) > 1 {
			rows++
		}
		if touched == len(cuts) {
			shared++
		}
	}
	if shared*5 > rows*4 {
		return nil
	}
	return sides
}

// headerIndex returns how many rows of g are a title or a preamble: those that
// fill few of its columns, unless they name groups of them.
func headerIndex(g Grid) int {
	sample := g[:min(len(g), 2*maxTitleRows)]
	widest := slices.MaxFunc(sample, func(a, b Row) int { return cmp.Compare(len(a.Cells), len(b.Cells)) })
	for i, r := range g[:min(len(g), maxTitleRows+1)] {
		if len(r.Cells)*2 > len(widest.Cells) {
			return i
		}
		if i+1 == len(g) || g[i+1].Index != r.Index+1 {
			continue
		}
		hasGroups, _ := namesGroups(r, g[i+1])
		switch first := r.Cells[0]; {
		case len(r.Cells) == 1 && (first.Column <= widest.Cells[0].Column || covers(first, g[i+1])):
		case hasGroups, len(r.Cells) == 1 && len(widest.Cells) == 2:
			return i
		case len(r.Cells) > 2 && !r.hasFigure() && g[i+1].hasFigure(): // a header with unnamed columns
			return i
		}
	}
	return 0
}

// region writes one table, with the lines above it.
func (l tableLayout) region(g Grid) {
	header := len(g)
	if slices.ContainsFunc(g, func(r Row) bool { return len(r.Cells) > 1 }) || isList(g) {
		header = headerIndex(g)
	}
	for _, r := range g[:header] {
		l.Paragraph(r.Line())
	}
	if header < len(g) {
		l.writeTable(joinHeader(g[header:], l.HeaderRows))
	}
}

// isList reports a single column of values, as opposed to lines of prose.
func isList(g Grid) bool {
	return len(g) > 2 && !slices.ContainsFunc(g, func(r Row) bool {
		return r.Cells[0].Column != g[0].Cells[0].Column || len(r.Cells[0].Text) > maxLabelBytes
	})
}
