package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

// Served is what an entry's caller was shown, read again from its images.
type Served struct {
	Passages []Passage `json:"passages"`
	// Reply is the very reply of a tool other than search, if its replay matches.
	Reply  json.RawMessage `json:"reply,omitempty"`
	Replay []Result        `json:"replay"`
}

// A Passage is one disclosure with its text.
type Passage struct {
	trail.Disclosure
	// Text is nil if only a name was shown, or if Error says why it cannot be had.
	Text  *string `json:"text,omitempty"`
	Error string  `json:"error,omitempty"`
	// Heading and Locator are those of the whole object, if it has them.
	Heading string `json:"heading,omitempty"`
	Locator string `json:"locator,omitempty"`
	// Columns is the header row of a table, if the reply gave it with the text.
	Columns string `json:"columns,omitempty"`
}

// ColumnsShown returns the header row that a reply gave with one of its
// disclosures, as it gave it. An entry records no range for that, since it is
// metadata. metaOf returns the metadata of a disclosure's object.
func ColumnsShown(e *trail.Entry, index int, metaOf func(trail.Disclosure) cbor.Value) string {
	if e.ReplyVersion < 2 || !slices.Contains([]string{"knolo_search", "knolo_get", "knolo_read"}, e.Tool) {
		return ""
	}
	d := e.Disclosed[index]
	columns, _ := metaOf(d).Get("columns").Text()
	if columns != "" && e.Tool == "knolo_read" && index > 0 {
		// A read names only the source of each passage's first chunk.
		if before := e.Disclosed[index-1]; before.ImageID == d.ImageID && before.Path == d.Path && before.ObjectID != d.ObjectID {
			from, known := metaOf(before).Get("offset").Int()
			if to, _ := metaOf(d).Get("offset").Int(); known && from+int64(before.End) == to+int64(d.Start) {
				return ""
			}
		}
	}
	return tools.ClipColumns(columns, e.Limits)
}

// Columns is [ColumnsShown] from the shelf's images.
func (s *Shelf) Columns(e *trail.Entry, index int) string {
	return ColumnsShown(e, index, func(d trail.Disclosure) cbor.Value {
		o, _ := s.Object(e, d) // whoever asks for its text is told why there is none
		return o.Meta.CBOR()
	})
}

// Show reads what an entry disclosed, and replays it. It fails only when ctx ends.
func (s *Shelf) Show(ctx context.Context, e *trail.Entry) (*Served, error) {
	results, reply := s.replay(ctx, e)
	served := &Served{Passages: make([]Passage, len(e.Disclosed)), Reply: reply, Replay: append([]Result{}, results...)}
	for i, d := range e.Disclosed {
		passage := &served.Passages[i]
		if passage.Disclosure = d; d.Start == d.End {
			continue
		}
		o, err := s.Object(e, d)
		if err != nil {
			passage.Error = err.Error()
			continue
		}
		source := document.Describe(o)
		passage.Path = cmp.Or(d.Path, source.Path) // which an imported receipt does not record
		passage.Text, passage.Heading, passage.Locator = new(string(o.Bytes[d.Start:d.End])), source.Heading, source.Locator
		passage.Columns = s.Columns(e, i)
	}
	return served, ctx.Err()
}

// Next says that the caller goes on to another entry, so that the images of
// earlier ones can be let go. Replay and Show say so themselves.
func (s *Shelf) Next() { s.clock++ }

// Image returns the image that a pin names.
func (s *Shelf) Image(p trail.Pin) (*image.Image, error) {
	img, err := s.pinned(p)
	if err != nil {
		return nil, err
	}
	return img.Image, nil
}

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
func (s *Shelf) Documents(p trail.Pin) (*Documents, error) {
	img, err := s.pinned(p)
	if err != nil {
		return nil, err
	}
	return img.documents(), nil
}

// Present returns the pin that the config now has for a mount, once its image is found.
func (s *Shelf) Present(imageID string) (trail.Pin, error) {
	i := slices.IndexFunc(s.mounts, func(m pin.Mount) bool { return m.ID == imageID })
	if i < 0 {
		return trail.Pin{}, fmt.Errorf("there is no present image of %q to compare with; pass a --config that has this mount", imageID)
	}
	p := trail.Pin{ImageID: imageID, ByteSHA256: s.mounts[i].SHA256, StateRoot: s.mounts[i].StateRoot}
	img, err := s.withSHA256(p)
	if err != nil {
		return trail.Pin{}, err
	}
	p.PolicyRoot = img.PolicyRoot()
	return p, nil
}

// Object returns the object of one of an entry's disclosures. It holds the disclosed range.
func (s *Shelf) Object(e *trail.Entry, d trail.Disclosure) (image.Object, error) {
	img, err := s.pinned(e.Pin(d.ImageID))
	if err != nil {
		return image.Object{}, err
	}
	i, found := img.Find(d.ObjectID)
	if !found {
		return image.Object{}, mismatchf("the image has no such object")
	}
	o := img.Object(i)
	if err := d.CheckRange(len(o.Bytes)); err != nil {
		return image.Object{}, mismatchf("%v", err)
	}
	return o, nil
}
