package convert

import (
	"testing"

	"golang.org/x/text/encoding"
)

var epubParts = parts{
	"META-INF/container.xml": `<container><rootfiles><rootfile full-path="book/content.opf"/></rootfiles></container>`,
	"book/content.opf": `<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>Field Guide</dc:title></metadata><manifest>
		<item id="a" href="a%20b.xhtml"/><item id="z" href="text/z.xhtml"/><item id="nav" href="nav.xhtml" properties="nav"/></manifest>
		<spine><itemref idref="nav"/><itemref idref="z"/><itemref idref="a"/></spine></package>`,
	"book/nav.xhtml":    `<html><body><h1>Contents</h1><nav type="toc"><ol><li><a href="text/z.xhtml">One</a><ol><li><a href="a%20b.xhtml#top">Owls</a></li></ol></li></ol></nav></body></html>`,
	"book/text/z.xhtml": `<html><head><title/></head><body><h1>Birds</h1><p>They fly.<span role="doc-pagebreak">12</span></p></body></html>`,
	"book/a b.xhtml":    `<html><body><p>They hoot.</p></body></html>`,
}

func epubWith(t testing.TB, changes parts) []byte { return zipOf(t, epubParts, changes) }

func epubEncrypting(t *testing.T, name string) []byte {
	return epubWith(t, parts{"META-INF/encryption.xml": `<encryption><EncryptedData><CipherReference URI="` + name + `"/></EncryptedData></encryption>`})
}

func TestEPUB(t *testing.T) {
	const want = "# Birds\n\nThey fly.\n\n## Owls\n\nThey hoot.\n"
	wantText(t, "a.epub", epubWith(t, nil), want)
	wantText(t, "a.epub", epubEncrypting(t, "book/font.otf"), want)
	if doc, err := Convert("a.epub", epubWith(t, nil), encoding.Nop); err != nil || doc.Title != "Field Guide" {
		t.Errorf("got %+v, %v", doc, err)
	}
}

func TestEPUBIsSkipped(t *testing.T) {
	wantSkipped(t, "a.epub", epubEncrypting(t, "book/text/z.xhtml"), Password, "DRM")
	wantSkipped(t, "a.epub", epubWith(t, parts{"book/a b.xhtml": ""}), Damaged, "missing")
	wantSkipped(t, "a.epub", epubWith(t, parts{"book/a b.xhtml": "caf\xe9"}), Damaged, "not UTF-8")
	wantSkipped(t, "a.epub", epubWith(t, parts{"book/content.opf": `<package><spine><itemref idref="x"/></spine></package>`}), Damaged, "manifest")
	wantSkipped(t, "a.epub", epubWith(t, nil)[:500], Damaged, "cut short")
}

func FuzzEPUB(f *testing.F) {
	f.Add(epubParts["book/content.opf"], epubParts["book/nav.xhtml"], epubParts["book/a b.xhtml"])
	f.Fuzz(func(t *testing.T, opf, contents, chapter string) {
		checkCleanOrSkipped(t, "a.epub", epubWith(t, parts{"book/content.opf": opf, "book/nav.xhtml": contents, "book/a b.xhtml": chapter}))
	})
}
