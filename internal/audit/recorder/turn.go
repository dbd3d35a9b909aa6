package recorder

import (
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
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
	ledger   trail.Ledger
	warnings []string
}

func (t *turn) warnf(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

// begin takes over the last writer's ledger or, if that writer did not finish,
// puts right what it left.
func (t *turn) begin() (err error) {
	var readable bool
	if t.ledger, readable = trail.DecodeLedger(t.tx.Note); readable && t.tx.Current {
		return nil
	}
	if t.ledger.Loose, err = t.loose.Count(); err != nil {
		return err
	}
	return t.importReceipts()
}

// append writes entries with one sync, after any recovery that is yet to be recorded.
func (t *turn) append(entries ...*trail.Entry) error {
	torn, lost := t.tx.Torn, t.tx.Lost
	var recoveries []*trail.Entry
	for _, file := range torn {
		recoveries = append(recoveries, &trail.Entry{Type: trail.TypeTorn, Torn: &trail.Torn{File: file.Name, Bytes: file.Bytes}})
	}
	for _, head := range lost {
		e := &trail.Entry{Type: trail.TypeLost, LostHead: &head}
		if head == t.tx.LostOwn && head.Seq > 0 {
			e.LostTime = t.lastTime
		}
		recoveries = append(recoveries, e)
	}
	now := trail.FormatTime(t.now())
	var encoded [][]byte
	for _, e := range slices.Concat(recoveries, entries) {
		e.Time, e.Run = now, t.run
		if e.Type != trail.TypeImport {
			e.User, e.Host = localUser(), localHost()
		}
		if err := t.attachPolicies(e); err != nil {
			return err
		}
		text, err := e.Encode()
		if err != nil {
			return err
		}
		encoded = append(encoded, text)
	}
	if err := t.tx.Append(t.caps.MaxJournalBytes, encoded...); err != nil {
		return err
	}
	t.lastTime = now
	for _, file := range torn {
		t.warnf("the journal ended in an interrupted write; its %d bytes are set aside in journal/%s", file.Bytes, file.Name)
	}
	if len(lost) > 0 {
		t.warnf("the journal in %s was deleted, cut short or replaced; this has been recorded, and knolo-mcp audit verify says what is missing", t.loose.dir)
	}
	return nil
}

// attachPolicies gives an entry those of its policies that its segment lacks,
// so that each segment can be replayed when the others are pruned.
func (t *turn) attachPolicies(e *trail.Entry) error {
	for _, pin := range e.Pins {
		if pin.Policy == nil || !t.ledger.AddPolicy(t.tx.Segment(), pin.PolicyRoot) {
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
