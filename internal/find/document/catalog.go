package document

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

// A Catalog is an image's chunks, grouped into documents. It never changes.
type Catalog struct {
	// Documents ascend by path. A file that could not be read is one without chunks.
	Documents []Document
	// Loose holds the chunks that have no path, in order of id.
	Loose []Chunk

	// respelt maps a clean path to the stored one, where they differ.
	respelt func() map[string]string
	similar func() *pathIndex
}

// A Document is the chunks that share a path, in reading order.
type Document struct {
	Path, Title string
	Bytes       int
	Chunks      []Chunk

	card *image.Object
}

// CardObject returns the object that is the document's card, if it has one.
func (d *Document) CardObject() (image.Object, bool) {
	if d.card == nil {
		return image.Object{}, false
	}
	return *d.card, true
}

// IsPictureOnly reports a picture file of which no text is known. It does not count as unread.
func (c *Card) IsPictureOnly() bool { return c.Unread == "picture" }

// Card returns the facts of the document's file, or nil in an image without cards.
func (d *Document) Card() *Card {
	if d.card == nil {
		return nil
	}
	card, _ := CardOf(*d.card)
	return &card
}

// A Chunk is one piece of a document.
type Chunk struct {
	// Object is the chunk's position in the image.
	Object int
	// Adjoins says that the chunk starts at the very byte where the one before ends.
	Adjoins bool
}

// unplaced sorts a chunk that lacks a key after those that have it.
const unplaced = math.MaxInt64

// A placed chunk carries what is known of its place, the most exact first.
type placed struct {
	object, size              int
	offset, line, span, block int64
}

// NewCatalog groups the image's chunks by path.
func NewCatalog(img *image.Image) *Catalog {
	catalog := new(Catalog)
	catalog.respelt, catalog.similar = sync.OnceValue(catalog.findRespelt), sync.OnceValue(catalog.indexPaths)
	byPath, cards := map[string][]placed{}, map[string]*image.Object{}
	for i := range img.Len() {
		o := img.Object(i)
		if o.Kind != ChunkKind {
			continue
		}
		switch source := Describe(o); {
		case IsCard(o):
			cards[source.Path] = new(o)
		case source.Path == "":
			catalog.Loose = append(catalog.Loose, Chunk{Object: i})
		default:
			byPath[source.Path] = append(byPath[source.Path], place(i, o, source))
		}
	}
	for path, o := range cards {
		if path == "" || byPath[path] != nil {
			continue
		}
		// A photograph that is not stored has nothing to read or to see.
		if card, _ := CardOf(*o); !card.IsPictureOnly() || card.Pictures > 0 {
			byPath[path] = nil
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		doc := assemble(img, path, byPath[path])
		doc.card = cards[path]
		catalog.Documents = append(catalog.Documents, doc)
	}
	return catalog
}

func place(i int, o image.Object, source Source) placed {
	meta := cbor.Value(o.Meta.CBOR())
	number := func(v cbor.Value) int64 {
		if n, ok := v.Int(); ok {
			return n
		}
		return unplaced
	}
	line := ParseLocator(source.Locator).First
	if line == 0 {
		line = ParsePlace(source.Locator).First
	}
	return placed{
		object: i,
		size:   len(o.Bytes),
		offset: number(meta.Get("offset")),
		line:   cmp.Or(int64(line), unplaced),
		span:   number(meta.Get("span").Get("start")),
		block:  number(meta.Get("legacyBlockId")),
	}
}

func assemble(img *image.Image, path string, chunks []placed) Document {
	if len(chunks) == 0 {
		return Document{Path: path}
	}
	slices.SortFunc(chunks, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.line, b.line),
			cmp.Compare(a.span, b.span), cmp.Compare(a.block, b.block), cmp.Compare(a.object, b.object))
	})
	opening := img.Object(chunks[0].object)
	first := DescribeFully(opening)
	doc := Document{Path: path, Title: cmp.Or(first.Title, first.Heading), Chunks: make([]Chunk, len(chunks))}
	if doc.Title == "" && HeaderBytes(opening.Bytes) > 0 {
		doc.Title = path[strings.LastIndexByte(path, '/')+1:]
	}
	for i, c := range chunks {
		adjoins := i > 0 && c.offset != unplaced && c.offset-chunks[i-1].offset == int64(chunks[i-1].size)
		doc.Chunks[i] = Chunk{c.object, adjoins}
		doc.Bytes += c.size
	}
	return doc
}

// Find returns the document with the given path.
func (c *Catalog) Find(path string) (*Document, bool) {
	i, found := c.search(path)
	if !found {
		return nil, false
	}
	return &c.Documents[i], true
}

func (c *Catalog) search(path string) (i int, found bool) {
	return slices.BinarySearchFunc(c.Documents, path, func(d Document, path string) int { return strings.Compare(d.Path, path) })
}

// Under returns the documents whose paths are under prefix.
func (c *Catalog) Under(prefix string) []*Document {
	var found []*Document
	for i := range c.Documents {
		if Under(c.Documents[i].Path, prefix) {
			found = append(found, &c.Documents[i])
		}
	}
	return found
}

// Chunks returns the number of chunks, with a path or without. Cards are not among them.
func (c *Catalog) Chunks() int {
	n := len(c.Loose)
	for _, d := range c.Documents {
		n += len(d.Chunks)
	}
	return n
}
