package convert

import (
	"bytes"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// maxHTMLNesting is the limit of golang.org/x/net/html.
const maxHTMLNesting = 512

func readHTML(src source, w *writer) error {
	page, err := parseHTML(src, w)
	if err != nil {
		return err
	}
	if head := firstElement(page, atom.Head); head != nil {
		w.setTitle(flatText(firstElement(head, atom.Title)))
	}
	removeUnseen(page)
	content := mainContent(page)
	for _, n := range content {
		removeSurroundings(n, n.Type == html.DocumentNode)
	}
	writeHTML(w, content...)
	if w.size == 0 {
		return &SkipError{NoText, "it has no text outside its navigation and scripts", "if scripts draw its text, open it in a browser and save the complete page"}
	}
	return nil
}

func parseHTML(src source, w *writer) (*html.Node, error) {
	text, err := decodeHTML(src, w)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, &SkipError{Encoding, "it has NUL bytes, so it is binary, or UTF-16 without a byte order mark", "save it as UTF-8"}
	}
	return parseMarkup(text)
}

// decodeHTML follows a byte order mark, or else what the page declares. A page
// with neither is read like any text file.
func decodeHTML(src source, w *writer) ([]byte, error) {
	label := ""
	if !slices.ContainsFunc([]string{"\ufeff", "\xff\xfe", "\xfe\xff"}, func(mark string) bool { return bytes.HasPrefix(src.data, []byte(mark)) }) {
		label = declaredCharset(src.data)
	}
	if label == "" {
		return src.text()
	}
	const remedy = "save it as UTF-8, and declare that in it"
	declared, err := htmlindex.Get(label)
	if err != nil {
		if isASCII(src.data) {
			return src.data, nil
		}
		return nil, &SkipError{Encoding, fmt.Sprintf("it declares the unknown encoding %q", brief(label)), remedy}
	}
	// A declaration that could be read as ASCII is not in UTF-16. Browsers take UTF-8 then.
	if name, _ := htmlindex.Name(declared); strings.HasPrefix(name, "utf-") {
		declared = encoding.Nop
	} else if !isASCII(src.data) && utf8.Valid(src.data) {
		w.warn("it was read as %s, which it declares, but it is also valid UTF-8; if its letters come out wrong, correct the declaration", label)
	}
	text, err := textfile.Decode(src.data, declared)
	if err != nil {
		return nil, &SkipError{Encoding, fmt.Sprintf("it is not the %s that it declares, or is cut short", brief(label)), remedy}
	}
	return text, nil
}

func isASCII(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })
}

var (
	xmlEncoding    = regexp.MustCompile(`^\s*<\?xml\s[^>]*encoding\s*=\s*["']([^"']+)`)
	contentCharset = regexp.MustCompile(`(?i)charset\s*=\s*["']?([^\s"';]+)`)
)

// declaredCharset returns the encoding that an XML declaration names, or the
// first <meta> however late it comes, or "".
func declaredCharset(data []byte) string {
	if match := xmlEncoding.FindSubmatch(data); match != nil {
		return string(match[1])
	}
	tokens := html.NewTokenizer(bytes.NewReader(data))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.SelfClosingTagToken {
			tokens.NextIsNotRawText()
		}
		if raw := tokens.Raw(); kind == html.TextToken || !bytes.EqualFold(raw[:min(len(raw), len("<meta"))], []byte("<meta")) {
			continue
		}
		meta := &html.Node{Attr: tokens.Token().Attr}
		if label := strings.TrimSpace(attrOf(meta, "charset")); label != "" {
			return label
		}
		if match := contentCharset.FindStringSubmatch(attrOf(meta, "content")); match != nil && strings.EqualFold(attrOf(meta, "http-equiv"), "content-type") {
			return match[1]
		}
	}
	return ""
}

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

// parseMarkup parses HTML or XHTML. It first spells out self-closed tags, since
// an HTML parser takes the rest of the page for the text of <title/>, and counts
// the nodes that the parser would build.
func parseMarkup(text []byte) (*html.Node, error) {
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
		enforce(nodes, maxNodes, "HTML elements, attributes and runs of text")
	}
	page, err := html.Parse(plain)
	if err != nil { // it reads from memory, and accepts any markup
		return nil, &SkipError{TooLarge, fmt.Sprintf("it is over the limit of %d levels of nesting", maxHTMLNesting), "close the tags that it leaves open"}
	}
	return page, nil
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
