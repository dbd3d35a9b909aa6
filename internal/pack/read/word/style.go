package word

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// maxStyleDepth ends a chain of styles that leads back to itself.
const maxStyleDepth = 32

// A docxStyle is what a style, with those it is based on, says of a paragraph.
type docxStyle struct {
	font       docxFont
	shade      paint.Paint
	layers     layers
	kind       doc.Kind
	heading    int // its level, or 0
	isTitle    bool
	isContents bool   // a line of a table of contents
	list       string // the id of its numbering
	listLevel  int    // or -1 if the numbering names the style at one of its levels
	listStyle  string // the id of the style that gave list
}

type docxStyles struct {
	byID           map[string]docxStyle
	standard       string   // the id of the style of a paragraph that names none
	usual          docxFont // of text that nothing else styles
	usualParagraph *xmltree.Node
	tables         map[string]tableStyle
	theme          *ooxml.Theme
}

var (
	headingStyle  = regexp.MustCompile(`^heading ?([1-9])$`)
	contentsStyle = regexp.MustCompile(`^(toc ?[1-9]|toc ?heading|contents heading|table of figures)$`)
)

func newDocxStyles(root *xmltree.Node, theme *ooxml.Theme) docxStyles {
	type definition struct {
		id, name, basedOn string
		font              docxFont
		paragraph         docxProperties
		layer             *xmltree.Node
	}
	styles, defined := docxStyles{byID: map[string]docxStyle{}, tables: map[string]tableStyle{}, theme: theme}, map[string]*definition{}
	styles.usual = newDocxFont(root.Child("docDefaults", "rPrDefault", "rPr"), theme)
	styles.usualParagraph = root.Child("docDefaults", "pPrDefault", "pPr")
	for n := range root.Each("style") {
		id := n.Attr("styleId")
		defined[id] = &definition{id, doc.Brief(cmp.Or(n.Child("name").Attr("val"), id)), n.Child("basedOn").Attr("val"),
			newDocxFont(n.Child("rPr"), theme), newDocxProperties(n.Child("pPr"), theme), n.Child("pPr")}
		if n.Attr("type") == "table" {
			styles.tables[id] = tableStyle{n}
		}
		if n.Attr("type") == "paragraph" && n.Is("default") {
			styles.standard = id
		}
	}
	var resolve func(d *definition, depth int) docxStyle
	resolve = func(d *definition, depth int) docxStyle {
		if d == nil || depth > maxStyleDepth {
			return docxStyle{listLevel: -1}
		}
		s := resolve(defined[d.basedOn], depth+1).named(d.name).with(d.paragraph)
		s.font, s.layers = d.font.over(s.font), append(layers{d.layer}, s.layers...)
		if d.paragraph.list != nil {
			s.listStyle = d.id
		}
		return s
	}
	for id, d := range defined {
		styles.byID[id] = resolve(d, 0)
	}
	return styles
}

// named applies the meaning of a built-in style's name.
func (s docxStyle) named(name string) docxStyle {
	name = strings.ToLower(name)
	s.kind = cmp.Or(doc.StyleKind(name), s.kind)
	s.isTitle, s.isContents = name == "title", contentsStyle.MatchString(name)
	switch match := headingStyle.FindStringSubmatch(name); {
	case match != nil:
		s.heading = int(match[1][0] - '0')
	case s.isTitle:
		s.heading = 1
	case name == "subtitle", name == "author", name == "date": // often based on the title
		s.heading = 0
	}
	return s
}

// docxProperties are those of a paragraph or a style that bear on its structure and its ground.
type docxProperties struct {
	outline, list, listLevel *xmltree.Node
	shade                    paint.Paint
}

func newDocxProperties(pPr *xmltree.Node, theme *ooxml.Theme) docxProperties {
	shade := shadeOf(pPr.Child("shd"), theme)
	if pPr.Child("framePr") != nil { // it floats over we know not what
		shade = shade.Over(paint.Doubtful)
	}
	return docxProperties{pPr.Child("outlineLvl"), pPr.Child("numPr", "numId"), pPr.Child("numPr", "ilvl"), shade}
}

func (s docxStyle) with(p docxProperties) docxStyle {
	const bodyText = 9
	if p.outline != nil {
		s.heading = (min(p.outline.Number("val", bodyText), bodyText) + 1) % (bodyText + 1)
	}
	if p.list != nil {
		s.list = p.list.Attr("val")
	}
	s.shade = cmp.Or(p.shade, s.shade)
	s.listLevel = p.listLevel.Number("val", s.listLevel)
	return s
}

func (styles docxStyles) ofParagraph(pPr *xmltree.Node) docxStyle {
	id := cmp.Or(pPr.Child("pStyle").Attr("val"), styles.standard)
	s, isDefined := styles.byID[id]
	if !isDefined { // Word knows its built-in styles even if a file leaves them out
		s = docxStyle{listLevel: -1}.named(doc.Brief(id))
	}
	return s.with(newDocxProperties(pPr, styles.theme))
}
