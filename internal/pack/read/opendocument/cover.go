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
