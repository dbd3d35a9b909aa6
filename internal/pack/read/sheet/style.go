package sheet

import (
	"cmp"
	"math"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

type xlsxStyles struct {
	cells       []xlsxStyle
	conditional []xlsxStyle // what a rule changes, which is all that is not zero
	theme       *ooxml.Theme
	palette     []string
}

type xlsxStyle struct {
	xlsxFont
	format *numberformat.Format // shared, since a file can have very many styles
	fill   paint.Paint
}

type xlsxFont struct {
	doc.Look
	ink  paint.Paint
	size int
}

// usualPalette has the colours that a file may name by an index.
var usualPalette = strings.Fields(`
	000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF 000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF
	800000 008000 000080 808000 800080 008080 C0C0C0 808080 9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC CCCCFF
	000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF 00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99
	3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696 003366 339966 003300 333300 993300 993366 333399 333333`)

var themeColours = strings.Fields("lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink")

func newXlsxStyles(root *xmltree.Node, theme *ooxml.Theme) xlsxStyles {
	s := xlsxStyles{theme: theme}
	for n := range root.Child("colors", "indexedColors").Each("rgbColor") {
		s.palette = append(s.palette, n.Attr("rgb"))
	}
	if s.palette == nil {
		s.palette = usualPalette
	}
	formats, fonts, fills := map[int]*numberformat.Format{}, map[int]xlsxFont{}, map[int]paint.Paint{}
	for n := range root.Child("numFmts").Each("numFmt") {
		id := n.Number("numFmtId", 0)
		formats[id] = numberformat.New(id, n.Attr("formatCode"))
	}
	for i, n := range root.Child("fonts").Find("font") {
		fonts[i] = s.font(n)
	}
	for i, n := range root.Child("fills").Find("fill") {
		fills[i] = s.fill(n, "fgColor", "none")
	}
	for _, n := range root.Child("cellXfs").Find("xf") {
		id := n.Number("numFmtId", 0)
		if _, known := formats[id]; !known {
			formats[id] = numberformat.New(id, "")
		}
		s.cells = append(s.cells, xlsxStyle{fonts[n.Number("fontId", 0)], formats[id], fills[n.Number("fillId", 0)]})
	}
	for _, n := range root.Child("dxfs").Find("dxf") {
		s.conditional = append(s.conditional, s.change(n))
	}
	return s
}

func (s *xlsxStyles) change(dxf *xmltree.Node) xlsxStyle {
	format := numberformat.New(dxf.Child("numFmt").Number("numFmtId", 0), dxf.Child("numFmt").Attr("formatCode"))
	return xlsxStyle{s.font(dxf.Child("font")), format, s.fill(dxf.Child("fill"), "bgColor", "solid")}
}

func (s *xlsxStyles) font(n *xmltree.Node) xlsxFont {
	position := n.Child("vertAlign").Attr("val")
	size, _ := numberformat.Parse(cmp.Or(n.Child("sz").Attr("val"), "0"))
	return xlsxFont{
		Look: doc.Look{
			Raised: position == "superscript", Lowered: position == "subscript",
			Struck: ooxml.IsOn(n.Child("strike"), false), Bold: ooxml.IsOn(n.Child("b"), false),
			Font: doc.SymbolFontNamed(cmp.Or(n.Child("name"), n.Child("rFont")).Attr("val")),
		},
		ink: s.colour(n.Child("color")), size: int(min(max(size, 0), 1000) * doc.Point),
	}
}

func (s *xlsxStyles) fill(n *xmltree.Node, colour, usualPattern string) paint.Paint {
	pattern := n.Child("patternFill")
	switch kind := cmp.Or(pattern.Attr("patternType"), usualPattern); {
	case n.Child("gradientFill") != nil:
	case pattern == nil, kind == "none":
		return paint.Paint{}
	case kind == "solid":
		return s.colour(pattern.Child(colour)).Over(paint.Doubtful)
	}
	return paint.Doubtful
}

// colour leaves an automatic colour in doubt, since only some programs turn it white on a dark fill.
func (s *xlsxStyles) colour(n *xmltree.Node) paint.Paint {
	if n == nil {
		return paint.Paint{}
	}
	argb := n.Attr("rgb")
	if i := n.Number("indexed", len(s.palette)); i < len(s.palette) {
		argb = s.palette[i]
	}
	const digits = len("RRGGBB")
	p := paint.Hex(argb[max(len(argb)-digits, 0):])
	if i := n.Number("theme", len(themeColours)); i < len(themeColours) {
		p = s.theme.Named(themeColours[i])
	}
	if tint, ok := numberformat.Parse(cmp.Or(n.Attr("tint"), "0")); ok && tint != 0 {
		p = p.Lit(1-math.Abs(tint), max(tint, 0))
	}
	return p.Over(paint.Doubtful)
}

// look returns how a run of a cell looks in a font. An ink that is set replaces the font's.
func (s xlsxStyle) look(font xlsxFont, ink paint.Paint) doc.Look {
	look := font.Look
	look.Bold, look.Hidden = false, paint.Unseen(cmp.Or(ink, font.ink), s.fill.Over(paint.White), font.size)
	return look
}
