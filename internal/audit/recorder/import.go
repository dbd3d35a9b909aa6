package recorder

import (
	"errors"
	"io"
	"io/fs"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// importBatchBytes is about how much is imported with one sync.
const importBatchBytes = 1 << 20

// importReceipts takes the folder's receipts into a new journal, or finishes
// an import that was interrupted. Files that turn up later are strays.
func (t *turn) importReceipts() error {
	resuming, err := trail.Importing.In(t.loose.FS)
	if err != nil {
		return err
	}
	isNew := t.tx.Head().Seq == 0
	if due := resuming || isNew && t.ledger.Loose.Files > 0; !due {
		return nil
	}
	ids, err := t.unimported()
	if err != nil {
		return err
	}
	plan := trail.PlanImport(t.loose.Files, ids, len(t.tx.Lost) > 0)
	if plan.Unsound > 0 {
		t.warnf("%d receipt files in %s are damaged or unreadable, and are not imported; run knolo-mcp audit verify", plan.Unsound, t.loose.dir)
	}
	if isNew && plan.AfterLoss && len(t.tx.Lost) == 0 {
		t.tx.Lost = []journal.Head{{}}
	}
	if err := t.tx.Set(trail.Importing, true); err != nil {
		return err
	}
	if err := t.appendImports(plan.Calls); err != nil {
		return err
	}
	if len(plan.Calls) > 0 {
		t.warnf("started a journal in %s, and imported the %d receipts that were there", t.loose.dir, len(ids)-plan.Unsound)
	}
	return t.tx.Set(trail.Importing, false)
}

func (t *turn) appendImports(calls [][]string) error {
	var batch []*trail.Entry
	var size int64
	for i, ids := range calls {
		e, err := trail.ImportEntry(t.loose.Files, ids)
		if err != nil {
			return err
		}
		batch = append(batch, e)
		for _, r := range loose.Of(&e.Call) {
			size += r.Size()
		}
		if size >= importBatchBytes || i == len(calls)-1 {
			if err := t.append(batch...); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	return nil
}

// unimported returns the ids of the receipt files that the journal lacks.
func (t *turn) unimported() (ids []string, err error) {
	view, err := t.tx.View()
	if err != nil {
		return nil, err
	}
	reader := view.Read(journal.Mark{})
	defer reader.Close()
	held := map[string]bool{}
	for record, err := trail.NextIntact(reader); !errors.Is(err, io.EOF); record, err = trail.NextIntact(reader) {
		if err != nil {
			return nil, err
		}
		for _, r := range trail.ReceiptsIn(record.Entry) {
			held[r.ID] = true
		}
	}
	err = t.loose.Each(func(id string, _ fs.DirEntry) error {
		if !held[id] {
			ids = append(ids, id)
		}
		return nil
	})
	return ids, err
}
