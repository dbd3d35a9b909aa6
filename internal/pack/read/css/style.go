package css

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// A Style is how one element is shown.
type Style struct {
	inherited
	Box
	// Removed is set if neither the element nor anything in it can be seen.
	Removed *doc.Reason
	// Display is the value of that property, or "" if the page sets none.
	Display string
	// Content is the text of a [Before] or [After] part.
	Content string
	// Paints tells that it has a background, and Backdrop that this may lie under its neighbours.
	Paints, Backdrop bool
	// Positioned tells that it is taken out of the flow of text.
	Positioned bool
	// Covers tells that it is an opaque box over the whole of its parent.
	Covers bool
	// Collapsed tells that, if it is a column of a table, it is not shown.
	Collapsed bool
	// InvitesClick tells that the pointer becomes a hand over it.
	InvitesClick bool

	anchors  bool // its positioned children are placed from its edges
	spreads  bool // its children are the items of a flex or grid box
	isItem   bool // of such a box
	isHollow bool // it is SVG text with neither fill nor stroke
}

// inherited is what passes from an element to its children.
type inherited struct {
	Look doc.Look
	// KeepsLines tells that the line breaks of the source are shown.
	KeepsLines bool
	// Adrift tells that the text may lie on something other than its ancestors' background.
	Adrift bool
	// Numbering is the style of a list's numbers, as in the type attribute of ol.
	Numbering string

	ink, ground       paint
	size, rootSize    float64 // in pixels
	invisible         bool
	indentedAway      bool
	hasEffect         bool
	unfilled, stroked bool // if it is SVG text
	variables         *variables
}

// A Box tells how an element parts its text from its neighbours'.
type Box struct {
	Block, Inline       bool // whatever its tag
	GapBefore, GapAfter bool
}

// Root returns the style that a page's root element inherits.
func (c *Cascade) Root() Style {
	s := Style{inherited: inherited{size: normalSize, rootSize: normalSize}}
	if !c.Incomplete {
		s.ink, s.ground = solid(doc.Black), solid(doc.White)
	}
	return s
}

// StyleOf returns the style of an element, and those of its parts that a rule names.
func (c *Cascade) StyleOf(n *html.Node, parent *Style) (s Style, parts [After + 1]*Style) {
	c.collect(n)
	s = c.compute(n, element, parent)
	for _, h := range c.hits {
		if h.part == element || !h.now || parts[h.part] != nil {
			continue
		}
		if !slices.ContainsFunc(h.declarations, func(d declaration) bool { return d.property == content }) {
			continue
		}
		parts[h.part] = new(c.compute(n, h.part, &s))
	}
	return s, parts
}

func (c *Cascade) compute(n *html.Node, part Part, parent *Style) Style {
	s := Style{inherited: parent.inherited, isItem: parent.spreads}
	if c.Incomplete && part == element {
		s.ink, s.ground, s.size, s.indentedAway = paint{}, paint{}, max(s.size, normalSize/2), false
	}
	if n.Namespace == "svg" { // whose shapes are the background, and whose text has other properties
		s.ink, s.ground, s.size = paint{}, paint{}, normalSize
	}
	if part == element {
		// Common sheets take the usual styles off these, and put others on that mean the same.
		s.Look.Raised = s.Look.Raised || n.Data == "sup"
		s.Look.Lowered = s.Look.Lowered || n.Data == "sub"
		s.Look.Struck = s.Look.Struck || n.Data == "del"
	}
	if len(c.hits) > 0 {
		var d declared
		if c.resolve(&d, part, &s) {
			s.setFont(&d, n, parent)
			s.setBox(&d, n, parent)
			s.setColours(&d)
			s.setSVGPaint(&d)
			s.setSight(&d, n, c.Scripted)
			s.anchors = s.Positioned || d.values[position] == "relative"
			s.Covers = parent.anchors && s.isLid(&d)
			if part != element {
				s.setContent(&d, n)
			}
		}
	}
	// A sheet that is not read may give a fill.
	s.isHollow = n.Namespace == "svg" && n.Data != "foreignObject" && s.unfilled && !s.stroked && !c.Incomplete
	isScript := n.Data == "sup" || n.Data == "sub"
	if s.isItem && !isScript {
		s.GapBefore, s.GapAfter, s.Inline = true, true, false
	}
	return s
}

func (s *Style) length(value string) (float64, bool) { return pixels(value, s.size, s.rootSize) }

var numberings = map[string]string{
	"decimal": "1", "lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A", "lower-roman": "i", "upper-roman": "I",
}

func (s *Style) setFont(d *declared, n *html.Node, parent *Style) {
	size := d.values[fontSize]
	if amount, unit, _ := quantity(size); unit == "%" {
		s.size *= amount / 100
	} else if length, ok := s.length(size); ok && length >= 0 {
		s.size = length
	} else if size == "smaller" {
		s.size /= 1.2
	} else if isOwn(size) {
		s.size = normalSize
	}
	if d.unsure[fontSize] {
		s.size = max(s.size, normalSize/2)
	}
	if n.Data == "html" {
		s.rootSize = s.size
	}
	if weight := d.values[fontWeight]; isOwn(weight) {
		s.Look.Bold = isBold(weight)
	}
	if family := d.values[fontFamily]; isOwn(family) {
		first, _, _ := strings.Cut(family, ",")
		s.Look.Font = doc.SymbolFontNamed(strings.Trim(first, `"' `))
	}
	if space := d.values[whiteSpace]; isOwn(space) {
		s.KeepsLines = strings.HasPrefix(space, "pre") || space == "break-spaces"
	}
	for word := range strings.FieldsSeq(d.values[listStyle]) {
		s.Numbering = cmp.Or(numberings[word], s.Numbering)
	}
	s.Look.Struck = s.Look.Struck || strings.Contains(d.values[decoration], "line-through")
	if isInline(d, n) {
		s.setScript(d, s.size < parent.size)
	}
}

// isOwn reports a value that replaces the inherited one.
func isOwn(value string) bool { return value != "" && value != "inherit" && value != "unset" }

var inlineTags = []string{"span", "a", "small", "font", "i", "em", "b", "strong", "u", "var", "abbr", "label", "time", "code", "mark", "s", "cite"}

func isInline(d *declared, n *html.Node) bool {
	if shown := d.values[display]; shown != "" {
		return strings.HasPrefix(shown, "inline")
	}
	return slices.Contains(inlineTags, n.Data) && !isOutOfFlow(d)
}

func isOutOfFlow(d *declared) bool {
	return d.values[position] == "absolute" || d.values[position] == "fixed"
}

// setScript raises or lowers text. A shift counts only in smaller type, since pages also nudge words into line.
func (s *Style) setScript(d *declared, isSmaller bool) {
	align := d.values[verticalAlign]
	rise, _ := s.length(align)
	if amount, unit, _ := quantity(align); unit == "%" {
		rise = s.size * amount / 100
	}
	if d.values[position] == "relative" {
		down, _ := s.length(d.values[top])
		up, _ := s.length(d.values[bottom])
		rise += up - down
	}
	least := s.size / 4
	switch {
	case align == "super", isSmaller && (rise >= least || align == "top" || align == "text-top"):
		s.Look.Raised = true
	case align == "sub", isSmaller && rise <= -least:
		s.Look.Lowered = true
	}
}

func (s *Style) setBox(d *declared, n *html.Node, parent *Style) {
	s.Display, s.Positioned, s.InvitesClick = d.values[display], isOutOfFlow(d), d.values[cursor] == "pointer"
	s.spreads = strings.HasSuffix(s.Display, "flex") || strings.HasSuffix(s.Display, "grid") || s.Display == "contents" && parent.spreads
	isFloat := d.values[float] == "left" || d.values[float] == "right"
	if d.values[float] == "left" && isInitial(n) {
		s.Inline = true
		return
	}
	switch s.Display {
	case "block", "flex", "grid", "list-item", "flow-root", "table", "table-row":
		s.Block = !parent.spreads
	case "inline":
		s.Inline = !isFloat && !s.Positioned
	}
	isSized := strings.HasPrefix(s.Display, "inline-") && s.isWide(d.values[width], d.values[minWidth])
	standsApart := isFloat || s.Positioned || isSized || s.Display == "table-cell"
	// The padding of these is only room for their shading, which may cover part of a word.
	isShaded := n.Data == "code" || n.Data == "mark"
	s.GapBefore = standsApart || s.isWide(d.values[marginLeft]) || !isShaded && s.isWide(d.values[paddingLeft])
	s.GapAfter = standsApart || s.isWide(d.values[marginRight]) || !isShaded && s.isWide(d.values[paddingRight])
}

// isWide reports whether any of some lengths is as wide as a space.
func (s *Style) isWide(values ...string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		if value == "" || value == "0" {
			return false
		}
		length, _ := s.length(value)
		return length > 0 && length >= min(s.size/5, 3) || value != "0%" && strings.HasSuffix(value, "%")
	})
}

// isInitial reports an element that holds only the large first letter of a word.
func isInitial(n *html.Node) bool {
	if n.FirstChild == nil || n.FirstChild != n.LastChild || n.FirstChild.Type != html.TextNode {
		return false
	}
	letter := []rune(strings.TrimLeftFunc(n.FirstChild.Data, unicode.IsPunct))
	return len(letter) == 1 && unicode.IsLetter(letter[0])
}

// setContent reads strings and attributes. A part with a counter, or with the glyph of an icon font, has no text.
func (s *Style) setContent(d *declared, n *html.Node) {
	shown, _, _ := strings.Cut(d.values[content], " / ") // what follows is for screen readers
	for _, item := range split(shown, ' ') {
		name, arguments := call(item)
		switch {
		case len(item) > 1 && (item[0] == '"' || item[0] == '\''):
			s.Content += unescape(item[1 : len(item)-1])
		case name == "attr" && len(arguments) > 0:
			s.Content += attr(n, arguments[0])
		case strings.HasPrefix(name, "counter"):
			s.Content = ""
			return
		}
		doc.EnforceOutput(len(s.Content))
	}
	if d.values[display] == "none" || d.values[opacity] == "0" || d.values[visibility] == "hidden" {
		s.Content = ""
	}
	s.Content = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Co, r) {
			return -1
		}
		return r
	}, s.Content)
}
