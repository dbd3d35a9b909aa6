package formula

import (
	"cmp"
	"slices"
)

const (
	// mostSteps bounds the work on one sheet. Past it, no condition is known.
	mostSteps    = 200_000_000
	bytesPerStep = 8
	// mostKeptCells bounds the rows that formulas name by their numbers.
	mostKeptCells = 1_000_000
)

// Cells holds what conditions can see of a sheet that is read a row at a time: the
// present row, the one above it, and the earlier ones that they name by number.
type Cells struct {
	// CaseMayCount is set if "Done" might not equal "done".
	CaseMayCount bool

	present, last row
	named         map[int]bool // nil until there is a formula
	fixed         map[int][]span
	kept, steps   int

	book      Book // set while a condition may look beyond those rows
	bookSteps int
}

type row struct {
	index int
	spans []span
}

// A span is neighbouring cells that have one value.
type span struct {
	first, last int
	Value
}

// Watch must be given each formula before the first row.
func (c *Cells) Watch(f *Formula) {
	if f == nil {
		return
	}
	if c.named == nil {
		c.named = map[int]bool{}
	}
	for _, index := range f.fixedRows {
		c.named[index] = true
	}
}

// Fresh returns cells with no rows, for another sheet under the same formulas.
func (c *Cells) Fresh() Cells { return Cells{CaseMayCount: c.CaseMayCount, named: c.named} }

// IsUsed reports whether any formula needs the cells.
func (c *Cells) IsUsed() bool { return c.named != nil }

// StartRow starts the next row. Those that are passed over are empty.
func (c *Cells) StartRow(index int) {
	if c.fixed == nil {
		c.fixed = map[int][]span{}
	}
	if c.named[c.present.index] {
		if c.kept += len(c.present.spans); c.kept > mostKeptCells {
			c.steps = mostSteps
		} else {
			c.fixed[c.present.index] = slices.Clone(c.present.spans)
		}
	}
	c.last, c.present = c.present, row{index, c.last.spans[:0]}
}

// Set gives a value to some cells of the present row, from the left to the right.
func (c *Cells) Set(column, count int, v Value) {
	if v != (Value{}) {
		c.present.spans = append(c.present.spans, span{column, column + count - 1, v})
	}
}

func (c *Cells) at(index, column int) Value {
	spans := c.fixed[index]
	switch {
	case index < 0, column < 0:
		return Unknown
	case index > c.present.index:
		return c.inBook("", index, column)
	case index == c.present.index:
		spans = c.present.spans
	case index == c.last.index:
		spans = c.last.spans
	case index > c.last.index:
		return Value{}
	case !c.named[index]:
		return c.inBook("", index, column)
	}
	return c.valueIn(spans, column)
}

func (c *Cells) valueIn(spans []span, column int) Value {
	i, _ := slices.BinarySearchFunc(spans, column, func(s span, column int) int { return cmp.Compare(s.last, column) })
	if i == len(spans) || spans[i].first > column {
		return Value{}
	}
	c.steps += len(spans[i].text) / bytesPerStep
	return spans[i].Value
}

// Holds reports whether a cell of the present row meets a condition, and whether that is known.
func (c *Cells) Holds(f *Formula, column int) (holds, isKnown bool) {
	if f == nil || c.steps >= mostSteps {
		return false, false
	}
	c.steps += f.size
	v := f.term(c, column)
	return v.number != 0, v.kind != unknown && v.kind != text
}
