package trail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/receipt"
)

const (
	// importing is set from before the first imported entry until after the last.
	importing journal.Flag = "importing"
	// importBatchBytes is about how much is imported with one sync.
	importBatchBytes = 1 << 20
)

// TakeOver starts a journal in a folder that so far holds only receipts, as a
// server's first call would, or finishes doing so. It leaves any other folder alone.
func TakeOver(ctx context.Context, auditDir string, warn func(string)) error {
	started := journal.Started(auditDir)
	unfinished, _ := importing.In(auditDir)
	if started && !unfinished {
		return nil // reading the journal reports whatever hid the flag
	}
	r := NewRecorder(auditDir, warn)
	if found, err := r.loose.count(); err != nil || found.files == 0 {
		return err
	}
	err := r.update(ctx, uncapped, func(*turn) error { return nil })
	switch {
	case err == nil:
		return nil
	case started: // what it holds can still be read
		r.warn(fmt.Sprintf("the import of the receipts in %s is unfinished, and cannot go on: %v", auditDir, err))
		return nil
	}
	return fmt.Errorf("the receipts in %s must be imported into a journal there first; if it is read-only, audit a copy: %w", auditDir, err)
}

// importReceipts takes the folder's receipts into a new journal, or finishes
// an import that was interrupted. Files that turn up later are strays.
func (t *turn) importReceipts() error {
	resuming, err := importing.In(t.loose.dir)
	if err != nil || !resuming && (t.tx.Head().Seq > 0 || t.ledger.loose.files == 0) {
		return err
	}
	files, err := t.unimported()
	if err != nil {
		return err
	}
	if t.tx.Head().Seq == 0 && len(t.tx.Lost) == 0 && t.loose.hadJournal() {
		t.tx.Lost = []journal.Head{{}}
	}
	if err := t.tx.Set(importing, true); err != nil {
		return err
	}
	var batch []*Entry
	var size int64
	for i, file := range files {
		e, err := t.loose.parse(file.id)
		if err != nil {
			return fmt.Errorf("%s changed while it was imported: %w", looseName(file.id), err)
		}
		batch, size = append(batch, e), size+e.stored()[0].looseSize()
		if size >= importBatchBytes || i == len(files)-1 {
			if err := t.append(batch...); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	if len(files) > 0 {
		t.warnf("started a journal in %s, and imported the %d receipts that were there", t.loose.dir, len(files))
	}
	return t.tx.Set(importing, false)
}

type dated struct{ createdAt, id string }

// unimported lists the sound receipts that the journal lacks, oldest first by their own dates.
func (t *turn) unimported() ([]dated, error) {
	view, err := t.tx.View()
	if err != nil {
		return nil, err
	}
	reader := view.Read(journal.Mark{})
	defer reader.Close()
	held := map[string]bool{}
	for record, err := nextIntact(reader); !errors.Is(err, io.EOF); record, err = nextIntact(reader) {
		if err != nil {
			return nil, err
		}
		for _, r := range receiptsOf(record.Entry) {
			held[r.id] = true
		}
	}
	var found []dated
	unsound := 0
	err = t.loose.each(func(id string, _ fs.DirEntry) error {
		if held[id] {
			return nil
		}
		if e, err := t.loose.parse(id); err == nil {
			found = append(found, dated{e.ClaimedTime(), id})
		} else {
			unsound++
		}
		return nil
	})
	if unsound > 0 {
		t.warnf("%d receipt files in %s are damaged or unreadable, and are not imported; run knolo-mcp audit verify", unsound, t.loose.dir)
	}
	slices.SortFunc(found, func(a, b dated) int {
		return cmp.Or(cmp.Compare(a.createdAt, b.createdAt), cmp.Compare(a.id, b.id))
	})
	return found, err
}

// parse reads a loose file on its own word, as the entry that would import it.
func (l looseFiles) parse(id string) (*Entry, error) {
	data, err := l.read(id)
	if err != nil {
		return nil, err
	}
	if data, err = textfile.DecodeJSON(data); err != nil {
		return nil, fmt.Errorf("not a receipt: %w", err)
	}
	var e *Entry
	if evidence.ValidID(id) {
		r, err := evidence.Parse(data)
		if err != nil {
			return nil, err
		}
		pin := Pin{ImageID: r.ImageID, ByteSHA256: r.ByteSHA256, StateRoot: r.StateRoot}
		e = &Entry{Type: TypeImport, Call: Call{Caller: r.Caller, Tool: r.Tool, Outcome: OK, Pins: []Pin{pin}, Evidence: r}}
	} else {
		r, err := receipt.Parse(data)
		if err != nil {
			return nil, err
		}
		e = importEntry(r)
	}
	switch held := e.stored()[0]; {
	case held.id != id:
		return nil, fmt.Errorf("it holds receipt %s", held.id)
	case held.looseSize() > journal.MaxEntryBytes/4:
		// Its entry repeats parts of it, and must fit.
		return nil, errNotAReceiptFile
	}
	return e, nil
}

// importEntry says of a receipt only what the receipt says of itself.
func importEntry(r *receipt.Receipt) *Entry {
	call := Call{Caller: r.Caller, Tool: "knolo_search", Outcome: OK, Pins: []Pin{PinOf(r)}, Receipts: []*receipt.Receipt{r}}
	for _, span := range r.Returned {
		call.Disclosed = append(call.Disclosed, Disclosure{ImageID: r.ImageID, ObjectID: span.ObjectID, Start: span.Start, End: span.End})
	}
	return &Entry{Type: TypeImport, Call: call}
}

// PinOf returns the pin that a receipt names.
func PinOf(r *receipt.Receipt) Pin {
	return Pin{
		ImageID: r.ImageID, ByteSHA256: r.ByteSHA256, StateRoot: r.StateRoot,
		PolicyRoot: r.Authorization.PolicyRoot, Principal: r.Authorization.Principal,
	}
}
