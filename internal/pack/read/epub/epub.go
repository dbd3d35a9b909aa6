// Package epub reads electronic books.
package epub

import (
	"errors"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Format is the format of EPUB files.
var Format = &doc.Format{Name: "EPUB", Extensions: []string{".epub"}, Converter: "epub", Version: 1, Read: readEPUB}

var errDRM = doc.Skip(doc.Password, "its chapters are encrypted (DRM)", "get a copy without DRM")

var picturePage = &doc.Gap{Name: doc.Scan.Name, Found: "it has pages that are only pictures", Remedy: "if they show text, pack a copy that has that text"}

func readEPUB(src doc.Source, w *doc.Builder) error {
	book, err := archive.Open(src.Data, w)
	if err != nil {
		return err
	}
	container, err := book.Tree("META-INF/container.xml")
	if err != nil {
		return err
	}
	packagePath := container.Child("rootfiles", "rootfile").Attr("full-path")
	if packagePath == "" {
		return doc.Damage("META-INF/container.xml names no package")
	}
	root, err := book.Tree(packagePath)
	if err != nil {
		return err
	}
	if titles := root.Child("metadata").Find("title"); len(titles) > 0 {
		w.SetTitle(titles[0].Text())
	}
	encrypted, err := encryptedParts(book)
	if err != nil {
		return err
	}
	items := map[string]*xmltree.Node{}
	for item := range root.Child("manifest").Each("item") {
		items[item.Attr("id")] = item
	}
	contents := contentsOf(book, packagePath, root.Child("manifest"))
	site := html.NewSite(w, files{book})
	for ref := range root.Child("spine").Each("itemref") {
		item := items[ref.Attr("idref")]
		name := archive.Resolve(packagePath, item.Attr("href"))
		switch {
		case item == nil:
			return doc.Damage("its spine lists %q, which its manifest lacks", ref.Attr("idref"))
		case encrypted[archive.PartKey(name)]:
			return errDRM
		case strings.HasPrefix(item.Attr("media-type"), "image/") && item.Attr("media-type") != "image/svg+xml":
			w.Unread(picturePage)
			continue
		case isContentsPage(item) && !book.Has(name):
			continue
		}
		chapter, err := loadChapter(site, book, name, w)
		if err != nil {
			return err
		}
		if isContentsPage(item) {
			chapter.LeaveOut(doc.Contents)
			continue
		}
		// Many books set their headings as styled paragraphs.
		if !chapter.HasHeading() && !chapter.IsBlank() {
			if entry, listed := contents.entryOf(name); listed {
				w.Heading(entry.level, entry.title)
			}
		}
		chapter.Write()
	}
	return nil
}

// files gives chapters the style sheets of their book.
type files struct{ *archive.Archive }

func (files) Resolve(from, link string) string { return archive.Resolve(from, link) }

// Text mends bytes that are not UTF-8, which in a style sheet are as a rule in a comment.
func (f files) Text(name string) (string, bool) {
	data, err := f.Read(name)
	if text, undecodable := charset.Decode(data, charset.Encoding{}); undecodable == nil {
		data = text
	}
	return strings.ToValidUTF8(string(data), "\ufffd"), err == nil
}

func isContentsPage(item *xmltree.Node) bool {
	return slices.Contains(strings.Fields(item.Attr("properties")), "nav")
}

// loadChapter ignores the encoding given for text files: a book is UTF-8 unless it says otherwise.
func loadChapter(site *html.Site, book *archive.Archive, name string, w *doc.Builder) (*html.Page, error) {
	data, err := book.Read(name)
	if err != nil {
		return nil, err
	}
	text, err := html.Decode(doc.Source{Name: name, Data: data}, charset.Encoding{}, w)
	if skip, ok := errors.AsType[*doc.SkipError](err); ok && skip.Cause == doc.Encoding {
		return nil, doc.Damage("%s: %s", name, skip.Detail)
	}
	if err != nil {
		return nil, err
	}
	return site.Load(name, text)
}

// encryptedParts is not empty for many a free book, whose fonts are scrambled.
func encryptedParts(book *archive.Archive) (map[string]bool, error) {
	list, err := book.OptionalTree("META-INF/encryption.xml")
	parts := map[string]bool{}
	for _, ref := range list.Find("CipherReference") {
		parts[archive.PartKey(ref.Attr("URI"))] = true
	}
	return parts, err
}
