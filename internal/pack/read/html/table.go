package html

import (
	"cmp"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

const (
	maxColspan = 1000 // as in browsers
	// maxDataCellBytes is the most text that a cell holds in a table that has no
	// header cells and is still taken for data.
	maxDataCellBytes = 1000
)

func childElements(parent *html.Node, kinds ...atom.Atom) (found []*html.Node) {
	for n := range parent.ChildNodes() {
		if slices.Contains(kinds, n.DataAtom) {
			found = append(found, n)
		}
	}
	return found
}

func (h *walker) table(table *html.Node) {
	// The head and the foot are shown at the ends, wherever they are written.
	groups := slices.Concat(childElements(table, atom.Thead), childElements(table, atom.Tbody), childElements(table, atom.Tfoot))
	if isLayout(table, groups) {
		h.children(table)
		h.flush()
		return
	}
	for _, caption := range childElements(table, atom.Caption) {
		h.out.Paragraph(h.out.Line(h.textOf(caption)))
	}
	var g doc.Grid
	first := 0
	for _, group := range groups {
		rows := childElements(group, atom.Tr)
		h.addRows(&g, rows, first)
		first += len(rows)
	}
	if len(g) == 1 && len(g[0].Cells) == 1 {
		h.out.Paragraph(g[0].Line())
		return
	}
	h.out.Add(doc.TableOf(doc.Table{Rows: g}))
}

// addRows adds a group of rows whose first has the given index. A cell takes the
// first column that none from above reaches into, and ends with its group.
func (h *walker) addRows(g *doc.Grid, rows []*html.Node, first int) {
	var above []doc.Cell // from left to right; down is how many more rows each spans
	for i, tr := range rows {
		r := doc.Row{Index: first + i}
		var below []doc.Cell
		column := 0
		pass := func(c doc.Cell) {
			h.out.CountCells(1)
			column = max(column, c.LastColumn()+1)
			if c.Down > 0 {
				c.Down--
				below = append(below, c)
			}
		}
		for _, td := range childElements(tr, atom.Td, atom.Th) {
			for ; len(above) > 0 && above[0].Column <= column; above = above[1:] {
				pass(above[0])
			}
			width := spanOf(td, "colspan")
			if len(above) > 0 { // where two cells overlap, neither may lose its text
				width = min(width, above[0].Column-column)
			}
			height := min(max(cmp.Or(intAttr(td, "rowspan", 1), len(rows)), 1), len(rows)-i)
			c := doc.Cell{Text: h.out.Line(h.textOf(td)), Column: column, Right: int32(width - 1), Down: int32(height - 1), Bold: td.DataAtom == atom.Th}
			r.Add(c)
			pass(c)
		}
		for _, c := range above {
			pass(c)
		}
		above = below
		g.Add(r)
	}
}

// isLayout reports a table that only places the parts of a page.
func isLayout(table *html.Node, groups []*html.Node) bool {
	if role := attrOf(table, "role"); role == "presentation" || role == "none" {
		return true
	}
	var cells []*html.Node
	rows, widest, hasHeader := 0, 0, false
	for _, group := range groups {
		for _, tr := range childElements(group, atom.Tr) {
			found := childElements(tr, atom.Td, atom.Th)
			cells, rows, widest = append(cells, found...), rows+1, max(widest, len(found))
			hasHeader = hasHeader || group.DataAtom == atom.Thead || len(childElements(tr, atom.Th)) > 0
		}
	}
	if hasHeader || widest < 2 {
		return widest < 2
	}
	return slices.ContainsFunc(cells, func(td *html.Node) bool {
		return firstElement(td, atom.Table, atom.H1, atom.H2, atom.H3) != nil || len(plainText(td)) > maxDataCellBytes ||
			rows == 1 && firstElement(td, atom.Pre, atom.P, atom.Div, atom.Ul, atom.Ol) != nil
	})
}
