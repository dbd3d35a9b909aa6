package convert

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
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

func (h *htmlWalker) table(table *html.Node) {
	// The head and the foot are shown at the ends, wherever they are written.
	groups := slices.Concat(childElements(table, atom.Thead), childElements(table, atom.Tbody), childElements(table, atom.Tfoot))
	if isLayout(table, groups) {
		h.children(table)
		h.flush()
		return
	}
	for _, caption := range childElements(table, atom.Caption) {
		h.w.paragraph(flatText(caption))
	}
	var g grid
	for _, group := range groups {
		h.addRows(&g, childElements(group, atom.Tr))
	}
	// A row of one cell above the names of the columns is the table's title.
	for len(g) > 2 && len(g[0].cells) == 1 && g[0].cells[0].right > 0 && g[0].cells[0].column == 0 && g[1].cells[len(g[1].cells)-1].bold {
		h.w.paragraph(g[0].cells[0].text)
		g = g[1:]
	}
	if len(g) == 1 && len(g[0].cells) == 1 {
		h.w.paragraph(g[0].cells[0].text)
		return
	}
	h.w.writeTable(g)
}

// addRows repeats a cell in each row that it spans, so that a row is whole by itself.
func (h *htmlWalker) addRows(g *grid, rows []*html.Node) {
	type spanning struct {
		cell
		lastRow int
	}
	var above []spanning // from left to right
	for i, tr := range rows {
		r := row{index: len(*g)}
		var below []spanning
		column := 0
		place := func(s spanning) {
			h.w.countCells(1)
			r.add(s.cell)
			column = s.column + int(s.right) + 1
			if s.lastRow > i {
				below = append(below, s)
			}
		}
		for _, td := range childElements(tr, atom.Td, atom.Th) {
			for ; len(above) > 0 && above[0].column <= column; above = above[1:] {
				above[0].column = column
				place(above[0])
			}
			height := intAttr(td, "rowspan", 1)
			if height == 0 {
				height = len(rows)
			}
			width := min(max(intAttr(td, "colspan", 1), 1), maxColspan)
			place(spanning{cell{text: flatText(td), column: column, right: int32(width - 1), bold: td.DataAtom == atom.Th}, i + height - 1})
		}
		for _, s := range above {
			s.column = max(s.column, column)
			place(s)
		}
		above = below
		g.add(r)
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
		return firstElement(td, atom.Table, atom.H1, atom.H2, atom.H3) != nil || len(flatText(td)) > maxDataCellBytes ||
			rows == 1 && firstElement(td, atom.Pre, atom.P, atom.Div, atom.Ul, atom.Ol) != nil
	})
}
