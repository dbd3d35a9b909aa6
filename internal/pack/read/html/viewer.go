package html

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/css"
)

// A viewer goes through a page as a browser does, and notes what it shows.
// Selectors must see the tree as it was written, so every change waits for the end.
type viewer struct {
	*Page
	cascade       *css.Cascade
	targets       map[string]bool // the ids, and the classes after a dot, that a link, a control or a script names
	scripts       []string        // not yet searched for the elements that they name
	clickable     map[*html.Node]bool
	collapsed     map[*html.Node]bool // col and colgroup elements, and the tables that have any
	mayBeDark     bool
	pendingStyles []string // of style elements that follow one another, and so make one sheet

	changes []func()
	// Text with no contrast is seen after all if something lies behind it.
	faint      []faintText
	backdrops  map[*html.Node]bool // the parents of boxes that lie under their siblings
	hasPicture bool                // or any background
}

type faintText struct {
	*html.Node
	adrift bool
}

func reasonsOf(lists map[*doc.Reason]string) map[string]*doc.Reason {
	reasons := map[string]*doc.Reason{}
	for reason, names := range lists {
		for name := range strings.FieldsSeq(names) {
			reasons[name] = reason
		}
	}
	return reasons
}

var (
	unshownTags = reasonsOf(map[*doc.Reason]string{
		Script:         "script style template defs symbol metadata",
		Alternative:    "title desc noscript noframes noembed rp annotation annotation-xml",
		reading:        "rt",
		Unchosen:       "datalist",
		doc.Navigation: "nav map",
		doc.Comment:    "comment", // a cell's, from LibreOffice
	})
	unshownRoles = reasonsOf(map[*doc.Reason]string{
		doc.Navigation: "navigation search menu menubar toolbar doc-backlink",
		doc.Running:    "contentinfo doc-pagebreak",
		doc.Contents:   "doc-toc",
		Alternative:    "tooltip",
	})
	unshownClasses = reasonsOf(map[*doc.Reason]string{
		// What site generators add to a page: permalinks, line numbers and links to edit it.
		doc.Navigation: "headerlink hash-link header-anchor anchorjs-link anchor-link heading-anchor mw-editsection linenos lineno rouge-gutter skip-link",
		// These fonts draw a word as a picture.
		doc.Pictogram: "material-icons material-icons-outlined material-symbols-outlined material-symbols-rounded",
	})
	// The classes of words for screen readers.
	spokenClasses = setOf("sr-only visually-hidden visuallyhidden screen-reader-text")
	pictureTags   = setOf("img picture svg video canvas")
)

func (v *viewer) later(change func()) { v.changes = append(v.changes, change) }

func (v *viewer) drop(n *html.Node, reason *doc.Reason) { v.later(func() { v.remove(n, reason) }) }

func (v *viewer) view() {
	style := v.cascade.Root()
	v.children(v.root, &style)
	for _, text := range v.faint {
		if !v.mayBeDark && (!text.adrift || !v.hasPicture) && !v.hasBackdrop(text.Node) {
			v.drop(text.Node, doc.NoContrast)
		}
	}
	for _, change := range v.changes {
		change()
	}
}

func (v *viewer) hasBackdrop(n *html.Node) bool {
	for parent := range n.Ancestors() {
		if v.backdrops[parent] {
			return true
		}
	}
	return false
}

func (v *viewer) children(parent *html.Node, style *css.Style) {
	for n := range parent.ChildNodes() {
		switch n.Type {
		case html.TextNode:
			v.text(n, style)
		case html.CommentNode:
			if !strings.HasPrefix(n.Data, "?xml") {
				v.drop(n, doc.Comment)
			}
		case html.ElementNode:
			v.element(n, style)
		default:
		}
	}
}

func (v *viewer) text(n *html.Node, style *css.Style) {
	if style.Look != (doc.Look{}) || style.KeepsLines {
		v.manners[n] = manner{look: style.Look, keepsLines: style.KeepsLines}
	}
	switch reason := style.Unseen(); {
	case reason == nil, doc.IsBlank(n.Data):
	case reason == doc.NoContrast:
		v.faint = append(v.faint, faintText{n, style.Adrift})
	case reason == doc.Hidden: // by its visibility, which keeps its room
		v.later(func() { v.removeKeepingRoom(n, reason) })
	default:
		v.drop(n, reason)
	}
}

func (v *viewer) element(n *html.Node, parent *css.Style) {
	v.cascade.Spend(len(n.Parent.Attr)) // which some rules look through
	if reason := unshown(n); reason != nil {
		v.drop(n, reason)
		return
	}
	if isSpoken(n) {
		if !describesIcon(n) {
			v.drop(n, Alternative)
		}
		v.manners[n] = manner{Box: css.Box{GapBefore: true, GapAfter: true}}
		return
	}
	style, parts := v.cascade.StyleOf(n, parent)
	if style.Removed == nil && style.Display == "" && v.isHiddenByCustom(n) {
		style.Removed = doc.Hidden
	}
	if style.IsShut(parent) && v.canBeSeen(n) {
		style.Open()
	}
	isPicture := pictureTags[n.Data]
	switch {
	case style.Removed != nil && style.Removed.TakesRoom && (n.DataAtom == atom.Td || n.DataAtom == atom.Th):
		v.dropChildren(n, style.Removed) // the other cells stay in their columns
		return
	case style.Removed != nil:
		v.drop(n, style.Removed)
		return
	case (isPicture || n.DataAtom == atom.Input) && n.FirstChild == nil && style.Unseen() == doc.Hidden:
		v.drop(n, doc.Hidden)
		return
	}
	v.hasPicture = v.hasPicture || isPicture || style.Paints
	if style.Backdrop || style.Positioned && (isPicture || holdsOnlyPicture(n)) {
		v.backdrops[n.Parent] = true
	}
	if style.InvitesClick {
		v.clickable[n] = true
	}
	if style.Covers && n.FirstChild == nil {
		v.cover(n.Parent)
	}
	m := manner{Box: style.Box}
	if n.DataAtom == atom.Ol {
		m.numbering = style.Numbering
	}
	if m != (manner{}) {
		v.manners[n] = m
	}
	v.noteTick(n)
	v.noteColumn(n, &style)
	if !v.replace(n, &style) {
		v.children(n, &style)
		v.dropCollapsedCells(n)
		v.addPart(n, parts[css.Before], true)
		v.addPart(n, parts[css.After], false)
	}
}

// cover drops the text that is directly in n. An element in it may be set on top of the cover.
func (v *viewer) cover(n *html.Node) {
	for child := range n.ChildNodes() {
		if v.cascade.Spend(generatedSteps); child.Type == html.TextNode {
			v.drop(child, doc.Covered)
		}
	}
}

func holdsOnlyPicture(n *html.Node) bool {
	first := n.FirstChild
	if first != nil && first.Type != html.ElementNode {
		first = nextElement(first)
	}
	return first != nil && pictureTags[first.Data] && nextElement(first) == nil
}

// addPart puts the text that a style generates into its element.
func (v *viewer) addPart(n *html.Node, style *css.Style, first bool) {
	if style == nil {
		return
	}
	if style.Covers {
		v.cover(n)
	}
	if style.Paints && style.Positioned {
		v.backdrops[n], v.hasPicture = true, true
	}
	isMarker := first && n.DataAtom == atom.Li && !strings.ContainsFunc(style.Content, isMeaningful)
	if style.Content == "" || style.Removed != nil || style.Unseen() != nil || voidTags[n.Data] || isMarker || n.DataAtom == atom.Q {
		return
	}
	v.cascade.Spend(generatedSteps + len(style.Content))
	span := &html.Node{Type: html.ElementNode, Data: "span", DataAtom: atom.Span}
	span.AppendChild(textNode(style.Content))
	v.manners[span], v.manners[span.FirstChild] = manner{Box: style.Box}, manner{look: style.Look}
	v.later(func() {
		if first {
			n.InsertBefore(span, n.FirstChild)
		} else {
			n.AppendChild(span)
		}
	})
}

// generatedSteps is the charge for a change that a style makes to the tree.
const generatedSteps = 200

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isMeaningful tells a label or a tick from a bullet.
func isMeaningful(r rune) bool {
	return isAlphanumeric(r) || strings.ContainsRune("☐☑☒✓✔✗✘✕✅❌", r)
}

// unshown tells why an element is no part of the text whatever its style, or is nil.
func unshown(n *html.Node) *doc.Reason {
	if reason := unshownTags[n.Data]; reason != nil && !isShadowRoot(n) {
		return reason
	}
	if n.Parent.Data == "switch" && previousElement(n) != nil { // SVG draws only the first
		return Alternative
	}
	if len(n.Attr) == 0 {
		return nil
	}
	if reason := unshownRoles[attrOf(n, "role")]; reason != nil {
		return reason
	}
	for class := range classesOf(n) {
		if reason := unshownClasses[class]; reason != nil {
			return reason
		}
	}
	switch {
	case attrOf(n, "id") == "breadcrumb-section", isPermalink(n), isCopyButton(n):
		return doc.Navigation
	case isMuted(n) && (isEquation(previousElement(n)) || isEquation(nextElement(n))):
		return Alternative // the drawn twin of an equation, whose glyphs are in no useful order
	}
	return nil
}

func isShadowRoot(n *html.Node) bool {
	return n.DataAtom == atom.Template && hasAttr(n, "shadowrootmode")
}

func isPermalink(n *html.Node) bool {
	return n.DataAtom == atom.A && strings.HasPrefix(attrOf(n, "href"), "#") &&
		slices.Contains([]string{"#", "¶", "§", "🔗", "↩", "↩\ufe0e"}, plainText(n))
}

func isCopyButton(n *html.Node) bool {
	return n.DataAtom == atom.Button && hasNameWord(n, copyWords) && strings.HasPrefix(strings.ToLower(plainText(n)), "cop")
}

var copyWords = setOf("copy copybtn copybutton clipboard")

// isMuted reports an element, which may be nil, that screen readers pass over.
func isMuted(n *html.Node) bool { return n != nil && attrOf(n, "aria-hidden") == "true" }

// isEquation reports an element, which may be nil, that is MathML or only wraps it.
func isEquation(n *html.Node) bool {
	for ; n != nil && n.DataAtom != atom.Math; n = n.FirstChild {
		if n.FirstChild != n.LastChild {
			return false
		}
	}
	return n != nil
}

func isSpoken(n *html.Node) bool {
	for class := range classesOf(n) {
		if spokenClasses[class] {
			return true
		}
	}
	return false
}

// describesIcon reports a few words for screen readers beside a picture that has
// none, outside links and headings. They say what a reader sees in the picture.
func describesIcon(n *html.Node) bool {
	const mostWords = 6
	isIcon := func(n *html.Node) bool { return isMuted(n) && !strings.ContainsFunc(plainText(n), isAlphanumeric) }
	if n.Parent.DataAtom == atom.A || isHeading(n.Parent) || n.FirstChild != n.LastChild {
		return false
	}
	isShort := n.FirstChild != nil && n.FirstChild.Type == html.TextNode && len(strings.Fields(n.FirstChild.Data)) <= mostWords
	return isShort && (isIcon(previousElement(n)) || isIcon(nextElement(n)))
}
