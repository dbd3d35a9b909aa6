package doc

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A Cell is a cell of a table that has text.
type Cell struct {
	Text string // one line, from [Builder.Line] unless it is plain
	// Stored is the cell's number in full, if its format rounds it: see [Rounds].
	Stored string
	Column int
	Right  int32 // how many columns to its right are merged with it
	Down   int32 // how many rows below it are
	Bold   bool
	Repeat bool // its text is that of a merged cell above
}

// A Row holds its cells from left to right.
type Row struct {
	Index       int
	Cells       []Cell
	HiddenBelow int // hidden rows before the next one, which are no gap between the two
}

// A Grid holds the rows that have text, from top to bottom. It is sparse, so a
// cell in the far corner of a sheet costs no more than any other.
type Grid []Row

// Add appends a cell, if it has text.
func (r *Row) Add(c Cell) {
	if c.Text != "" {
		r.Cells = append(r.Cells, c)
		Enforce(len(r.Cells), MaxColumns, "columns")
	}
}

// Add appends a row, if it has cells.
func (g *Grid) Add(r Row) {
	if len(r.Cells) > 0 {
		*g = append(*g, r)
		Enforce(len(*g), MaxRows, "rows in one table or sheet")
	}
}

// Columns returns the columns in which a cell starts, in order.
func (g Grid) Columns() []int {
	used := map[int]bool{}
	for _, r := range g {
		for _, c := range r.Cells {
			used[c.Column] = true
		}
	}
	return slices.Sorted(maps.Keys(used))
}

// At returns the cell that starts at a place, or nil.
func (g Grid) At(index, column int) *Cell {
	i, found := slices.BinarySearchFunc(g, index, func(r Row, index int) int { return cmp.Compare(r.Index, index) })
	if !found {
		return nil
	}
	return g[i].at(column)
}

func (r Row) at(column int) *Cell {
	cells := r.between(column, column)
	if len(cells) == 0 {
		return nil
	}
	return &cells[0]
}

// between returns the cells that start in the columns from first to last.
func (r Row) between(first, last int) []Cell {
	byColumn := func(c Cell, column int) int { return cmp.Compare(c.Column, column) }
	start, _ := slices.BinarySearchFunc(r.Cells, first, byColumn)
	end, _ := slices.BinarySearchFunc(r.Cells, last+1, byColumn)
	return r.Cells[start:end]
}

// LastColumn returns the last column that the cell spans.
func (c Cell) LastColumn() int { return c.Column + int(c.Right) }

// isFigure reports a number, an amount or a date: text that has digits, and no
// letters but for a short unit after them.
func (c Cell) isFigure() bool {
	const longestUnit = 3
	figure := strings.TrimRightFunc(c.Text, unicode.IsLetter)
	return len(c.Text)-len(figure) <= longestUnit &&
		strings.ContainsFunc(figure, unicode.IsDigit) && !strings.ContainsFunc(figure, unicode.IsLetter)
}

func (r Row) hasFigure() bool { return slices.ContainsFunc(r.Cells, Cell.isFigure) }

func (r Row) isBold() bool {
	return !slices.ContainsFunc(r.Cells, func(c Cell) bool { return !c.Bold })
}

// Line returns the text of a row that is no part of a table.
func (r Row) Line() string {
	var texts []string
	for _, c := range r.Cells {
		if !c.Repeat {
			texts = append(texts, c.Text)
		}
	}
	return JoinWithin(texts, " ")
}

// JoinWithin joins texts that may be one string many times over, so it checks
// their size first.
func JoinWithin(texts []string, separator string) string {
	size := 0
	for _, text := range texts {
		size += len(text)
		EnforceOutput(size)
	}
	return strings.Join(texts, separator)
}
