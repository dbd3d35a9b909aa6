package recorder

import (
	"errors"
	"io"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// evictionBudget keeps one turn well within the others' patience for the
// lock, when the caps are huge or the ledger was lost. The next call goes on.
const evictionBudget = time.Second

// copyLoose writes the loose files of the entry just appended, within the caps.
// first is the blank for the first of them.
func (t *turn) copyLoose(first *journal.Blank, receipts []loose.Receipt) error {
	limit := loose.Totals{Files: int64(t.caps.MaxRecords), Bytes: t.caps.MaxBytes}
	var incoming loose.Totals
	for i, r := range receipts {
		if !incoming.Plus(r.Size()).Within(limit) {
			receipts = receipts[:i] // the journal alone holds the rest
			break
		}
		incoming = incoming.Plus(r.Size())
	}
	if len(receipts) > 0 && !t.ledger.Loose.Add(incoming).Within(limit) {
		if err := t.makeRoom(incoming, limit); err != nil {
			return err
		}
	}
	for i, r := range receipts {
		blank := first
		if i > 0 {
			blank = t.loose.blank()
		}
		if err := t.loose.write(blank, r); err != nil {
			return err
		}
	}
	t.ledger.Loose = t.ledger.Loose.Add(incoming)
	return nil
}

// makeRoom lists the folder once, and removes the oldest files down to 90% of limit.
func (t *turn) makeRoom(incoming, limit loose.Totals) (err error) {
	if t.ledger.Loose, err = t.loose.Recount(t.ledger.Loose); err != nil || t.ledger.Loose.Add(incoming).Within(limit) {
		return err
	}
	target := loose.Totals{
		Files: min(limit.Files-limit.Files/10, limit.Files-incoming.Files),
		Bytes: min(limit.Bytes-limit.Bytes/10, limit.Bytes-incoming.Bytes),
	}
	exhausted, err := t.evict(target)
	if exhausted && !t.ledger.Loose.Add(incoming).Within(limit) {
		t.warnf("%d receipt files in %s are not as the journal holds them, so they are kept beyond the caps; run knolo-mcp audit verify",
			t.ledger.Loose.Files, t.loose.dir)
		t.ledger.Loose = loose.Totals{} // or every call would list them again
	}
	return err
}

// evict walks the journal from where the last eviction stopped, removing the
// loose files of the entries that it passes. So the oldest go first, whatever
// their file times, and none goes unless the journal holds it.
func (t *turn) evict(target loose.Totals) (exhausted bool, err error) {
	view, err := t.tx.View()
	if err != nil {
		return false, err
	}
	reader := view.Read(t.ledger.Evicted)
	defer reader.Close()
	for start := time.Now(); !exhausted && !t.ledger.Loose.Within(target) && time.Since(start) < evictionBudget; {
		var batch sweep
		for !batch.full() && !t.ledger.Loose.Minus(batch.expected).Within(target) {
			record, err := trail.NextIntact(reader)
			exhausted = errors.Is(err, io.EOF) || err == nil && record.Mark.Head == t.tx.Head()
			if exhausted {
				break
			}
			if err != nil {
				return false, err
			}
			batch.add(record.Entry)
			t.ledger.Evicted = record.Mark
		}
		removed, err := batch.remove(t.loose)
		if err != nil {
			return false, err
		}
		t.ledger.Loose = t.ledger.Loose.Minus(removed)
	}
	return exhausted, nil
}
