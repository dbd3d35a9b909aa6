package filter

import (
	"cmp"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

// A place is a document of a mount or, without a path, all its objects of one kind that have none.
type place struct{ imageID, kind, path string }

// A version is a document in one image. An object that is part of none is its own.
type version struct {
	place
	state image.Digest
	alone image.Digest
}

// A cache keeps what was worked out from documents, since the same few are shown over and over.
type cache[K comparable, V any] struct {
	values map[K]V
	size   int
}

// maxCachedBytes bounds the text behind one cache, but for its latest value.
const maxCachedBytes = 64 << 20

// get calls work for a key that is not known. That returns the size of the text behind its value.
func (c *cache[K, V]) get(key K, work func() (V, int)) V {
	value, known := c.values[key]
	if known {
		return value
	}
	if c.values == nil || c.size > maxCachedBytes {
		c.values, c.size = map[K]V{}, 0
	}
	const overhead = 500
	value, size := work()
	c.values[key], c.size = value, c.size+size+overhead
	return value
}

// A library reads the documents that calls were shown parts of.
type library struct {
	images    *shelf.Shelf
	documents cache[version, *prose.Document]
}

// A part is one disclosure, in its document.
type part struct {
	version
	prose.Span
	doc        *prose.Document
	disclosure int
	// origin is where the document has, or would have, the object's first byte.
	origin int
}

// partOf returns a part without a document for a picture.
func (l *library) partOf(call *entry.Call, disclosure int) (part, error) {
	d := call.Disclosed[disclosure]
	o, err := l.images.Object(call, d)
	if err != nil {
		return part{}, err
	}
	docs, err := l.images.Documents(call.Pin(d.ImageID))
	if err != nil {
		return part{}, err
	}
	p := part{version: version{place: place{d.ImageID, o.Kind, document.Describe(o).Path}, state: docs.Image.StateRoot()}, disclosure: disclosure}
	if o.Kind == document.PictureKind {
		return p, nil
	}
	whole, found := docs.Catalog.Find(p.path)
	if !found || len(whole.Chunks) == 0 || o.Kind != document.ChunkKind {
		object, _ := docs.Image.Find(o.ID)
		p.alone, whole = o.ID, &document.Document{Chunks: []document.Chunk{{Object: object}}}
	}
	p.doc = l.read(p.version, docs.Image, whole.Chunks)
	p.Span = p.doc.Locate(o.ID, d.Start, d.End)
	p.origin = p.End - d.End
	return p, nil
}

func (l *library) read(v version, img *image.Image, chunks []document.Chunk) *prose.Document {
	return l.documents.get(v, func() (*prose.Document, int) {
		doc := prose.Join(img, chunks)
		return doc, len(doc.Bytes)
	})
}

// A stretch is unbroken text that one reply showed, from one object or from
// several that follow each other in a document.
type stretch struct {
	prose.Span
	parts []part
}

func stretchesOf(parts []part) (stretches []stretch) {
	// A search returns neighbours in the order of their scores.
	slices.SortFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.imageID, b.imageID), cmp.Compare(a.path, b.path), slices.Compare(a.alone[:], b.alone[:]), cmp.Compare(a.Start, b.Start))
	})
	for i, p := range parts {
		if i == 0 || p.version != parts[i-1].version || !stretches[len(stretches)-1].reaches(p) {
			stretches = append(stretches, stretch{Span: p.Span})
		}
		s := &stretches[len(stretches)-1]
		s.End, s.parts = max(s.End, p.End), append(s.parts, p)
	}
	return stretches
}

// reaches allows for the line break that ends a line which was shown, or that parts two chunks.
func (s stretch) reaches(next part) bool {
	return next.Start <= s.End || next.Start == s.End+1 && next.doc.Bytes[s.End] == '\n'
}
