package html

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// maxHTMLNesting is the limit of golang.org/x/net/html.
const maxHTMLNesting = 512

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	voidTags = setOf("area base br col embed hr img input link meta param source track wbr")
	// The parser opens these again in each block until they are closed.
	formattingTags = setOf("b big code em font i nobr s small strike strong tt u")
)

// parseMarkup parses HTML or XHTML.
func parseMarkup(text []byte) (*html.Node, error) {
	if !isReady(text) {
		text = prepared(text)
	}
	page, err := html.Parse(bytes.NewReader(text))
	if err != nil { // it reads from memory, and accepts any markup
		return nil, doc.Skip(doc.TooLarge, fmt.Sprintf("it is over the limit of %d levels of nesting", maxHTMLNesting), "close the tags that it leaves open")
	}
	return page, nil
}

// isReady reports, without reading its tokens, a page that [prepared] would neither change nor refuse.
func isReady(text []byte) bool {
	const longestName = len("strong")
	tags, formatting := 0, 0
	for rest := range bytes.SplitSeq(text, []byte("<")) {
		var name [longestName + 1]byte
		size := 0
		for ; size < min(len(rest), len(name)) && rest[size] > '/' && rest[size] != '>'; size++ {
			name[size] = rest[size] | 0x20
		}
		if tags++; formattingTags[string(name[:size])] {
			formatting++
		}
		if bytes.HasPrefix(rest, []byte("![CDATA[")) || bytes.Contains(rest, []byte("/>")) && !voidTags[string(name[:size])] {
			return false
		}
	}
	// No node takes less than a byte, and no tag opens more again than there are.
	return int64(len(text))+int64(tags)*int64(formatting) <= doc.MaxNodes
}

// prepared spells out self-closed tags, since an HTML parser takes the rest of
// the page for the text of <title/>. It counts the nodes that the parser would build.
func prepared(text []byte) []byte {
	plain := bytes.NewBuffer(make([]byte, 0, len(text)))
	tokens := html.NewTokenizer(bytes.NewReader(text))
	tokens.AllowCDATA(bytes.HasPrefix(text, []byte("<?xml")))
	var unclosed unclosedTags
	nodes := 0
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		start := plain.Len()
		if kind == html.TextToken && bytes.HasPrefix(tokens.Raw(), []byte("<![CDATA[")) && bytes.HasSuffix(tokens.Raw(), []byte("]]>")) {
			plain.WriteString(html.EscapeString(string(tokens.Text())))
		} else {
			plain.Write(tokens.Raw())
		}
		name, more := tokens.TagName()
		for ; more; nodes++ {
			_, _, more = tokens.TagAttr()
		}
		switch {
		case kind == html.SelfClosingTagToken && !voidTags[string(name)]:
			tokens.NextIsNotRawText()
			plain.Truncate(plain.Len() - len("/>"))
			fmt.Fprintf(plain, "></%s>", name)
		case formattingTags[string(name)]:
			unclosed.note(string(name), plain.Bytes()[start:], kind == html.StartTagToken)
		case name != nil && !voidTags[string(name)]:
			nodes += unclosed.reopened
		}
		if kind != html.EndTagToken {
			nodes++
		}
		doc.Enforce(nodes, doc.MaxNodes, "HTML elements, attributes and runs of text")
	}
	return plain.Bytes()
}

// unclosedTags follows how many elements the parser may open again at each block.
type unclosedTags struct {
	byName   map[string][]string
	copies   map[string]int
	reopened int
}

func (u *unclosedTags) note(name string, tag []byte, opens bool) {
	const mostCopies = 3 // of one tag, by the HTML standard
	if u.byName == nil {
		u.byName, u.copies = map[string][]string{}, map[string]int{}
	}
	open := u.byName[name]
	switch {
	case opens:
		u.byName[name] = append(open, string(tag))
		u.copies[string(tag)]++
		if u.copies[string(tag)] <= mostCopies {
			u.reopened++
		}
	case len(open) > 0:
		last := open[len(open)-1]
		u.byName[name] = open[:len(open)-1]
		u.copies[last]--
		if u.copies[last] < mostCopies {
			u.reopened--
		}
	}
}

func attrOf(n *html.Node, key string) string {
	value, _ := lookUpAttr(n, key)
	return value
}

func hasAttr(n *html.Node, key string) bool {
	_, found := lookUpAttr(n, key)
	return found
}

func lookUpAttr(n *html.Node, key string) (value string, found bool) {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val, true
		}
	}
	return "", false
}

func classesOf(n *html.Node) iter.Seq[string] { return strings.FieldsSeq(attrOf(n, "class")) }

// firstElement returns the first descendant of n that is one of kinds, or nil.
func firstElement(n *html.Node, kinds ...atom.Atom) *html.Node {
	for d := range n.Descendants() {
		if d.Type == html.ElementNode && slices.Contains(kinds, d.DataAtom) {
			return d
		}
	}
	return nil
}

func nextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

// plainText returns the characters under n, which may be nil, on one line.
func plainText(n *html.Node) string {
	if n == nil {
		return ""
	}
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return doc.OneLine(text.String())
}

func hasText(n *html.Node) bool {
	for d := range n.Descendants() {
		if d.Type == html.TextNode && !doc.IsBlank(d.Data) {
			return true
		}
	}
	return false
}
