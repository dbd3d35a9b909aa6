package report

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/quote"
)

// Gone is text that a call was shown, and that its document no longer has.
type Gone struct {
	ImageID string `json:"imageId"`
	Path    string `json:"path,omitempty"`
	Text    string `json:"text"`

	place  place
	ranges []objectRange
}

// An objectRange is some bytes of the object of one of an entry's disclosures.
type objectRange struct {
	disclosure int
	span
}

type span struct{ start, end int }

// A comparer compares what calls were shown with the mounts' present images.
type comparer struct {
	shelf *replay.Shelf
	// squeezed holds the present documents that were compared with, and so is
	// never larger than the present images.
	squeezed map[place][]byte
	gone     memo[[]span]
}

// stale returns what is gone of the entry's text. With an error, more may be.
func (c *comparer) stale(e *trail.Entry) (gone []Gone, failure error) {
	stretches, err := stretchesOf(c.shelf, e, func(d trail.Disclosure) bool {
		img, err := c.presentImage(d.ImageID)
		if err != nil {
			failure = cmp.Or(failure, err)
			return false
		}
		_, unchanged := img.Find(d.ObjectID) // an id covers the text and the path
		return !unchanged
	})
	failure = cmp.Or(failure, err)
	for _, s := range stretches {
		now, err := c.squeezedDocument(s.place)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		spans := c.gone.of(s, func(s stretch) []span { return s.missingFrom(now) })
		if len(spans) == 0 {
			continue
		}
		shown, origins := s.text()
		for _, missing := range spans {
			g := Gone{ImageID: s.imageID, Path: s.path, Text: string(shown[missing.start:missing.end]), place: s.place}
			for i, p := range s.parts {
				if start, end := max(missing.start-origins[i], p.Start), min(missing.end-origins[i], p.End); start < end {
					g.ranges = append(g.ranges, objectRange{p.index, span{start, end}})
				}
			}
			gone = append(gone, g)
		}
	}
	return gone, failure
}

func (c *comparer) presentImage(imageID string) (*image.Image, error) {
	p, err := c.shelf.Present(imageID)
	if err != nil {
		return nil, err
	}
	return c.shelf.Image(p)
}

func (c *comparer) squeezedDocument(at place) ([]byte, error) {
	if squeezed, known := c.squeezed[at]; known {
		return squeezed, nil
	}
	now, err := c.document(at)
	if err != nil {
		return nil, err
	}
	c.squeezed[at] = squeeze(now)
	return c.squeezed[at], nil
}

// document returns the present text of a place, which is empty if there is no such place.
func (c *comparer) document(at place) (now []byte, err error) {
	p, err := c.shelf.Present(at.imageID)
	if err != nil {
		return nil, err
	}
	docs, err := c.shelf.Documents(p)
	if err != nil {
		return nil, err
	}
	img, catalog := docs.Image, docs.Catalog
	var chunks []document.Chunk
	if at.kind != document.ChunkKind {
		for i := range img.Len() {
			if o := img.Object(i); o.Kind == at.kind && document.Describe(o).Path == at.path {
				chunks = append(chunks, document.Chunk{Object: i})
			}
		}
	} else if doc, found := catalog.Find(at.path); found {
		chunks = doc.Chunks
	} else if at.path == "" {
		chunks = catalog.Loose
	}
	for i, chunk := range chunks {
		if i > 0 && !chunk.Adjoins {
			now = append(now, '\n')
		}
		body := img.Object(chunk.Object).Bytes
		now = append(now, body[headerBytes(body, at.path):]...)
	}
	return now, nil
}

func squeeze(b []byte) []byte { return quote.Squeeze(norm.NFC.Bytes(b)) }

// missingFrom returns the blocks of the stretch's text that a squeezed document
// lacks. Each is looked for alone, so that it may have moved.
func (s stretch) missingFrom(now []byte) (missing []span) {
	shown, _ := s.text()
	before, after := s.around()
	for _, b := range blocks(shown) {
		// Only a reply's own cut can have split a word or a number.
		cutBefore := b.start == 0 && runsOn(before, shown)
		cutAfter := b.end == len(shown) && runsOn(shown, after)
		if !stands(squeeze(shown[b.start:b.end]), now, cutBefore, cutAfter) {
			missing = append(missing, b)
		}
	}
	return missing
}

func runsOn(left, right []byte) bool {
	left = left[max(len(left)-utf8.UTFMax, 0):]
	return quote.InWord(append(bytes.Clone(left), right[:min(len(right), utf8.UTFMax)]...), len(left))
}

// stands reports whether doc has block, and not just inside longer words:
// "25 days" does not keep "5 days" from being gone.
func stands(block, doc []byte, cutBefore, cutAfter bool) bool {
	for from := 0; ; from++ {
		i := bytes.Index(doc[from:], block)
		if i < 0 {
			return false
		}
		from += i
		if (cutBefore || !quote.InWord(doc, from)) && (cutAfter || !quote.InWord(doc, from+len(block))) {
			return true
		}
	}
}
