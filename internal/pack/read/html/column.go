package html

import (
	"cmp"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/css"
)

func spanOf(n *html.Node, name string) int { return min(max(intAttr(n, name, 1), 1), maxColspan) }

func (v *viewer) noteColumn(n *html.Node, style *css.Style) {
	if !style.Collapsed || n.DataAtom != atom.Col && n.DataAtom != atom.Colgroup {
		return
	}
	if v.collapsed == nil {
		v.collapsed = map[*html.Node]bool{}
	}
	table := n.Parent
	if table.DataAtom == atom.Colgroup {
		table = table.Parent
	}
	v.collapsed[n], v.collapsed[table] = true, true
}

// shownColumns tells of each column that a table declares whether it is shown.
func (v *viewer) shownColumns(table *html.Node) (shown []bool) {
	for _, group := range childElements(table, atom.Colgroup) {
		columns := childElements(group, atom.Col)
		if columns == nil {
			columns = []*html.Node{group}
		}
		for _, column := range columns {
			span := spanOf(column, "span")
			v.cascade.Spend(span)
			shown = append(shown, slices.Repeat([]bool{!v.collapsed[group] && !v.collapsed[column]}, span)...)
		}
	}
	return shown
}

// dropCollapsedCells empties the cells of a table that lie wholly in collapsed columns.
func (v *viewer) dropCollapsedCells(table *html.Node) {
	if table.DataAtom != atom.Table || !v.collapsed[table] {
		return
	}
	shown := v.shownColumns(table)
	for _, group := range childElements(table, atom.Thead, atom.Tbody, atom.Tfoot) {
		v.cascade.Spend(len(shown))
		freeFrom := make([]int, len(shown)) // the first row that no cell from above reaches into
		rows := childElements(group, atom.Tr)
		for row, tr := range rows {
			column := 0
			for _, td := range childElements(tr, atom.Td, atom.Th) {
				start := column
				for column < len(shown) && freeFrom[column] > row {
					column++
				}
				end := column + spanOf(td, "colspan")
				v.cascade.Spend(end - start)
				if end <= len(shown) && !slices.Contains(shown[column:end], true) {
					v.dropChildren(td, doc.Hidden)
				}
				for ; column < min(end, len(shown)); column++ {
					freeFrom[column] = row + min(cmp.Or(intAttr(td, "rowspan", 1), len(rows)), len(rows))
				}
				column = end
			}
		}
	}
}
