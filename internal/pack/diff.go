package pack

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Changes are the differences between two images. Paths ascend in each list.
type Changes struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []string `json:"changed"`
	// Relabeled documents have the same text, cut or described otherwise.
	Relabeled []string `json:"relabeled"`
	// Unread files have no text in either image, and a card that came, went or changed.
	Unread    []string `json:"unread"`
	Unchanged int      `json:"unchanged"`

	PolicyChanged bool `json:"policyChanged"`
	// OtherObjects counts the objects outside any document that only one of the
	// images has. Other writers store such objects; knolo-pack does not.
	OtherObjects int `json:"otherObjects"`
}

// Diff compares two images, whichever program wrote them.
func Diff(before, after *image.Image) *Changes {
	c := &Changes{
		Added: []string{}, Removed: []string{}, Changed: []string{}, Relabeled: []string{}, Unread: []string{},
		PolicyChanged: before.PolicyRoot() != after.PolicyRoot(),
		OtherObjects:  strays(before, after) + strays(after, before),
	}
	was, is := contentsOf(before), contentsOf(after)
	sameObject := func(a, b document.Chunk) bool { return before.Object(a.Object).ID == after.Object(b.Object).ID }
	for _, doc := range is.Documents {
		switch old, found := was.Find(doc.Path); {
		case !found:
			c.Added = append(c.Added, doc.Path)
		case slices.EqualFunc(old.Chunks, doc.Chunks, sameObject) && was.cards[doc.Path] == is.cards[doc.Path]:
			c.Unchanged++
		case bytes.Equal(textOf(before, old), textOf(after, &doc)):
			c.Relabeled = append(c.Relabeled, doc.Path)
		default:
			c.Changed = append(c.Changed, doc.Path)
		}
	}
	for _, doc := range was.Documents {
		if _, found := is.Find(doc.Path); !found {
			c.Removed = append(c.Removed, doc.Path)
		}
	}
	for _, path := range slices.Concat(slices.Collect(maps.Keys(was.cards)), slices.Collect(maps.Keys(is.cards))) {
		_, hadText := was.Find(path)
		_, hasText := is.Find(path)
		if !hadText && !hasText && was.cards[path] != is.cards[path] {
			c.Unread = append(c.Unread, path)
		}
	}
	slices.Sort(c.Unread)
	c.Unread = slices.Compact(c.Unread)
	return c
}

// contents are the documents of an image that have text, and apart from them the ids of all cards.
type contents struct {
	Documents []document.Document
	cards     map[string]image.Digest
}

func contentsOf(img *image.Image) contents {
	c := contents{cards: map[string]image.Digest{}}
	for i := range img.Len() {
		if o := img.Object(i); document.IsCard(o) {
			c.cards[document.Describe(o).Path] = o.ID
		}
	}
	for _, doc := range document.NewCatalog(img).Documents {
		doc.Chunks = slices.DeleteFunc(doc.Chunks, func(chunk document.Chunk) bool { return document.IsCard(img.Object(chunk.Object)) })
		if len(doc.Chunks) > 0 {
			c.Documents = append(c.Documents, doc)
		}
	}
	return c
}

func (c contents) Find(path string) (*document.Document, bool) {
	i, found := slices.BinarySearchFunc(c.Documents, path, func(d document.Document, path string) int { return strings.Compare(d.Path, path) })
	if !found {
		return nil, false
	}
	return &c.Documents[i], true
}

// Unified returns the lines that differ in the added, removed and changed
// documents, as a unified diff.
func (c *Changes) Unified(before, after *image.Image) []byte {
	was, is := contentsOf(before), contentsOf(after)
	var out []byte
	for _, path := range slices.Sorted(slices.Values(slices.Concat(c.Added, c.Removed, c.Changed))) {
		side := func(prefix string, img *image.Image, catalog contents) (name string, text []byte) {
			doc, found := catalog.Find(path)
			if !found {
				return "/dev/null", nil
			}
			if name = prefix + path; strings.ContainsFunc(name, unicode.IsControl) {
				name = strconv.Quote(name)
			}
			return name, textOf(img, doc)
		}
		oldName, oldText := side("a/", before, was)
		newName, newText := side("b/", after, is)
		out = append(out, diff.Diff(oldName, oldText, newName, newText)...)
	}
	return out
}

func textOf(img *image.Image, doc *document.Document) []byte {
	text := make([]byte, 0, doc.Bytes)
	for _, c := range doc.Chunks {
		text = append(text, img.Object(c.Object).Bytes...)
	}
	return text
}

// strays counts the objects of img that are in no document and not in other.
func strays(img, other *image.Image) (n int) {
	for i := range img.Len() {
		o := img.Object(i)
		inDocument := o.Kind == document.PictureKind || o.Kind == document.ChunkKind && document.Describe(o).Path != ""
		if _, shared := other.Find(o.ID); !shared && !inDocument {
			n++
		}
	}
	return n
}
