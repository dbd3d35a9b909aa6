// Package xmltree reads XML into small trees, within limits.
package xmltree

import (
	"encoding/xml"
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

func newNode(start xml.StartElement) *Node {
	n := &Node{Name: start.Name.Local, attrs: make([]attribute, 0, len(start.Attr))}
	for _, a := range start.Attr {
		name := a.Name.Local
		if strings.HasSuffix(a.Name.Space, "/relationships") {
			name = "r:" + name // a slide has both an id and an r:id
		}
		if a.Name.Space != "xmlns" {
			n.attrs = append(n.attrs, attribute{name, a.Value})
		}
	}
	return n
}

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
	value, err := strconv.ParseUint(n.Attr(name), 10, 31)
	if err != nil {
		return fallback
	}
	return int(value)
}

// Is reports whether an attribute is true.
func (n *Node) Is(name string) bool {
	value := n.Attr(name)
	return value == "1" || value == "true"
}

// Child follows a path of names, to the first child of each, or returns nil.
func (n *Node) Child(path ...string) *Node {
	for _, name := range path {
		parent := n
		n = nil
		for n = range parent.Each(name) {
			break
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
