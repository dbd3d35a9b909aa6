package pdflayout

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// maxColumns bounds a table's width. What has more is read as lines.
const maxColumns = 100

// A tableRow is the lines of one row of a table.
type tableRow []row

// unstack splits lines that no rule divides into rows, if they read as records:
// a statement often has rules between its columns only.
func unstack(lines []row, column func(Box) int) []tableRow {
	first := math.MaxInt
	for _, line := range lines {
		first = min(first, column(line.spans[0].Box))
	}
	var starts []int
	figures, terse := 0, 0
	for i, line := range lines {
		if len(line.spans) < 2 || column(line.spans[0].Box) > first || column(line.spans[len(line.spans)-1].Box) <= first {
			continue
		}
		starts = append(starts, i)
		if slices.ContainsFunc(line.spans, func(s span) bool { return isFigure(s.text()) }) {
			figures++
		}
		if len(line.spans) > 2 && !slices.ContainsFunc(line.spans, isRunningText) {
			terse++
		}
	}
	areRecords := figures >= 3 && figures*3 >= len(starts)*2 && figures*3 >= len(lines) || terse >= 4 && terse*5 >= len(lines)*4
	if !areRecords {
		return []tableRow{lines}
	}
	starts[0] = 0
	return cutAt(lines, starts)
}

// cutsInDrawing returns the lines, after the first, where all above was drawn before all below.
func cutsInDrawing(lines []row) (cuts []int) {
	firstBelow := make([]int, len(lines)+1)
	firstBelow[len(lines)] = math.MaxInt
	for i, line := range slices.Backward(lines) {
		firstBelow[i] = min(firstBelow[i+1], slices.MinFunc(line.spans, byOrder).order)
	}
	lastAbove := -1
	for i, line := range lines {
		if i > 0 && lastAbove < firstBelow[i] {
			cuts = append(cuts, i)
		}
		lastAbove = max(lastAbove, slices.MaxFunc(line.spans, byOrder).order)
	}
	return cuts
}

// rowsAsDrawn splits lines that no rule divides, if they were drawn cell by cell. A row then
// starts where the drawing comes back to the first column, below all that it has drawn.
func rowsAsDrawn(lines []row, column func(Box) int) []tableRow {
	cuts := cutsInDrawing(lines)
	if isLineByLine := len(cuts) == len(lines)-1; isLineByLine {
		return []tableRow{lines}
	}
	first, starts := math.MaxInt, []int{0}
	for _, line := range lines {
		first = min(first, column(line.spans[0].Box))
	}
	pieces := cutAt(lines, append([]int{0}, cuts...))
	for n, cut := range cuts {
		before, after := spansOf(pieces[n]), spansOf(pieces[n+1])
		if column(slices.MinFunc(after, byOrder).Box) == first && column(slices.MaxFunc(before, byOrder).Box) > first {
			starts = append(starts, cut)
		}
	}
	return cutAt(lines, starts)
}

func spansOf(lines []row) (spans []span) {
	for _, line := range lines {
		spans = append(spans, line.spans...)
	}
	return spans
}

func isRunningText(s span) bool {
	return len(s.words) > 3 || startsLower(s.words[0].text) || isUnspaced(firstRune(s.words[0].text))
}

func cutAt(lines []row, starts []int) []tableRow {
	rows := make([]tableRow, len(starts))
	for i, start := range slices.Backward(starts) {
		rows[i], lines = lines[start:], lines[:start]
	}
	return rows
}

// table returns nil unless at least two rows have two cells or more.
func (c composer) table(rows []tableRow, column func(Box) int, box Box) *Block {
	used := map[int]bool{}
	cells := make([]map[int][]span, len(rows))
	full := 0
	for i, lines := range rows {
		cells[i] = map[int][]span{}
		for _, line := range lines {
			// The order of drawing is the order of reading, from right to left too.
			for _, s := range slices.SortedStableFunc(slices.Values(line.spans), byOrder) {
				at := column(s.Box)
				cells[i][at], used[at] = append(cells[i][at], s), true
			}
		}
		if len(cells[i]) > 1 {
			full++
		}
	}
	if full < 2 || len(used) > maxColumns {
		return nil
	}
	table := &Block{Kind: Table, box: box, font: Font{Bold: rows[0][0].spans[0].font().Bold}}
	columns := slices.Sorted(maps.Keys(used))
	for _, row := range cells {
		texts := make([]string, len(columns))
		for i, at := range columns {
			texts[i] = shortenLeaders(c.join(row[at]))
		}
		table.Rows = append(table.Rows, texts)
	}
	return table
}

func byOrder(a, b span) int { return cmp.Compare(a.order, b.order) }

// repeatHeaders gives a table that goes on from the page before the names of its columns.
func repeatHeaders(pages [][]Block) {
	const maxHeaderBytes = 1000
	for i := 1; i < len(pages); i++ {
		if len(pages[i]) == 0 || len(pages[i-1]) == 0 {
			continue
		}
		before, table := pages[i-1][len(pages[i-1])-1], &pages[i][0]
		if before.Kind != Table || table.Kind != Table || before.box.gapX(table.box) > 0 {
			continue
		}
		header, first := before.Rows[0], table.Rows[0]
		goesOn := slices.ContainsFunc(first, isFigure) && !slices.ContainsFunc(header, isFigure) || before.font.Bold && !table.font.Bold
		// Where the header looks like any row, a first row that is like the last one before is data.
		goesOn = goesOn || !table.font.Bold && len(before.Rows) > 2 && abs(before.box.Left-table.box.Left) <= 2*Point &&
			slices.EqualFunc(before.Rows[len(before.Rows)-1], first, func(a, b string) bool { return isFigure(a) == isFigure(b) })
		if goesOn && len(header) == len(first) && !slices.Equal(header, first) && len(strings.Join(header, "")) <= maxHeaderBytes {
			table.Rows, table.font = slices.Insert(table.Rows, 0, header), before.font
		}
	}
}
