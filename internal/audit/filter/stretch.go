package filter

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A place is a document of a mount or, without a path, all its objects of one kind that have none.
type place struct{ imageID, kind, path string }

// A stretch is unbroken text that one reply showed, from one object or from
// several that follow each other in a document, or a table's header row.
type stretch struct {
	place
	key   stretchKey
	parts []part
}

// A stretchKey is the same for all stretches of the same text in one mount.
type stretchKey struct {
	stateRoot   image.Digest
	first, last entry.Disclosure
	// isColumns says that the text is the header row in an object's metadata, and not its bytes.
	isColumns bool
}

// A part is one disclosure, with what is known of its place.
type part struct {
	entry.Disclosure
	place
	index   int    // among the entry's disclosures
	chunk   int    // among the document's chunks, or -1
	whole   []byte // the object
	columns string // from its metadata
	// previous and next are the chunks that adjoin the object, if any do.
	previous, next []byte
}

// stretchesOf returns the text of the entry's disclosures that keep accepts. If
// some of it cannot be had, it returns the rest and the first error.
func stretchesOf(images *shelf.Shelf, e *trail.Entry, keep func(entry.Disclosure) bool) (stretches []stretch, failure error) {
	var parts []part
	var headerRows []stretch
	for i, d := range e.Disclosed {
		if d.Start == d.End || !keep(d) {
			continue
		}
		p, err := partOf(images, e, i)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		parts = append(parts, p)
		if shown, _ := shelf.LabelsShown(&e.Call, i, images.Contents(&e.Call)); shown.Columns != "" {
			headerRows = append(headerRows, p.headerRow(e, shown.Columns))
		}
	}
	// A search returns neighbours in the order of their scores.
	slices.SortFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.imageID, b.imageID), cmp.Compare(a.path, b.path), cmp.Compare(a.chunk, b.chunk),
			bytes.Compare(a.ObjectID[:], b.ObjectID[:]), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	for i, p := range parts {
		if i == 0 || !p.continues(parts[i-1]) {
			stretches = append(stretches, stretch{place: p.place, key: stretchKey{stateRoot: e.Pin(p.imageID).StateRoot, first: p.Disclosure}})
		}
		s := &stretches[len(stretches)-1]
		s.parts, s.key.last = append(s.parts, p), p.Disclosure
	}
	return append(stretches, headerRows...), failure
}

// headerRow returns the stretch for the columns that were shown with a part.
func (p part) headerRow(e *trail.Entry, shown string) stretch {
	row := part{Disclosure: p.Disclosure, place: p.place, index: p.index, chunk: -1, whole: []byte(p.columns)}
	if row.Start, row.End = 0, len(shown); shown != p.columns {
		row.End -= len("…") // which marks the reply's cut
	}
	return stretch{p.place, stretchKey{e.Pin(p.imageID).StateRoot, row.Disclosure, row.Disclosure, true}, []part{row}}
}

func partOf(images *shelf.Shelf, e *trail.Entry, index int) (part, error) {
	d := e.Disclosed[index]
	o, err := images.Object(&e.Call, d)
	if err != nil {
		return part{}, err
	}
	docs, err := images.Documents(e.Pin(d.ImageID))
	if err != nil {
		return part{}, err
	}
	p := part{Disclosure: d, place: place{d.ImageID, o.Kind, document.Describe(o).Path}, index: index, chunk: docs.Place(o.ID), whole: o.Bytes}
	p.columns, _ = o.Meta.Text("columns")
	p.Start = min(max(p.Start, document.HeaderBytes(o.Bytes)), p.End)
	doc, found := docs.Catalog.Find(p.path)
	if !found || p.chunk < 0 {
		return p, nil
	}
	if p.chunk > 0 && doc.Chunks[p.chunk].Adjoins {
		p.previous = docs.Image.Object(doc.Chunks[p.chunk-1].Object).Bytes
	}
	if next := p.chunk + 1; next < len(doc.Chunks) && doc.Chunks[next].Adjoins {
		p.next = docs.Image.Object(doc.Chunks[next].Object).Bytes
	}
	return p, nil
}

func (p part) continues(before part) bool {
	if p.ObjectID == before.ObjectID {
		return p.place == before.place && p.Start <= before.End && p.End >= before.End
	}
	return p.place == before.place && before.chunk >= 0 && p.chunk == before.chunk+1 &&
		before.End == len(before.whole) && p.Start == document.HeaderBytes(p.whole)
}

// text returns the stretch's text, and for each part the offset in it of the
// object's first byte, which is negative if the stretch starts inside the object.
func (s stretch) text() (text []byte, origins []int) {
	for i, p := range s.parts {
		start := p.Start
		if i > 0 && p.ObjectID == s.parts[i-1].ObjectID {
			start = s.parts[i-1].End
		} else if i > 0 && p.previous == nil {
			text = append(text, '\n') // for the white space that some writers trim
		}
		origins = append(origins, len(text)-start)
		text = append(text, p.whole[start:p.End]...)
	}
	return text, origins
}

// inContext returns the stretch's text with what its document has around it, as
// far as the ends of the neighbouring chunks, and the text's place in that.
func (s stretch) inContext() (context []byte, shown span) {
	first, last := s.parts[0], s.parts[len(s.parts)-1]
	text, _ := s.text()
	start := len(first.previous) + first.Start
	return slices.Concat(first.previous, first.whole[:first.Start], text, last.whole[last.End:], last.next), span{start, start + len(text)}
}

// A memo remembers a judgement of each stretch, since the same few are shown over and over.
type memo[V any] map[stretchKey]V

const maxMemoStretches = 20_000

func (m memo[V]) of(s stretch, judge func(stretch) V) V {
	value, known := m[s.key]
	if !known {
		if len(m) >= maxMemoStretches {
			clear(m)
		}
		value = judge(s)
		m[s.key] = value
	}
	return value
}
