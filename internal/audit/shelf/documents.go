package shelf

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// Documents is an image with its catalog.
type Documents struct {
	Image   *image.Image
	Catalog *document.Catalog
	places  []int32 // by object, from 1; 0 for one that is in no document
}

func documentsOf(img *image.Image) *Documents {
	d := &Documents{img, document.NewCatalog(img), make([]int32, img.Len())}
	for _, doc := range d.Catalog.Documents {
		for i, chunk := range doc.Chunks {
			d.places[chunk.Object] = int32(i + 1)
		}
	}
	return d
}

// Place returns the position of an object among its document's chunks, or -1.
func (d *Documents) Place(id image.Digest) int {
	object, found := d.Image.Find(id)
	if !found {
		return -1
	}
	return int(d.places[object]) - 1
}

// Documents returns those of the image that a pin names.
func (s *Shelf) Documents(p entry.Pin) (*Documents, error) {
	img, err := s.pinned(p)
	if err != nil {
		return nil, err
	}
	return img.documents(), nil
}

// Names reports whether a path that a reply showed, perhaps cut short, is that of a document or a folder.
func (d *Documents) Names(path string) bool {
	start, isCut := strings.CutSuffix(path, "…")
	if !isCut || len(path) < tools.MaxNameBytes {
		return d.Catalog.Has(path)
	}
	return slices.ContainsFunc(d.Catalog.Documents, func(doc document.Document) bool { return strings.HasPrefix(doc.Path, start) })
}
