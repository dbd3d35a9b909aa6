package pack

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Changes are the differences between two images. Paths ascend in each list.
type Changes struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []string `json:"changed"`
	// Relabeled documents have the same text, cut or described otherwise.
	Relabeled []string `json:"relabeled"`
	Unchanged int      `json:"unchanged"`

	PolicyChanged bool `json:"policyChanged"`
	// OtherObjects counts the objects outside any document that only one of the
	// images has. Other writers store such objects; knolo-pack does not.
	OtherObjects int `json:"otherObjects"`
}

// Diff compares two images, whichever program wrote them.
func Diff(before, after *image.Image) *Changes {
	c := &Changes{
		Added: []string{}, Removed: []string{}, Changed: []string{}, Relabeled: []string{},
		PolicyChanged: before.PolicyRoot() != after.PolicyRoot(),
		OtherObjects:  strays(before, after) + strays(after, before),
	}
	was, is := document.NewCatalog(before), document.NewCatalog(after)
	sameObject := func(a, b document.Chunk) bool { return before.Object(a.Object).ID == after.Object(b.Object).ID }
	for _, doc := range is.Documents {
		switch old, found := was.Find(doc.Path); {
		case !found:
			c.Added = append(c.Added, doc.Path)
		case slices.EqualFunc(old.Chunks, doc.Chunks, sameObject):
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
	return c
}

// Unified returns the lines that differ in the added, removed and changed
// documents, as a unified diff.
func (c *Changes) Unified(before, after *image.Image) []byte {
	was, is := document.NewCatalog(before), document.NewCatalog(after)
	var out []byte
	for _, path := range slices.Sorted(slices.Values(slices.Concat(c.Added, c.Removed, c.Changed))) {
		side := func(prefix string, img *image.Image, catalog *document.Catalog) (name string, text []byte) {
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
		if _, shared := other.Find(o.ID); !shared && (o.Kind != document.ChunkKind || document.Describe(o).Path == "") {
			n++
		}
	}
	return n
}

// Since returns the changes from the image that a mount had, or nil if that is
// p itself or does not load.
func (p *Packed) Since(was configedit.Present) *Changes {
	if was.SHA256 == p.SHA256.Hex() {
		return nil
	}
	file, _ := imagefile.Load(was.Path, image.MaxBytes, func(sum image.Digest) bool { return sum.Hex() == was.SHA256 })
	if file.Image == nil {
		return nil
	}
	return Diff(file.Image, p.Image)
}
