package word

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/typeset"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// twip is the unit of Word's lengths, in that of drawings.
const twip = paint.PointEMU / doc.Point

// A docxColumn is the body or a cell, as shapes float over it.
type docxColumn struct {
	typeset.Column
	isBody bool
	after  int64 // the space under the last paragraph
}

// pageOf returns the width of the present section's text, or 0, and its left margin.
func (d *docxReader) pageOf() (width, left int64) {
	if d.pages == nil {
		d.pages = [][2]int64{}
		d.main.Pick(d.main.Name, func(n *xmltree.Node) {
			margins := n.Child("pgMar")
			left := margins.Signed("left") + margins.Signed("gutter")
			width := n.Child("pgSz").Signed("w") - left - margins.Signed("right")
			if n.Child("cols").Number("num", 1) > 1 {
				width = 0
			}
			d.pages = append(d.pages, [2]int64{width * twip, left * twip})
			doc.Enforce(len(d.pages), doc.MaxLists, "sections")
		}, "sectPr")
	}
	if d.section >= len(d.pages) {
		return 0, 0
	}
	return d.pages[d.section][0], d.pages[d.section][1]
}

// cover notes a shape in front of the text. Its box counts from x and y, each of which is measured from something.
func (d *docxReader) cover(shape paint.Shape, hasText bool, x, y int64, xFrom, yFrom string) {
	if !shape.Hides() {
		return
	}
	if shape.IsMask(hasText) {
		paint.WarnOfMask(d.w)
	}
	isPlaced := xFrom == "column" || xFrom == "text"
	if d.column.isBody {
		width, margin := d.pageOf()
		if xFrom == "page" {
			x -= margin
		}
		d.column.Width, isPlaced = width, isPlaced || xFrom == "page" || xFrom == "margin"
	}
	if isPlaced && (yFrom == "paragraph" || yFrom == "text") {
		shape.Box = shape.Box.Moved(x, y)
		d.column.Cover(shape, hasText)
	}
}

func (d *docxReader) coverFromAnchor(shape paint.Shape, hasText bool, anchor *xmltree.Node) {
	position := func(n *xmltree.Node) (offset int64, from string) {
		value, ok := numberformat.Parse(n.Child("posOffset").Text())
		if !ok && n.Child("align").Text() != "left" {
			return 0, ""
		}
		return int64(min(max(value, -1e9), 1e9)), n.Attr("relativeFrom")
	}
	x, xFrom := position(anchor.Child("positionH"))
	y, yFrom := position(anchor.Child("positionV"))
	origin := anchor.First("xfrm").Child("off")
	d.cover(shape, hasText, x-origin.Signed("x"), y-origin.Signed("y"), xFrom, yFrom)
}

// coverFromVML is for a rectangle or a text box in the older drawing language.
func (d *docxReader) coverFromVML(n *xmltree.Node) {
	isBox := n.Name == "rect" || n.Name == "roundrect" || n.Attr("type") == "#_x0000_t202"
	if !isBox || floating(n) != paint.InFront || n.Child("wrap").Attr("type") != "" || vmlStyle(n, "rotation") != "" {
		return
	}
	length := func(name string) int64 { return paint.Length(vmlStyle(n, name)) }
	from := func(axis string) string {
		if cmp.Or(vmlStyle(n, "mso-position-"+axis), "absolute") != "absolute" {
			return ""
		}
		return cmp.Or(vmlStyle(n, "mso-position-"+axis+"-relative"), "text")
	}
	shape := paint.Shape{Box: paint.Box{Right: length("width"), Bottom: length("height")}, Fill: vmlFill(n), FillsBox: true}
	d.cover(shape, n.First("t") != nil, length("margin-left"), length("margin-top"), from("horizontal"), from("vertical"))
}

func (f docxFont) face() typeset.Face {
	return typeset.Face{Name: f.family, Size: int64(f.size) * twip}
}

// hideCovered hides the words of a paragraph that lie under shapes.
func (d *docxReader) hideCovered(p *docxParagraph, n *xmltree.Node, style docxStyle) {
	above := d.column.after
	if !d.column.IsCovered() && !d.flow.HasShapesNear() {
		return
	}
	layers := d.layers(n.Child("pPr"), style)
	s := settingOf(layers)
	s.Mark = d.fontOf(p, n.Child("pPr", "rPr")).face()
	if d.numbering[style.list] != nil { // its label hangs in the indent
		s.First = max(s.First, 0)
	}
	// The spaces between two paragraphs overlap.
	s.Before, d.column.after = max(s.Before-above, 0), s.After
	hasOwnTabs := strings.Contains(p.text.String(), "\t") && layers.child("tabs") != nil
	turnsPage := slices.ContainsFunc(n.Find("br"), func(br *xmltree.Node) bool { return br.Attr("type") == "page" })
	movesLines := n.First("inline") != nil || slices.ContainsFunc(n.Find("anchor"), func(a *xmltree.Node) bool { return floating(a) == paint.Wrapped })
	if hasOwnTabs || turnsPage || movesLines || ooxml.IsOn(layers.child("bidi"), false) {
		d.column.Break()
	}
	p.text = d.column.Set(p.text, typeset.Extend(p.faces, p.text, s.Mark), s)
}

// layers are the properties of a paragraph and those that it inherits, nearest first.
type layers []*xmltree.Node

func (d *docxReader) layers(own *xmltree.Node, style docxStyle) layers {
	all := layers{own}
	if list := d.numbering[style.list]; list != nil {
		all = append(all, list.levels[min(max(style.listLevel, 0), len(list.levels)-1)].paragraph)
	}
	return append(append(all, style.layers...), d.styles.usualParagraph)
}

func (l layers) child(name string) (found *xmltree.Node) {
	for _, properties := range l {
		found = cmp.Or(found, properties.Child(name))
	}
	return found
}

// having returns the nearest element of a name that has any of some attributes.
func (l layers) having(name string, attributes ...string) *xmltree.Node {
	for _, properties := range l {
		if n := properties.Child(name); slices.ContainsFunc(attributes, func(a string) bool { return n.Attr(a) != "" }) {
			return n
		}
	}
	return nil
}

func settingOf(l layers) typeset.Setting {
	const singleLine, longest = 240, 1 << 16
	length := func(name string, attributes ...string) (value int64) {
		for _, attribute := range attributes {
			value = cmp.Or(value, l.having(name, attributes...).Signed(attribute))
		}
		return min(max(value, -longest), longest) * twip
	}
	s := typeset.Setting{
		Left: length("ind", "left", "start"), Right: length("ind", "right", "end"), First: length("ind", "hanging", "firstLine"),
		Before: length("spacing", "before"), After: length("spacing", "after"), Align: typeset.Aligns[l.child("jc").Attr("val")],
	}
	if l.having("ind", "hanging", "firstLine").Signed("hanging") > 0 {
		s.First = -s.First
	}
	if rule := l.having("spacing", "line").Attr("lineRule"); rule == "exact" || rule == "atLeast" {
		s.LineHeight, s.IsExact = length("spacing", "line"), rule == "exact"
	} else {
		s.Leading = length("spacing", "line") / twip * 1000 / singleLine
	}
	if l.child("contextualSpacing") != nil { // as between the items of a list
		s.Before, s.After = 0, 0
	}
	return s
}
