package convert

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"
)

var errDRM = &SkipError{Password, "its chapters are encrypted (DRM)", "get a copy without DRM"}

func readEPUB(src source, w *writer) error {
	book, err := openArchive(src.data)
	if err != nil {
		return err
	}
	container, err := book.tree("META-INF/container.xml")
	if err != nil {
		return err
	}
	packagePath := container.child("rootfiles", "rootfile").attr("full-path")
	if packagePath == "" {
		return damaged("META-INF/container.xml names no package")
	}
	root, err := book.tree(packagePath)
	if err != nil {
		return err
	}
	if titles := root.child("metadata").find("title"); len(titles) > 0 {
		w.setTitle(titles[0].text())
	}
	encrypted, err := encryptedParts(book)
	if err != nil {
		return err
	}
	items := map[string]*node{}
	for item := range root.child("manifest").each("item") {
		items[item.attr("id")] = item
	}
	contents := readContents(book, packagePath, root.child("manifest"))
	for ref := range root.child("spine").each("itemref") {
		item := items[ref.attr("idref")]
		name := resolve(packagePath, item.attr("href"))
		switch {
		case item == nil:
			return damaged("its spine lists %q, which its manifest lacks", ref.attr("idref"))
		case encrypted[partKey(name)]:
			return errDRM
		case isContentsPage(item) || strings.HasPrefix(item.attr("media-type"), "image/"):
			continue
		}
		chapter, err := parseChapter(book, name, w)
		if err != nil {
			return err
		}
		removeUnseen(chapter)
		// Many books set their headings as styled paragraphs.
		if entry, listed := contents[partKey(name)]; listed && flatText(chapter) != "" &&
			firstElement(chapter, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6) == nil {
			w.heading(entry.level, entry.title)
		}
		writeHTML(w, chapter)
	}
	return nil
}

func isContentsPage(item *node) bool {
	return slices.Contains(strings.Fields(item.attr("properties")), "nav")
}

// parseChapter ignores the encoding given for text files: a book is UTF-8 unless it says otherwise.
func parseChapter(book *archive, name string, w *writer) (*html.Node, error) {
	data, err := book.read(name)
	if err != nil {
		return nil, err
	}
	chapter, err := parseHTML(source{name, data, encoding.Nop}, w)
	if skip, ok := errors.AsType[*SkipError](err); ok && skip.Cause == Encoding {
		return nil, damaged("%s: %s", name, skip.Detail)
	}
	return chapter, err
}

// encryptedParts is not empty for many a free book, whose fonts are scrambled.
func encryptedParts(book *archive) (map[string]bool, error) {
	list, err := book.optionalTree("META-INF/encryption.xml")
	parts := map[string]bool{}
	for _, ref := range list.find("CipherReference") {
		parts[partKey(ref.attr("URI"))] = true
	}
	return parts, err
}

type contentsEntry struct {
	title string
	level int
}

// readContents returns the first entry for each chapter in the book's table of
// contents. No text is lost if that cannot be read, so it is no error.
func readContents(book *archive, packagePath string, manifest *node) map[string]contentsEntry {
	entries := map[string]contentsEntry{}
	var walk func(n *node, from string, level int)
	walk = func(n *node, from string, level int) {
		if n.name == "navPoint" || n.name == "li" {
			level++
			link, title := n.child("content").attr("src"), n.child("navLabel").text()
			if n.name == "li" {
				link, title = n.child("a").attr("href"), n.child("a").text()
			}
			if key := partKey(resolve(from, link)); entries[key].level == 0 {
				entries[key] = contentsEntry{title, level}
			}
		}
		if n.name != "nav" || n.attr("type") == "toc" {
			for _, child := range n.nodes() {
				walk(child, from, level)
			}
		}
	}
	for item := range manifest.each("item") {
		if isContentsPage(item) || item.attr("media-type") == "application/x-dtbncx+xml" {
			name := resolve(packagePath, item.attr("href"))
			if root, err := book.tree(name); err == nil {
				walk(root, name, 0)
			}
		}
	}
	return entries
}
