package convert

import (
	"encoding/xml"
	"iter"
	"strconv"
	"strings"
)

// A node is an XML element or, if it has no name, a run of text. Names are
// local, because Strict Open XML has the same ones in other namespaces. A nil
// node reads as an empty one, so look-ups can be chained.
type node struct {
	name     string
	data     string
	attrs    []attribute
	children []*node
}

type attribute struct{ name, value string }

func newNode(start xml.StartElement) *node {
	n := &node{name: start.Name.Local, attrs: make([]attribute, 0, len(start.Attr))}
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

func (n *node) adopt(child *node) { n.children = append(n.children, child) }

// attr returns the value of an attribute, or "".
func (n *node) attr(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.name == name {
				return a.value
			}
		}
	}
	return ""
}

// number returns an attribute that is a whole number of 32 bits and not
// negative, or else fallback.
func (n *node) number(name string, fallback int) int {
	value, err := strconv.ParseUint(n.attr(name), 10, 31)
	if err != nil {
		return fallback
	}
	return int(value)
}

// is reports whether an attribute is true.
func (n *node) is(name string) bool {
	value := n.attr(name)
	return value == "1" || value == "true"
}

// child follows a path of names, to the first child of each, or returns nil.
func (n *node) child(path ...string) *node {
	for _, name := range path {
		parent := n
		n = nil
		for n = range parent.each(name) {
			break
		}
	}
	return n
}

// nodes returns the children, runs of text among them.
func (n *node) nodes() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

// each yields the children that have a name.
func (n *node) each(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, c := range n.nodes() {
			if c.name == name && !yield(c) {
				return
			}
		}
	}
}

// find returns the outermost descendants that have a name, in order.
func (n *node) find(name string) []*node { return n.appendFound(nil, name) }

func (n *node) appendFound(found []*node, name string) []*node {
	for _, c := range n.nodes() {
		if c.name == name {
			found = append(found, c)
		} else {
			found = c.appendFound(found, name)
		}
	}
	return found
}

// text returns all the text within an element.
func (n *node) text() string {
	if len(n.nodes()) == 1 && n.children[0].name == "" {
		return n.children[0].data
	}
	var text strings.Builder
	for _, run := range n.find("") {
		text.WriteString(run.data)
	}
	return text.String()
}
