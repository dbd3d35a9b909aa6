package replay

import (
	"cmp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/policy"
)

// checkTables checks what any version can of a query in SQL. Its rows, and where
// a table starts and ends, follow from the rules of the version that reruns it.
func (c checker) checkTables() (failure error) {
	if c.SQL == nil {
		return nil
	}
	for _, p := range c.Pins {
		whole := entry.Disclosure{ImageID: p.ImageID, Path: "its tables"}
		failure = graver(failure, cmp.Or(c.requireAllowed(whole, document.ChunkKind, policy.Query), c.requireAllowed(whole, document.ChunkKind, policy.Read)))
	}
	for _, t := range c.Tables() {
		failure = graver(failure, c.checkTable(t))
	}
	return failure
}

func (c checker) checkTable(t entry.Table) error {
	// An auditor finds entries by their disclosures, which are checked against the image's paths.
	if !slices.Contains(c.Disclosed, entry.Disclosure{ImageID: t.ImageID, Path: t.Path}) {
		return shelf.Falsef("it read a table of %.200q, which it does not list as disclosed", t.Path)
	}
	docs, err := c.images.Documents(c.Pin(t.ImageID))
	if err != nil {
		return err
	}
	doc, found := docs.Catalog.Find(t.Path)
	isRange := 0 <= t.Start && t.Start < t.End
	endsPastDocument := found && t.End > doc.Bytes
	if !isRange || endsPastDocument {
		return shelf.Falsef("it read bytes %d to %d of %.200q as a table, and the document has no such range", t.Start, t.End, t.Path)
	}
	return nil
}
