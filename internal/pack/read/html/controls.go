package html

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/css"
)

func typeOf(input *html.Node) string { return strings.ToLower(attrOf(input, "type")) }

func isBox(n *html.Node) bool {
	return n.DataAtom == atom.Input && (typeOf(n) == "checkbox" || typeOf(n) == "radio")
}

// The classes of an empty element that is drawn as a box, and whether that is ticked.
var boxClasses = map[string]bool{
	"checkbox-on": true, "checkbox-off": false, "checkbox-checked": true, "checkbox-unchecked": false,
	"fa-check-square": true, "fa-check-square-o": true, "fa-square-check": true, "fa-square-o": false,
	"bi-check-square": true, "bi-check-square-fill": true, "bi-square": false,
}

var taskWords = setOf("task tasks tasklist todo checklist checkbox")

// noteTick records the state of a box or a task, however the page draws it.
func (v *viewer) noteTick(n *html.Node) {
	if ticked, found := tickOf(n); found {
		v.ticks[n] = ticked
	}
}

func tickOf(n *html.Node) (ticked, found bool) {
	if isBox(n) {
		return hasAttr(n, "checked"), true
	}
	if n.Data == "en-todo" { // Evernote's
		return attrOf(n, "checked") == "true", true
	}
	if n.DataAtom != atom.Li && len(n.Attr) == 0 {
		return false, false
	}
	state := cmp.Or(attrOf(n, "aria-checked"), attrOf(n, "data-checked"), attrOf(n, "data-list"))
	if ticked = state == "true" || state == "checked"; ticked || state == "false" || state == "unchecked" {
		return ticked, firstElement(n, atom.Input) == nil
	}
	if n.FirstChild == nil {
		for class := range classesOf(n) {
			if ticked, found = boxClasses[class]; found {
				return ticked, true
			}
		}
	}
	if n.DataAtom == atom.Li && hasNameWord(n.Parent, taskWords) || n.FirstChild == nil && hasNameWord(n, taskWords) {
		return taskState(n)
	}
	return false, false
}

// taskState reads a task that is marked by a class. In Confluence's lists an open one has none.
func taskState(n *html.Node) (done, found bool) {
	if firstElement(n, atom.Input) != nil {
		return false, false
	}
	for class := range classesOf(n) {
		switch class {
		case "checked", "done", "completed", "is-checked":
			return true, true
		case "unchecked":
			return false, true
		}
	}
	return false, hasAttr(n, "data-inline-task-id") || attrOf(n.Parent, "class") == "inline-task-list"
}

// The classes of icons that answer a question, as in a table of features.
var iconSigns = map[string]string{
	"fa-check": "✓", "fa-check-circle": "✓", "fa-circle-check": "✓", "bi-check": "✓", "bi-check-lg": "✓", "glyphicon-ok": "✓",
	"fa-times": "✗", "fa-xmark": "✗", "fa-times-circle": "✗", "fa-circle-xmark": "✗", "bi-x": "✗", "bi-x-lg": "✗", "glyphicon-remove": "✗",
}

// replace handles an element that shows something other than its children, and reports whether n is one.
func (v *viewer) replace(n *html.Node, style *css.Style) bool {
	switch n.DataAtom {
	case atom.Input:
		v.input(n, style)
	case atom.Select:
		v.choose(n, style)
	case atom.Iframe, atom.Frame, atom.Object, atom.Embed, atom.Video, atom.Audio:
		if !isTracker(n) && !strings.HasPrefix(attrOf(n, "type"), "image/") {
			v.gaps = append(v.gaps, gapAt{embedded, n})
		}
		v.dropChildren(n, Alternative)
	case atom.Progress, atom.Meter:
		if value := attrOf(n, "value"); value != "" && !hasText(n) {
			v.show(n, value+"/"+cmp.Or(attrOf(n, "max"), "1"), style)
		}
		return false
	case atom.Canvas:
		v.gaps = append(v.gaps, gapAt{drawing, n})
		v.dropChildren(n, Alternative)
	case atom.Button, atom.Textarea:
		v.setApart(n)
		if n.FirstChild == nil {
			v.leaveOutAttribute(n, "placeholder", doc.Placeholder)
		}
		return false
	default:
		return v.describe(n, style)
	}
	return true
}

// describe gives an icon its words, and reports whether they replace its children.
func (v *viewer) describe(n *html.Node, style *css.Style) bool {
	if n.Namespace == "svg" && (n.Data == "text" || n.Data == "tspan" && (hasAttr(n, "x") || hasAttr(n, "dy"))) {
		v.setApart(n)
	}
	isIcon := n.DataAtom == atom.Svg || attrOf(n, "role") == "img" && n.DataAtom != atom.Img && n.FirstChild == nil
	if isIcon && !isMuted(n) {
		label := attrOf(n, "aria-label")
		if label == "" && n.Parent.DataAtom == atom.Td {
			label = plainText(firstElement(n, atom.Title))
		}
		v.show(n, label, style)
	}
	if n.FirstChild == nil && n.Parent.DataAtom == atom.Td && !isIcon {
		for class := range classesOf(n) {
			if sign := iconSigns[class]; sign != "" {
				v.show(n, sign, style)
				return true
			}
		}
	}
	return false
}

// isTracker reports a frame that is too small to show anything.
func isTracker(n *html.Node) bool { return intAttr(n, "width", 2) < 2 || intAttr(n, "height", 2) < 2 }

func (v *viewer) dropChildren(n *html.Node, reason *doc.Reason) {
	for child := range n.ChildNodes() {
		v.drop(child, reason)
	}
}

func (v *viewer) setApart(n *html.Node) {
	m := v.manners[n]
	m.GapBefore, m.GapAfter = true, true
	v.manners[n] = m
}

// show puts text at the start of an element.
func (v *viewer) show(n *html.Node, text string, style *css.Style) {
	if text == "" {
		return
	}
	shown := textNode(text)
	v.setApart(n)
	v.later(func() { n.InsertBefore(shown, n.FirstChild) })
	v.text(shown, style)
}

func (v *viewer) leaveOutAttribute(n *html.Node, key string, reason *doc.Reason) {
	v.removed = append(v.removed, removal{textNode(attrOf(n, key)), n, reason})
}

func (v *viewer) input(n *html.Node, style *css.Style) {
	switch value := attrOf(n, "value"); {
	case isBox(n):
		v.setApart(n)
	case typeOf(n) == "hidden", typeOf(n) == "file":
		v.leaveOutAttribute(n, "value", Script)
	case typeOf(n) == "password":
		v.leaveOutAttribute(n, "value", doc.Hidden)
	case typeOf(n) == "image":
		v.show(n, description(n), style)
	case value == "":
		v.leaveOutAttribute(n, "placeholder", doc.Placeholder)
	default:
		v.show(n, value, style)
	}
}

// choose shows the chosen options of a list. One that drops down shows its first if none is marked.
func (v *viewer) choose(list *html.Node, style *css.Style) {
	var options, chosen []*html.Node
	for n := range list.Descendants() {
		if n.DataAtom == atom.Option {
			options = append(options, n)
			if hasAttr(n, "selected") {
				chosen = append(chosen, n)
			}
		}
	}
	isOpen := hasAttr(list, "multiple") || intAttr(list, "size", 1) > 1
	if !isOpen {
		chosen = chosen[max(len(chosen)-1, 0):]
		if first := slices.IndexFunc(options, func(n *html.Node) bool { return !hasAttr(n, "disabled") }); chosen == nil && first >= 0 {
			chosen = options[first : first+1]
		}
	}
	for _, option := range options {
		if !isOpen && !slices.Contains(chosen, option) {
			v.drop(option, Unchosen)
			continue
		}
		if isOpen { // all of it is in view, with the choices marked
			v.ticks[option] = hasAttr(option, "selected")
		}
		v.setApart(option)
		v.children(option, style)
	}
}
