package mail

import (
	"bytes"
	"regexp"
	"strings"

	nethtml "golang.org/x/net/html"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
)

// WebArchive is MHTML: a web page and its pictures and styles, in the form of a mail.
var WebArchive = &doc.Format{
	Name: "MHTML", Extensions: []string{".mht", ".mhtml"}, Converter: "mhtml", Version: 1,
	Through: []*doc.Format{html.Format}, Read: readWebArchive,
}

var mimeHeader = regexp.MustCompile(`(?i)\A\x{FEFF}?\s*(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)*?(?:MIME-Version|Content-Type):`)

// IsWebArchive reports a file that starts as MHTML does, whatever its name.
func IsWebArchive(data []byte) bool { return mimeHeader.Match(data[:min(len(data), 8192)]) }

func readWebArchive(src doc.Source, out *doc.Builder) error {
	archive, err := parse(src.Data)
	if err != nil {
		return err
	}
	page := archive.root()
	if page != nil && page.media.value != "text/html" {
		page = nil
	}
	sheets := map[string]*entity{}
	for e := range archive.all() {
		switch {
		case e.damaged:
			return doc.Damage("a part of it cannot be decoded")
		case e.media.value == "text/css":
			sheets[e.header.Get("Content-Location")] = e
			sheets["cid:"+strings.Trim(e.header.Get("Content-ID"), "<>")] = e
		case e.media.value != "text/html", e == page:
		case page == nil:
			page = e
		default: // a frame
			out.Unread(doc.EmbeddedFile)
		}
	}
	if page == nil {
		return doc.ErrOtherKind
	}
	return out.ReadAs(html.Format, doc.Source{Name: "page.html", Data: withStyles(marked(page), sheets)})
}

// withStyles puts each style sheet in place of its link. Chrome moves all of a
// page's styles into parts of their own, and they decide what is hidden.
func withStyles(page []byte, sheets map[string]*entity) []byte {
	if len(sheets) == 0 {
		return page
	}
	var whole bytes.Buffer
	tokens := nethtml.NewTokenizer(bytes.NewReader(page))
	for kind := tokens.Next(); kind != nethtml.ErrorToken; kind = tokens.Next() {
		start := whole.Len()
		whole.Write(tokens.Raw())
		if kind != nethtml.StartTagToken && kind != nethtml.SelfClosingTagToken {
			continue
		}
		tag, attributes := tokens.Token(), map[string]string{}
		for _, attribute := range tag.Attr {
			attributes[attribute.Key] = attribute.Val
		}
		isStyleLink := tag.Data == "link" && strings.EqualFold(attributes["rel"], "stylesheet")
		if sheet := sheets[attributes["href"]]; isStyleLink && sheet != nil {
			rules, _ := toUTF8(sheet.data, sheet.media.parameters["charset"])
			whole.Truncate(start)
			whole.WriteString(`<style media="` + nethtml.EscapeString(attributes["media"]) + `">` + strings.ReplaceAll(rules, "</", `<\/`) + "</style>")
			doc.Enforce(whole.Len()>>20, doc.MaxExpandedBytes>>20, "MiB of page and styles")
		}
	}
	return whole.Bytes()
}
