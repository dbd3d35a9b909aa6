package word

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

// A toggle is a property that may be left to inherit.
type toggle uint8

const (
	inherited toggle = iota
	on
	off
)

func toggleOf(property *xmltree.Node) toggle {
	if ooxml.IsOn(property, false) {
		return on
	}
	return off
}

// A docxFont is what the properties of a run say of its text. What is zero is inherited.
type docxFont struct {
	hidden, struck, doubleStruck, bold toggle
	edged                              toggle // an outline or a shadow shows it on any ground
	ink, highlight, shade, fill        paint.Paint
	align, position                    string
	size                               int
	asciiFace, otherFace, privateFace  string
	family                             string
}

var highlights = map[string]paint.Paint{
	"none": paint.None, "black": paint.Black, "white": paint.White,
	"blue": paint.Hex("0000FF"), "cyan": paint.Hex("00FFFF"), "green": paint.Hex("00FF00"), "magenta": paint.Hex("FF00FF"),
	"red": paint.Hex("FF0000"), "yellow": paint.Hex("FFFF00"), "darkBlue": paint.Hex("000080"), "darkCyan": paint.Hex("008080"),
	"darkGreen": paint.Hex("008000"), "darkMagenta": paint.Hex("800080"), "darkRed": paint.Hex("800000"), "darkYellow": paint.Hex("808000"),
	"darkGray": paint.Hex("808080"), "lightGray": paint.Hex("C0C0C0"),
}

func newDocxFont(rPr *xmltree.Node, theme *ooxml.Theme) (f docxFont) {
	for _, n := range rPr.Nodes() {
		switch n.Name {
		case "vanish":
			f.hidden = toggleOf(n)
		case "strike":
			f.struck = toggleOf(n)
		case "dstrike":
			f.doubleStruck = toggleOf(n)
		case "b":
			f.bold = toggleOf(n)
		case "outline", "shadow", "emboss", "imprint", "glow", "textOutline":
			if toggleOf(n) == on && n.Child("noFill") == nil {
				f.edged = on
			}
		case "color":
			f.ink = colourOf(n, "val", "theme", theme)
		case "textFill": // of Word 2010, in place of the colour
			if n.Child("noFill") != nil {
				f.fill = paint.None
			} else if n.Child("solidFill") == nil {
				f.fill = paint.Doubtful
			}
		case "highlight":
			f.highlight = cmp.Or(highlights[n.Attr("val")], paint.Doubtful)
		case "shd":
			f.shade = shadeOf(n, theme)
		case "vertAlign":
			f.align = n.Attr("val")
		case "position":
			f.position = n.Attr("val")
		case "sz":
			f.size = twips(n.Attr("val"))
		case "rFonts":
			f.family = cmp.Or(theme.Face(n.Attr("asciiTheme")), n.Attr("ascii"))
			f.asciiFace = symbolFace(f.family)
			f.otherFace = symbolFace(cmp.Or(theme.Face(n.Attr("hAnsiTheme")), n.Attr("hAnsi")))
			f.privateFace = symbolFace(cmp.Or(n.Attr("eastAsia"), n.Attr("cs")))
		}
	}
	return f
}

// ordinaryFace stands for all the fonts that draw letters, so that a run need not look its own up.
const ordinaryFace = "-"

func symbolFace(name string) string {
	if name != "" && doc.SymbolFontNamed(name) == nil {
		return ordinaryFace
	}
	return name
}

// twips reads a size in half points or, as Strict Open XML may give it, in points.
func twips(text string) int {
	if text == "" {
		return 0
	}
	text, isPoints := strings.CutSuffix(text, "pt")
	value, ok := numberformat.Parse(text)
	switch {
	case !ok || math.Abs(value) > 1e6:
		return 0
	case isPoints:
		value *= 2
	}
	return int(value * doc.Point / 2)
}

// colourOf reads a colour that may also be named as one of the theme's, which then holds.
func colourOf(n *xmltree.Node, attribute, themed string, theme *ooxml.Theme) paint.Paint {
	name := cmp.Or(n.Attr(themed+"Color"), n.Attr(themed))
	isTinted := n.Attr(themed+"Tint") != "" || n.Attr(themed+"Shade") != "" // and then given in full beside the name
	if named := theme.Named(name); named.Kind == paint.Solid && !isTinted {
		return named
	}
	if n.Attr(attribute) == "auto" {
		return paint.None
	}
	return paint.Hex(n.Attr(attribute))
}

func shadeOf(shd *xmltree.Node, theme *ooxml.Theme) paint.Paint {
	if shd == nil {
		return paint.Paint{}
	}
	switch shd.Attr("val") {
	case "nil":
		return paint.None
	case "clear", "":
		return cmp.Or(colourOf(shd, "fill", "themeFill", theme), paint.None)
	case "solid":
		return colourOf(shd, "color", "theme", theme).Over(paint.Black)
	}
	return paint.Doubtful
}

// over returns the font with what it inherits from base.
func (f docxFont) over(base docxFont) docxFont {
	return docxFont{
		hidden: cmp.Or(f.hidden, base.hidden), struck: cmp.Or(f.struck, base.struck), doubleStruck: cmp.Or(f.doubleStruck, base.doubleStruck),
		bold: cmp.Or(f.bold, base.bold), edged: cmp.Or(f.edged, base.edged),
		ink: cmp.Or(f.ink, base.ink), highlight: cmp.Or(f.highlight, base.highlight), shade: cmp.Or(f.shade, base.shade), fill: cmp.Or(f.fill, base.fill),
		align: cmp.Or(f.align, base.align), position: cmp.Or(f.position, base.position),
		size: cmp.Or(f.size, base.size), family: cmp.Or(f.family, base.family),
		asciiFace: cmp.Or(f.asciiFace, base.asciiFace), otherFace: cmp.Or(f.otherFace, base.otherFace), privateFace: cmp.Or(f.privateFace, base.privateFace),
	}
}

// toggling is over for a character style, which undoes what its paragraph's style has already turned on.
func (f docxFont) toggling(base docxFont) docxFont {
	if f.hidden == on && base.hidden == on {
		f.hidden = off
	}
	if f.struck == on && base.struck == on {
		f.struck = off
	}
	return f.over(base)
}

func (f docxFont) look(ground paint.Paint) doc.Look {
	look := doc.Look{Raised: f.align == "superscript", Lowered: f.align == "subscript", Struck: f.struck == on || f.doubleStruck == on, Bold: f.bold == on}
	ground = f.shade.Over(ground)
	// Automatic ink turns white on dark shading, but takes no notice of a highlight.
	ink := f.fill.Over(f.ink)
	if !ink.Shows() && ground.Matches(paint.White) {
		ink = paint.Black
	}
	if f.edged == on {
		ink = paint.Doubtful
	}
	switch {
	case f.hidden == on:
		look.Hidden = doc.Hidden
	case f.fill == paint.None && f.edged != on:
		look.Hidden = doc.Unpainted
	default:
		look.Hidden = paint.Unseen(ink, f.highlight.Over(ground), f.size)
	}
	return look
}

func (f docxFont) faces() paint.Faces {
	named := func(name string) *doc.SymbolFont {
		if name == "" || name == ordinaryFace {
			return nil
		}
		return doc.SymbolFontNamed(name)
	}
	faces := paint.Faces{ASCII: named(f.asciiFace), Other: named(f.otherFace)}
	faces.Private = cmp.Or(faces.ASCII, faces.Other, named(f.privateFace))
	return faces
}
