// Package table finds the tables in a document's Markdown, names them, and reads
// them as rows of typed values that can be added up.
//
// A wrong total is worse than none, so nothing is guessed. What is left out or
// changed is told in notes. A column that one style does not read stays text,
// and says why. A number that may be no value of its column, such as a total
// that does not add up, becomes text too, so that a sum over it fails.
//
// Finding tables reads only the starts of lines. Cells are read when a table is loaded.
package table

import (
	"cmp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// A Document is the joined text of one file, and what that text cannot say.
// Only Text is required. Offsets count bytes of Text.
type Document struct {
	Text string
	// Markup says that cells may hold Markdown's emphasis, links and escapes.
	// It is false where a converter wrote each cell as a reader sees it.
	Markup bool
	// Parts are the pages, slides or sheets, in order.
	Parts []Part
	// Cells ascend by Row.
	Cells []Cell
	// Forms holds what is known of whole tables, by the offset of the first line.
	Forms map[int]Form
	// Notes are told with every table, as "hidden rows are absent" must be.
	Notes []string
}

// A Part is a page, a slide or a sheet. It ends where the next starts.
type Part struct {
	Start int
	Sheet string
	// Page is the number of a page or a slide. A table can go on over pages.
	Page int
	// OCR says that the text was recognised in a picture. It makes no table.
	OCR bool
	// Hidden says that hidden or filtered rows or columns were left out.
	Hidden bool
}

// A Form is what the Markdown does not say of a table.
type Form struct {
	// NoHeader says that the file does not mark the first row as a header.
	NoHeader bool
	// Decimal is the decimal mark, if the file's format settles it.
	Decimal cell.Mark
}

// A Cell is what the Markdown does not say of one cell.
type Cell struct {
	// Row is the offset of the cell's line, and Column counts from 0.
	Row, Column int
	// Repeat says that the cell only repeats a merged one.
	Repeat bool
	// Stored is the number that the cell's format rounds, as Go writes a float, or empty.
	Stored string
}

// partAt returns the part that holds an offset.
func (d *Document) partAt(offset int) Part {
	i, _ := slices.BinarySearchFunc(d.Parts, offset+1, func(p Part, offset int) int { return cmp.Compare(p.Start, offset) })
	if i == 0 {
		return Part{}
	}
	return d.Parts[i-1]
}

func (d *Document) cellsIn(start, end int) []Cell {
	byRow := func(c Cell, offset int) int { return cmp.Compare(c.Row, offset) }
	from, _ := slices.BinarySearchFunc(d.Cells, start, byRow)
	to, _ := slices.BinarySearchFunc(d.Cells, end, byRow)
	return d.Cells[from:to]
}

// A Table says where a table is. It holds none of its rows.
type Table struct {
	// Name needs no quotes in SQL.
	Name                 string
	Path, Sheet, Heading string
	// Start and End are its range in the document's text, over all its pages.
	Start, End int
	// FirstPage and LastPage are 0 where the document has no pages.
	FirstPage, LastPage int

	blocks []block
	// kin names the other tables that may be more of this one.
	kin []string
}

// A block is one Markdown table: a first row, a rule, and the rows from body to end.
type block struct {
	start, body, end int
	header           []string
	heading          string
	// isHTML says that it is a <table> in Markdown, whose body holds all its rows.
	isHTML bool
}
