package filter

import (
	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
	"github.com/knolomcp/knolo-mcp/internal/find/table"
)

// appendTable adds a table that a query read, unless its document still has it exactly.
// That needs only the present image, since the entry has the table's digest.
func (c *comparer) appendTable(gone []Gone, call *entry.Call, read entry.Table) ([]Gone, error) {
	now, err := c.presentDocuments(read.ImageID)
	if err != nil || now.Image.StateRoot() == call.Pin(read.ImageID).StateRoot {
		return gone, err
	}
	at := place{read.ImageID, document.ChunkKind, read.Path}
	if c.tables[at] == nil {
		c.tables[at] = tableDigests(now, read.Path)
	}
	if c.tables[at][read.Digest] {
		return gone, nil
	}
	_, found := now.Catalog.Find(read.Path)
	return append(gone, Gone{ImageID: read.ImageID, Path: read.Path, Subject: GoneTable, Removed: !found, Change: c.firstChange(call, at, read)}), nil
}

func tableDigests(docs *shelf.Documents, path string) map[image.Digest]bool {
	digests := map[image.Digest]bool{}
	doc, found := docs.Catalog.Find(path)
	if !found {
		return digests
	}
	tables := table.NewCatalog([]string{path}, func(string) table.Document { return table.FromImage(docs.Image, doc, doc.Card()) })
	reader := tables.Reader(path)
	for _, t := range tables.In(path) {
		digests[reader.Digest(t)] = true
	}
	return digests
}

// firstChange returns an example for people. It is nil if rows were only added, or if the old image is not at hand.
func (c *comparer) firstChange(call *entry.Call, at place, read entry.Table) *prose.Change {
	then, err := c.images.Documents(call.Pin(read.ImageID))
	if err != nil {
		return nil
	}
	doc, found := then.Catalog.Find(read.Path)
	if !found || len(doc.Chunks) == 0 {
		return nil
	}
	v := version{place: at, state: then.Image.StateRoot()}
	comparison, _, err := c.compare(v, c.read(v, then.Image, doc.Chunks))
	if err != nil {
		return nil
	}
	if changes := comparison.In(prose.Span{Start: read.Start, End: read.End}); len(changes) > 0 {
		return &changes[0]
	}
	return nil
}
