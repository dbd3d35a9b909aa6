package html

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/listnumber"
)

// A walker writes the blocks of a page.
type walker struct {
	inlineText
	lists    int    // open lists
	quotes   int    // open block quotes
	asides   int    // open sidebars, after which the body goes on under its own heading
	captions int    // open elements whose bold text names only themselves
	inItem   bool   // the text so far starts a list item
	label    string // of that item
}

var captionTags = setOf("summary figcaption caption legend dt button label address")

// flush ends the block that the text so far belongs to.
func (h *walker) flush() {
	text := h.text
	h.inlineText = inlineText{Page: h.Page}
	switch {
	case text.IsBlank():
	case h.inItem:
		h.out.Add(doc.Block{Kind: doc.Item, Level: h.lists - 1, Label: h.label, Text: text})
		h.inItem = false
	case h.quotes > 0:
		h.out.Add(doc.Block{Kind: doc.Quote, Text: text})
	default:
		h.out.Add(doc.Block{Text: text, Aside: h.asides > 0 || h.captions > 0})
	}
}

func (h *walker) children(parent *html.Node) {
	for n := range parent.ChildNodes() {
		h.node(n)
	}
}

func isHeading(n *html.Node) bool { return headingLevel(n) > 0 }

func headingLevel(n *html.Node) int {
	switch {
	case n.Type != html.ElementNode:
	case len(n.Data) == 2 && n.Data[0] == 'h' && n.Data[1] >= '1' && n.Data[1] <= '6':
		return int(n.Data[1] - '0')
	case attrOf(n, "role") == "heading":
		return max(1, intAttr(n, "aria-level", 2))
	}
	return 0
}

func intAttr(n *html.Node, key string, fallback int) int {
	value, err := strconv.ParseInt(strings.TrimSpace(attrOf(n, key)), 10, 32)
	if err != nil {
		return fallback
	}
	return int(value)
}

func (h *walker) node(n *html.Node) {
	switch {
	case isHeading(n):
		h.flush()
		h.heading(n)
	case !h.isBlock(n):
		h.add(n, h.children)
	default:
		h.block(n)
	}
}

func (h *walker) heading(n *html.Node) {
	text := h.out.Line(h.textOf(n))
	if h.inItem && text != "" {
		text, h.inItem = h.label+" "+text, false
	}
	if h.asides > 0 {
		h.out.Paragraph(text)
	} else {
		h.out.Heading(headingLevel(n), text)
	}
}

func (h *walker) block(n *html.Node) {
	switch n.DataAtom {
	case atom.Pre, atom.Listing, atom.Xmp:
		h.flush()
		code := inlineText{Page: h.Page, preformatted: true}
		code.addAll(n)
		h.out.Add(doc.Block{Kind: doc.Code, Label: codeLanguage(n), Text: code.text})
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir:
		h.flush()
		h.list(n)
	case atom.Li:
		h.item(n, "")
	case atom.Table:
		h.flush()
		h.table(n)
	case atom.Blockquote:
		h.flush()
		h.quotes++
		h.children(n)
		h.flush()
		h.quotes--
	default:
		if n.DataAtom == atom.Aside || attrOf(n, "role") == "complementary" {
			h.asides++
			defer func() { h.asides-- }()
		}
		if captionTags[n.Data] {
			h.captions++
			defer func() { h.captions-- }()
		}
		h.endParagraph()
		h.tick(n)
		h.children(n)
		h.endParagraph()
	}
}

// endParagraph keeps the paragraphs of a list item together.
func (h *walker) endParagraph() {
	switch {
	case h.inItem && h.endsInBox(): // its label follows
	case h.inItem:
		h.endLine()
	default:
		h.flush()
	}
}

func (h *walker) list(list *html.Node) {
	number, step := 1, 1
	if hasAttr(list, "reversed") {
		number, step = len(childElements(list, atom.Li)), -1
	}
	number = intAttr(list, "start", number)
	h.lists++
	for n := range list.ChildNodes() {
		if n.DataAtom != atom.Li || list.DataAtom != atom.Ol {
			h.node(n)
			continue
		}
		number = intAttr(n, "value", number)
		h.item(n, listnumber.Spell(number, cmp.Or(attrOf(list, "type"), h.manners[list].numbering))+".")
		number += step
	}
	h.flush()
	h.lists--
}

func (h *walker) item(n *html.Node, label string) {
	h.flush()
	h.inItem, h.label = true, label
	h.tick(n)
	h.children(n)
	h.flush()
	h.inItem = false
}

// codeLanguage looks where the common highlighters name the language.
func codeLanguage(pre *html.Node) string {
	for _, n := range []*html.Node{pre.FirstChild, pre, pre.Parent, pre.Parent.Parent} {
		if n == nil {
			continue
		}
		for class := range classesOf(n) {
			for _, prefix := range []string{"language-", "highlight-"} {
				if language, found := strings.CutPrefix(class, prefix); found && language != "default" {
					return language
				}
			}
		}
	}
	return ""
}
