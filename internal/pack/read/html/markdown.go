package html

import (
	"bytes"
	"regexp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/find/markup"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/css"
)

// A tag is one of HTML within Markdown.
type tag struct {
	markup.Range
	node   *html.Node // nil for a closing tag
	closer *tag
}

// hidingMarks are in any Markdown whose HTML hides something.
var hidingMarks = regexp.MustCompile(`(?i)^<(style|[a-z][^<>]*\s(style\s*=|hidden))`)

func mayHide(text []byte) bool {
	for _, rest, found := bytes.Cut(text, []byte("<")); found; _, rest, found = bytes.Cut(rest, []byte("<")) {
		if hidingMarks.Match(text[len(text)-len(rest)-1:]) {
			return true
		}
	}
	return false
}

// WithoutHidden empties the elements of HTML in Markdown that their own attributes
// or the file's style elements hide, and counts their words. Every line keeps its
// number. The site's colours and scripts are not known, so nothing is judged by them.
func WithoutHidden(out *doc.Builder, text []byte) []byte {
	if !mayHide(text) {
		return text
	}
	site := NewSite(out, nil)
	v := viewer{cascade: css.NewCascade(&site.budget), targets: map[string]bool{}}
	v.cascade.Incomplete = true
	tags, body := pairedTags(text)
	site.survey(&v, "", body)
	site.usePending(&v, "")
	var kept []byte
	root, copied := v.cascade.Root(), 0
	for _, t := range tags {
		if t.closer == nil || t.Start < copied {
			continue
		}
		style, _ := v.cascade.StyleOf(t.node, &root)
		reason := style.Removed
		if reason == nil && isAllUnseen(v.cascade, t.node, &style) {
			reason = style.Unseen()
		}
		if reason == nil || v.canBeSeen(t.node) {
			continue
		}
		inner := text[t.End:t.closer.Start]
		out.LeaveOut(reason, string(inner))
		kept = append(append(kept, text[copied:t.End]...), bytes.Repeat([]byte("\n"), bytes.Count(inner, []byte("\n")))...)
		copied = t.closer.Start
	}
	if kept == nil {
		return text
	}
	return append(kept, text[copied:]...)
}

// isAllUnseen reports an element whose text is not seen, and within which no other undoes that.
func isAllUnseen(cascade *css.Cascade, n *html.Node, style *css.Style) bool {
	if style.Unseen() == nil {
		return false
	}
	for child := range n.ChildNodes() {
		if child.Type != html.ElementNode {
			continue
		}
		cascade.Spend(generatedSteps)
		if own, _ := cascade.StyleOf(child, style); !isAllUnseen(cascade, child, &own) {
			return false
		}
	}
	return true
}

// mostOpenTags bounds the depth of the tree. Deeper elements become siblings.
const mostOpenTags = 256

// pairedTags returns the tags outside code, and the body that their nodes make.
func pairedTags(text []byte) (tags []*tag, body *html.Node) {
	body = &html.Node{Type: html.ElementNode, Data: "body", DataAtom: atom.Body}
	open := map[string][]*tag{}
	// Package markup takes a word with no value for prose, so this one gets a value of the same length.
	valued := bytes.ReplaceAll(text, []byte(" hidden>"), []byte(" hid=en>"))
	for _, r := range markup.Append(nil, valued, "") {
		if r.Kind != markup.Tag && !bytes.HasPrefix(text[r.Start:r.End], []byte("<s")) { // a style or a script counts as a comment
			continue
		}
		tokens := html.NewTokenizer(bytes.NewReader(text[r.Start:r.End]))
		tokens.Next()
		t, token := &tag{Range: r}, tokens.Token()
		tags = append(tags, t)
		doc.Enforce(len(tags), doc.MaxNodes, "HTML tags")
		switch waiting := open[token.Data]; {
		case token.Type == html.StartTagToken:
			t.node = &html.Node{Type: html.ElementNode, Data: token.Data, DataAtom: token.DataAtom, Attr: token.Attr}
			if tokens.Next() == html.TextToken { // the range of a style or a script has its content
				t.node.AppendChild(textNode(string(tokens.Text())))
			} else {
				open[token.Data] = append(waiting, t)
			}
		case token.Type == html.EndTagToken && len(waiting) > 0:
			opener := waiting[len(waiting)-1]
			opener.closer, open[token.Data] = t, waiting[:len(waiting)-1]
			if token.DataAtom == atom.Style && tags[len(tags)-2] == opener { // one within a line
				opener.node.AppendChild(textNode(string(text[opener.End:t.Start])))
			}
		}
	}
	nest(tags, body)
	return tags, body
}

// nest puts each node within those whose tags stand around it.
func nest(tags []*tag, body *html.Node) {
	var around []*tag
	for _, t := range tags {
		for len(around) > 0 && around[len(around)-1].closer.Start <= t.Start {
			around = around[:len(around)-1]
		}
		switch {
		case t.node == nil:
		case len(around) == 0:
			body.AppendChild(t.node)
		default:
			around[len(around)-1].node.AppendChild(t.node)
		}
		if t.closer != nil && len(around) < mostOpenTags {
			around = append(around, t)
		}
	}
}
