package opendocument

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

func isCollapsed(n *xmltree.Node) bool {
	return n.Attr("visibility") == "collapse" || n.Attr("visibility") == "filter"
}

func (o *odfReader) appendTable(blocks []doc.Block, n *xmltree.Node) []doc.Block {
	style, outer, rows := o.styles.get("table", n.Attr("style-name")), o.around, n.Find("table-row")
	if style.isHidden() {
		o.w.LeaveOut(doc.Hidden, n.Words())
		return blocks
	}
	isGrid := outer.tables < paint.MaxTableDepth && slices.ContainsFunc(rows, hasSeveralCells)
	if isGrid {
		o.around.tables++
	}
	layout, column := o.layOutTable(n, style.box), o.column
	t := o.w.NewTable()
	for index, tr := range rows {
		if isCollapsed(tr) {
			o.w.LeaveOut(doc.Hidden, tr.Words())
			continue
		}
		o.leaveOutCovered(tr)
		rowStyle := o.styles.get("table-row", tr.Attr("style-name"))
		ground := rowStyle.ground.Over(style.ground.Over(outer.ground))
		eachODFCell(tr, func(tc *xmltree.Node, c doc.Cell, repeats int) {
			cellStyle := o.styles.get("table-cell", tc.Attr("style-name"))
			o.around.ground = cellStyle.ground.Over(ground)
			if !isGrid {
				o.w.CountCells(1)
				o.inCell(layout, c, cellStyle.box, func() { blocks = o.appendBlocks(blocks, tc) })
				return
			}
			var content []doc.Block
			o.inCell(layout, c, cellStyle.box, func() { content = o.appendBlocks(nil, tc) })
			if len(content) == 0 {
				return
			}
			o.w.CountCells(repeats * len(content))
			c.Bold = paint.IsBold(content)
			for range repeats {
				t.Add(index, c, content)
				c.Column++
			}
		})
		layout.endRow(rowStyle.box)
	}
	if o.around, o.column = outer, column; !outer.isApart {
		o.column.Break()
	}
	t.HeaderRows = paint.HeaderRows(t.Rows, len(n.Child("table-header-rows").Find("table-row")))
	return append(blocks, t.Blocks()...)
}

func hasSeveralCells(tr *xmltree.Node) bool {
	cells := 0
	eachODFCell(tr, func(_ *xmltree.Node, _ doc.Cell, repeats int) { cells += repeats })
	return cells > 1
}

func (o *odfReader) leaveOutCovered(tr *xmltree.Node) {
	for tc := range tr.Each("covered-table-cell") {
		o.w.LeaveOut(doc.Covered, tc.Words())
	}
}

// eachODFCell visits the cells of a row that no merged cell covers, each with
// the number of columns that repeat it.
func eachODFCell(tr *xmltree.Node, visit func(tc *xmltree.Node, c doc.Cell, repeats int)) {
	column := 0
	for _, tc := range tr.Nodes() {
		if tc.Name != "table-cell" && tc.Name != "covered-table-cell" {
			continue
		}
		repeats := max(tc.Number("number-columns-repeated", 1), 1)
		if tc.Name == "table-cell" {
			visit(tc, doc.Cell{Column: column, Right: tc.Span("number-columns-spanned"), Down: tc.Span("number-rows-spanned")}, repeats)
		}
		column += repeats
	}
}
