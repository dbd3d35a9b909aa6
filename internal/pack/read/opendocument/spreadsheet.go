package opendocument

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/formula"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// An odsReader reads the sheets of a spreadsheet, a row at a time.
type odsReader struct {
	*odfReader
	sheet   *worksheet.Sheet // nil within a hidden one
	rows    int
	columns int
	// columnStyles has the style of each column's cells, for those that name none.
	columnStyles []string
	rowCells     []doc.Cell
	across, down ruler
	drawings     []sheetDrawing
	conditions   *conditions   // nil before the first sheet
	seen         formula.Cells // by the conditions
	// hasColourScales is set if some rule may put a colour of its own under a cell.
	hasColourScales func() bool
}

func readOds(src doc.Source, w *doc.Builder) error {
	o, err := openODF(src.Data, w)
	if err != nil {
		return err
	}
	r := odsReader{odfReader: o, hasColourScales: sync.OnceValue(func() (found bool) {
		o.Pick("content.xml", func(*xmltree.Node) { found = true }, "color-scale", "data-bar")
		return found
	})}
	if err := o.body("spreadsheet", r.enter, r.visit); err != nil {
		return err
	}
	r.endSheet()
	w.SetTitle(o.title)
	w.SetTitle(src.Name) // the first heading is only the name of a sheet
	return nil
}

func (r *odsReader) enter(n *xmltree.Node) bool {
	switch n.Name {
	case "table":
		r.endSheet()
		if r.conditions == nil {
			r.conditions = r.readConditions()
		}
		r.sheetName, r.seen = n.Attr("name"), r.conditions.all.Fresh()
		if !r.styles.get("table", n.Attr("style-name")).isHidden() {
			r.sheet = worksheet.Start(r.w, n.Attr("name"))
		}
		return true
	case "table-rows", "table-row-group", "table-header-rows", "table-columns", "table-column-group", "table-header-columns":
		return true
	}
	return false
}

func (r *odsReader) endSheet() {
	if r.sheet != nil {
		r.readDrawings()
		r.sheet.End(true)
	}
	r.showFigures()
	r.page = paint.White
	*r = odsReader{odfReader: r.odfReader, conditions: r.conditions, hasColourScales: r.hasColourScales}
}

func (r *odsReader) visit(n *xmltree.Node) {
	if r.sheet == nil {
		if n.Name == "table-row" || n.Name == "shapes" {
			r.w.LeaveOutAt(doc.Place{Sheet: doc.Brief(r.sheetName)}, doc.HiddenPart, n.Words())
		}
		return
	}
	switch n.Name {
	case "table-column":
		first := r.columns
		r.columns += n.Number("number-columns-repeated", 1)
		r.across.add(first, r.extent(n))
		for len(r.columnStyles) < min(r.columns, doc.MaxColumns) {
			r.columnStyles = append(r.columnStyles, n.Attr("default-cell-style-name"))
		}
		if isCollapsed(n) {
			r.sheet.HideColumns(first, r.columns)
		}
	case "table-row":
		r.row(n)
	case "forms":
		r.addControls(n)
	case "shapes":
		for _, shape := range n.Nodes() {
			r.addDrawing(shape, 0, 0)
		}
	}
}

func (r *odsReader) row(n *xmltree.Node) {
	r.leaveOutCovered(n)
	r.down.add(r.rows, r.extent(n))
	end := r.rows + max(n.Number("number-rows-repeated", 1), 1)
	if isCollapsed(n) {
		r.sheet.HideRows(r.rows, end)
	}
	// A sheet ends in a million repeats of an empty row, which must cost nothing.
	isEmpty := !slices.ContainsFunc(n.Nodes(), hasContent)
	for first := r.rows; r.rows < end && !isEmpty; r.rows++ {
		switch {
		case r.rows == first, r.seen.IsUsed() && isBrief(n): // a condition can tell one repeat from the next
			r.readCells(n)
		case len(r.rowCells) == 0:
			isEmpty = true
		default:
			r.w.CountCells(len(r.rowCells))
		}
		r.sheet.AddRow(r.rows, r.rowCells)
	}
	r.rows = end
}

// isBrief reports a cell or a row that is cheap to read again for each repeat.
func isBrief(n *xmltree.Node) bool {
	const most = 1000
	return len(n.Nodes()) < most && len(n.Words()) < most
}

func hasContent(tc *xmltree.Node) bool { return len(tc.Nodes()) > 0 || storedValue(tc) != "" }

func (r *odsReader) readCells(n *xmltree.Node) {
	if r.seen.IsUsed() {
		r.w.CountCells(1) // even if all of them are hidden
		r.seen.StartRow(r.rows)
		eachODFCell(n, func(tc *xmltree.Node, c doc.Cell, repeats int) { r.seen.Set(c.Column, repeats, valueOf(tc)) })
	}
	own := doc.Row{Cells: r.rowCells[:0]}
	eachODFCell(n, func(tc *xmltree.Node, place doc.Cell, repeats int) {
		if !hasContent(tc) {
			return
		}
		r.w.CountCells(repeats)
		var c doc.Cell
		for i := range repeats {
			if i == 0 || r.seen.IsUsed() && isBrief(tc) {
				c = r.cell(tc, place, n.Attr("default-cell-style-name"))
			}
			if c.Column = place.Column; c.Text != "" {
				own.Add(c)
			}
			place.Column++
		}
	})
	r.rowCells = own.Cells
}

func (r *odsReader) cell(tc *xmltree.Node, c doc.Cell, rowStyle string) doc.Cell {
	name := cmp.Or(tc.Attr("style-name"), rowStyle)
	if name == "" && c.Column < len(r.columnStyles) {
		name = r.columnStyles[c.Column]
	}
	value, isNumber := 0.0, false
	if stored := tc.Attr("value"); stored != "" {
		value, isNumber = numberformat.Parse(stored)
	}
	around, format := r.cellStyle(cmp.Or(name, "Default"), c.Column, value, isNumber)
	var content []doc.Block
	for _, n := range tc.Nodes() {
		switch {
		case n.Name == "control":
			content = append(content, doc.Block{Text: r.controls[n.Attr("control")]})
		case odfShapes[n.Name]:
			r.addDrawing(n, r.across.start(c.Column), r.down.start(r.rows))
		default:
			r.around = around
			content = r.appendBlock(content, n)
		}
	}
	shown := r.w.Flatten(content)
	if stored := storedValue(tc); shown == "" && tc.Child("p") != nil {
		if doc.IsBlank(tc.Child("p").Words()) { // its format hides it
			r.w.LeaveOut(worksheet.HiddenBy(stored), stored)
		}
		return c
	}
	if c.Text = odsValue(tc, shown); shown == "" {
		c.Text = r.w.Line(doc.Text{{Text: c.Text, Look: doc.Look{Hidden: around.font.look(around.ground.Over(r.page)).Hidden}}})
	}
	if isNumber && c.Text != "" {
		if value < 0 && !numberformat.HasSign(c.Text) && !r.styles.wordsSign(format) {
			c.Text = numberformat.Negative(c.Text)
		}
		c.Stored = numberformat.Stored(c.Text, value)
	}
	c.Bold = around.font.isBold()
	return c
}

func storedValue(tc *xmltree.Node) string {
	return doc.OneLine(cmp.Or(tc.Attr("value"), tc.Attr("string-value"), tc.Attr("time-value"), strings.ToUpper(tc.Attr("boolean-value")), tc.Attr("date-value")))
}

var (
	dateField = regexp.MustCompile(`\pL+|\pN+`)
	clockTime = regexp.MustCompile(`\d+:\d+(:\d+)?\S*( [AP]M)?`)
)

// odsValue returns a cell's text as it is shown, but a whole date as 2024-03-01.
// Programs that write no text for a cell give only its value.
func odsValue(tc *xmltree.Node, shown string) string {
	stored := tc.Attr("date-value")
	switch {
	case shown == "" && stored != "":
		return worksheet.ISODate(stored)
	case shown == "" || shown == "###": // a column too narrow for its number
		return storedValue(tc)
	case stored == "" || len(dateField.FindAllString(clockTime.ReplaceAllString(shown, ""), 3)) < 3:
		return shown
	}
	date, _, _ := strings.Cut(stored, "T")
	return doc.OneLine(date + " " + clockTime.FindString(shown))
}
