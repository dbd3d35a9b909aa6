package convert

import (
	"regexp"
	"slices"
	"strings"
)

// An odsReader reads the sheets of a spreadsheet, a row at a time.
type odsReader struct {
	*odfReader
	sheet   *sheet // nil within a hidden one
	rows    int
	columns int
}

func readOds(src source, w *writer) error {
	o, err := openODF(src.data, w)
	if err != nil {
		return err
	}
	r := odsReader{odfReader: o}
	if err := o.body("spreadsheet", r.enter, r.visit); err != nil {
		return err
	}
	r.endSheet()
	w.setTitle(o.title)
	w.setTitle(src.name) // the first heading is only the name of a sheet
	return nil
}

func (r *odsReader) enter(n *node) bool {
	switch n.name {
	case "table":
		r.endSheet()
		if !r.styles.get("table", n.attr("style-name")).isHidden() {
			r.sheet = &sheet{name: n.attr("name")}
		}
		return true
	case "table-rows", "table-row-group", "table-header-rows", "table-columns", "table-column-group", "table-header-columns":
		return true
	}
	return false
}

func (r *odsReader) endSheet() {
	if r.sheet != nil {
		r.w.sheet(r.sheet)
	}
	r.sheet, r.rows, r.columns = nil, 0, 0
}

func (r *odsReader) visit(n *node) {
	if r.sheet == nil {
		return
	}
	isHidden := n.attr("visibility") == "collapse" || n.attr("visibility") == "filter"
	switch n.name {
	case "table-column":
		first := r.columns
		r.columns += n.number("number-columns-repeated", 1)
		if isHidden {
			r.sheet.hideColumns(first, r.columns)
		}
	case "table-row":
		cells, repeats := r.cells(n), max(n.number("number-rows-repeated", 1), 1)
		// A sheet ends in a million repeats of an empty row, which must cost nothing.
		if len(cells) > 0 {
			r.w.countCells((repeats - 1) * len(cells))
			for i := range repeats {
				r.sheet.addRow(row{index: r.rows + i, cells: slices.Clone(cells)}, isHidden)
			}
		}
		r.rows += repeats
	case "shapes":
		r.addBox(n)
	}
}

func (r *odsReader) addBox(shape *node) {
	if text := flatten(r.appendBlock(nil, shape)); text != "" {
		r.sheet.boxes = append(r.sheet.boxes, text)
	}
}

func (r *odsReader) cells(tr *node) []cell {
	var own row
	eachODFCell(tr, func(tc *node, c cell, repeats int) {
		var content []block
		for _, n := range tc.nodes() {
			if odfShapes[n.name] {
				r.addBox(n)
			} else {
				content = r.appendBlock(content, n)
			}
		}
		c.text = odsValue(tc, flatten(content))
		if c.text == "" {
			return
		}
		style := r.styles.get("table-cell", tc.attr("style-name"))
		if style.look().struck {
			c.text = struckCell(c.text)
		}
		c.bold = style.weight == "bold"
		r.w.countCells(repeats)
		for range repeats {
			own.add(c)
			c.column++
		}
	})
	return own.cells
}

var (
	dateField = regexp.MustCompile(`\pL+|\pN+`)
	clockTime = regexp.MustCompile(`\d+:\d+(:\d+)?\S*( [AP]M)?`)
)

// odsValue returns a cell's text as it is shown, but a whole date as 2024-03-01.
// Programs that write no text for a cell give only its value.
func odsValue(tc *node, shown string) string {
	stored := tc.attr("date-value")
	switch {
	case shown == "" && tc.child("p") != nil: // its format hides it
		return ""
	case shown == "" && stored != "":
		return isoDate(stored)
	case shown == "" || shown == "###": // a column too narrow for its number
		return oneLine(tc.attr("value") + tc.attr("string-value") + tc.attr("time-value") + strings.ToUpper(tc.attr("boolean-value")) + stored)
	case stored == "" || len(dateField.FindAllString(clockTime.ReplaceAllString(shown, ""), 3)) < 3:
		return shown
	}
	date, _, _ := strings.Cut(stored, "T")
	return oneLine(date + " " + clockTime.FindString(shown))
}
