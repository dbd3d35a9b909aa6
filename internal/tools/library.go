package tools

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/find/docdate"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/links"
	"github.com/knolomcp/knolo-mcp/internal/find/markup"
	"github.com/knolomcp/knolo-mcp/internal/find/sql"
	"github.com/knolomcp/knolo-mcp/internal/find/table"
)

// A library is what can be worked out of an image's documents: their dates,
// tables, links and pictures. Each is found when it is first asked for.
type library struct {
	img     *image.Image
	catalog *document.Catalog
	tables  *table.Catalog
	engine  *sql.Engine

	datesByName func() map[string]string
	pictures    func() map[string][]storedPicture
	dates       memo[*document.Document, string]
	rowStarts   memo[*table.Table, []int]
}

func newLibrary(img *image.Image, catalog *document.Catalog) *library {
	l := &library{img: img, catalog: catalog, tables: TablesOf(img, catalog)}
	paths := l.tables.Paths()
	l.engine = sql.New(sql.Library{
		Tables: l.tables, Documents: l.documentRows,
		Links: func() []links.Link { return links.Find(paths, l.markdownOf) },
	})
	l.datesByName = sync.OnceValue(func() map[string]string { return docdate.FromNames(paths) })
	l.pictures = sync.OnceValue(func() map[string][]storedPicture { return picturesOf(img) })
	return l
}

// TablesOf returns the tables of an image's documents. It reads none of them yet.
func TablesOf(img *image.Image, catalog *document.Catalog) *table.Catalog {
	paths := make([]string, len(catalog.Documents))
	for i, doc := range catalog.Documents {
		paths[i] = doc.Path
	}
	return table.NewCatalog(paths, func(path string) table.Document {
		doc, found := catalog.Find(path)
		if !found {
			return table.Document{}
		}
		return table.FromImage(img, doc, doc.Card())
	})
}

// Tables returns those of the image's documents.
func (x *Indexes) Tables(ctx context.Context) (*table.Catalog, error) {
	l, err := x.library(ctx)
	if err != nil {
		return nil, err
	}
	return l.tables, nil
}

// joined returns a document's text, up to the chunk that takes it past maxBytes.
func (l *library) joined(doc *document.Document, maxBytes int) []byte {
	var joined []byte
	for _, chunk := range doc.Chunks {
		if len(joined) >= maxBytes {
			break
		}
		joined = append(joined, l.img.Object(chunk.Object).Bytes...)
	}
	return joined
}

func (l *library) markdownOf(path string) []byte {
	doc, found := l.catalog.Find(path)
	if !found || len(doc.Chunks) == 0 || !markup.In(path, document.DialectOf(l.img.Object(doc.Chunks[0].Object))) {
		return nil
	}
	return l.joined(doc, doc.Bytes)
}

// maxFrontMatterBytes is how much of a document is read for its date.
const maxFrontMatterBytes = 16 << 10

// dateOf returns "" for a path that is no document's, or one that has no date.
func (l *library) dateOf(path string) string {
	doc, found := l.catalog.Find(path)
	if !found {
		return ""
	}
	return l.dates.get(doc, func() string {
		stated := ""
		if card := doc.Card(); card != nil {
			stated = clipFact(card.Date)
		}
		return cmp.Or(stated, docdate.FromFrontMatter(string(l.joined(doc, maxFrontMatterBytes))), l.datesByName()[path])
	})
}

func (l *library) documentRows() []sql.Document {
	rows := make([]sql.Document, len(l.catalog.Documents))
	for i := range rows {
		doc := &l.catalog.Documents[i]
		card := doc.Card()
		rows[i] = sql.Document{
			Path: doc.Path, Title: doc.Title, Date: l.dateOf(doc.Path), Format: formatOf(doc.Path, card),
			Bytes: doc.Bytes, Unread: unreadOf(card).Reason,
		}
	}
	return rows
}

// offsetOf returns where a chunk starts in its document's joined text. That
// holds where the chunks adjoin, and other documents have no tables.
func (l *library) offsetOf(doc *document.Document, o image.Object) int {
	stored := func(o image.Object) int {
		offset, _ := cbor.Value(o.Meta.CBOR()).Get("offset").Int()
		return int(offset)
	}
	return stored(o) - stored(l.img.Object(doc.Chunks[0].Object))
}

// tableAt returns the first table that a range of a chunk touches, or nil, and
// where the chunk starts in its document.
func (l *library) tableAt(o image.Object, start, end int) (t *table.Table, offset int) {
	// Most chunks are prose, and their documents need not be joined.
	if o.Kind != document.ChunkKind || !mayHoldRow(o.Bytes[start:end]) {
		return nil, 0
	}
	doc, found := l.catalog.Find(document.Describe(o).Path)
	if !found {
		return nil, 0
	}
	offset = l.offsetOf(doc, o)
	return l.tables.At(doc.Path, offset+start, offset+end), offset
}

func mayHoldRow(text []byte) bool {
	return slices.Contains(text, '|') || bytes.Contains(text, []byte("<td")) || bytes.Contains(text, []byte("<TD"))
}

func (l *library) tableNameAt(o image.Object, start, end int) string {
	if t, _ := l.tableAt(o, start, end); t != nil {
		return t.Name
	}
	return ""
}

// rowAt returns the table and the rowid of the line that holds a byte of a
// chunk. A header or a total is in its table, and has the number 0.
func (l *library) rowAt(o image.Object, at int) (name string, row int) {
	start := at
	for start > 0 && o.Bytes[start-1] != '\n' {
		start--
	}
	t, offset := l.tableAt(o, start, min(at+1, len(o.Bytes)))
	if t == nil {
		return "", 0
	}
	starts := l.rowStarts.get(t, func() []int {
		data, err := l.tables.Reader(t.Path).Load(t)
		if err != nil {
			return nil // a table over a limit has no rows
		}
		return data.Offsets
	})
	if i, isRow := slices.BinarySearch(starts, offset+start); isRow {
		return t.Name, i + 1
	}
	return t.Name, 0
}

// A memo keeps what was worked out for each key. It is safe for concurrent use.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, work func() V) V {
	value, known := m.values.Load(key)
	if !known {
		value, _ = m.values.LoadOrStore(key, work())
	}
	return value.(V)
}
