package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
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
	if d.Start < 0 || d.Start > d.End || d.End > len(o.Bytes) {
		return image.Object{}, mismatchf("the range lies outside the object's %d bytes", len(o.Bytes))
	}
	return o, nil
}
