package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A cell is a cell of a table that has text.
type cell struct {
	text   string // one line
	column int
	right  int32 // how many columns to its right are merged with it
	down   int32 // how many rows below it are
	bold   bool
	repeat bool // its text is that of a merged cell above
}

// A row holds its cells from left to right.
type row struct {
	index       int
	cells       []cell
	hiddenBelow int // hidden rows before the next one, which are no gap between the two
}

// A grid holds the rows that have text, from top to bottom. It is sparse, so a
// cell in the far corner of a sheet costs no more than any other.
type grid []row

func (r *row) add(c cell) {
	if c.text != "" {
		r.cells = append(r.cells, c)
		enforce(len(r.cells), maxColumns, "columns")
	}
}

func (g *grid) add(r row) {
	if len(r.cells) > 0 {
		*g = append(*g, r)
		enforce(len(*g), maxRows, "rows in one table or sheet")
	}
}

// columns returns the columns in which a cell starts, in order.
func (g grid) columns() []int {
	used := map[int]bool{}
	for _, r := range g {
		for _, c := range r.cells {
			used[c.column] = true
		}
	}
	return slices.Sorted(maps.Keys(used))
}

// at returns the cell that starts at a place, or nil.
func (g grid) at(index, column int) *cell {
	i, found := slices.BinarySearchFunc(g, index, func(r row, index int) int { return cmp.Compare(r.index, index) })
	if !found {
		return nil
	}
	return g[i].at(column)
}

func (r row) at(column int) *cell {
	cells := r.between(column, column)
	if len(cells) == 0 {
		return nil
	}
	return &cells[0]
}

// between returns the cells that start in the columns from first to last.
func (r row) between(first, last int) []cell {
	byColumn := func(c cell, column int) int { return cmp.Compare(c.column, column) }
	start, _ := slices.BinarySearchFunc(r.cells, first, byColumn)
	end, _ := slices.BinarySearchFunc(r.cells, last+1, byColumn)
	return r.cells[start:end]
}

func (c cell) lastColumn() int { return c.column + int(c.right) }

// isFigure reports a number, an amount or a date: text that has digits, and no
// letters but for a short unit after them.
func (c cell) isFigure() bool {
	const longestUnit = 3
	figure := strings.TrimRightFunc(c.text, unicode.IsLetter)
	return len(c.text)-len(figure) <= longestUnit &&
		strings.ContainsFunc(figure, unicode.IsDigit) && !strings.ContainsFunc(figure, unicode.IsLetter)
}

func (r row) hasFigure() bool { return slices.ContainsFunc(r.cells, cell.isFigure) }

func (r row) isBold() bool {
	return !slices.ContainsFunc(r.cells, func(c cell) bool { return !c.bold })
}

// line returns the text of a row that is no part of a table.
func (r row) line() string {
	var texts []string
	for _, c := range r.cells {
		if !c.repeat {
			texts = append(texts, c.text)
		}
	}
	return joinWithin(texts, " ")
}

// joinWithin joins texts that may be one string many times over, so it checks
// their size first.
func joinWithin(texts []string, separator string) string {
	size := 0
	for _, text := range texts {
		size += len(text)
		enforceOutput(size)
	}
	return strings.Join(texts, separator)
}
