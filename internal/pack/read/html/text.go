package html

import (
	"strings"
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
	text         doc.Text
	size         int
	preformatted bool
	look         doc.Look
}

// textOf returns the text of n, which may be nil.
func textOf(n *html.Node) doc.Text {
	var t inlineText
	if n != nil {
		t.addAll(n)
	}
	return t.text
}

// FlatText returns the characters of n, which may be nil, on one line.
func FlatText(n *html.Node) string { return doc.OneLine(textOf(n).String()) }

func (t *inlineText) write(text string) { t.writeRun(text, doc.Look{}) }

func (t *inlineText) writeRun(text string, look doc.Look) {
	t.text.AddRun(text, look)
	t.size += len(text)
	doc.EnforceOutput(t.size)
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
		if !blockTags[n.Data] || n.Type != html.ElementNode {
			t.add(n, t.addAll)
			continue
		}
		t.endLine()
		t.addAll(n)
		// On one line, the items of a list need something between them.
		if (n.DataAtom == atom.Li || n.DataAtom == atom.Tr) && !t.preformatted && nextElement(n) != nil {
			t.endItem()
		}
		t.endLine()
	}
}

func nextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

var sourceLineBreaks = strings.NewReplacer("\n", " ", "\r", " ", "\f", " ")

// add writes a node that is no block, and leaves its children to addChildren.
func (t *inlineText) add(n *html.Node, addChildren func(*html.Node)) {
	switch {
	case n.Type == html.TextNode && t.preformatted:
		t.write(strings.ReplaceAll(n.Data, "\u00a0", " "))
	case n.Type == html.TextNode:
		t.writeRun(sourceLineBreaks.Replace(n.Data), t.look)
	case n.Type != html.ElementNode:
	case n.DataAtom == atom.Br:
		t.write("\n")
	case n.DataAtom == atom.Img:
		t.addPicture(n)
	case n.DataAtom == atom.Math && attrOf(n, "alttext") != "":
		t.write(attrOf(n, "alttext"))
	case n.DataAtom == atom.Math && FirstElement(n, atom.Mi, atom.Mn) != nil:
		t.write(equation.MathML(asNode(n)))
	case n.DataAtom == atom.S || n.DataAtom == atom.Strike || strings.Contains(attrOf(n, "style"), "line-through"):
		outer := t.look
		t.look.Struck = true
		addChildren(n)
		t.look = outer
	case n.DataAtom == atom.Input && attrOf(n, "type") == "checkbox" && (hasAttr(n, "checked") || hasAttr(n, "disabled")):
		t.text.AddBox(hasAttr(n, "checked"))
	case n.DataAtom == atom.Q:
		t.write("“")
		addChildren(n)
		t.write("”")
	case n.DataAtom == atom.Sup:
		outer := t.look
		t.look.Raised = true
		addChildren(n)
		t.look = outer
	case n.DataAtom == atom.Sub:
		t.look.Lowered = true
		addChildren(n)
		t.look.Lowered = false
	case n.DataAtom == atom.Svg:
		t.write(" " + doc.OneLine(attrOf(n, "aria-label")) + " ")
	default:
		addChildren(n)
	}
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

// addPicture writes a picture's description, unless that is the name of its file.
func (t *inlineText) addPicture(n *html.Node) {
	alt := doc.OneLine(attrOf(n, "alt"))
	if alt != "" && !strings.HasSuffix(attrOf(n, "src"), alt) && !strings.HasPrefix(alt, "data:") {
		t.write(" " + alt + " ")
	}
}
