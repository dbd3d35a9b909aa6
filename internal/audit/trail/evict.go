package trail

import (
	"errors"
	"io"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// evictionBudget keeps one turn well within the others' patience for the
// lock, when the caps are huge or the ledger was lost. The next call goes on.
const evictionBudget = time.Second

// copyLoose writes the loose files of the entry just appended, within the caps.
// first is the blank for the first of them.
func (t *turn) copyLoose(first *journal.Blank, receipts []storedReceipt) error {
	limit := totals{int64(t.caps.MaxRecords), t.caps.MaxBytes}
	var incoming totals
	for i, r := range receipts {
		if !incoming.plus(r.looseSize()).within(limit) {
			receipts = receipts[:i] // the journal alone holds the rest
			break
		}
		incoming = incoming.plus(r.looseSize())
	}
	if len(receipts) > 0 && !t.ledger.loose.add(incoming).within(limit) {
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
	t.ledger.loose = t.ledger.loose.add(incoming)
	return nil
}

// makeRoom lists the folder once, and removes the oldest files down to 90% of limit.
func (t *turn) makeRoom(incoming, limit totals) (err error) {
	if t.ledger.loose, err = t.loose.recount(t.ledger.loose); err != nil || t.ledger.loose.add(incoming).within(limit) {
		return err
	}
	target := totals{
		min(limit.files-limit.files/10, limit.files-incoming.files),
		min(limit.bytes-limit.bytes/10, limit.bytes-incoming.bytes),
	}
	exhausted, err := t.evict(target)
	if exhausted && !t.ledger.loose.add(incoming).within(limit) {
		t.warnf("%d receipt files in %s are not as the journal holds them, so they are kept beyond the caps; run knolo-mcp audit verify",
			t.ledger.loose.files, t.loose.dir)
		t.ledger.loose = totals{} // or every call would list them again
	}
	return err
}

// evict walks the journal from where the last eviction stopped, removing the
// loose files of the entries that it passes. So the oldest go first, whatever
// their file times, and none goes unless the journal holds it.
func (t *turn) evict(target totals) (exhausted bool, err error) {
	view, err := t.tx.View()
	if err != nil {
		return false, err
	}
	reader := view.Read(t.ledger.evicted)
	defer reader.Close()
	for start := time.Now(); !exhausted && !t.ledger.loose.within(target) && time.Since(start) < evictionBudget; {
		var batch sweep
		for !batch.full() && !t.ledger.loose.minus(batch.expected).within(target) {
			record, err := nextIntact(reader)
			exhausted = errors.Is(err, io.EOF) || err == nil && record.Mark.Head == t.tx.Head()
			if exhausted {
				break
			}
			if err != nil {
				return false, err
			}
			batch.add(record.Entry)
			t.ledger.evicted = record.Mark
		}
		removed, err := batch.remove(t.loose)
		if err != nil {
			return false, err
		}
		t.ledger.loose = t.ledger.loose.minus(removed)
	}
	return exhausted, nil
}

// nextIntact passes over damage, which is for verify to report and must not stop a server.
func nextIntact(reader *journal.Reader) (*journal.Record, error) {
	for {
		record, err := reader.Next()
		if AsDamage(err) == nil {
			return record, err
		}
	}
}
