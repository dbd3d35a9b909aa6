package filter

import (
	"cmp"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/quote"
)

// Gone is text that a call was shown, and that its document no longer has.
type Gone struct {
	ImageID string `json:"imageId"`
	Path    string `json:"path,omitempty"`
	Text    string `json:"text"`
	// Ranges are where the call was shown it.
	Ranges []Range `json:"-"`

	place place
}

// A Range is some bytes of the object, or of the header row, of one of an entry's disclosures.
type Range struct {
	Disclosure int
	IsColumns  bool
	Start, End int
}

type span struct{ start, end int }

// A comparer compares what calls were shown with the mounts' present images.
type comparer struct {
	images *shelf.Shelf
	// present holds the documents that were compared with, and so is never much
	// over twice the size of the present images.
	present map[place]*haystack
	gone    memo[[]span]
}

// stale returns what is gone of the entry's text. With an error, more may be.
func (c *comparer) stale(e *trail.Entry) (gone []Gone, failure error) {
	stretches, err := stretchesOf(c.images, e, func(d entry.Disclosure) bool {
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
		now, err := c.haystackOf(s.place)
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
					g.Ranges = append(g.Ranges, Range{p.index, s.key.isColumns, start, end})
				}
			}
			// Each hit from one table repeats its header row.
			if i := slices.IndexFunc(gone, func(known Gone) bool { return s.key.isColumns && known.place == g.place && known.Text == g.Text }); i >= 0 {
				gone[i].Ranges = append(gone[i].Ranges, g.Ranges...)
			} else {
				gone = append(gone, g)
			}
		}
	}
	return gone, failure
}

func (c *comparer) presentImage(imageID string) (*image.Image, error) {
	p, err := c.images.Present(imageID)
	if err != nil {
		return nil, err
	}
	return c.images.Image(p)
}

func (c *comparer) haystackOf(at place) (*haystack, error) {
	if c.present[at] == nil {
		now, err := c.document(at)
		if err != nil {
			return nil, err
		}
		c.present[at] = newHaystack(norm.NFC.Bytes(unquoted(now)))
	}
	return c.present[at], nil
}

// PresentBlocks returns the sentences, headings, list items and table rows that
// the document of some text that is gone has now. It has none if it was removed.
func (c *comparer) PresentBlocks(g Gone) (texts []string, err error) {
	now, err := c.document(g.place)
	for _, b := range blocks(unquoted(now)) {
		texts = append(texts, string(now[b.start:b.end]))
	}
	return texts, err
}

// document returns the present text of a place, which is empty if there is no
// such place. The header rows of its chunks follow it, since that of an HTML
// table is not spelled as the text has it.
func (c *comparer) document(at place) (now []byte, err error) {
	p, err := c.images.Present(at.imageID)
	if err != nil {
		return nil, err
	}
	docs, err := c.images.Documents(p)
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
	var headerRows []string
	for i, chunk := range chunks {
		if i > 0 && !chunk.Adjoins {
			now = append(now, '\n')
		}
		o := img.Object(chunk.Object)
		now = append(now, o.Bytes[document.HeaderBytes(o.Bytes):]...)
		if columns, found := o.Meta.Text("columns"); found {
			headerRows = append(headerRows, columns)
		}
	}
	for _, row := range slices.Compact(headerRows) {
		now = append(append(now, "\n\n"...), row...)
	}
	return now, nil
}

// missingFrom returns the blocks of the stretch's text that a document lacks.
// Each is looked for alone, so that it may have moved.
func (s stretch) missingFrom(now *haystack) (missing []span) {
	then, shown := s.inContext()
	then = unquoted(then)
	numbers := itemNumbers(then)
	// "25 days" does not keep "5 days" from being gone, unless the reply's own cut made it "5 days".
	edge := func(at int) parting {
		if inWordOrNumber(then, at) {
			return nowhere
		}
		return inWordOrNumber
	}
	for _, b := range blocks(then[shown.start:shown.end]) {
		start, end := shown.start+b.start, shown.start+b.end
		start = min(max(start, numbers[start]), end)
		if !now.has(quote.Squeeze(norm.NFC.Bytes(then[start:end])), edge(start), edge(end)) {
			missing = append(missing, b)
		}
	}
	return missing
}
