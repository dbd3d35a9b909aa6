// Package worksheet holds what the readers of spreadsheets share.
package worksheet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
)

// A Sheet collects what a person sees of one sheet of a workbook.
type Sheet struct {
	Name string
	// HeaderRows is set if the file says where the header of all the cells is.
	HeaderRows int
	// Boxes are the text of its text boxes and charts.
	Boxes []doc.Block

	packer           packer
	rows             []packedRow
	cells, textBytes int // in all the rows
	grid             doc.Grid
	out              *doc.Builder
	hiddenColumns    []bool
	hiddenRows       []Area // in order
	hiddenCells      int
	waiting          []placedCell // controls, and merged cells that start in a hidden row or column
	rowsSearched     int
	hasWarnedOfRule  bool
}

type placedCell struct {
	doc.Cell
	row int
}

// An Area is a range of cells, counted from 0, with both of its ends.
type Area struct{ Left, Top, Right, Bottom int }

// AreaOf reads a range such as A1:C2, or one cell.
func AreaOf(reference string) (area Area, ok bool) {
	first, last, _ := strings.Cut(reference, ":")
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(cmp.Or(last, first))
	area = Area{Left: left - 1, Top: top - 1, Right: max(left, right) - 1, Bottom: max(top, bottom) - 1}
	return area, firstErr == nil && lastErr == nil
}

// Has reports whether a cell is in the area.
func (a Area) Has(row, column int) bool {
	return a.HasRow(row) && a.Left <= column && column <= a.Right
}

// HasRow reports whether a row crosses the area.
func (a Area) HasRow(row int) bool { return a.Top <= row && row <= a.Bottom }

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

// HideRows is HideColumns for rows, before they are added.
func (s *Sheet) HideRows(first, end int) {
	if last := len(s.hiddenRows) - 1; last >= 0 && s.hiddenRows[last].Bottom == first-1 {
		s.hiddenRows[last].Bottom = end - 1
	} else {
		s.hiddenRows = append(s.hiddenRows, Area{Top: first, Bottom: end - 1})
	}
}

func (s *Sheet) hidesColumn(column int) bool {
	return column < len(s.hiddenColumns) && s.hiddenColumns[column]
}

// shownRow returns the first row from an index on that is not hidden.
func (s *Sheet) shownRow(index int) int {
	i, _ := slices.BinarySearchFunc(s.hiddenRows, index, func(a Area, index int) int { return cmp.Compare(a.Bottom, index) })
	if i < len(s.hiddenRows) && s.hiddenRows[i].HasRow(index) {
		return s.hiddenRows[i].Bottom + 1
	}
	return index
}

// AddRow takes a copy of the next row, without its hidden cells. All rows come before any other change.
func (s *Sheet) AddRow(index int, cells []doc.Cell) {
	isHidden := s.shownRow(index) != index
	for _, c := range cells {
		switch {
		case !isHidden && !s.hidesColumn(c.Column):
			s.packer.add(c)
			s.textBytes += len(c.Text)
		case c.Right > 0 || c.Down > 0:
			s.waiting = append(s.waiting, placedCell{c, index})
		default:
			s.leaveOutHidden(c)
		}
	}
	switch {
	case s.packer.count > 0:
		s.cells += s.packer.count
		s.rows = append(s.rows, s.packer.endRow(index))
		doc.Enforce(len(s.rows), doc.MaxRows, "rows in one table or sheet")
		doc.EnforceOutput(s.textBytes)
	case len(cells) > 0 && len(s.rows) > 0:
		s.rows[len(s.rows)-1].hiddenBelow++
	}
}

func (s *Sheet) leaveOutHidden(c doc.Cell) {
	s.out.LeaveOut(doc.HiddenCells, c.Text)
	s.hiddenCells++
}

// Merge leaves out the cells that a merged one hides. A copy of its text is no loss.
func (s *Sheet) Merge(area Area) {
	s.unpack()
	first := s.grid.At(area.Top, area.Left)
	s.eachCell(area, func(_ int, c *doc.Cell) {
		if c == first {
			return
		}
		if first == nil || c.Text != first.Text {
			s.out.LeaveOut(doc.Covered, c.Text)
		}
		c.Text = ""
	})
}

// CoverWith leaves out the cells of an area, which lies wholly under a shape. A merged cell
// that reaches out from under it stays, and so does long text that may run out from under a note.
func (s *Sheet) CoverWith(shape paint.Shape, hasText bool, area Area) {
	isMask := shape.IsMask(hasText)
	if hasHidden := s.cover(area, isMask, nil); isMask && !hasHidden && !hasText {
		paint.WarnOfMask(s.out)
	}
}

// CoverWithChart is CoverWith for an opaque chart. The cells that charts plot are
// seen in them, so they stay, with the headers above and beside them.
func (s *Sheet) CoverWithChart(area Area, plotted []Area) { s.cover(area, false, plotted) }

func (s *Sheet) cover(area Area, isMask bool, plotted []Area) (hasHidden bool) {
	const lettersInColumn = 8
	s.unpack()
	s.eachCell(area, func(row int, c *doc.Cell) {
		mayRunOut := len(c.Text) > lettersInColumn*(area.Right+1-c.Column) && s.grid.At(row, c.LastColumn()+1) == nil
		s.rowsSearched += len(plotted) / 8
		isPlotted := slices.ContainsFunc(plotted, func(a Area) bool {
			isRow := a.Top == a.Bottom && a.Left < a.Right
			return a.Has(row, c.Column) || isRow && a.Has(row, c.Column+1) || !isRow && a.Has(row+1, c.Column)
		})
		if area.Has(row+int(c.Down), c.LastColumn()) && (isMask || !mayRunOut) && !isPlotted {
			s.out.LeaveOut(doc.Covered, c.Text)
			c.Text, hasHidden = "", true
		}
	})
	return hasHidden
}

// WarnOfRule tells of a conditional format that cannot be worked out, and would change what a cell says.
func (s *Sheet) WarnOfRule() {
	if !s.hasWarnedOfRule {
		s.hasWarnedOfRule = true
		s.out.Warn("sheet %q has a conditional format that may hide, strike or sign values and cannot be worked out, so they are packed without it; check them", s.Name)
	}
}

func (s *Sheet) eachCell(area Area, visit func(row int, c *doc.Cell)) {
	for i := s.rowFrom(area.Top); i < len(s.grid) && s.grid[i].Index <= area.Bottom; i++ {
		s.rowsSearched++
		doc.Enforce(s.rowsSearched, 4*doc.MaxCells, "rows in merged or covered cells")
		r := &s.grid[i]
		for j := cellFrom(r, area.Left); j < len(r.Cells) && r.Cells[j].Column <= area.Right; j++ {
			visit(r.Index, &r.Cells[j])
			s.rowsSearched++
		}
	}
}

func (s *Sheet) rowFrom(index int) int {
	i, _ := slices.BinarySearchFunc(s.grid, index, func(r doc.Row, index int) int { return cmp.Compare(r.Index, index) })
	return i
}

func cellFrom(r *doc.Row, column int) int {
	i, _ := slices.BinarySearchFunc(r.Cells, column, func(c doc.Cell, column int) int { return cmp.Compare(c.Column, column) })
	return i
}

// IsWithin reports whether the cells start in an area's first row, and none is outside it.
func (s *Sheet) IsWithin(area Area) bool {
	s.unpack()
	return len(s.grid) > 0 && s.grid[0].Index == area.Top && !slices.ContainsFunc(s.grid, func(r doc.Row) bool {
		return !area.Has(r.Index, r.Cells[0].Column) || !area.Has(r.Index, r.Cells[len(r.Cells)-1].Column)
	})
}

// AddControl puts what a control shows, such as a ticked box, in the cell that it lies on.
func (s *Sheet) AddControl(row, column int, text string) {
	s.out.CountCells(1)
	s.waiting = append(s.waiting, placedCell{doc.Cell{Column: column, Text: text}, row})
}

// settle drops the cells that are covered, and places those that had to wait.
func (s *Sheet) settle() {
	if s.rowsSearched > 0 {
		for i := range s.grid {
			s.grid[i].Cells = slices.DeleteFunc(s.grid[i].Cells, func(c doc.Cell) bool { return c.Text == "" })
		}
	}
	for _, c := range s.waiting {
		row, column := s.shownRow(c.row), c.Column
		for s.hidesColumn(column) && column <= c.LastColumn() {
			column++
		}
		c.Down, c.Right = c.Down-int32(row-c.row), c.Right-int32(column-c.Column)
		if c.Down < 0 || c.Right < 0 {
			s.leaveOutHidden(c.Cell)
			continue
		}
		c.Column = column
		s.insert(row, c.Cell)
	}
	s.grid = slices.DeleteFunc(s.grid, func(r doc.Row) bool { return len(r.Cells) == 0 })
}

func (s *Sheet) insert(index int, c doc.Cell) {
	i := s.rowFrom(index)
	if i == len(s.grid) || s.grid[i].Index != index {
		s.grid = slices.Insert(s.grid, i, doc.Row{Index: index})
	}
	r := &s.grid[i]
	if j := cellFrom(r, c.Column); j < len(r.Cells) && r.Cells[j].Column == c.Column {
		r.Cells[j].Text = doc.JoinWithin([]string{r.Cells[j].Text, c.Text}, " ")
	} else {
		r.Cells = slices.Insert(r.Cells, j, c)
	}
}

// End hands the sheet over, under its name if it is titled.
func (s *Sheet) End(isTitled bool) {
	defer s.release()
	s.unpack()
	s.settle()
	if s.hiddenCells > 0 {
		// A filter left on hides rows that their author may well mean to be read.
		s.out.Warn("sheet %q has cells in hidden or filtered rows or columns (%d), which are left out; show them to have them packed", s.Name, s.hiddenCells)
	}
	for i := range s.Boxes {
		s.Boxes[i].Text = s.out.Shown(s.Boxes[i].Text)
	}
	if len(s.grid) == 0 && s.out.Flatten(s.Boxes) == "" {
		return
	}
	if isTitled {
		s.out.Heading(1, s.Name)
	}
	// A number that does not read as its value with a decimal point has that value stored.
	s.out.Add(doc.TableOf(doc.Table{Rows: s.grid, Layout: doc.Sheet, HeaderRows: cmp.Or(s.HeaderRows, HeaderRows(s.grid)), Decimal: "."}))
	s.out.Add(doc.Boxed(s.Boxes)...)
}

// ISODate shortens 2024-03-01T00:00:00 to its date, and keeps any other time.
func ISODate(stored string) string {
	date, clock, _ := strings.Cut(doc.OneLine(stored), "T")
	if strings.Trim(clock, "0:.Z") == "" {
		return date
	}
	return strings.TrimSpace(date + " " + clock)
}

var blankZero = &doc.Reason{Name: "blank-zero"}

// HiddenBy returns the reason for a value that its format does not show. To
// leave zeros blank is usual, and calls for no warning.
func HiddenBy(stored string) *doc.Reason {
	if stored == "0" {
		return blankZero
	}
	return doc.Hidden
}
