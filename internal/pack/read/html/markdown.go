package html

import (
	"bytes"

	"golang.org/x/net/html"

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

// WithoutHidden empties the elements of HTML in Markdown that their own
// attributes hide, and counts their words. Every line keeps its number. The
// site's colours and scripts are not known, so nothing is judged by them.
func WithoutHidden(out *doc.Builder, text []byte) []byte {
	hasAttribute := bytes.Contains(text, []byte("<")) && (bytes.Contains(text, []byte("style=")) || bytes.Contains(text, []byte(" hidden")))
	if !hasAttribute {
		return text
	}
	v := viewer{cascade: css.NewCascade(new(css.Budget)), targets: map[string]bool{}}
	v.cascade.Incomplete = true
	tags := pairedTags(text)
	for _, t := range tags {
		if t.node != nil {
			v.noteTargets(t.node)
		}
	}
	var kept []byte
	root, copied := v.cascade.Root(), 0
	for i, t := range tags {
		if t.closer == nil || t.Start < copied {
			continue
		}
		style, _ := v.cascade.StyleOf(t.node, &root)
		reason := style.Removed
		if holdsNoTag := tags[i+1] == t.closer; reason == nil && holdsNoTag { // a tag within might undo the others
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

// pairedTags returns the tags outside code. Their nodes are siblings, in the order in which they open.
func pairedTags(text []byte) (tags []*tag) {
	parent := &html.Node{Type: html.ElementNode, Data: "div"}
	open := map[string][]*tag{}
	// Package markup takes a word with no value for prose, so this one gets a value of the same length.
	valued := bytes.ReplaceAll(text, []byte(" hidden>"), []byte(" hid=en>"))
	for _, r := range markup.Append(nil, valued, "") {
		if r.Kind != markup.Tag {
			continue
		}
		t, token := &tag{Range: r}, tokenOf(text[r.Start:r.End])
		tags = append(tags, t)
		doc.Enforce(len(tags), doc.MaxNodes, "HTML tags")
		switch waiting := open[token.Data]; {
		case token.Type == html.StartTagToken:
			t.node = &html.Node{Type: html.ElementNode, Data: token.Data, DataAtom: token.DataAtom, Attr: token.Attr}
			parent.AppendChild(t.node)
			open[token.Data] = append(waiting, t)
		case token.Type == html.EndTagToken && len(waiting) > 0:
			waiting[len(waiting)-1].closer, open[token.Data] = t, waiting[:len(waiting)-1]
		}
	}
	return tags
}

func tokenOf(tag []byte) html.Token {
	tokens := html.NewTokenizer(bytes.NewReader(tag))
	tokens.Next()
	return tokens.Token()
}
