// Package recorder writes an audit folder: calls, and the entries that keep the
// trail whole. Nothing else writes there.
package recorder

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/entry"
)

var errReceiptTooLarge = errors.New("a receipt is larger than maxAuditBytes")

// Caps are the config's bounds on the audit folder.
type Caps struct {
	MaxRecords      int   // loose files
	MaxBytes        int64 // of the loose files
	MaxJournalBytes int64
}

// uncapped is for the audit commands' own records.
var uncapped = Caps{MaxRecords: math.MaxInt, MaxBytes: math.MaxInt64, MaxJournalBytes: math.MaxInt64}

// Recorder writes one process's entries. It is safe for concurrent use.
type Recorder struct {
	loose   looseWriter
	journal *journal.Writer
	run     string
	warn    func(string)
	now     func() time.Time

	lastTime string // of this recorder's last entry; the journal's lock guards it

	mu            sync.Mutex
	pins          map[string]entry.Pin // as last recorded, by mount
	warnedPercent int64
}

// New does no I/O. Messages for the operator go to warn.
func New(auditDir string, warn func(string)) *Recorder {
	return newRecorder(auditDir, warn, journal.Options{})
}

func newRecorder(auditDir string, warn func(string), options journal.Options) *Recorder {
	if warn == nil {
		warn = func(string) {}
	}
	return &Recorder{
		loose:   looseWriter{loose.Files{FS: journal.Dir(auditDir)}, auditDir, options.Disk},
		journal: journal.NewWriter(auditDir, options),
		run:     randomHex(8),
		warn:    warn,
		now:     time.Now,
		pins:    map[string]entry.Pin{},
	}
}

// Started tells the recorder the pins at start, or just recorded, so that it
// can notice when one moves.
func (r *Recorder) Started(pins []entry.Pin) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pin := range pins {
		pin.Policy = nil
		r.pins[pin.ImageID] = pin
	}
}

// Record makes a call's entry durable and copies its receipts to loose files.
// If it fails, with a [fault.AuditUnavailable], the call must not be answered.
func (r *Recorder) Record(ctx context.Context, call *entry.Call, caps Caps) error {
	receipts := loose.Of(call)
	for _, sealed := range receipts {
		if sealed.Text == nil || !loose.IsID(sealed.ID) {
			return r.refusal(errors.New("a receipt was not sealed"))
		}
		if size := sealed.Size(); size > caps.MaxBytes {
			return r.refusal(fmt.Errorf("%w: %d bytes against %d", errReceiptTooLarge, size, caps.MaxBytes))
		}
	}
	e := &trail.Entry{Type: trail.TypeCall, Call: *call}
	e.Arguments, e.ArgumentsCut = trail.CapArguments(call.Arguments)
	err := r.update(ctx, caps, func(t *turn) error {
		var first *journal.Blank
		if len(receipts) > 0 {
			first = r.loose.blank() // made while the entry is synced, and filled only afterwards
			defer first.Discard()
		}
		if err := t.append(append(r.repins(call), e)...); err != nil {
			return err
		}
		r.Started(call.Pins)
		return t.copyLoose(first, receipts)
	})
	if err != nil {
		return r.refusal(err)
	}
	return nil
}

// update runs change under the journal's lock, once the folder is in order.
func (r *Recorder) update(ctx context.Context, caps Caps, change func(*turn) error) error {
	var warnings []string
	err := r.journal.Update(ctx, func(tx *journal.Tx) error {
		t := &turn{Recorder: r, tx: tx, caps: caps}
		defer func() { warnings = t.warnings }()
		if err := t.begin(); err != nil {
			return err
		}
		if err := change(t); err != nil {
			return err
		}
		t.warnIfNearlyFull()
		return tx.Save(t.ledger.Encode())
	})
	// Only now: a log that nobody drains must not hold up the other servers.
	for _, warning := range warnings {
		r.warn(warning)
	}
	return err
}

// repins returns an entry for each of a call's mounts that has moved.
func (r *Recorder) repins(call *entry.Call) (entries []*trail.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pin := range call.Pins {
		pin.Policy = nil
		if last, ok := r.pins[pin.ImageID]; ok && last != pin {
			entries = append(entries, &trail.Entry{
				Type: trail.TypeRepin, Call: entry.Call{Caller: call.Caller, Via: call.Via}, Repin: &trail.Repin{From: last, To: pin},
			})
		}
	}
	return entries
}

func (r *Recorder) refusal(err error) error {
	forAgent, forOperator := "tell the operator", ""
	switch {
	case errors.Is(err, journal.ErrLocked):
		forAgent, forOperator = "try again, and tell the operator if it persists", "; another process holds journal.lock and may be stopped: resume or end it, but leave the file"
	case errors.Is(err, journal.ErrSync):
		forOperator = "; check the disk, then restart the server"
	case errors.Is(err, journal.ErrFull):
		forOperator = "; raise maxJournalBytes, or remove sealed segments with knolo-mcp audit prune"
	case errors.Is(err, journal.ErrTooLarge), errors.Is(err, errReceiptTooLarge):
		forAgent = "its record is too large: ask for fewer hits, or tell the operator"
	}
	return fault.New(fault.AuditUnavailable, "this call could not be recorded, so it is not answered; %s", forAgent).
		Detail("cannot record in %s: %w%s", r.loose.dir, err, forOperator)
}

func randomHex(size int) string {
	id := make([]byte, size)
	_, _ = rand.Read(id) // never fails
	return hex.EncodeToString(id)
}
