package convert

import (
	"bytes"
	"fmt"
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
