package trail

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/entry"
)

// A stray is a sound receipt file that no entry holds. A server writes such a file only
// after its entry, so it shows a lost call even when the journal's state is gone too.
type stray struct {
	id, createdAt string
	ours          bool
}

// wasJournaled reports whether a receipt had an entry before it had a file.
// Knolo writes none of a ranked search; of the other kinds, ours are just like its own.
func wasJournaled(e *Entry) bool {
	return len(e.Receipts) > 0 && entry.RankedPlan(e.Receipts[0]) != nil
}

// accountForStrays makes the calls that only receipt files tell of part of a loss.
// That names each file, so that no acknowledgement covers a later one, whatever the clocks say.
func (r *reading) accountForStrays() {
	for _, loss := range r.Losses {
		for _, id := range loss.Receipts {
			if r.copies.unmatched[id] {
				delete(r.copies.unmatched, id)
				r.LooseFiles++
			}
		}
	}
	var strays []stray
	for _, id := range slices.Sorted(maps.Keys(r.copies.unmatched)) {
		if s, sound := r.readStray(id); sound {
			strays = append(strays, s)
		}
	}
	calls := Loss{Kind: LostCalls}
	for _, s := range strays {
		r.warn(journal.Place{File: loose.Name(s.id)}, "a stray receipt, which the journal does not hold: it was put there, or its entry is gone")
		// Damage hides entries that are still there.
		if r.Status == Damaged || r.predatesJournal(s) {
			r.qualify(Unchecked)
			continue
		}
		if calls.From == "" || s.createdAt < calls.From {
			calls.From = s.createdAt
		}
		calls.Until, calls.Receipts = max(calls.Until, s.createdAt), append(calls.Receipts, s.id)
	}
	open := slices.IndexFunc(r.Losses, func(l Loss) bool { return l.Acknowledged == nil })
	switch {
	case len(calls.Receipts) == 0:
	case open >= 0:
		r.Losses[open].Receipts = calls.Receipts
	default:
		r.Losses = append(r.Losses, calls)
	}
}

// predatesJournal reports whether a stray is from a time that the journal does not claim to cover.
// It is then a file that outlived a prune, or one of Knolo's that came too late for the import.
func (r *reading) predatesJournal(s stray) bool {
	if r.Pruned != nil && s.createdAt <= min(r.Pruned.Newest, r.startTime) {
		return true
	}
	// Calls do not get their entries in the very order of their receipts.
	created, err := time.Parse(time.RFC3339, s.createdAt)
	return !s.ours && err == nil && FormatTime(created.Add(maxClockStep)) < r.startTime
}

// readStray reports a file that is not a sound receipt.
func (r *reading) readStray(id string) (_ stray, sound bool) {
	files, at := r.copies.files, journal.Place{File: loose.Name(id)}
	e, unsound := parseLoose(files, id)
	if errors.Is(unsound, fs.ErrNotExist) {
		return stray{}, false // pruned meanwhile, with its entry
	}
	r.LooseFiles++
	if unsound == nil {
		s := stray{id: id, createdAt: r.lastTime, ours: wasJournaled(e)}
		if created, err := time.Parse(time.RFC3339, e.ClaimedTime()); err == nil {
			s.createdAt = FormatTime(created)
		}
		return s, true
	}
	if data, err := files.Read(id); err == nil && cutShort(data) {
		r.qualify(Unchecked)
		r.warn(at, "a stray receipt, which the journal does not hold, and it is empty or cut short")
	} else {
		r.problem(Damaged, at, "a stray receipt, which the journal does not hold, and it does not verify: %v", unsound)
	}
	return stray{}, false
}

func cutShort(data []byte) bool {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimRight(data, "\x00\n"))).Decode(new(json.RawMessage))
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
