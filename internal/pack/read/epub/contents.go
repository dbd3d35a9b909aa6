package epub

import (
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// contents are a book's tables of contents, which are read only as they are
// needed. No text is lost if one cannot be read, so that is no error.
type contents struct {
	book    *archive.Archive
	unread  []string
	entries map[string]contentsEntry // the first for each chapter
}

type contentsEntry struct {
	title string
	level int
}

func contentsOf(book *archive.Archive, packagePath string, manifest *xmltree.Node) *contents {
	c := &contents{book: book, entries: map[string]contentsEntry{}}
	for item := range manifest.Each("item") {
		if isContentsPage(item) || item.Attr("media-type") == "application/x-dtbncx+xml" {
			c.unread = append(c.unread, archive.Resolve(packagePath, item.Attr("href")))
		}
	}
	return c
}

func (c *contents) entryOf(chapter string) (entry contentsEntry, listed bool) {
	for {
		if entry, listed = c.entries[archive.PartKey(chapter)]; listed || len(c.unread) == 0 {
			return entry, listed
		}
		if root, err := c.book.Tree(c.unread[0]); err == nil {
			c.add(root, c.unread[0], 0)
		}
		c.unread = c.unread[1:]
	}
}

func (c *contents) add(n *xmltree.Node, from string, level int) {
	if n.Name == "navPoint" || n.Name == "li" {
		level++
		link, title := n.Child("content").Attr("src"), n.Child("navLabel").Text()
		if n.Name == "li" {
			link, title = n.Child("a").Attr("href"), n.Child("a").Text()
		}
		if key := archive.PartKey(archive.Resolve(from, link)); c.entries[key].level == 0 {
			c.entries[key] = contentsEntry{title, level}
		}
	}
	if n.Name != "nav" || n.Attr("type") == "toc" {
		for _, child := range n.Nodes() {
			c.add(child, from, level)
		}
	}
}
