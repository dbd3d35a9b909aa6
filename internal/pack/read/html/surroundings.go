package html

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

var (
	// Words that mark navigation, if the element is mostly links.
	navigationWords = setOf(`nav navbar navigation navheader navfooter sidebar sphinxsidebar breadcrumb breadcrumbs menu toc related
		pagination header footer skip`)
	// Words that mark what a site puts around each page, beside its main content.
	furnitureWords = setOf("header footer masthead navbar cookie cookies consent newsletter")
)

func hasNavigationName(n *html.Node) bool { return hasNameWord(n, navigationWords) }

// removeSurroundings takes out the navigation, banner and footer of a site.
func (p *Page) removeSurroundings() {
	var mains []*html.Node
	var title *html.Node
	var search func(*html.Node)
	search = func(parent *html.Node) {
		for n := range parent.ChildNodes() {
			switch {
			case (n.DataAtom == atom.Main || attrOf(n, "role") == "main") && hasText(n):
				mains = append(mains, n)
			case n.DataAtom == atom.H1 && mains == nil:
				title = n
			default:
				search(n)
			}
		}
	}
	search(p.root)
	if mains == nil {
		p.removeNavigation(p.root, true)
		return
	}
	kept := map[*html.Node]bool{} // true for content, and false for what encloses some
	keep := func(n *html.Node) {
		for parent := range n.Ancestors() {
			kept[parent] = false
		}
		kept[n] = true
		p.removeNavigation(n, false)
	}
	if title != nil && firstElement(mains[0], atom.H1) == nil {
		keep(title)
	}
	for _, main := range mains {
		keep(main)
	}
	p.removeAround(p.root, kept)
}

// removeAround removes what is beside the main content, except for prose such as a notice.
func (p *Page) removeAround(parent *html.Node, kept map[*html.Node]bool) {
	var next *html.Node
	for n := parent.FirstChild; n != nil; n = next {
		next = n.NextSibling
		isContent, isKept := kept[n]
		switch {
		case isContent:
		case isKept:
			p.removeAround(n, kept)
		case parent.DataAtom == atom.Header, isFurniture(n):
			p.remove(n, doc.Running)
		case isHeading(n) && hasProse(nextElement(n)), hasProse(n):
			p.removeNavigation(n, true)
		default:
			p.remove(n, doc.Navigation)
		}
	}
}

func isFurniture(n *html.Node) bool {
	return n.DataAtom == atom.Header || n.DataAtom == atom.Footer || attrOf(n, "role") == "banner" || hasNameWord(n, furnitureWords)
}

// hasProse reports a node, which may be nil, that has a paragraph or a sentence and is not mostly links.
func hasProse(n *html.Node) bool {
	if n == nil {
		return false
	}
	const sentenceBytes = 40
	all, linked := linkedText(n, false)
	isParagraph := n.DataAtom == atom.P || n.DataAtom == atom.Table || firstElement(n, atom.P, atom.Table) != nil
	return all > 2*linked && (isParagraph || all-linked >= sentenceBytes)
}

// removeNavigation removes the navigation that a page does not mark as such.
// If parent is the whole page, its banner and footer go too.
func (p *Page) removeNavigation(parent *html.Node, wholePage bool) {
	var next *html.Node
	for n := parent.FirstChild; n != nil; n = next {
		next = n.NextSibling
		if reason := surrounding(n, wholePage); reason != nil {
			p.remove(n, reason)
		} else {
			p.removeNavigation(n, wholePage)
		}
	}
}

func surrounding(n *html.Node, wholePage bool) *doc.Reason {
	mayBeOne := n.Type == html.ElementNode && (blockTags[n.Data] || n.DataAtom == atom.A)
	if !mayBeOne || isHeading(n) || n.DataAtom == atom.Body || n.DataAtom == atom.Section {
		return nil
	}
	ofPage := wholePage && (n.DataAtom == atom.Footer || n.DataAtom == atom.Header) && !isInSection(n)
	isNamed := ofPage || n.DataAtom == atom.Aside || attrOf(n, "role") == "banner" || hasNavigationName(n)
	switch {
	case ofPage && n.DataAtom == atom.Footer:
		return doc.Running
	case !isNamed || firstElement(n, atom.H1) != nil || isHeading(n.Parent):
		return nil
	}
	all, linked := linkedText(n, false)
	if heading := firstElement(n, atom.H2, atom.H3, atom.H4); heading != nil {
		if own, _ := linkedText(heading, false); own == all {
			return nil // it only wraps a heading that is a link
		}
	}
	isBanner := ofPage && linked > 0 && firstElement(n, atom.P, atom.H2) == nil
	if isBanner || linked*5 > all*3 && !hasNameWord(n, panelWords) {
		return doc.Navigation
	}
	return nil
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
