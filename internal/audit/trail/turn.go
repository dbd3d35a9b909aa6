package trail

import (
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

const (
	warnFromPercent  = 80
	warnEveryPercent = 5
)

// turn is a recorder's time under the lock.
type turn struct {
	*Recorder
	tx       *journal.Tx
	caps     Caps
	ledger   ledger
	warnings []string
}

func (t *turn) warnf(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

// begin takes over the last writer's ledger or, if that writer did not finish,
// puts right what it left.
func (t *turn) begin() (err error) {
	var readable bool
	if t.ledger, readable = decodeLedger(t.tx.Note); readable && t.tx.Current {
		return nil
	}
	if t.ledger.loose, err = t.loose.count(); err != nil {
		return err
	}
	return t.importReceipts()
}

// append writes entries with one sync, after any recovery that is yet to be recorded.
func (t *turn) append(entries ...*Entry) error {
	torn, lost := t.tx.Torn, t.tx.Lost
	var recoveries []*Entry
	for _, file := range torn {
		recoveries = append(recoveries, &Entry{Type: TypeTorn, Torn: &Torn{file.Name, file.Bytes}})
	}
	for _, head := range lost {
		recoveries = append(recoveries, &Entry{Type: TypeLost, LostHead: &head})
	}
	now := t.now().UTC().Format(timeLayout)
	var encoded [][]byte
	for _, e := range slices.Concat(recoveries, entries) {
		e.Version, e.Time, e.Run = formatVersion, now, t.run
		if e.Type != TypeImport {
			e.User, e.Host = localUser(), localHost()
		}
		if err := t.attachPolicies(e); err != nil {
			return err
		}
		text, err := e.encode()
		if err != nil {
			return err
		}
		encoded = append(encoded, text)
	}
	if err := t.tx.Append(t.caps.MaxJournalBytes, encoded...); err != nil {
		return err
	}
	for _, file := range torn {
		t.warnf("the journal ended in an interrupted write; its %d bytes are set aside in journal/%s", file.Bytes, file.Name)
	}
	for _, head := range lost {
		t.warnf("the journal in %s is gone or shorter than it was: %s; this has been recorded", t.loose.dir, describeLoss(head))
	}
	return nil
}

func describeLoss(head journal.Head) string {
	if head.Seq == 0 {
		return "all its entries had been deleted"
	}
	return fmt.Sprintf("entry %s was no longer in it", head)
}

// attachPolicies gives an entry those of its policies that its segment lacks,
// so that each segment can be replayed when the others are pruned.
func (t *turn) attachPolicies(e *Entry) error {
	for _, pin := range e.Pins {
		if pin.Policy == nil || !t.ledger.addPolicy(t.tx.Segment(), pin.PolicyRoot) {
			continue
		}
		text, err := pin.Policy.MarshalJSON()
		if err != nil {
			return err
		}
		e.Policies = append(e.Policies, text)
	}
	return nil
}

const nearlyFull = "the journal is at %d%% of maxJournalBytes, and calls are refused at 100%%; run knolo-mcp audit prune, or raise the limit"

func percentOf(size, limit int64) int64 { return int64(100 * float64(size) / float64(limit)) }

func (t *turn) warnIfNearlyFull() {
	percent := percentOf(t.tx.Bytes(), t.caps.MaxJournalBytes)
	step := percent - percent%warnEveryPercent
	t.mu.Lock()
	defer t.mu.Unlock()
	if step >= warnFromPercent && step > t.warnedPercent {
		t.warnf(nearlyFull, percent)
	}
	t.warnedPercent = step
}
