package opendocument

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/typeset"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// An odfColumn is the body of a text, as shapes float over it.
type odfColumn struct {
	typeset.Column
	margin int64 // from the left edge of the page
	indent int64 // of the present item of a list
	isCell bool
}

// setPage takes the layout of the first kind of page.
func (c *odfColumn) setPage(layout *xmltree.Node) {
	c.margin = paint.Length(cmp.Or(layout.Attr("margin-left"), layout.Attr("margin")))
	c.Width = paint.Length(layout.Attr("page-width")) - c.margin - paint.Length(cmp.Or(layout.Attr("margin-right"), layout.Attr("margin")))
	if layout.Child("columns").Number("column-count", 1) > 1 {
		c.Width = 0
	}
}

// cover notes a drawing in front of the text.
func (o *odfReader) cover(n *xmltree.Node) {
	shape, hasText := o.shapeOf(n), !doc.IsBlank(n.Words())
	properties := o.styles.get("graphic", n.Attr("style-name")).graphic
	if cmp.Or(properties.Attr("wrap"), "run-through") != "run-through" || n.Attr("display") == "none" {
		return
	}
	if shape.IsMask(hasText) {
		paint.WarnOfMask(o.w)
	}
	across, down := cmp.Or(properties.Attr("horizontal-rel"), "paragraph"), cmp.Or(properties.Attr("vertical-rel"), "paragraph")
	isOffset := cmp.Or(properties.Attr("horizontal-pos"), "from-left") == "from-left" && cmp.Or(properties.Attr("vertical-pos"), "from-top") == "from-top"
	isByParagraph := n.Attr("anchor-type") != "page" && strings.HasPrefix(down, "paragraph") && !o.around.isApart
	if o.column.isCell && across != "paragraph" { // it may count from the cell or from the page
		return
	}
	if across == "page" {
		shape.Box = shape.Box.Moved(-o.column.margin, 0)
	}
	if isOffset && isByParagraph && slices.Contains([]string{"page", "page-content", "paragraph"}, across) {
		o.column.Cover(shape, hasText)
	}
}

func (f odfFont) typeface() typeset.Face {
	const usualSize = 12 * doc.Point
	return typeset.Face{Name: f.face, Size: int64(cmp.Or(max(f.size, 0), usualSize)) * paint.PointEMU / doc.Point}
}

// hideCovered hides the words of a paragraph of the body that lie under shapes.
func (o *odfReader) hideCovered(p *odfParagraph, n *xmltree.Node, style *odfStyle) {
	if !o.column.IsCovered() || o.around.isApart {
		return
	}
	property := func(name string) (value string) {
		for _, layer := range style.layers {
			value = cmp.Or(value, layer.Attr(name))
		}
		return value
	}
	length := func(name string) int64 { return paint.Length(property(name)) }
	s := typeset.Setting{
		Left: length("margin-left"), Right: length("margin-right"), First: length("text-indent"),
		Before: length("margin-top"), After: length("margin-bottom"), Align: typeset.Aligns[property("text-align")],
		LineHeight: cmp.Or(length("line-height"), length("line-height-at-least")), IsExact: length("line-height") > 0, Mark: style.typeface(),
	}
	if percent, isShare := strings.CutSuffix(property("line-height"), "%"); isShare {
		value, _ := numberformat.Parse(percent)
		s.Leading = int64(min(max(value, 0), 1000) * 10)
	}
	if o.column.indent != 0 { // its label hangs in the indent
		s.Left, s.First = cmp.Or(s.Left, o.column.indent), max(s.First, 0)
	}
	hasOwnTabs := n.First("tab") != nil && slices.ContainsFunc(style.layers, func(layer *xmltree.Node) bool { return layer.First("tab-stop") != nil })
	hasPicture := slices.ContainsFunc(n.Find("frame"), func(frame *xmltree.Node) bool { return frame.Attr("anchor-type") == "as-char" })
	if hasOwnTabs || hasPicture || strings.HasPrefix(property("writing-mode"), "rl") {
		o.column.Break()
	}
	p.text = o.column.Set(p.text, typeset.Extend(p.faces, p.text, s.Mark), s)
}

// A tableLayout follows the shapes over a column down the rows of a table in it.
type tableLayout struct {
	outer     typeset.Column
	edges     []int64 // of its columns, or nil if they are not known
	rowHeight int64
	isLost    bool // the height of the row is not known
}

func (o *odfReader) layOutTable(n, properties *xmltree.Node) *tableLayout {
	l := &tableLayout{outer: o.column.Cell(0, 0, o.column.Width)}
	hasShapes := !o.around.isApart && (o.column.IsCovered() || o.flow.HasShapesNear())
	if !hasShapes || o.column.Width <= 0 || strings.HasPrefix(properties.Attr("writing-mode"), "rl") {
		return l
	}
	room := o.column.Width - paint.Length(properties.Attr("margin-left")) - paint.Length(properties.Attr("margin-right"))
	edges := o.columnEdges(n, cmp.Or(paint.Length(properties.Attr("width")), room))
	if edges == nil {
		return l
	}
	left, spare := paint.Length(properties.Attr("margin-left")), o.column.Width-edges[len(edges)-1]
	switch properties.Attr("align") {
	case "center":
		left = spare / 2
	case "right":
		left = spare - paint.Length(properties.Attr("margin-right"))
	}
	for _, edge := range edges {
		l.edges = append(l.edges, left+edge)
	}
	l.outer.Pass(paint.Length(properties.Attr("margin-top")))
	return l
}

// columnEdges returns those of a table of some width, or nil. A file gives its columns lengths, or shares of that width.
func (o *odfReader) columnEdges(table *xmltree.Node, width int64) []int64 {
	const mostColumns, largestShare = 256, 1 << 16
	lengths, shares := []int64{0}, []int64{0}
	hasLengths, hasShares := true, true
	for _, column := range append(slices.Collect(table.Each("table-column")), table.Child("table-columns").Find("table-column")...) {
		style := o.styles.get("table-column", column.Attr("style-name"))
		share, _ := numberformat.Parse(strings.TrimSuffix(style.box.Attr("rel-column-width"), "*"))
		hasLengths, hasShares = hasLengths && style.extent > 0, hasShares && 1 <= share && share <= largestShare
		for range min(column.Number("number-columns-repeated", 1), mostColumns-len(lengths)) {
			lengths, shares = append(lengths, lengths[len(lengths)-1]+style.extent), append(shares, shares[len(shares)-1]+int64(share))
		}
	}
	switch {
	case hasLengths:
		return lengths
	case !hasShares || len(shares) == 1:
		return nil
	}
	for i, share := range shares {
		lengths[i] = width * share / shares[len(shares)-1]
	}
	return lengths
}

// inCell calls read with a cell as the present column.
func (o *odfReader) inCell(l *tableLayout, c doc.Cell, properties *xmltree.Node, read func()) {
	if o.around.isApart = c.LastColumn()+1 >= len(l.edges); o.around.isApart {
		l.isLost = true
		read()
		return
	}
	inset := func(side string) int64 {
		border, _, _ := strings.Cut(cmp.Or(properties.Attr("border-"+side), properties.Attr("border")), " ")
		return paint.Length(border) + paint.Length(cmp.Or(properties.Attr("padding-"+side), properties.Attr("padding")))
	}
	left := l.edges[c.Column] + inset("left")
	o.column = odfColumn{Column: l.outer.Cell(left, inset("top"), l.edges[c.LastColumn()+1]-inset("right")-left), isCell: true}
	if align := properties.Attr("vertical-align"); align == "middle" || align == "bottom" { // its place depends on the later cells
		o.column.Break()
	}
	read()
	height, isKnown := o.column.Passed()
	if l.isLost = l.isLost || !isKnown; c.Down == 0 {
		l.rowHeight = max(l.rowHeight, height+inset("bottom"))
	}
}

func (l *tableLayout) endRow(properties *xmltree.Node) {
	least := max(l.rowHeight, paint.Length(properties.Attr("min-row-height")))
	l.outer.Pass(cmp.Or(paint.Length(properties.Attr("row-height")), least))
	if l.rowHeight = 0; l.isLost {
		l.outer.Break()
	}
}
