// Package xmltree reads XML into small trees, within limits.
package xmltree

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
)

// A Node is an XML element or, if it has no name, a run of text. Names are
// local, because Strict Open XML has the same ones in other namespaces. A nil
// node reads as an empty one, so look-ups can be chained.
type Node struct {
	Name     string
	Data     string
	attrs    []attribute
	children []*Node
}

type attribute struct{ name, value string }

// Adopt appends a child.
func (n *Node) Adopt(child *Node) { n.children = append(n.children, child) }

// Attr returns the value of an attribute, or "".
func (n *Node) Attr(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.name == name {
				return a.value
			}
		}
	}
	return ""
}

// Number returns an attribute that is a whole number of 32 bits and not
// negative, or else fallback.
func (n *Node) Number(name string, fallback int) int {
	text := n.Attr(name)
	if text == "" { // an error would cost an allocation
		return fallback
	}
	value, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return fallback
	}
	return int(value)
}

// Signed returns an attribute that is a whole number of 40 bits, or else 0.
func (n *Node) Signed(name string) int64 {
	value, err := strconv.ParseInt(cmp.Or(n.Attr(name), "0"), 10, 40)
	if err != nil {
		return 0
	}
	return value
}

// Is reports whether an attribute is true.
func (n *Node) Is(name string) bool {
	value := n.Attr(name)
	return value == "1" || value == "true"
}

// Child follows a path of names, to the first child of each, or returns nil.
func (n *Node) Child(path ...string) *Node {
	for _, name := range path {
		children := n.Nodes()
		n = nil
		for _, c := range children {
			if c.Name == name {
				n = c
				break
			}
		}
	}
	return n
}

// Nodes returns the children, runs of text among them.
func (n *Node) Nodes() []*Node {
	if n == nil {
		return nil
	}
	return n.children
}

// Each yields the children that have a name.
func (n *Node) Each(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, c := range n.Nodes() {
			if c.Name == name && !yield(c) {
				return
			}
		}
	}
}

// Find returns the outermost descendants that have a name, in order.
func (n *Node) Find(name string) []*Node { return n.appendFound(nil, name) }

func (n *Node) appendFound(found []*Node, name string) []*Node {
	for _, c := range n.Nodes() {
		if c.Name == name {
			found = append(found, c)
		} else {
			found = c.appendFound(found, name)
		}
	}
	return found
}

// First returns the first descendant that has a name, or nil.
func (n *Node) First(name string) *Node {
	for _, c := range n.Nodes() {
		if c.Name == name {
			return c
		}
		if found := c.First(name); found != nil {
			return found
		}
	}
	return nil
}

// Words returns all the text within an element of an office document, with a
// space at each paragraph, tab and break. It is for text that is only counted.
func (n *Node) Words() string {
	var text strings.Builder
	n.writeWords(&text)
	return text.String()
}

func (n *Node) writeWords(text *strings.Builder) {
	for _, c := range n.Nodes() {
		switch c.Name {
		case "":
			text.WriteString(c.Data)
		case "Fallback", "posOffset", "align", "pctWidth", "pctHeight", "binary-data": // a copy, and settings
		case "p", "h", "s", "tab", "br", "cr", "line-break", "instrText", "creator", "date", "text", "note-citation", "rPh":
			text.WriteByte(' ')
			c.writeWords(text)
			text.WriteByte(' ')
		default:
			c.writeWords(text)
		}
	}
}

// Text returns all the text within an element.
func (n *Node) Text() string {
	if len(n.Nodes()) == 1 && n.children[0].Name == "" {
		return n.children[0].Data
	}
	var text strings.Builder
	for _, run := range n.Find("") {
		text.WriteString(run.Data)
	}
	return text.String()
}

// Span returns by how much an attribute that counts a cell's rows or columns is over one.
func (n *Node) Span(name string) int32 { return int32(max(n.Number(name, 1), 1) - 1) }
