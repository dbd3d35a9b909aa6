package html

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/equation"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

var blockTags = setOf(`address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
	figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu ol p pre section summary
	table tbody td tfoot th thead tr ul xmp`)

// inlineText collects the text of elements that make no block of their own.
type inlineText struct {
	*Page
	text         doc.Text
	size         int
	preformatted bool
	gap          bool // a space is due, unless the text has one or punctuation takes its place
}

func (p *Page) textOf(n *html.Node) doc.Text {
	t := inlineText{Page: p}
	t.tick(n)
	t.addAll(n)
	return t.text
}

func (p *Page) isBlock(n *html.Node) bool {
	if n.Type != html.ElementNode {
		return false
	}
	if _, isTick := p.ticks[n]; isTick && n.FirstChild == nil && n.DataAtom != atom.Li {
		return false
	}
	m := p.manners[n]
	if n.DataAtom == atom.Div || n.DataAtom == atom.P {
		return !m.Inline
	}
	return blockTags[n.Data] || m.Block && !voidTags[n.Data] && n.DataAtom != atom.Math
}

func (t *inlineText) write(text string) { t.writeRun(text, doc.Look{}) }

func (t *inlineText) writeRun(text string, look doc.Look) {
	if text == "" {
		return
	}
	if t.gap && t.wouldJoin(text) && !look.Raised && !look.Lowered {
		t.text.Add(" ")
	}
	t.gap = false
	t.text.AddRun(text, look)
	t.size += len(text)
	doc.EnforceOutput(t.size)
}

// wouldJoin reports whether the text so far and the next would read as one word or number.
func (t *inlineText) wouldJoin(next string) bool {
	if len(t.text) == 0 {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(t.text[len(t.text)-1].Text)
	first, size := utf8.DecodeRuneInString(next)
	if t.preformatted {
		return isAlphanumeric(last) && isAlphanumeric(first)
	}
	opens := unicode.In(last, unicode.White_Space, unicode.Ps, unicode.Pi)
	second, _ := utf8.DecodeRuneInString(next[size:])
	endsClause := strings.ContainsRune(".,;:!?", first) && (!unicode.IsDigit(second) || unicode.IsDigit(last) && first == '.')
	return !opens && !endsClause && !unicode.In(first, unicode.White_Space, unicode.Pe, unicode.Pf)
}

// tick writes the box that an element starts with, if it has one.
func (t *inlineText) tick(n *html.Node) {
	ticked, found := t.ticks[n]
	if !found {
		return
	}
	if t.wouldJoin("☐") {
		t.write(" ")
	}
	t.text.AddBox(ticked)
	t.gap = false
}

// endsInBox reports a line that so far has a box and no label.
func (t *inlineText) endsInBox() bool {
	const mostRuns = 8
	if len(t.text) > mostRuns {
		return false
	}
	isBox := func(run doc.Run) bool { return run.Role == doc.Box }
	hasWords := slices.ContainsFunc(t.text, func(run doc.Run) bool { return !isBox(run) && !doc.IsBlank(run.Text) })
	return !hasWords && slices.ContainsFunc(t.text, isBox)
}

func (t *inlineText) endLine() {
	if len(t.text) > 0 && !strings.HasSuffix(t.text[len(t.text)-1].Text, "\n") {
		t.write("\n")
	}
}

// endItem puts a semicolon after text that ends in no punctuation.
func (t *inlineText) endItem() {
	for len(t.text) > 0 {
		run := &t.text[len(t.text)-1]
		run.Text = strings.TrimRight(run.Text, " \t\n")
		if run.Text == "" {
			t.text = t.text[:len(t.text)-1]
			continue
		}
		if last, _ := utf8.DecodeLastRuneInString(run.Text); !strings.ContainsRune(".,;:!?", last) {
			t.write(";")
		}
		return
	}
}

func (t *inlineText) addAll(parent *html.Node) {
	for n := range parent.ChildNodes() {
		if !t.isBlock(n) {
			t.add(n, t.addAll)
			continue
		}
		t.endLine()
		t.tick(n)
		t.addAll(n)
		// On one line, the items of a list need something between them.
		if (n.DataAtom == atom.Li || n.DataAtom == atom.Tr) && !t.preformatted && nextElement(n) != nil {
			t.endItem()
		}
		t.endLine()
	}
}

var sourceLineBreaks = strings.NewReplacer("\n", " ", "\r", " ", "\f", " ")

// add writes a node that is no block, and leaves its children to addChildren.
func (t *inlineText) add(n *html.Node, addChildren func(*html.Node)) {
	m := t.manners[n]
	t.gap = t.gap || m.GapBefore || m.Block
	switch {
	case n.Type == html.TextNode:
		t.addText(n.Data, m)
	case n.Type != html.ElementNode:
	case n.DataAtom == atom.Br:
		t.write("\n")
	case n.DataAtom == atom.Img:
		if alt := description(n); alt != "" {
			t.write(" " + alt + " ")
		}
	case n.DataAtom == atom.Math && attrOf(n, "alttext") != "":
		t.write(attrOf(n, "alttext"))
	case n.DataAtom == atom.Math && firstElement(n, atom.Mi, atom.Mn) != nil:
		t.write(equation.MathML(asNode(n)))
	case n.DataAtom == atom.Q:
		t.write("“")
		addChildren(n)
		t.write("”")
	default:
		t.tick(n)
		addChildren(n)
	}
	t.gap = t.gap || m.GapAfter || m.Block
}

func (t *inlineText) addText(text string, m manner) {
	if t.preformatted {
		t.write(strings.ReplaceAll(text, "\u00a0", " "))
		return
	}
	if !m.keepsLines && strings.ContainsAny(text, "\n\r\f") {
		text = sourceLineBreaks.Replace(text)
	}
	if m.look.Font != nil { // in which that code may be a sign
		text = strings.ReplaceAll(text, "\u00a0", " ")
	}
	t.writeRun(text, m.look)
}

// asNode returns an element with its children, but without attributes.
func asNode(n *html.Node) *xmltree.Node {
	if n.Type == html.TextNode {
		return &xmltree.Node{Data: n.Data}
	}
	element := &xmltree.Node{Name: n.Data}
	for child := range n.ChildNodes() {
		if child.Type != html.CommentNode {
			element.Adopt(asNode(child))
		}
	}
	return element
}

// description returns a picture's description, unless that is the name of its file.
func description(n *html.Node) string {
	alt := doc.OneLine(attrOf(n, "alt"))
	if strings.HasSuffix(attrOf(n, "src"), alt) || strings.HasPrefix(alt, "data:") {
		return ""
	}
	return alt
}
