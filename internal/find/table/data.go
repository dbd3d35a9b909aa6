package table

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// Limits on one table. SQLite takes no more columns than this. Empty cells count.
const (
	MaxColumns = 2000
	MaxCells   = 20_000_000
)

// A Type says what a column holds.
type Type string

// The types. A date is 2006-01-02, and a datetime is 2006-01-02 15:04:05.
const (
	Text     Type = "text"
	Integer  Type = "integer"
	Real     Type = "real"
	Date     Type = "date"
	DateTime Type = "datetime"
)

// IsNumber reports whether the type is Integer or Real.
func (t Type) IsNumber() bool { return t == Integer || t == Real }

// IsDate reports whether the type is Date or DateTime.
func (t Type) IsDate() bool { return t == Date || t == DateTime }

// A Column describes one column of a table.
type Column struct {
	// Name is unique in its table, whatever the case.
	Name string
	Type Type
	// Unit is the currency or the unit that all its numbers have, if any.
	Unit string
	// Doubt says why a column that looks like numbers or dates stays text. Such
	// text does not sort or compare as its values would.
	Doubt string
	// Suspect says why some numbers of a typed column are given as text.
	Suspect string
	// PricedIn names the column that gives each row's currency or unit, if they differ,
	// and Currencies holds two of them.
	PricedIn   string
	Currencies [2]string
}

// A Shape is all that is known of a table but its values.
type Shape struct {
	Columns []Column
	Rows    int
	// Notes tell, in sentences, what was left out, changed or left in doubt.
	Notes []string
}

// Data is a table with its values.
type Data struct {
	Shape
	// Offsets holds where each row's line starts in the document's text.
	Offsets []int

	columns []*column
	kept    []int // the rows of the grid that are rows of the table
}

// A Value is NULL, a number or a text.
type Value struct {
	IsNumber bool
	Number   float64
	// Text is empty for a number, and for NULL.
	Text string
}

// Value returns a cell. Rows and columns count from 0.
func (d *Data) Value(row, column int) Value {
	c, r := d.columns[column], d.kept[row]
	if reason, ok := c.suspects[r]; ok {
		return Value{Text: c.cells[r] + suspectMark + reason + "]"}
	}
	switch {
	case !c.Type.IsNumber():
		return Value{Text: c.cells[r]}
	case !math.IsNaN(c.numbers[r]):
		return Value{IsNumber: true, Number: c.numbers[r]}
	case c.labels[r]:
		return Value{Text: c.cells[r]}
	}
	return Value{}
}

const suspectMark = " [suspect: "

// AsWritten returns the text of a value without the reason that a suspect number is given with.
func AsWritten(value string) string {
	written, _, _ := strings.Cut(value, suspectMark)
	return written
}

// A Reader loads the tables of one document. It is not safe for concurrent use.
type Reader struct {
	doc    Document
	tables []*Table

	// These are of the whole document, and are found at most once.
	usedMarks, languageMark func() cell.Mark
}

// Load reads one of the document's tables. It fails only if the table is over a limit.
func (r *Reader) Load(t *Table) (*Data, error) {
	g, err := readGrid(&r.doc, t)
	if err != nil {
		return nil, err
	}
	g.findHeader()
	g.dropNonRows()
	candidates := g.findCandidates()
	g.typeColumns(func() cell.Mark { return r.decimalMark(t) })
	g.suspectSplitNumbers()
	g.dropTotals(candidates)
	g.suspectUnchecked(candidates)
	g.findCurrencyColumn()
	g.findUnitColumn()
	return g.data(), nil
}

// Digest changes with any change to a table's text, or to what is known of its cells.
func (r *Reader) Digest(t *Table) [sha256.Size]byte {
	h := sha256.New()
	for _, b := range t.blocks {
		_, _ = io.WriteString(h, r.doc.Text[b.start:b.end]) // a hash takes all
		for _, c := range r.doc.cellsIn(b.start, b.end) {
			fmt.Fprintln(h, c.Row-b.start, c.Column, c.Repeat, c.Stored)
		}
	}
	return [sha256.Size]byte(h.Sum(nil))
}

// A grid is a table while it is read. Its first row is the Markdown's header.
type grid struct {
	doc     *Document
	table   *Table
	columns []*column
	offsets []int
	dropped []bool
	notes   []string
}

type column struct {
	Column
	cells    []string
	numbers  []float64 // NaN where there is none
	unnamed  bool
	labels   map[int]bool   // the rows in which the cell labels a total, and is no value
	suspects map[int]string // by row, why the number may be no value
	facts    map[int]Cell   // by row
}

func readGrid(d *Document, t *Table) (*grid, error) {
	g := &grid{doc: d, table: t}
	rows := strings.Count(d.Text[t.Start:t.End], "\n") + 1
	add := func(offset int, cells []string) error {
		if len(cells) > MaxColumns || len(cells)*max(rows, len(g.offsets)) > MaxCells {
			return fmt.Errorf("the table %s has more than %d columns or %d cells", t.Name, MaxColumns, MaxCells)
		}
		for len(g.columns) < max(len(cells), 1) {
			g.columns = append(g.columns, &column{cells: make([]string, len(g.offsets), max(rows, len(g.offsets))), labels: map[int]bool{}, suspects: map[int]string{}, facts: map[int]Cell{}})
		}
		for i, c := range g.columns {
			if c.cells = append(c.cells, ""); i < len(cells) {
				c.cells[len(g.offsets)] = cells[i]
			}
		}
		g.offsets = append(g.offsets, offset)
		return nil
	}
	var cells []string
	for i, b := range t.blocks {
		if b.isHTML {
			if err := g.readHTML(b, add); err != nil {
				return nil, err
			}
			continue
		}
		if i == 0 || !slices.Equal(b.header, t.blocks[0].header) || slices.ContainsFunc(b.header, isValue) {
			if err := add(b.start, b.header); err != nil {
				return nil, err
			}
		}
		for at := b.body; at < b.end; {
			line, next := lineAt(d.Text, at)
			cells = splitRow(cells[:0], line, d.Markup)
			if err := add(at, cells); err != nil {
				return nil, err
			}
			at = next
		}
	}
	g.dropped = make([]bool, len(g.offsets))
	for _, fact := range d.cellsIn(t.Start, t.End) {
		if row, found := slices.BinarySearch(g.offsets, fact.Row); found && fact.Column >= 0 && fact.Column < len(g.columns) {
			fact.Repeat = fact.Repeat || g.columns[fact.Column].facts[row].Repeat
			g.columns[fact.Column].facts[row] = fact
		}
	}
	return g, nil
}

func (g *grid) note(format string, args ...any) {
	g.notes = append(g.notes, fmt.Sprintf(format, args...))
}

// noteRows tells of some rows, and quotes the first few.
func (g *grid) noteRows(what string, rows []int) {
	const mostQuoted = 3
	if len(rows) == 0 {
		return
	}
	var quoted []string
	for _, r := range rows[:min(len(rows), mostQuoted)] {
		quoted = append(quoted, quote(strings.Join(g.filled(r), " | ")))
	}
	if len(rows) > mostQuoted {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(rows)-mostQuoted))
	}
	g.note("%s: %s.", what, strings.Join(quoted, ", "))
}

func quote(value string) string { return `"` + text.Clip(value, 80) + `"` }

// filled returns the cells of a row that are not empty.
func (g *grid) filled(row int) []string {
	var cells []string
	for _, c := range g.columns {
		if c.cells[row] != "" {
			cells = append(cells, c.cells[row])
		}
	}
	return cells
}

func (g *grid) data() *Data {
	d := &Data{columns: g.columns}
	for r, offset := range g.offsets {
		if !g.dropped[r] {
			d.kept, d.Offsets = append(d.kept, r), append(d.Offsets, offset)
		}
	}
	for _, c := range g.columns {
		if len(c.suspects) > 0 {
			row := slices.IndexFunc(d.kept, func(r int) bool { return c.suspects[r] != "" })
			if row >= 0 {
				c.Suspect = fmt.Sprintf("%s at rowid %d is %s", quote(c.cells[d.kept[row]]), row+1, c.suspects[d.kept[row]])
				g.note("In %s, %s, so a sum over it is refused.", quote(c.Name), c.Suspect)
			}
		}
		if undated := g.countEmpty(c); c.Type.IsDate() && undated > 0 {
			g.note("In %s, some rows have no date, so no filter on it keeps them (%d).", quote(c.Name), undated)
		}
		column := c.Column
		column.Name, column.Unit = strings.Clone(c.Name), strings.Clone(c.Unit)
		d.Columns = append(d.Columns, column)
	}
	t := g.table
	if t.LastPage > t.FirstPage {
		g.note("The table goes on over pages %d to %d, which are joined.", t.FirstPage, t.LastPage)
	}
	if len(t.kin) > 0 {
		g.note("The document has other tables that a total may need: %s.", strings.Join(t.kin, ", "))
	}
	if slices.ContainsFunc(g.doc.Parts, func(p Part) bool { return p.OCR }) {
		g.note("The document has scanned pages, which make no table, so any rows on them are absent.")
	}
	if g.doc.partAt(t.Start).Hidden {
		g.note("Hidden or filtered rows and columns are absent.")
	}
	d.Rows, d.Notes = len(d.kept), slices.Concat(g.notes, g.doc.Notes)
	return d
}
