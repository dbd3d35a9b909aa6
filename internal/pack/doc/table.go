package doc

import (
	"slices"
	"strconv"
	"strings"
)

// A Table is cells, and what the file says of them.
type Table struct {
	Rows   Grid
	Layout Layout
	// HeaderRows is how many rows the file marks as the header, or NoHeader. At 0
	// the file does not say, and the header is found from the cells.
	HeaderRows int
	// Decimal is "." or "," if the file's format settles the decimal mark of the cells.
	Decimal string
}

// NoHeader is the HeaderRows of a table whose first row is data.
const NoHeader = -1

// A Layout tells how much of a table's structure is yet to be found.
type Layout uint8

// The layouts.
const (
	Drawn   Layout = iota // one table, which may have merged cells and a title row
	Sheet                 // any number of tables and loose lines, above and beside one another
	Records               // like a Sheet, but with no tables side by side and no merged cells
	Settled               // one table, whose first row is the only header
)

// TableOf returns the block of a table.
func TableOf(t Table) Block { return Block{Kind: Tabular, Table: &t} }

// Rows adds rows of plain text, of any lengths, as a table whose first row is its header.
func (b *Builder) Rows(rows [][]string) {
	var g Grid
	for i, texts := range rows {
		b.CountCells(len(texts))
		r := Row{Index: i}
		for column, text := range texts {
			r.Add(Cell{Column: column, Text: OneLine(text)})
		}
		g.Add(r)
	}
	b.Add(TableOf(Table{Rows: g, Layout: Settled}))
}

// A tableLayout finds the tables and the loose lines among the cells of one Table.
type tableLayout struct {
	*Builder
	Table
}

func (b *Builder) addTable(t Table) {
	for _, r := range t.Rows {
		for i := range r.Cells {
			r.Cells[i].Text = b.clean(r.Cells[i].Text)
		}
	}
	switch l := (tableLayout{b, t}); t.Layout {
	case Drawn:
		l.mergedTable(t.Rows)
	case Sheet:
		l.layOut(l.applyMerges(t.Rows), maxSplits)
	case Records:
		l.layOut(t.Rows, 0)
	case Settled:
		l.writeTable(t.Rows)
	}
}

func (l tableLayout) writeTable(g Grid) {
	if len(g) > 0 {
		l.hasText = true
		l.sink.Block(TableOf(Table{g, Settled, min(l.HeaderRows, 1), l.Decimal}))
	}
}

// Rounds reports whether a number, as it is shown with a decimal point, says
// other than its stored value does, sign aside. Only then is [Cell.Stored] set.
func Rounds(shown, stored string) bool {
	digits := strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' || r == '.' || r == '/' {
			return r
		}
		return -1
	}, shown)
	if strings.Trim(digits, "./") == "" {
		return false
	}
	if strings.Contains(shown, "%") {
		digits += "e-2"
	}
	value, storedErr := strconv.ParseFloat(strings.TrimPrefix(stored, "-"), 64)
	read, err := strconv.ParseFloat(digits, 64)
	return storedErr == nil && (err != nil || read != value)
}

// A TableBuilder collects a table whose cells hold blocks.
type TableBuilder struct {
	Table
	out      *Builder
	content  []Block // of all the cells, in order
	notes    []Block
	bytes    int
	sections bool // whether a cell has a heading with text under it
}

// NewTable starts a table that its author drew.
func (b *Builder) NewTable() *TableBuilder { return &TableBuilder{out: b} }

// Add takes cells in the order of their rows and columns. It filters content in place.
func (t *TableBuilder) Add(index int, c Cell, content []Block) {
	var own []Block
	for i := range content {
		content[i].Text = t.out.Shown(content[i].Text)
		if b := content[i]; b.Kind == Note {
			t.notes = append(t.notes, b)
		} else if b.Kind == Tabular || !b.Text.IsBlank() {
			own = append(own, b)
		}
	}
	t.content = append(t.content, content...)
	Enforce(len(t.content), MaxNodes, "paragraphs in one table")
	heading := slices.IndexFunc(own, func(b Block) bool { return b.Kind == Heading })
	t.sections = t.sections || heading >= 0 && own[len(own)-1].Kind != Heading
	c.Text = t.out.Flatten(own)
	t.bytes += len(c.Text) // OpenDocument can repeat one long cell many times
	EnforceOutput(t.bytes)
	if c.Text == "" {
		return
	}
	if len(t.Rows) == 0 || t.Rows[len(t.Rows)-1].Index != index {
		t.Rows = append(t.Rows, Row{Index: index})
	}
	t.Rows[len(t.Rows)-1].Add(c)
}

// Blocks returns the table and then its notes. A table that only lays out the
// page, having one column or whole sections in its cells, gives its content.
func (t *TableBuilder) Blocks() []Block {
	if t.sections || len(t.Rows.Columns()) < 2 {
		return t.content
	}
	return append([]Block{TableOf(t.Table)}, t.notes...)
}
