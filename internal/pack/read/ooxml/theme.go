package ooxml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A Theme holds the colours, fonts and fills to which a file refers by name.
type Theme struct {
	// Names maps such names as bg1 to those of the theme, where a slide does so in its own way.
	Names *xmltree.Node

	colours            map[string]paint.Paint
	faces              []string // for headings, and for the body
	fills, backgrounds []*xmltree.Node
}

// Theme returns the theme that a part names. If it has none, all of its colours are in doubt.
func (p Part) Theme() Theme {
	t := Theme{colours: map[string]paint.Paint{}}
	p.PickOnly(p.ByKind["theme"], func(n *xmltree.Node) {
		switch {
		case n.Name == "clrScheme" && len(t.colours) == 0:
			for _, c := range elements(n) {
				t.colours[c.Name] = t.Colour(c)
			}
		case n.Name == "latin" && len(t.faces) < 2:
			t.faces = append(t.faces, n.Attr("typeface"))
		case n.Name == "fillStyleLst":
			t.fills = elements(n)
		case n.Name == "bgFillStyleLst":
			t.backgrounds = elements(n)
		}
	}, "clrScheme", "latin", "fillStyleLst", "bgFillStyleLst")
	return t
}

func elements(parent *xmltree.Node) []*xmltree.Node {
	return slices.DeleteFunc(slices.Clone(parent.Nodes()), func(n *xmltree.Node) bool { return n.Name == "" })
}

var usualNames = map[string]string{
	"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2",
	"background1": "lt1", "text1": "dk1", "background2": "lt2", "text2": "dk2",
	"light1": "lt1", "dark1": "dk1", "light2": "lt2", "dark2": "dk2",
}

// Named returns one of the theme's colours.
func (t *Theme) Named(name string) paint.Paint {
	return t.colours[cmp.Or(t.Names.Attr(name), usualNames[name], name)].Over(paint.Doubtful)
}

// Face returns the name of a font, which may be a reference to one of the theme's.
func (t *Theme) Face(name string) string {
	switch {
	case len(t.faces) < 2:
	case name == "+mj-lt", name == "majorHAnsi", name == "majorAscii":
		return t.faces[0]
	case name == "+mn-lt", name == "minorHAnsi", name == "minorAscii":
		return t.faces[1]
	}
	return name
}

// whole is 100% in a drawing.
const whole = 100_000

// share returns an attribute that is a percentage, in the units of whole.
func share(n *xmltree.Node, name string) int {
	if percent, isStrict := strings.CutSuffix(n.Attr(name), "%"); isStrict {
		value, _ := numberformat.Parse(percent)
		return int(min(max(value, -1e6), 1e6) * (whole / 100))
	}
	return int(min(max(n.Signed(name), -1e9), 1e9))
}

var presetColours = map[string]paint.Paint{"white": paint.White, "black": paint.Black, "window": paint.White, "windowText": paint.Black}

// Colour returns the colour that an element holds.
func (t *Theme) Colour(parent *xmltree.Node) paint.Paint {
	for _, n := range parent.Nodes() {
		var p paint.Paint
		switch n.Name {
		case "srgbClr":
			p = paint.Hex(n.Attr("val"))
		case "schemeClr":
			p = t.Named(n.Attr("val"))
		case "sysClr", "prstClr":
			p = cmp.Or(paint.Hex(n.Attr("lastClr")), presetColours[n.Attr("val")])
		case "scrgbClr", "hslClr":
		default:
			continue
		}
		return changed(p, n)
	}
	return paint.Paint{}
}

func changed(p paint.Paint, colour *xmltree.Node) paint.Paint {
	opaque := paint.Paint{Kind: paint.Opaque}
	if p.Kind != paint.Solid {
		p = opaque
	}
	for _, n := range colour.Nodes() {
		switch value := float64(share(n, "val")) / whole; {
		case n.Name == "", n.Name == "alpha" && value >= 1:
		case n.Name == "alpha" && value <= 0:
			return paint.None
		case strings.HasPrefix(n.Name, "alpha"):
			return paint.Doubtful
		case n.Name == "lumMod":
			p = p.Lit(value, 0)
		case n.Name == "lumOff":
			p = p.Lit(1, value)
		default:
			p = opaque
		}
	}
	return p
}

// Fill returns the fill among the properties of a shape, a cell or a run.
func (t *Theme) Fill(properties *xmltree.Node) paint.Paint {
	for _, n := range properties.Nodes() {
		switch n.Name {
		case "noFill":
			return paint.None
		case "solidFill":
			return cmp.Or(t.Colour(n), paint.Doubtful)
		case "gradFill", "blipFill", "pattFill", "grpFill":
			return paint.Doubtful
		}
	}
	return paint.Paint{}
}

// ReferredFill returns the fill of the theme that a fillRef or a bgRef names.
func (t *Theme) ReferredFill(reference *xmltree.Node) paint.Paint {
	const firstBackground = 1000
	fills, index := t.fills, reference.Number("idx", 0)
	if index >= firstBackground {
		fills, index = t.backgrounds, index-firstBackground
	}
	switch {
	case index == 0:
		return paint.Paint{}
	case index > len(fills):
		return paint.Doubtful
	}
	fill := fills[index-1]
	switch own := fill.Child("schemeClr"); {
	case fill.Name == "solidFill" && own.Attr("val") == "phClr":
		return changed(t.Colour(reference), own)
	case fill.Name == "gradFill" && fill.First("alpha") == nil && reference.First("alpha") == nil:
		return paint.Paint{Kind: paint.Opaque}
	}
	return paint.Doubtful
}
