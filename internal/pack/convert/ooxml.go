package convert

import "path"

// A relationship leads from one part of an Office file to another.
type relationship struct {
	kind string // the last word of its type, which Strict Open XML shares
	part string
}

// The relationships of one part. Parts are found through them, never by name.
type relationships struct {
	byID   map[string]relationship
	byKind map[string]string // the first part of each kind
}

// linksOf returns the relationships of a part or, for "", of the file as a whole.
func (a *archive) linksOf(part string) (relationships, error) {
	folder, name := path.Split(part)
	root, err := a.optionalTree(folder + "_rels/" + name + ".rels")
	all := relationships{map[string]relationship{}, map[string]string{}}
	for n := range root.each("Relationship") {
		if n.attr("TargetMode") == "External" {
			continue
		}
		r := relationship{path.Base(n.attr("Type")), resolve(part, n.attr("Target"))}
		all.byID[n.attr("Id")] = r
		if all.byKind[r.kind] == "" {
			all.byKind[r.kind] = r.part
		}
	}
	return all, err
}

// An officePart is a part of an Office file with the means to follow its links.
type officePart struct {
	*archive
	relationships
	name string
}

func (a *archive) officePart(name string) (officePart, error) {
	links, err := a.linksOf(name)
	return officePart{a, links, name}, err
}

// related returns the part of a kind, or nil if there is none.
func (p officePart) related(kind string) (*node, error) {
	if p.byKind[kind] == "" {
		return nil, nil
	}
	return p.tree(p.byKind[kind])
}

// openOffice returns the main part of an Office file, and the title among its properties.
func openOffice(data []byte) (main officePart, title string, err error) {
	a, err := openArchive(data)
	if err != nil {
		return main, "", err
	}
	file, err := a.linksOf("")
	if err != nil {
		return main, "", err
	}
	if file.byKind["officeDocument"] == "" {
		return main, "", errOtherKind
	}
	properties, err := a.optionalTree(file.byKind["core-properties"])
	if err != nil {
		return main, "", err
	}
	main, err = a.officePart(file.byKind["officeDocument"])
	return main, properties.child("title").text(), err
}

var errOtherKind = &SkipError{Damaged, "it does not hold the kind of document that its extension names", "give it the right extension, or open it and save it again"}

// alternative returns the one branch of an AlternateContent to read. Each holds
// the same text, for a program of another age.
func alternative(n *node) *node {
	for _, branch := range n.nodes() {
		if len(branch.find("t")) > 0 || len(branch.find("graphicData")) > 0 {
			return branch
		}
	}
	return n.child("Choice")
}

// isOn returns the value of a property such as vanish, which is true if it is
// there with no value.
func isOn(property *node, inherited bool) bool {
	if property == nil {
		return inherited
	}
	value := property.attr("val")
	return value != "0" && value != "false" && value != "off"
}

func lookOf(font *node, struck bool) look {
	position := font.child("vertAlign").attr("val")
	return look{position == "superscript", position == "subscript", struck}
}
