package opendocument

import (
	"regexp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// An odsReader reads the sheets of a spreadsheet, a row at a time.
type odsReader struct {
	*odfReader
	sheet   *worksheet.Sheet // nil within a hidden one
	rows    int
	columns int
}

func readOds(src doc.Source, w *doc.Builder) error {
	o, err := openODF(src.Data, w)
	if err != nil {
		return err
	}
	r := odsReader{odfReader: o}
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
		r.sheet.End()
	}
	r.sheet, r.rows, r.columns = nil, 0, 0
}

func (r *odsReader) visit(n *xmltree.Node) {
	if r.sheet == nil {
		return
	}
	isHidden := n.Attr("visibility") == "collapse" || n.Attr("visibility") == "filter"
	switch n.Name {
	case "table-column":
		first := r.columns
		r.columns += n.Number("number-columns-repeated", 1)
		if isHidden {
			r.sheet.HideColumns(first, r.columns)
		}
	case "table-row":
		cells, repeats := r.cells(n), max(n.Number("number-rows-repeated", 1), 1)
		// A sheet ends in a million repeats of an empty row, which must cost nothing.
		if len(cells) > 0 {
			r.w.CountCells((repeats - 1) * len(cells))
			for i := range repeats {
				r.sheet.AddRow(doc.Row{Index: r.rows + i, Cells: slices.Clone(cells)}, isHidden)
			}
		}
		r.rows += repeats
	case "shapes":
		r.addBox(n)
	}
}

func (r *odsReader) addBox(shape *xmltree.Node) {
	if text := r.w.Flatten(r.appendBlock(nil, shape)); text != "" {
		r.sheet.Boxes = append(r.sheet.Boxes, text)
	}
}

func (r *odsReader) cells(tr *xmltree.Node) []doc.Cell {
	var own doc.Row
	eachODFCell(tr, func(tc *xmltree.Node, c doc.Cell, repeats int) {
		var content []doc.Block
		for _, n := range tc.Nodes() {
			if odfShapes[n.Name] {
				r.addBox(n)
			} else {
				content = r.appendBlock(content, n)
			}
		}
		c.Text = odsValue(tc, r.w.Flatten(content))
		if c.Text == "" {
			return
		}
		if value := tc.Attr("value"); doc.Rounds(c.Text, value) {
			c.Stored = value
		}
		style := r.styles.get("table-cell", tc.Attr("style-name"))
		if style.look().Struck {
			c.Text = worksheet.Struck(r.w, c.Text)
		}
		c.Bold = style.weight == "bold"
		r.w.CountCells(repeats)
		for range repeats {
			own.Add(c)
			c.Column++
		}
	})
	return own.Cells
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
	case shown == "" && tc.Child("p") != nil: // its format hides it
		return ""
	case shown == "" && stored != "":
		return worksheet.ISODate(stored)
	case shown == "" || shown == "###": // a column too narrow for its number
		return doc.OneLine(tc.Attr("value") + tc.Attr("string-value") + tc.Attr("time-value") + strings.ToUpper(tc.Attr("boolean-value")) + stored)
	case stored == "" || len(dateField.FindAllString(clockTime.ReplaceAllString(shown, ""), 3)) < 3:
		return shown
	}
	date, _, _ := strings.Cut(stored, "T")
	return doc.OneLine(date + " " + clockTime.FindString(shown))
}
