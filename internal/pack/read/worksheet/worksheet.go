// Package worksheet holds what the readers of spreadsheets share.
package worksheet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// A Sheet collects what a person sees of one sheet of a workbook.
type Sheet struct {
	Name  string
	Grid  doc.Grid
	Boxes []string // the text of its text boxes

	out           *doc.Builder
	hiddenColumns []bool
	hiddenCells   int
}

// Start starts a sheet as a part of its own.
func Start(out *doc.Builder, name string) *Sheet {
	s := &Sheet{Name: cmp.Or(doc.Brief(out.Line(doc.Plain(name))), "Sheet"), out: out}
	out.StartPart(doc.Place{Sheet: s.Name})
	return s
}

// HideColumns hides the columns from first up to end. Ranges come in order.
func (s *Sheet) HideColumns(first, end int) {
	for len(s.hiddenColumns) < min(end, doc.MaxColumns) {
		s.hiddenColumns = append(s.hiddenColumns, len(s.hiddenColumns) >= first)
	}
}

// AddRow takes the next row, and leaves out its hidden cells.
func (s *Sheet) AddRow(r doc.Row, isHidden bool) {
	all := len(r.Cells)
	r.Cells = slices.DeleteFunc(r.Cells, func(c doc.Cell) bool {
		hidden := isHidden || c.Column < len(s.hiddenColumns) && s.hiddenColumns[c.Column]
		if hidden {
			s.out.LeaveOut(doc.HiddenCells, c.Text)
		}
		return hidden
	})
	s.hiddenCells += all - len(r.Cells)
	if all > 0 && len(r.Cells) == 0 && len(s.Grid) > 0 {
		s.Grid[len(s.Grid)-1].HiddenBelow++
	}
	s.Grid.Add(r)
}

// End hands the sheet over, under its name.
func (s *Sheet) End() {
	if s.hiddenCells > 0 {
		// A filter left on hides rows that their author may well mean to be read.
		s.out.Warn("sheet %q has cells in hidden or filtered rows or columns (%d), which are left out; show them to have them packed", s.Name, s.hiddenCells)
	}
	if len(s.Grid) == 0 && doc.IsBlank(strings.Join(s.Boxes, "")) {
		return
	}
	s.out.Heading(1, s.Name)
	// A number that does not read as its value with a decimal point has that value stored.
	s.out.Add(doc.TableOf(doc.Table{Rows: s.Grid, Layout: doc.Sheet, Decimal: "."}))
	for _, text := range s.Boxes {
		s.out.Paragraph(text)
	}
}

// Struck returns the text of a cell whose font is struck through. If some of its
// runs are struck already, the others have a font of their own.
func Struck(out *doc.Builder, text string) string {
	return out.Line(doc.Text{{Text: text, Look: doc.Look{Struck: !strings.Contains(text, "~~")}}})
}

// ISODate shortens 2024-03-01T00:00:00 to its date, and keeps any other time.
func ISODate(stored string) string {
	date, clock, _ := strings.Cut(doc.OneLine(stored), "T")
	if strings.Trim(clock, "0:.Z") == "" {
		return date
	}
	return strings.TrimSpace(date + " " + clock)
}
