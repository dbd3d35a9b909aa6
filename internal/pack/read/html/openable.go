package html

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/css"
)

var (
	// The words in the names of parts that a click opens.
	panelWords = setOf(`accordion collapse collapsible collapsed tab tabs tabbed tabcontent tabpane tabpanel expand expandable expander
		toggle spoiler disclosure faq carousel slide slides readmore`)
	// The attributes by which a control names the ids of what it opens.
	targetAttributes = setOf("aria-controls data-target data-bs-target data-tab data-toggle popovertarget commandfor")
	quotedName       = regexp.MustCompile(`['"]#?([\w-]+)['"]`)
)

// noteTargets records the elements that a click on n may open.
func (v *viewer) noteTargets(n *html.Node) {
	for _, a := range n.Attr {
		switch {
		case a.Key == "href" && strings.HasPrefix(a.Val, "#"):
			v.targets[a.Val[1:]] = true
		case a.Key == "onclick", a.Key == "href" && strings.HasPrefix(a.Val, "javascript:"):
			v.cascade.Scripted = true
			for _, match := range quotedName.FindAllStringSubmatch(a.Val, -1) {
				v.targets[match[1]] = true
			}
		case targetAttributes[a.Key]:
			for id := range strings.FieldsSeq(a.Val) {
				v.targets[strings.TrimPrefix(id, "#")] = true
			}
		}
	}
}

func (v *viewer) noteScript(n *html.Node) {
	if strings.Contains(attrOf(n, "type"), "json") {
		return
	}
	v.cascade.Scripted = true
	if n.FirstChild != nil {
		v.scripts = append(v.scripts, n.FirstChild.Data)
	}
}

// isTarget reports an element that a control names, or that a script in the page looks up.
func (v *viewer) isTarget(n *html.Node) bool {
	const longestName = 60
	for _, script := range v.scripts {
		for quoted := range strings.FieldsFuncSeq(script, func(r rune) bool { return r == '"' || r == '\'' }) {
			if len(quoted) <= longestName {
				v.targets[strings.TrimPrefix(quoted, "#")] = true
			}
		}
	}
	v.scripts = nil
	for class := range classesOf(n) {
		if v.targets["."+class] {
			return true
		}
	}
	id := attrOf(n, "id")
	return id != "" && v.targets[id]
}

// canBeSeen reports a hidden element that a reader opens, or sees in another form.
func (v *viewer) canBeSeen(n *html.Node) bool {
	switch {
	case n.DataAtom == atom.Html, n.DataAtom == atom.Body: // some pages hide all until they have loaded
		return true
	case isBox(n): // a page draws its own box by the label, unless the box only works a menu or a tab
		next := nextElement(n)
		hasLabel := n.Parent.DataAtom == atom.Label || next != nil && next.DataAtom == atom.Label
		return hasLabel && !isSwitchOfPanel(n)
	case attrOf(n, "role") == "tabpanel", attrOf(n, "hidden") == "until-found", v.isTarget(n):
		return true
	case isEquation(n):
		return isMuted(previousElement(n)) || isMuted(nextElement(n))
	case strings.Contains(attrOf(n, "epub:type"), "note"), v.cascade.Scripted && hasAttr(n, "data-aos"):
		return true // a note that pops up; text that fades in
	case hasNameWord(n, panelWords):
		return true
	}
	control := previousElement(n)
	if isControl(control) || v.clickable[control] { // even with no script, since tools that save a page strip those
		return true
	}
	if !v.cascade.Scripted {
		return false
	}
	return control != nil && hasNameWord(n.Parent, panelWords) || isOneOfTabs(n)
}

func isSwitchOfPanel(box *html.Node) bool {
	return hasNameWord(box, panelWords) || hasWord(attrOf(box, "name"), panelWords) || hasNameWord(box.Parent, panelWords) || hasNavigationName(box)
}

// isControl reports an element, which may be nil, that a reader clicks, or a heading or a line that ends in one.
func isControl(n *html.Node) bool {
	if n == nil {
		return false
	}
	clicks := func(n *html.Node) bool {
		submits := typeOf(n) == "submit" || typeOf(n) == "" && n.Parent.DataAtom == atom.Form
		isButton := n.DataAtom == atom.Button && !submits || attrOf(n, "role") == "button"
		hasHandler := hasAttr(n, "onclick") || hasAttr(n, "aria-expanded")
		goesNowhere := attrOf(n, "href") == "#" || strings.HasPrefix(attrOf(n, "href"), "javascript:")
		return isButton || goesNowhere || hasHandler || hasNameWord(n, panelWords)
	}
	last := n.LastChild
	if last != nil && last.Type != html.ElementNode {
		last = previousElement(last)
	}
	return clicks(n) || last != nil && clicks(last)
}

// isOneOfTabs reports an element whose first sibling of the same class is marked as the chosen one.
func isOneOfTabs(n *html.Node) bool {
	const mostTabs = 30
	own := attrOf(n, "class")
	sibling := n.Parent.FirstChild
	for i := 0; i < 2*mostTabs && sibling != nil && own != ""; i, sibling = i+1, sibling.NextSibling {
		classes := slices.Collect(classesOf(sibling))
		if slices.Contains(classes, own) && slices.ContainsFunc(classes, css.IsStateClass) && sibling != n {
			return true
		}
	}
	return false
}

// isHiddenByCustom reports an element that no rule of the page names, but that
// a browser hides, or that is marked as authors mark what a missing sheet hides.
func (v *viewer) isHiddenByCustom(n *html.Node) bool {
	if n.DataAtom == atom.Dialog {
		return !hasAttr(n, "open")
	}
	if hasAttr(n, "popover") {
		return true
	}
	if !v.cascade.Incomplete && !v.cascade.Scripted {
		return false
	}
	hidden := false
	for class := range classesOf(n) {
		if strings.Contains(class, ":") || strings.HasPrefix(class, "d-") && class != "d-none" { // as in "hidden md:block"
			return false
		}
		hidden = hidden || class == "hidden" || class == "d-none"
	}
	isDialog := isMuted(n) && (attrOf(n, "role") == "dialog" || hasNameWord(n, dialogWords))
	return hidden || isDialog && v.cascade.Incomplete
}

var dialogWords = setOf("modal dialog popup overlay drawer")
