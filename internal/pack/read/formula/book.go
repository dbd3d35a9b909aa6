package formula

import (
	"slices"
	"strconv"
	"strings"
)

// A Book gives all the cells of a sheet by its name, or of the present one for "". It gives nil if it cannot.
type Book func(sheet string) *Grid

// A Grid holds the values of a whole sheet.
type Grid struct {
	rows  [][]span
	cells int
}

// Set adds a cell to the right of those in its row, and reports whether there was room.
func (g *Grid) Set(row, column int, v Value) bool {
	const mostRows = 1 << 20
	if row < 0 || row >= mostRows || g.cells >= mostKeptCells {
		return false
	}
	if v == (Value{}) {
		return true
	}
	for ; len(g.rows) <= row; g.cells++ {
		g.rows = append(g.rows, nil)
	}
	g.rows[row], g.cells = append(g.rows[row], span{column, column, v}), g.cells+1
	return true
}

// HoldsIn is Holds for a condition that may look at any cell of a workbook.
func (c *Cells) HoldsIn(book Book, f *Formula, column int) (holds, isKnown bool) {
	c.book = book
	defer func() { c.book = nil }()
	return c.Holds(f, column)
}

func (c *Cells) grid(sheet string) *Grid {
	if c.book == nil || c.bookSteps >= mostSteps {
		return nil
	}
	return c.book(sheet)
}

func (c *Cells) inBook(sheet string, row, column int) Value {
	switch g := c.grid(sheet); {
	case g == nil, row < 0, column < 0:
		return Unknown
	case row < len(g.rows):
		return c.valueIn(g.rows[row], column)
	}
	return Value{}
}

// An area is a range that a formula names.
type area struct {
	sheet       string
	first, last place
}

func (p *parser) area() (a area) {
	a.sheet, a.first = p.sheetAndPlace(p.next())
	a.last = a.first
	isRange := p.take(":") != ""
	if isRange {
		a.last = p.place(p.next())
	}
	if a.first.isColumn != a.last.isColumn || a.first.isColumn && !isRange {
		p.fail()
	}
	return a
}

// valuesIn returns those of the cells of an area that are not empty.
func (c *Cells) valuesIn(a area, column int) (values []Value, isKnown bool) {
	const stepsPerCell = 4
	g := c.grid(a.sheet)
	top, left := a.first.from(c.present.index, column)
	bottom, right := a.last.from(c.present.index, column)
	if g == nil || min(top, left, bottom, right) < 0 {
		return nil, false
	}
	if a.last.isColumn {
		bottom = len(g.rows)
	}
	for row := min(top, bottom); row <= max(top, bottom) && row < len(g.rows); row++ {
		c.bookSteps += 1 + len(g.rows[row])
		for _, s := range g.rows[row] {
			if min(left, right) <= s.first && s.first <= max(left, right) {
				values, c.bookSteps = append(values, s.Value), c.bookSteps+stepsPerCell+len(s.text)
			}
		}
	}
	return values, !slices.Contains(values, Unknown)
}

func sum(numbers []float64) (total float64) {
	for _, n := range numbers {
		total += n
	}
	return total
}

// summaries are the functions of the numbers in one range, of which there is at least one.
var summaries = map[string]func([]float64) float64{
	"SUM": sum, "MIN": slices.Min[[]float64], "MAX": slices.Max[[]float64],
	"COUNT":   func(numbers []float64) float64 { return float64(len(numbers)) },
	"AVERAGE": func(numbers []float64) float64 { return sum(numbers) / float64(len(numbers)) },
}

func summarise(name string, values []Value) Value {
	var numbers []float64
	for _, v := range values {
		if v.kind == number {
			numbers = append(numbers, v.number)
		} else if v.kind == failure && name != "COUNT" {
			return Error
		}
	}
	switch {
	case numbers != nil:
		return NumberOf(summaries[name](numbers))
	case name == "AVERAGE":
		return Error
	}
	return NumberOf(0)
}

// countEqual is COUNTIF for a criterion that is a plain value, and no comparison or pattern.
func countEqual(values []Value, wanted Value) Value {
	// Programs differ in which text they take for a number.
	isAmbiguous := func(v Value) bool {
		_, err := strconv.ParseFloat(v.text, 64)
		return v.kind == text && err == nil
	}
	isWord := wanted.text != "" && !strings.ContainsAny(wanted.text, "<>=*?~")
	if wanted.kind != number && !isWord || isAmbiguous(wanted) {
		return Unknown
	}
	count := 0.0
	for _, v := range values {
		if wanted.kind == number && isAmbiguous(v) {
			return Unknown
		}
		if v.kind == wanted.kind && v.number == wanted.number && strings.EqualFold(v.text, wanted.text) {
			count++
		}
	}
	return NumberOf(count)
}

// summary reads the arguments of a function of a range.
func (p *parser) summary(name string) term {
	a := p.area()
	var criterion term
	if name == "COUNTIF" {
		if p.take(",") == "" {
			return p.fail()
		}
		criterion = p.operation(0)
	}
	if p.take(")") == "" {
		return p.fail()
	}
	return func(c *Cells, column int) Value {
		switch values, isKnown := c.valuesIn(a, column); {
		case !isKnown:
			return Unknown
		case criterion != nil:
			return countEqual(values, criterion(c, column))
		default:
			return summarise(name, values)
		}
	}
}
