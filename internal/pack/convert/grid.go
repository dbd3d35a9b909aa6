package convert

import (
	"maps"
	"slices"
)

// A cell is a cell of a table that has text.
type cell struct {
	text   string // one line
	column int
	extra  int32 // how many columns to its right are merged with it
	bold   bool
	repeat bool // its text is that of a merged cell above
}

// A row holds its cells from left to right.
type row struct {
	index int
	cells []cell
}

// A grid holds the rows that have text, from top to bottom. It is sparse, so a
// cell in the far corner of a sheet costs no more than any other.
type grid []row

func (r *row) add(c cell) {
	if c.text != "" {
		r.cells = append(r.cells, c)
	}
}

func (g *grid) add(r row) {
	if len(r.cells) > 0 {
		*g = append(*g, r)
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
