package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/formula"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// An xlsxSheet reads one worksheet, a row at a time.
type xlsxSheet struct {
	*xlsxReader
	*worksheet.Sheet
	part     ooxml.Part
	position int                      // among the sheets of the workbook
	defined  map[string]string        // see names
	grids    map[string]*formula.Grid // see grid
	window   *worksheet.Area          // if only that is shown
	rules    []rule
	tables   []*xmltree.Node
	merges   []worksheet.Area
	merged   map[[2]int]int // for a first row and column, the index in merges

	index      int // of the last row
	rowRules   []rule
	rowValues  []placedValue
	seen       formula.Cells // by the rules
	rowCells   []doc.Cell
	unsaved    int // formulas with no stored value
	firstFault error
}

func (s *xlsxSheet) read() error {
	// To parse and format millions of values only to refuse them would take a minute.
	s.w.CheckCells(s.part.CountAtLeast(s.part.Name, "</v>"))
	s.readSettings()
	err := s.part.Stream(s.part.Name, func(n *xmltree.Node) bool {
		return n.Name == "worksheet" || n.Name == "sheetData" || n.Name == "cols" || n.Name == "mergeCells"
	}, func(n *xmltree.Node) {
		switch n.Name {
		case "col":
			if n.Is("hidden") || isSliver(n.Attr("width"), 0.1) {
				s.HideColumns(n.Number("min", 1)-1, n.Number("max", 0))
			}
		case "row":
			s.row(n)
		case "headerFooter":
			for _, line := range n.Nodes() {
				s.w.LeaveOut(doc.Running, headerCode.ReplaceAllString(line.Text(), " "))
			}
		}
	})
	if err := cmp.Or(err, s.firstFault); err != nil {
		return err
	}
	if s.unsaved > 0 {
		s.w.Warn("sheet %q has formulas with no stored value (%d); open it in a spreadsheet program and save it", s.Name, s.unsaved)
	}
	s.settleHeader()
	for _, area := range s.merges {
		s.Merge(area)
	}
	figures, err := s.readDrawings()
	s.End(s.window == nil)
	s.part.Show(figures)
	return err
}

// headerCode matches what sets a font, or stands for a page's number, in a header.
var headerCode = regexp.MustCompile(`&("[^"]*"|K\w{6}|\d+|[A-Z])`)

// isSliver reports a width or a height too small to show anything.
func isSliver(size string, least float64) bool {
	if size == "" {
		return false
	}
	value, ok := numberformat.Parse(size)
	return ok && value < least
}

// readSettings reads what bears on the cells, and follows them in the file.
func (s *xlsxSheet) readSettings() {
	s.merged = map[[2]int]int{}
	s.part.Pick(s.part.Name, func(n *xmltree.Node) {
		switch n.Name {
		case "conditionalFormatting":
			s.addRules(n)
		case "picture": // behind all the cells
			s.rules = append(s.rules[:min(len(s.rules), mostRules)], colouredArea(wholeSheet))
		case "mergeCells":
			for merge := range n.Each("mergeCell") {
				if area, ok := worksheet.AreaOf(merge.Attr("ref")); ok {
					s.merged[[2]int{area.Top, area.Left}], s.merges = len(s.merges), append(s.merges, area)
				}
			}
		}
	}, "conditionalFormatting", "picture", "mergeCells")
	// The styles of tables are Excel's own, and the file does not hold their colours.
	for name := range s.part.OfKind("table") {
		table := s.part.SideTree(name)
		s.tables = append(s.tables, table)
		if area, ok := worksheet.AreaOf(table.Attr("ref")); ok && table.Child("tableStyleInfo").Attr("name") != "" {
			s.rules = append(s.rules, colouredArea(area))
		}
	}
	if s.part.ByKind["pivotTable"] != "" || len(s.rules) > mostRules {
		s.rules = append(s.rules[:min(len(s.rules), mostRules)], colouredArea(wholeSheet))
	}
	slices.SortStableFunc(s.rules, func(a, b rule) int { return cmp.Compare(a.priority, b.priority) })
}

// settleHeader follows a table that holds all the cells of the sheet.
func (s *xlsxSheet) settleHeader() {
	if len(s.tables) != 1 {
		return
	}
	if area, ok := worksheet.AreaOf(s.tables[0].Attr("ref")); ok && s.IsWithin(area) {
		s.HeaderRows = cmp.Or(min(s.tables[0].Number("headerRowCount", 1), 1), doc.NoHeader)
	}
}

func (s *xlsxSheet) fail(what string) {
	if s.firstFault == nil {
		s.firstFault = doc.Damage("row %d of sheet %q has %s", s.index+1, s.Name, what)
	}
}

func (s *xlsxSheet) row(n *xmltree.Node) {
	index := n.Number("r", s.index+2) - 1
	if index <= s.index {
		s.fail("a row after it that belongs before it")
		return
	}
	s.index, s.rowRules = index, s.rowRules[:0]
	for _, r := range s.rules {
		if r.HasRow(index) {
			s.rowRules = append(s.rowRules, r)
		}
	}
	if n.Is("hidden") || n.Is("customHeight") && isSliver(n.Attr("ht"), 1) {
		s.HideRows(index, index+1)
	}
	s.readValues(n)
	r := doc.Row{Cells: s.rowCells[:0]}
	for _, v := range s.rowValues {
		cell, column := s.cell(v.value, v.column, v.style), v.column
		if i, isMerged := s.merged[[2]int{index, column}]; isMerged {
			cell.Right, cell.Down = int32(s.merges[i].Right-column), int32(s.merges[i].Bottom-index)
		}
		s.bytes += len(cell.Text) // a format or a shared string can make a short cell long
		doc.EnforceOutput(s.bytes)
		r.Add(cell)
	}
	s.w.CountCells(len(r.Cells))
	s.AddRow(index, r.Cells)
	s.rowCells = r.Cells
}

type placedValue struct {
	value
	column, style int
}

// readValues reads a whole row, since a rule may look at any cell of it.
func (s *xlsxSheet) readValues(row *xmltree.Node) {
	s.rowValues = s.rowValues[:0]
	column := -1
	for c := range row.Each("c") {
		column++
		if place := c.Attr("r"); place != "" {
			number, err := excelize.ColumnNameToNumber(strings.TrimRight(place, "0123456789"))
			if err != nil {
				s.fail("a cell at " + place)
				return
			}
			column = number - 1
		}
		s.rowValues = append(s.rowValues, placedValue{s.value(c), column, c.Number("s", 0)})
	}
	slices.SortStableFunc(s.rowValues, func(a, b placedValue) int { return cmp.Compare(a.column, b.column) })
	if s.seen.IsUsed() {
		s.seen.StartRow(s.index)
		for _, v := range s.rowValues {
			s.seen.Set(v.column, 1, v.operand())
		}
	}
}

// A value is what a cell holds, before any format.
type value struct {
	text              string
	runs              []richRun
	isNumber, isError bool
	isLogical         bool
	isUnknown         bool // to a rule
}

func (s *xlsxSheet) value(c *xmltree.Node) (v value) {
	stored := c.Child("v").Text()
	switch kind := c.Attr("t"); {
	case kind == "inlineStr":
		v.text, v.runs = s.richText(c.Child("is"))
	case stored == "":
		if c.Child("f") != nil && (kind != "str" || c.Child("v") == nil) {
			s.unsaved, v.isUnknown = s.unsaved+1, true
		}
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(stored))
		if err != nil || i < 0 || i >= len(s.strings) {
			s.fail("a cell whose text is missing")
			return v
		}
		v.text, v.runs = s.strings[i], s.rich[i]
	case kind == "b" && (stored == "0" || stored == "false"):
		v.text, v.isLogical = "FALSE", true
	case kind == "b":
		v.text, v.isLogical = "TRUE", true
	case kind == "d":
		v.text, v.isUnknown = worksheet.ISODate(stored), true
	default:
		v.text, v.isNumber, v.isError = doc.OneLine(unescaped(stored)), kind != "str" && kind != "e", kind == "e"
	}
	return v
}

func (s *xlsxSheet) cell(v value, column, styleIndex int) doc.Cell {
	if v.text == "" {
		return doc.Cell{}
	}
	if s.window != nil && !s.window.Has(s.index, column) {
		s.w.LeaveOut(doc.Clipped, v.text)
		return doc.Cell{}
	}
	var style xlsxStyle
	if styleIndex < len(s.styles.cells) {
		style = s.styles.cells[styleIndex]
	}
	change, inDoubt := s.ruled(v, column, style)
	style.format, style.fill = cmp.Or(change.format, style.format), cmp.Or(change.fill, style.fill)
	if inDoubt {
		style.fill = paint.Doubtful
	}
	shown := s.show(v, style.format)
	if shown.Text == "" {
		s.w.LeaveOut(worksheet.HiddenBy(v.text), v.text)
		return doc.Cell{}
	}
	if shown.Text != v.text || v.runs == nil {
		v.runs = []richRun{{text: shown.Text}}
	}
	text := make(doc.Text, 0, 1)
	for _, run := range v.runs {
		look := style.look(*cmp.Or(run.font, &style.xlsxFont), cmp.Or(shown.Ink, change.ink))
		look.Struck = look.Struck || change.Struck
		text.AddRun(run.text, look)
	}
	cell := doc.Cell{Column: column, Text: shown.Text, Stored: shown.Stored, Bold: style.Bold}
	if isPlain := len(text) == 1 && text[0].Look == (doc.Look{}); !isPlain {
		cell.Text = s.w.Line(paint.Level(text))
	}
	return cell
}

func (s *xlsxSheet) show(v value, format *numberformat.Format) numberformat.Shown {
	switch {
	case v.isNumber:
		return s.numbers.Show(v.text, format)
	case v.isError:
		return numberformat.Shown{Text: v.text}
	}
	return format.ShowText(v.text)
}
