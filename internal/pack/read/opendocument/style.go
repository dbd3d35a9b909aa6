package opendocument

import (
	"cmp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

const (
	maxStyles = 500_000
	// maxStyleDepth ends a chain of styles that leads back to itself.
	maxStyleDepth = 32
)

// An odfFont is what a style says of its characters. What is zero is inherited.
type odfFont struct {
	display   string // "none" or "false" hides text or a sheet
	weight    string
	position  string // above or below the line
	strike    string // the kind of line through the text
	face      string
	size      int // or -1 if it is a share of another
	ink       paint.Paint
	highlight paint.Paint
}

// An odfStyle is what an OpenDocument style says that bears on the text.
type odfStyle struct {
	odfFont
	name, parent string
	outline      int
	list, data   string // the names of its styles for lists and for numbers
	ground       paint.Paint
	extent       int64           // the width of a column or the height of a row
	box          *xmltree.Node   // its properties, if it is for a table or a part of one
	graphic      *xmltree.Node   // its properties, if it is for drawings
	layers       []*xmltree.Node // its properties for paragraphs, and then those that it inherits
	conditions   []*xmltree.Node // under which another style applies
}

// odfStyles holds the styles of an OpenDocument file.
type odfStyles struct {
	byName   map[[2]string]odfStyle // by family and name; that with no name is the family's default
	resolved map[[2]string]*odfStyle
	byTitle  map[string]string // the names of the styles of cells, by those that a user sees
	faces    map[string]string // the families of the declared fonts
	numbers  map[string]*xmltree.Node
	lists    map[string]*odfLevels
	outline  *odfLevels // the numbering of headings
}

func newODFStyles() odfStyles {
	return odfStyles{
		byName: map[[2]string]odfStyle{}, resolved: map[[2]string]*odfStyle{},
		byTitle: map[string]string{}, faces: map[string]string{}, numbers: map[string]*xmltree.Node{}, lists: map[string]*odfLevels{},
	}
}

// add takes the styles from one of the elements that hold them.
func (s *odfStyles) add(parent *xmltree.Node) {
	clear(s.resolved)
	for _, n := range parent.Nodes() {
		switch n.Name {
		case "font-face":
			s.faces[n.Attr("name")] = n.Attr("font-family")
		case "style", "default-style":
			s.byName[[2]string{n.Attr("family"), n.Attr("name")}] = s.newStyle(n)
			if n.Attr("family") == "table-cell" {
				s.byTitle[cmp.Or(n.Attr("display-name"), n.Attr("name"))] = n.Attr("name")
			}
		case "number-style", "currency-style", "percentage-style", "text-style", "date-style", "time-style", "boolean-style":
			s.numbers[n.Attr("name")] = n
		case "list-style":
			s.lists[n.Attr("name")] = s.newLevels(n)
			doc.Enforce(len(s.lists), doc.MaxLists, "lists")
		case "outline-style":
			s.outline = s.newLevels(n)
		}
		doc.Enforce(len(s.byName)+len(s.numbers)+len(s.faces), maxStyles, "styles")
	}
}

func (s *odfStyles) faceOf(text *xmltree.Node) string {
	return doc.Brief(cmp.Or(s.faces[text.Attr("font-name")], text.Attr("font-family"), text.Attr("font-name")))
}

func (s *odfStyles) newStyle(n *xmltree.Node) odfStyle {
	text := n.Child("text-properties")
	style := odfStyle{
		odfFont: odfFont{
			display:  cmp.Or(text.Attr("display"), n.Child("table-properties").Attr("display")),
			weight:   text.Attr("font-weight"),
			position: doc.Brief(text.Attr("text-position")),
			strike:   cmp.Or(text.Attr("text-line-through-style"), text.Attr("text-line-through-type")),
			face:     s.faceOf(text), ink: inkOf(text), highlight: colourOf(text.Attr("background-color")),
		},
		name: odfStyleName(n.Attr("name")), parent: doc.Brief(n.Attr("parent-style-name")),
		outline: n.Number("default-outline-level", 0), list: doc.Brief(n.Attr("list-style-name")), data: doc.Brief(n.Attr("data-style-name")),
		graphic: n.Child("graphic-properties"), conditions: n.Find("map"), layers: n.Find("paragraph-properties"),
	}
	style.box = cmp.Or(n.Child("table-properties"), n.Child("table-column-properties"), n.Child("table-row-properties"), n.Child("table-cell-properties"))
	style.extent = paint.Length(cmp.Or(n.Child("table-column-properties").Attr("column-width"), n.Child("table-row-properties").Attr("row-height")))
	if size := text.Attr("font-size"); size != "" {
		style.size = cmp.Or(int(paint.Length(size)*doc.Point/paint.PointEMU), -1)
	}
	for _, properties := range n.Nodes() {
		isOwn := strings.HasPrefix(properties.Name, n.Attr("family")) || properties.Name == "graphic-properties"
		if isOwn && properties != text {
			style.ground = cmp.Or(style.ground, groundOf(properties))
		}
	}
	return style
}

func colourOf(value string) paint.Paint {
	if value == "transparent" {
		return paint.None
	}
	return paint.Hex(value)
}

func inkOf(text *xmltree.Node) paint.Paint {
	hasEdge := text.Is("text-outline") || cmp.Or(text.Attr("text-shadow"), "none") != "none" || cmp.Or(text.Attr("font-relief"), "none") != "none"
	if hasEdge || text.Is("use-window-font-color") { // an automatic colour turns white on a dark ground
		return paint.Doubtful
	}
	return paint.Hex(text.Attr("color"))
}

func groundOf(properties *xmltree.Node) paint.Paint {
	picture := properties.Child("background-image")
	isClear := cmp.Or(properties.Attr("opacity"), "100%") != "100%" || cmp.Or(properties.Attr("background-transparency"), "0%") != "0%"
	switch fill := properties.Attr("fill"); {
	case picture.Attr("href") != "", len(picture.Nodes()) > 0:
	case fill == "none":
		return colourOf(properties.Attr("background-color")).Over(paint.None)
	case isClear:
	case fill == "solid":
		return paint.Hex(properties.Attr("fill-color")).Over(paint.Doubtful)
	case fill == "":
		return colourOf(properties.Attr("background-color"))
	}
	return paint.Doubtful
}

// get returns a style with what it inherits. Its name is that of the nearest
// style that has a meaning, since most paragraphs have one made up for them.
func (s *odfStyles) get(family, name string) *odfStyle {
	key := [2]string{family, name}
	if style := s.resolved[key]; style != nil {
		return style
	}
	style := new(odfStyle)
	for depth := 0; depth < maxStyleDepth; depth++ {
		next, isDefined := s.byName[[2]string{family, name}]
		if !isDefined { // LibreOffice knows its built-in styles even if a file leaves them out
			next.name = odfStyleName(name)
		}
		if style.name == "" && (next.name == "title" || next.name == "subtitle" || doc.StyleKind(next.name) != doc.Paragraph) {
			style.name = next.name
		}
		style.odfFont, style.ground = style.over(next.odfFont), cmp.Or(style.ground, next.ground)
		style.outline, style.list, style.data = cmp.Or(style.outline, next.outline), cmp.Or(style.list, next.list), cmp.Or(style.data, next.data)
		style.graphic, style.extent = cmp.Or(style.graphic, next.graphic), cmp.Or(style.extent, next.extent)
		style.box = cmp.Or(style.box, next.box)
		style.layers = append(style.layers, next.layers[:min(len(next.layers), 1)]...)
		if name == "" {
			break
		}
		name = next.parent
	}
	if len(s.resolved) < maxStyles {
		s.resolved[key] = style
	}
	return style
}

func odfStyleName(name string) string {
	return strings.ToLower(strings.ReplaceAll(doc.Brief(name), "_20_", " "))
}

// over returns the font with what it inherits from base.
func (f odfFont) over(base odfFont) odfFont {
	return odfFont{
		display: cmp.Or(f.display, base.display), weight: cmp.Or(f.weight, base.weight), position: cmp.Or(f.position, base.position),
		strike: cmp.Or(f.strike, base.strike), face: cmp.Or(f.face, base.face), size: cmp.Or(f.size, base.size),
		ink: cmp.Or(f.ink, base.ink), highlight: cmp.Or(f.highlight, base.highlight),
	}
}

func (f odfFont) isHidden() bool { return f.display == "none" || f.display == "false" }

func (f odfFont) isBold() bool { return f.weight == "bold" || len(f.weight) == 3 && f.weight >= "600" }

// shift returns by what percentage of its height the font stands above the line.
func (f odfFont) shift() float64 {
	switch first, _, _ := strings.Cut(f.position, " "); first {
	case "":
		return 0
	case "super":
		return 33
	case "sub":
		return -33
	default:
		percent, _ := numberformat.Parse(strings.TrimSuffix(first, "%"))
		return percent
	}
}

func (f odfFont) look(ground paint.Paint) doc.Look {
	const leastShift = 8 // converters move whole lines by less
	look := doc.Look{
		Raised: f.shift() >= leastShift, Lowered: f.shift() <= -leastShift, Struck: f.strike != "" && f.strike != "none", Bold: f.isBold(),
		Font: doc.SymbolFontNamed(f.face), Hidden: paint.Unseen(f.ink, f.highlight.Over(ground), f.size),
	}
	if f.isHidden() {
		look.Hidden = doc.Hidden
	}
	return look
}
