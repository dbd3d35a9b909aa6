package convert

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var blockTags = setOf(`address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
	figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu ol p pre section summary
	table tbody td tfoot th thead tr ul xmp`)

// inlineText collects the text of elements that make no block of their own.
type inlineText struct {
	text         []byte
	preformatted bool
	look         look
}

// flatText returns the text of n, which may be nil, on one line.
func flatText(n *html.Node) string {
	var t inlineText
	if n != nil {
		t.addAll(n)
	}
	return oneLine(string(t.text))
}

func (t *inlineText) write(text string) {
	t.text = append(t.text, text...)
	enforceOutput(len(t.text))
}

func (t *inlineText) endLine() {
	if len(t.text) > 0 && t.text[len(t.text)-1] != '\n' {
		t.write("\n")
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
			t.text = bytes.TrimRight(t.text, " \t\n")
			if last, _ := utf8.DecodeLastRune(t.text); len(t.text) > 0 && !strings.ContainsRune(".,;:!?", last) {
				t.write(";")
			}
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
		t.text = appendRun(t.text, sourceLineBreaks.Replace(n.Data), t.look)
		enforceOutput(len(t.text))
	case n.Type != html.ElementNode:
	case n.DataAtom == atom.Br:
		t.write("\n")
	case n.DataAtom == atom.Img:
		t.addPicture(n)
	case n.DataAtom == atom.Math && attrOf(n, "alttext") != "":
		t.write(attrOf(n, "alttext"))
	case n.DataAtom == atom.Math && firstElement(n, atom.Mi, atom.Mn) != nil:
		t.write(mathML(asNode(n)))
	case n.DataAtom == atom.S || n.DataAtom == atom.Strike || strings.Contains(attrOf(n, "style"), "line-through"):
		outer := t.look
		t.look.struck = true
		addChildren(n)
		t.look = outer
	case n.DataAtom == atom.Input && attrOf(n, "type") == "checkbox" && hasAttr(n, "checked"):
		t.write("[x] ")
	case n.DataAtom == atom.Input && attrOf(n, "type") == "checkbox" && hasAttr(n, "disabled"):
		t.write("[ ] ")
	case n.DataAtom == atom.Q:
		t.write("“")
		addChildren(n)
		t.write("”")
	case n.DataAtom == atom.Sup:
		t.startSuperscript(n)
		addChildren(n)
	case n.DataAtom == atom.Sub:
		t.look.lowered = true
		addChildren(n)
		t.look.lowered = false
	case n.DataAtom == atom.Svg:
		t.write(" " + oneLine(attrOf(n, "aria-label")) + " ")
	default:
		addChildren(n)
	}
}

// asNode returns an element with its children, but without attributes.
func asNode(n *html.Node) *node {
	if n.Type == html.TextNode {
		return &node{data: n.Data}
	}
	element := &node{name: n.Data}
	for child := range n.ChildNodes() {
		if child.Type != html.CommentNode {
			element.adopt(asNode(child))
		}
	}
	return element
}

// addPicture writes a picture's description, unless that is the name of its file.
func (t *inlineText) addPicture(n *html.Node) {
	alt := oneLine(attrOf(n, "alt"))
	if alt != "" && !strings.HasSuffix(attrOf(n, "src"), alt) && !strings.HasPrefix(alt, "data:") {
		t.write(" " + alt + " ")
	}
}

// startSuperscript keeps 10<sup>2</sup> from reading as 102, and a link to a
// footnote from becoming part of a word.
func (t *inlineText) startSuperscript(n *html.Node) {
	before, _ := utf8.DecodeLastRune(t.text)
	isLink := n.Parent.DataAtom == atom.A
	for n.FirstChild != nil {
		n = n.FirstChild
		isLink = isLink || n.DataAtom == atom.A
	}
	first, _ := utf8.DecodeRuneInString(n.Data)
	switch {
	case n.Type == html.TextNode && !isLink && strings.HasPrefix(look{raised: true}.setApart(t.text, n.Data), "^"):
		t.write("^")
	case n.Type != html.TextNode || !unicode.IsDigit(first) && first != '-' && first != '−':
	case isLink:
		t.write(" ")
	case unicode.IsDigit(before):
		t.write("^")
	}
}
