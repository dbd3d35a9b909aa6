package shown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/table"
)

type documentKey struct {
	state image.Digest
	path  string
}

// rowStarts are the offsets in a document of one table's rows, and of its end.
type rowStarts struct {
	offsets []int
	end     int
}

// addRows adds to a place the rows that a passage has, numbered as a citation
// does. A place in lines needs none, and a passage with several tables gets none.
func (c *Cards) addRows(p *Passage, images *shelf.Shelf, call *entry.Call) {
	if p.Text == nil || !strings.Contains(*p.Text, "|") || document.ParseLocator(p.Locator).First > 0 {
		return
	}
	docs, err := images.Documents(call.Pin(p.ImageID))
	if err != nil {
		return
	}
	doc, isListed := docs.Catalog.Find(p.Source.Path)
	object, isHeld := docs.Image.Find(p.ObjectID)
	if !isListed || !isHeld || len(doc.Chunks) == 0 {
		return
	}
	offsetOf := func(object int) int {
		offset, _ := cbor.Value(docs.Image.Object(object).Meta.CBOR()).Get("offset").Int()
		return int(offset)
	}
	origin := offsetOf(object) - offsetOf(doc.Chunks[0].Object)
	var named []string
	for _, rows := range c.rowsOf(docs.Image, doc) {
		if span := rows.between(origin+p.Start, origin+p.End); span != "" {
			named = append(named, span)
		}
	}
	if len(named) == 1 {
		p.Place = strings.TrimPrefix(p.Locator+", "+named[0], ", ")
	}
}

func (r rowStarts) between(start, end int) string {
	first, _ := slices.BinarySearch(r.offsets, start+1)
	last, _ := slices.BinarySearch(r.offsets, end)
	switch first = max(first, 1); {
	case last == 0 || start >= r.end:
		return ""
	case first == last:
		return fmt.Sprint("row ", first)
	}
	return fmt.Sprintf("rows %d-%d", first, last)
}

func (c *Cards) rowsOf(img *image.Image, doc *document.Document) []rowStarts {
	const mostDocuments = 1000
	key := documentKey{img.StateRoot(), doc.Path}
	if known, found := c.rows[key]; found {
		return known
	}
	tables := table.NewCatalog([]string{doc.Path}, func(string) table.Document { return table.FromImage(img, doc, doc.Card()) })
	reader := tables.Reader(doc.Path)
	var all []rowStarts
	for _, t := range tables.In(doc.Path) {
		if data, err := reader.Load(t); err == nil { // a table over a limit has no rows
			all = append(all, rowStarts{data.Offsets, t.End})
		}
	}
	if len(c.rows)%mostDocuments == 0 {
		c.rows = map[documentKey][]rowStarts{}
	}
	c.rows[key] = all
	return all
}
