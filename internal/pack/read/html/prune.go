package html

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

var (
	unseenTags = setOf(`head title script style template noscript noframes noembed iframe svg canvas audio video map
		select textarea datalist del rp rt nav annotation annotation-xml comment`)  // the last is a cell's, from LibreOffice
	unseenRoles = setOf("navigation search contentinfo menu menubar toolbar tooltip doc-toc doc-pagebreak doc-backlink")
	// What site generators add to a page: permalinks, line numbers and links to edit it.
	unseenClasses = setOf(`headerlink hash-link header-anchor anchorjs-link anchor-link heading-anchor mw-editsection
		linenos lineno rouge-gutter skip-link`)
	// Words for screen readers.
	spokenClasses = setOf("sr-only visually-hidden screen-reader-text")

	// Names that mark navigation, if the element is mostly links.
	navigationName = regexp.MustCompile(`(?i)(^|[^a-z])(nav(bar|igation|header|footer)?|(sphinx)?sidebar|breadcrumbs?|menu|toc|related|pagination|header|footer|skip)($|[^a-z])`)

	hidingStyle  = regexp.MustCompile(`(?i)(^|[;\s])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|mso-hide\s*:\s*all)`)
	showingStyle = regexp.MustCompile(`(?i)(^|[;\s])(display\s*:\s*[^n\s]|visibility\s*:\s*visible)`)
)

// removeIf removes the elements under n that match, with all that is in them.
func removeIf(n *html.Node, matches func(*html.Node) bool) {
	for child := n.FirstChild; child != nil; {
		next := child.NextSibling
		if child.Type == html.ElementNode && matches(child) {
			n.RemoveChild(child)
		} else {
			removeIf(child, matches)
		}
		child = next
	}
}

// RemoveUnseen removes what a reader of the page is not shown, and what the
// page itself marks as navigation.
func RemoveUnseen(page *html.Node) {
	sheet, spoken := readStyleSheets(page), spokenForIcons(page)
	removeIf(page, func(n *html.Node) bool {
		role := attrOf(n, "role")
		switch {
		case n.DataAtom == atom.Html || n.DataAtom == atom.Body: // some pages hide all until they have loaded
			return false
		case n.DataAtom == atom.Svg && attrOf(n, "aria-label") != "" && attrOf(n, "aria-hidden") != "true": // a picture with a description
		case unseenTags[n.Data] || unseenRoles[role] || attrOf(n, "id") == "breadcrumb-section":
			return true
		case n.DataAtom == atom.Button: // one that is in a heading, or opens a section, names the section
			return !isHeading(n.Parent) && !hasAttr(n, "aria-controls") && !isInSentence(n)
		case n.DataAtom == atom.Dialog:
			return !hasAttr(n, "open")
		case role == "tabpanel" || attrOf(n, "hidden") == "until-found": // a click shows these
			return false
		case n.DataAtom == atom.A && strings.HasPrefix(attrOf(n, "href"), "#") && isPermalinkSign(FlatText(n)):
			return true
		}
		for class := range classesOf(n) {
			if spokenClasses[class] {
				return !spoken[n]
			}
			if unseenClasses[class] {
				return true
			}
		}
		return hasAttr(n, "hidden") || attrOf(n, "aria-hidden") == "true" || hidingStyle.MatchString(attrOf(n, "style")) || sheet.hides(n)
	})
}

// spokenForIcons returns the elements beside one that screen readers pass over,
// outside links and headings. Words for screen readers there say what it shows.
func spokenForIcons(page *html.Node) map[*html.Node]bool {
	spoken := map[*html.Node]bool{}
	for parent := range page.Descendants() {
		if parent.DataAtom == atom.A || isHeading(parent) {
			continue
		}
		for n := range parent.ChildNodes() {
			if n.Type != html.ElementNode {
				continue
			}
			if next := nextElement(n); next != nil && attrOf(n, "aria-hidden") == "true" {
				spoken[next] = true
			} else if next != nil && attrOf(next, "aria-hidden") == "true" {
				spoken[n] = true
			}
		}
	}
	return spoken
}

// isInSentence reports whether words stand right before and after n.
func isInSentence(n *html.Node) bool {
	isWords := func(n *html.Node) bool { return n != nil && n.Type == html.TextNode && !doc.IsBlank(n.Data) }
	return isWords(n.PrevSibling) && isWords(n.NextSibling)
}

func isPermalinkSign(text string) bool {
	return slices.Contains([]string{"#", "¶", "§", "🔗", "↩", "↩\ufe0e"}, text)
}

// A styleSheet tells, for selectors such as ".note" and "#intro", whether the
// page's own style elements hide them (true) or at times show them (false).
type styleSheet map[string]bool

var (
	styleComment   = regexp.MustCompile(`(?s)/\*.*?\*/|<!--|-->|@(import|charset)[^;{]*;`)
	simpleSelector = regexp.MustCompile(`^[a-z0-9]*[.#][\w-]+$`)
	selectorName   = regexp.MustCompile(`[.#][\w-]+`)
)

func readStyleSheets(page *html.Node) styleSheet {
	sheet := styleSheet{}
	for n := range page.Descendants() {
		if n.DataAtom != atom.Style || n.FirstChild == nil {
			continue
		}
		depth := 0
		if media := attrOf(n, "media"); media != "" && media != "all" && media != "screen" {
			depth++
		}
		base := depth
		for rule := range strings.SplitSeq(styleComment.ReplaceAllString(n.FirstChild.Data, " "), "}") {
			depth += strings.Count(rule, "{")
			if open := strings.LastIndexByte(rule, '{'); open >= 0 {
				selectors := rule[strings.LastIndexByte(rule[:open], '{')+1 : open]
				sheet.addRule(selectors, rule[open+1:], depth > 1)
			}
			depth = max(depth-1, base)
		}
	}
	return sheet
}

func (s styleSheet) addRule(selectors, style string, conditional bool) {
	hides, shows := hidingStyle.MatchString(style), showingStyle.MatchString(style)
	for selector := range strings.SplitSeq(selectors, ",") {
		selector = strings.TrimSpace(selector)
		if _, known := s[selector]; hides && !known && !conditional && simpleSelector.MatchString(selector) {
			s[selector] = true
		}
		if shows && !hides {
			for _, name := range selectorName.FindAllString(selector[strings.LastIndexAny(selector, " >+~")+1:], -1) {
				s[name] = false
			}
		}
	}
}

// hides errs on the side of keeping text: any rule that shows n wins.
func (s styleSheet) hides(n *html.Node) (hidden bool) {
	if len(n.Attr) == 0 {
		return false
	}
	names := []string{"#" + attrOf(n, "id")}
	for class := range classesOf(n) {
		if strings.Contains(class, ":") { // as in Tailwind's "hidden md:block"
			return false
		}
		names = append(names, "."+class)
	}
	for _, name := range names {
		hides, known := s[name]
		if known && !hides {
			return false
		}
		hidden = hidden || hides || s[n.Data+name] || name == ".hidden"
	}
	return hidden && !showingStyle.MatchString(attrOf(n, "style"))
}

// mainContent returns the elements that the page marks as its content, after
// the title if that stands outside them, or else the whole page.
func mainContent(page *html.Node) []*html.Node {
	var content []*html.Node
	var title *html.Node
	var search func(*html.Node)
	search = func(parent *html.Node) {
		for n := range parent.ChildNodes() {
			switch {
			case (n.DataAtom == atom.Main || attrOf(n, "role") == "main") && FlatText(n) != "":
				content = append(content, n)
			case n.DataAtom == atom.H1 && content == nil:
				title = n
			default:
				search(n)
			}
		}
	}
	search(page)
	switch {
	case content == nil:
		return []*html.Node{page}
	case title != nil && FirstElement(content[0], atom.H1) == nil:
		return append([]*html.Node{title}, content...)
	}
	return content
}

// removeSurroundings removes the navigation that a page does not mark as such.
// If n is the whole page, its banner and footer go too.
func removeSurroundings(n *html.Node, wholePage bool) {
	removeIf(n, func(n *html.Node) bool {
		if !blockTags[n.Data] && n.DataAtom != atom.A || isHeading(n) || n.DataAtom == atom.Body || n.DataAtom == atom.Section {
			return false
		}
		ofPage := wholePage && (n.DataAtom == atom.Footer || n.DataAtom == atom.Header) && !isInSection(n)
		isNamed := ofPage || n.DataAtom == atom.Aside || attrOf(n, "role") == "banner" ||
			navigationName.MatchString(attrOf(n, "id")) || navigationName.MatchString(attrOf(n, "class"))
		switch {
		case ofPage && n.DataAtom == atom.Footer:
			return true
		case !isNamed || FirstElement(n, atom.H1) != nil || isHeading(n.Parent):
			return false
		}
		all, linked := linkedText(n, false)
		if heading := FirstElement(n, atom.H2, atom.H3, atom.H4); heading != nil {
			if own, _ := linkedText(heading, false); own == all {
				return false // it only wraps a heading that is a link
			}
		}
		return linked*5 > all*3 || ofPage && linked > 0 && FirstElement(n, atom.P, atom.H2) == nil
	})
}

func isInSection(n *html.Node) bool {
	for parent := range n.Ancestors() {
		switch parent.DataAtom {
		case atom.Article, atom.Section, atom.Aside, atom.Blockquote, atom.Figure:
			return true
		}
	}
	return false
}

// linkedText measures the text of n, and the part of it that is in links.
func linkedText(n *html.Node, inLink bool) (all, linked int) {
	if n.Type == html.TextNode {
		all = len(strings.TrimSpace(n.Data))
	}
	inLink = inLink || n.DataAtom == atom.A && hasAttr(n, "href")
	for child := range n.ChildNodes() {
		a, l := linkedText(child, inLink)
		all, linked = all+a, linked+l
	}
	if inLink {
		return all, all
	}
	return all, linked
}
