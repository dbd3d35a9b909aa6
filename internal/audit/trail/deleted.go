package trail

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// Deleted reports whether a folder without entries shows that it once had some.
// Its receipts are then not Knolo's, and verifying must not import them.
func Deleted(fsys fs.FS) bool {
	return journal.Deleted(fsys) || journal.Empty(fsys) && looseFiles{fsys}.hadJournal()
}

// hadJournal looks for the receipt of a ranked search. Knolo writes none, and
// we write one only after its entry.
func (l looseFiles) hadJournal() bool {
	found := errors.New("found")
	return errors.Is(l.each(func(id string, _ fs.DirEntry) error {
		var plan struct {
			Ranked json.RawMessage `json:"ranked"`
		}
		e, err := l.parse(id)
		if err == nil && len(e.Receipts) > 0 && unmarshal(e.Receipts[0].QueryResult.Plan, &plan) == nil && plan.Ranked != nil {
			return found
		}
		return nil
	}), found)
}

// Loss says what an entry of type [TypeLost] records.
func (e *Entry) Loss() string {
	return fmt.Sprintf("at %s the journal was found gone or cut short: %s", e.Time, describeLoss(*e.LostHead))
}
