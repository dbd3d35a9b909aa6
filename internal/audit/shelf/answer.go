package shelf

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/entry"
)

var (
	errAnswerWithdrawn  = fmt.Errorf("its SQL answer came from a withdrawn document: %w", ErrWithdrawn)
	errCatalogWithdrawn = fmt.Errorf("its SQL answer came from the catalog, and may describe a withdrawn document: %w", ErrWithdrawn)
)

// CheckAnswer returns [ErrWithdrawn] for a query in SQL whose rows, notes or error
// came from a withdrawn document. The entry keeps those itself, so erasing the
// document does not hide them. Any other error says that the image is not at hand.
func (s *Shelf) CheckAnswer(call *entry.Call) error {
	if call.SQL == nil {
		return nil
	}
	for _, p := range call.Pins {
		img, err := s.pinned(p)
		if err != nil {
			return err
		}
		if len(img.erased) == 0 {
			continue
		}
		docs := img.documents()
		isErased := func(d entry.Disclosure) bool { return d.ImageID == p.ImageID && !docs.Names(d.Path) }
		if slices.ContainsFunc(call.Disclosed, isErased) {
			return errAnswerWithdrawn
		}
		readCatalog := len(call.Tables()) < len(call.SQL.Tables)
		if readCatalog && slices.ContainsFunc(call.SQL.Rows, docs.isUnattributed) {
			return errCatalogWithdrawn
		}
	}
	return nil
}

// isUnattributed is true of a row that has text, and no path to say whose title or heading that is.
func (d *Documents) isUnattributed(row []json.RawMessage) (hasText bool) {
	for _, value := range row {
		var text string
		if json.Unmarshal(value, &text) != nil || text == "" {
			continue
		}
		if _, isPath := d.Catalog.Find(text); isPath {
			return false
		}
		hasText = true
	}
	return hasText
}
