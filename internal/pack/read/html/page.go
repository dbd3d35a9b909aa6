package html

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/css"
)

// The reasons for text that only a page has.
var (
	// Script is the code of scripts, styles and templates, and the values of hidden fields.
	Script = &doc.Reason{Name: "script-or-style"}
	// Alternative stands in for something else: a fallback, or words for screen readers.
	Alternative = &doc.Reason{Name: "alternative"}
	// reading is the small print that tells how to say a word, and would cut that word in two.
	reading = &doc.Reason{Name: "phonetic-guide"}
	// Unchosen is an option of a list that is not the one that the list shows.
	Unchosen = &doc.Reason{Name: "unchosen-option"}
)

var (
	embedded = &doc.Gap{Name: doc.EmbeddedFile.Name, Found: "it embeds a page, a file or a recording that is not read", Remedy: "save its text as a document of its own"}
	drawing  = &doc.Gap{Name: doc.Chart.Name, Found: "it has a chart or picture that a script draws", Remedy: "give its values in a table"}
)

// A Page is a tree of elements with only what a reader sees of it.
type Page struct {
	out   *doc.Builder
	root  *html.Node
	title string
	// These hold only the nodes that differ from the usual.
	manners map[*html.Node]manner
	ticks   map[*html.Node]bool // the elements that start with a box, and whether it is ticked
	gaps    []gapAt
	removed []removal
}

// A manner is what style adds to a node.
type manner struct {
	css.Box
	look       doc.Look
	keepsLines bool
	numbering  string
}

type gapAt struct {
	*doc.Gap
	node *html.Node
}

type removal struct {
	node, parent *html.Node
	reason       *doc.Reason
}

// Write hands over all that a reader sees of some HTML within another format.
func Write(out *doc.Builder, text []byte) error {
	page, err := NewSite(out, nil).Load("", text)
	if err == nil {
		page.Write()
	}
	return err
}

// Write hands over the blocks of the page, and counts what was taken out of it.
func (p *Page) Write() {
	for _, r := range p.removed {
		// A closed menu within navigation is no hidden text to warn of.
		if r.reason.Warned && !p.holds(r.parent) {
			r.reason = doc.Navigation
		}
		p.count(r.node, r.reason)
	}
	for _, gap := range p.gaps {
		if p.holds(gap.node) {
			p.out.Unread(gap.Gap)
		}
	}
	h := walker{inlineText: inlineText{Page: p}}
	h.children(p.root)
	h.flush()
}

// LeaveOut counts the whole page under a reason, in place of writing it.
func (p *Page) LeaveOut(reason *doc.Reason) {
	for _, r := range p.removed {
		p.count(r.node, reason)
	}
	p.count(p.root, reason)
}

// IsBlank reports a page that shows no text.
func (p *Page) IsBlank() bool { return p.textOf(p.root).IsBlank() }

// HidesText reports whether the page has text that a reader cannot see.
func (p *Page) HidesText() bool {
	return slices.ContainsFunc(p.removed, func(r removal) bool { return r.reason.Warned })
}

// HasHeading reports whether the page shows a heading.
func (p *Page) HasHeading() bool {
	return firstElement(p.root, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6) != nil
}

func (p *Page) holds(n *html.Node) bool {
	for n.Parent != nil {
		n = n.Parent
	}
	return n == p.root
}

func (p *Page) remove(n *html.Node, reason *doc.Reason) {
	if reason.TakesRoom {
		p.removeKeepingRoom(n, reason)
	} else {
		p.detach(n, reason)
	}
}

func (p *Page) removeKeepingRoom(n *html.Node, reason *doc.Reason) {
	if n.Parent != nil {
		n.Parent.InsertBefore(textNode(" "), n)
	}
	p.detach(n, reason)
}

// detach does nothing to a node that is already out, for another reason.
func (p *Page) detach(n *html.Node, reason *doc.Reason) {
	if parent := n.Parent; parent != nil {
		p.removed = append(p.removed, removal{n, parent, reason})
		parent.RemoveChild(n)
	}
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

// count leaves out the words under n. Code and comments in it keep their own reasons.
func (p *Page) count(n *html.Node, reason *doc.Reason) {
	var words strings.Builder
	var add func(*html.Node)
	add = func(node *html.Node) {
		own := reason
		if node.Type == html.CommentNode {
			own = doc.Comment
		} else if node.DataAtom == atom.Script || node.DataAtom == atom.Style {
			own = Script
		}
		switch {
		case own != reason:
			p.count(node, own)
			return
		case node.Type == html.TextNode, node.Type == html.CommentNode:
			words.WriteString(node.Data)
		case node.DataAtom == atom.Img:
			words.WriteString(" " + description(node))
		case node.DataAtom == atom.Input && !isBox(node):
			words.WriteString(" " + attrOf(node, "value"))
		}
		isApart := node.Type == html.ElementNode && !formattingTags[node.Data]
		if isApart {
			words.WriteByte(' ')
		}
		for child := range node.ChildNodes() {
			add(child)
		}
		if isApart {
			words.WriteByte(' ')
		}
	}
	add(n)
	p.out.LeaveOut(reason, words.String())
}
