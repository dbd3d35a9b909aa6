// Package ooxml holds what Word, PowerPoint and Excel files share: parts, links and drawings.
package ooxml

import (
	"iter"
	"path"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A relationship leads from one part of an Office file to another.
type relationship struct {
	Kind string // the last word of its type, which Strict Open XML shares
	Part string
}

// The relationships of one part. Parts are found through them, never by name.
type relationships struct {
	ByID   map[string]relationship
	ByKind map[string]string // the first part of each kind
	all    []relationship
}

// linksOf returns the relationships of a part or, for "", of the file as a whole.
func linksOf(a *archive.Archive, part string) (relationships, error) {
	folder, name := path.Split(part)
	root, err := a.OptionalTree(folder + "_rels/" + name + ".rels")
	all := relationships{ByID: map[string]relationship{}, ByKind: map[string]string{}}
	for n := range root.Each("Relationship") {
		if n.Attr("TargetMode") == "External" {
			continue
		}
		r := relationship{path.Base(n.Attr("Type")), archive.Resolve(part, n.Attr("Target"))}
		all.ByID[n.Attr("Id")], all.all = r, append(all.all, r)
		if all.ByKind[r.Kind] == "" {
			all.ByKind[r.Kind] = r.Part
		}
	}
	return all, err
}

// A Part is a part of an Office file with the means to follow its links.
type Part struct {
	*archive.Archive
	relationships
	Name string
}

// PartOf returns the part of a name.
func PartOf(a *archive.Archive, name string) (Part, error) {
	links, err := linksOf(a, name)
	return Part{a, links, name}, err
}

// Related returns the part of a kind, or nil if there is none.
func (p Part) Related(kind string) (*xmltree.Node, error) {
	if p.ByKind[kind] == "" {
		return nil, nil
	}
	return p.Tree(p.ByKind[kind])
}

// Open returns the main part of an Office file, and the title among its properties.
func Open(data []byte, out *doc.Builder) (main Part, title string, err error) {
	a, err := archive.Open(data, out)
	if err != nil {
		return main, "", err
	}
	file, err := linksOf(a, "")
	if err != nil {
		return main, "", err
	}
	if file.ByKind["officeDocument"] == "" {
		return main, "", doc.ErrOtherKind
	}
	properties, err := a.OptionalTree(file.ByKind["core-properties"])
	if err != nil {
		return main, "", err
	}
	main, err = PartOf(a, file.ByKind["officeDocument"])
	return main, properties.Child("title").Text(), err
}

// Alternative returns the one branch of an AlternateContent to read. Each holds
// the same text, for a program of another age.
func Alternative(n *xmltree.Node) *xmltree.Node {
	for _, branch := range n.Nodes() {
		if branch.First("t") != nil || branch.First("graphicData") != nil {
			return branch
		}
	}
	return n.Child("Choice")
}

// IsOn returns the value of a property such as vanish, which is true if it is
// there with no value.
func IsOn(property *xmltree.Node, inherited bool) bool {
	if property == nil {
		return inherited
	}
	value := property.Attr("val")
	return value != "0" && value != "false" && value != "off"
}

// OfKind yields the parts of a kind, in the order of their links.
func (p Part) OfKind(kind string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, r := range p.all {
			if r.Kind == kind && !yield(r.Part) {
				return
			}
		}
	}
}

// LeaveOut counts the text of the parts of a kind, such as comments.
func (p Part) LeaveOut(out *doc.Builder, reason *doc.Reason, kind string) {
	for name := range p.OfKind(kind) {
		p.PickOnly(name, func(n *xmltree.Node) { out.LeaveOut(reason, n.Words()) }, "p", "text")
	}
}
