package filter

import (
	"cmp"
	"errors"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

// A Subject says what is gone, if that is not text which can be shown.
type Subject string

// The subjects.
const (
	GonePicture   Subject = "picture"
	GoneTable     Subject = "table" // that a query read
	GoneWithdrawn Subject = "withdrawn"
)

// Gone is something that a call was shown, and that its document no longer has as it was.
type Gone struct {
	ImageID string  `json:"imageId"`
	Path    string  `json:"path,omitempty"`
	Text    string  `json:"text"`
	Subject Subject `json:"what,omitempty"`
	// Removed says that the whole document is gone.
	Removed bool `json:"-"`
	// Ranges are where the call was shown the text.
	Ranges []Range `json:"-"`
	// Change is nil unless some text can be compared with the present one.
	Change *prose.Change `json:"-"`
}

// A Range is some bytes of the object of one of an entry's disclosures.
type Range struct{ Disclosure, Start, End int }

// A comparer compares what calls were shown with the mounts' present images.
type comparer struct {
	*library
	// present is never more than the present images hold.
	present     map[place]*presentText
	tables      map[place]map[image.Digest]bool // the digests of the present ones
	comparisons cache[version, *prose.Comparison]
}

type presentText struct {
	*prose.Index
	removed bool
}

// stale returns what is gone of what the entry was shown. With an error, more may be.
func (c *comparer) stale(e *trail.Entry) (gone []Gone, failure error) {
	var parts []part
	for i, d := range e.Disclosed {
		isHeading := d.Start == d.End // as an outline shows it
		if isHeading && d.Labels.Heading == 0 {
			continue
		}
		now, err := c.presentDocuments(d.ImageID)
		if err != nil || now.Image.StateRoot() == e.Pin(d.ImageID).StateRoot {
			failure = cmp.Or(failure, err)
			continue
		}
		// An id covers a chunk's text and its heading, which must do if the old image is not at hand.
		_, stillThere := now.Image.Find(d.ObjectID)
		if isHeading && stillThere {
			continue
		}
		switch p, err := c.partOf(&e.Call, i); {
		case p.doc != nil && isHeading:
			if p.Span = p.doc.HeadingsAt(p.Start); p.Start < p.End {
				parts = append(parts, p)
			}
		case p.doc != nil:
			parts = append(parts, p)
		case stillThere:
		case errors.Is(err, shelf.ErrWithdrawn):
			gone = appendOnce(gone, Gone{ImageID: d.ImageID, Path: d.Path, Subject: GoneWithdrawn, Removed: true})
		case err != nil:
			failure = cmp.Or(failure, err)
		default:
			gone = appendOnce(gone, Gone{ImageID: d.ImageID, Path: d.Path, Subject: GonePicture})
		}
	}
	for _, t := range e.Tables() {
		var err error
		gone, err = c.appendTable(gone, &e.Call, t)
		failure = cmp.Or(failure, err)
	}
	for _, s := range stretchesOf(parts) {
		var err error
		gone, err = c.appendChanges(gone, s)
		failure = cmp.Or(failure, err)
	}
	return gone, failure
}

func appendOnce(gone []Gone, g Gone) []Gone {
	if n := len(gone); n > 0 && gone[n-1].Subject == g.Subject && gone[n-1].Path == g.Path {
		return gone
	}
	return append(gone, g)
}

func (c *comparer) appendChanges(gone []Gone, s stretch) ([]Gone, error) {
	first, parts := s.parts[0], s.parts
	comparison, removed, err := c.compare(first.version, first.doc)
	if err != nil {
		return gone, err
	}
	for _, change := range comparison.In(s.Span) {
		start, end := max(change.Start, s.Start), min(change.End, s.End)
		g := Gone{ImageID: first.imageID, Path: first.path, Text: string(first.doc.Bytes[start:end]), Removed: removed, Change: &change}
		for parts[0].End <= start && len(parts) > 1 {
			parts = parts[1:]
		}
		for _, p := range parts {
			if p.Start >= end {
				break
			}
			if from, to := max(start, p.Start), min(end, p.End); from < to {
				g.Ranges = append(g.Ranges, Range{p.disclosure, from - p.origin, to - p.origin})
			}
		}
		gone = append(gone, g)
	}
	return gone, nil
}

// compare compares a version with the present one, once for all the calls that were shown some of it.
func (c *comparer) compare(v version, then *prose.Document) (comparison *prose.Comparison, removed bool, err error) {
	now := c.present[v.place]
	if now == nil {
		docs, err := c.presentDocuments(v.imageID)
		if err != nil {
			return nil, false, err
		}
		texts := textsAt(docs, v.place)
		now = &presentText{prose.NewIndex(texts...), len(texts) == 0}
		c.present[v.place] = now
	}
	return c.comparisons.get(v, func() (*prose.Comparison, int) { return now.Compare(then.Text), len(then.Bytes) }), now.removed, nil
}

func (c *comparer) presentDocuments(imageID string) (*shelf.Documents, error) {
	pin, err := c.images.Present(imageID)
	if err != nil {
		return nil, err
	}
	return c.images.Documents(pin)
}

func textsAt(docs *shelf.Documents, at place) (texts []*prose.Text) {
	if at.kind == document.ChunkKind && at.path != "" {
		if doc, found := docs.Catalog.Find(at.path); found && len(doc.Chunks) > 0 {
			texts = append(texts, prose.Join(docs.Image, doc.Chunks).Text)
		}
		return texts
	}
	for i := range docs.Image.Len() {
		if o := docs.Image.Object(i); o.Kind == at.kind && document.Describe(o).Path == at.path {
			texts = append(texts, prose.Join(docs.Image, []document.Chunk{{Object: i}}).Text)
		}
	}
	return texts
}
