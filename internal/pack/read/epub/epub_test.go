package epub_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

var epubParts = readtest.Parts{
	"META-INF/container.xml": `<container><rootfiles><rootfile full-path="book/content.opf"/></rootfiles></container>`,
	"book/content.opf": `<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>Field Guide</dc:title></metadata><manifest>
		<item id="a" href="a%20b.xhtml"/><item id="z" href="text/z.xhtml"/><item id="nav" href="nav.xhtml" properties="nav"/></manifest>
		<spine><itemref idref="nav"/><itemref idref="z"/><itemref idref="a"/></spine></package>`,
	"book/nav.xhtml":    `<html><body><h1>Contents</h1><nav type="toc"><ol><li><a href="text/z.xhtml">One</a><ol><li><a href="a%20b.xhtml#top">Owls</a></li></ol></li></ol></nav></body></html>`,
	"book/text/z.xhtml": `<html><head><title/></head><body><h1>Birds</h1><p>They fly.<span role="doc-pagebreak">12</span></p></body></html>`,
	"book/a b.xhtml":    `<html><body><p>They hoot.</p></body></html>`,
}

func epubWith(t testing.TB, changes readtest.Parts) []byte {
	return readtest.Zip(t, epubParts, changes)
}

func epubEncrypting(t *testing.T, name string) []byte {
	return epubWith(t, readtest.Parts{"META-INF/encryption.xml": `<encryption><EncryptedData><CipherReference URI="` + name + `"/></EncryptedData></encryption>`})
}

func TestEPUB(t *testing.T) {
	const want = "# Birds\n\nThey fly.\n\n## Owls\n\nThey hoot.\n"
	readtest.WantText(t, "a.epub", epubWith(t, nil), want)
	readtest.WantText(t, "a.epub", epubEncrypting(t, "book/font.otf"), want)
	if got, err := readtest.Read("a.epub", epubWith(t, nil), doc.Options{}); err != nil || got.Title != "Field Guide" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEveryWordIsPackedOrCounted(t *testing.T) {
	showing := []string{"<p>%s</p>", `<p class="print">%s</p>`, `<aside epub:type="footnote" class="gone">%s</aside>`, `<p>1<span class="line">%s</span>2</p>`}
	hiding := []string{`<p class="gone">%s</p>`, `<p class="pale">%s</p>`, `<h2 epub:type="title hush">%s</h2>`, `<span role="doc-pagebreak">%s</span>`, "<!-- %s -->"}
	readtest.ForMixes(showing, hiding, func(pieces, visible, unseen []string) {
		book := epubWith(t, readtest.Parts{
			"book/text/z.xhtml":  `<html><head><link rel="stylesheet" href="../css/main.css"/></head><body>` + strings.Join(pieces, "") + "</body></html>",
			"book/css/main.css":  "\ufeff@import url(basic.css); @import 'print.css' print; .gone{display:none} .line{display:block} [epub|type~=hush]{position:absolute;left:-999em}",
			"book/css/basic.css": "@import 'main.css'; /* \xa9 */ .gone{display:block} .pale{color:white}",
			"book/css/print.css": ".print{display:none}",
		})
		readtest.WantAccounted(t, "a.epub", book, visible, append(unseen, "Contents"))
	})
}

func TestEPUBIsSkipped(t *testing.T) {
	readtest.WantSkipped(t, "a.epub", epubEncrypting(t, "book/text/z.xhtml"), doc.Password, "DRM")
	readtest.WantSkipped(t, "a.epub", epubWith(t, readtest.Parts{"book/a b.xhtml": ""}), doc.Damaged, "missing")
	readtest.WantSkipped(t, "a.epub", epubWith(t, readtest.Parts{"book/a b.xhtml": "caf\xe9"}), doc.Damaged, "not UTF-8")
	readtest.WantSkipped(t, "a.epub", epubWith(t, readtest.Parts{"book/content.opf": `<package><spine><itemref idref="x"/></spine></package>`}), doc.Damaged, "manifest")
	readtest.WantSkipped(t, "a.epub", epubWith(t, nil)[:500], doc.Damaged, "cut short")
}

func FuzzEPUB(f *testing.F) {
	f.Add(epubParts["book/content.opf"], epubParts["book/nav.xhtml"], epubParts["book/a b.xhtml"])
	f.Fuzz(func(t *testing.T, opf, contents, chapter string) {
		readtest.CheckCleanOrSkipped(t, "a.epub", epubWith(t, readtest.Parts{"book/content.opf": opf, "book/nav.xhtml": contents, "book/a b.xhtml": chapter}))
	})
}
