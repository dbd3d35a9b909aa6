// Package html reads web pages, and the HTML within other formats.
package html

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// Format is the format of HTML files.
var Format = &doc.Format{Name: "HTML", Extensions: []string{".html", ".htm", ".xhtml"}, Converter: "html", Version: 1, Decode: decode, Read: readHTML}

func readHTML(src doc.Source, w *doc.Builder) error {
	page, err := NewSite(w, nil).Load(src.Name, src.Data)
	if err != nil {
		return err
	}
	w.SetTitle(page.title)
	page.removeSurroundings()
	page.Write()
	if !w.HasText() {
		return doc.Skip(doc.NoText, "it has no text outside its navigation and scripts", "if scripts draw its text, open it in a browser and save the complete page")
	}
	return nil
}

func decode(src doc.Source, w *doc.Builder) ([]byte, error) { return Decode(src, w.Encoding, w) }

// Decode follows a byte order mark, or else what the page declares. A page
// with neither is in the given encoding.
func Decode(src doc.Source, unmarked charset.Encoding, w *doc.Builder) ([]byte, error) {
	label := ""
	if !charset.HasMark(src.Data) {
		label = declaredCharset(src.Data)
	}
	if label == "" {
		return doc.DecodeAs(src.Data, unmarked)
	}
	const remedy = "save it as UTF-8, and declare that in it"
	declared, err := htmlindex.Get(label)
	if err != nil {
		if isASCII(src.Data) {
			return doc.DecodeAs(src.Data, charset.Encoding{})
		}
		return nil, doc.Skip(doc.Encoding, fmt.Sprintf("it declares the unknown encoding %q", doc.Brief(label)), remedy)
	}
	// A declaration that could be read as ASCII is not in UTF-16. Browsers take UTF-8 then.
	if name, _ := htmlindex.Name(declared); strings.HasPrefix(name, "utf-") {
		declared = encoding.Nop
	} else if !isASCII(src.Data) && utf8.Valid(src.Data) {
		w.Warn("it was read as %s, which it declares, but it is also valid UTF-8; if its letters come out wrong, correct the declaration", label)
	}
	text, err := charset.Decode(src.Data, charset.Declared(declared))
	if err != nil {
		return nil, doc.Skip(doc.Encoding, fmt.Sprintf("it is not the %s that it declares, or is cut short", doc.Brief(label)), remedy)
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

// mentionsCharset spares a page that declares nothing from being read twice.
func mentionsCharset(data []byte) bool {
	const word = "charset"
	for before := range bytes.SplitSeq(data, []byte("=")) {
		before = bytes.TrimSpace(before)
		if bytes.EqualFold(before[max(len(before)-len(word), 0):], []byte(word)) {
			return true
		}
	}
	return false
}

// declaredCharset returns the encoding that an XML declaration names, or the
// first <meta> however late it comes, or "".
func declaredCharset(data []byte) string {
	if match := xmlEncoding.FindSubmatch(data); match != nil {
		return string(match[1])
	}
	if !mentionsCharset(data) {
		return ""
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
