package trail

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// maxLosses bounds the losses of one trail, and with them a reader's memory.
const maxLosses = 10_000

// A LossKind says how entries were found to be missing.
type LossKind string

// The kinds.
const (
	// LostEnd is a journal that lacks a head which had been written: it was cut short, deleted or replaced.
	LostEnd LossKind = "end"
	// LostSegment is a gap in the numbers that no prune accounts for.
	LostSegment LossKind = "segment"
	// LostCalls is calls that only their receipt files tell of.
	LostCalls LossKind = "calls"
)

// A Loss is entries that were written, and are gone.
type Loss struct {
	Kind LossKind `json:"kind"`
	// After is the last entry before them, and Last the last of them that is known. Either may be zero.
	After journal.Head `json:"after,omitzero"`
	Last  journal.Head `json:"last,omitzero"`
	// From and Until are the times of the entries on either side, where there are any,
	// or for [LostCalls] the dates of the first and the last receipt.
	From  string `json:"from,omitempty"`
	Until string `json:"until,omitempty"`
	// Record is the first entry that tells of a lost end.
	Record journal.Head `json:"record,omitzero"`
	// Receipts are the ids of the files that are left of lost calls.
	Receipts     []string         `json:"receipts,omitempty"`
	Acknowledged *Acknowledgement `json:"acknowledged,omitempty"`
}

// An Acknowledgement says who accepted a loss, and why.
type Acknowledgement struct {
	Time   string `json:"time"`
	User   string `json:"user,omitempty"`
	Host   string `json:"host,omitempty"`
	Reason string `json:"reason"`
}

// Recorded is false for a lost end that only the state of the folder shows so far.
func (l Loss) Recorded() bool { return l.Kind != LostEnd || l.Record.Seq > 0 }

// What says which entries are missing, and from when.
func (l Loss) What() string {
	if l.Kind == LostCalls {
		return fmt.Sprintf("entries are missing: the journal does not hold the calls of %s, dated from %s to %s; it was cut short or replaced, or another program writes here",
			text.Count(len(l.Receipts), "receipt file"), l.From, l.Until)
	}
	first := l.After.Seq + 1
	entries := fmt.Sprintf("entries %d to %d are missing", first, l.Last.Seq)
	switch {
	case l.Last.Seq == first:
		entries = fmt.Sprintf("entry %d is missing", first)
	case l.Last.Seq < first:
		entries = "entries are missing"
	}
	switch {
	case l.From != "" && l.Until != "":
		entries += fmt.Sprintf(", from between %s and %s", l.From, l.Until)
	case l.From != "":
		entries += ", from after " + l.From
	case l.Until != "":
		entries += ", from before " + l.Until
	}
	switch {
	case l.Kind == LostSegment:
		return entries + ": a segment, or the end of one, is gone, and no prune accounts for it"
	case l.After.Seq == 0:
		return entries + ": the journal was deleted"
	case l.Last.Seq < first:
		return fmt.Sprintf("%s: the journal was replaced by another, whose entry %d is not the one that had been written", entries, l.Last.Seq)
	}
	return entries + ": the journal was cut short or replaced"
}

// String also says who acknowledged the loss.
func (l Loss) String() string {
	a := l.Acknowledged
	if a == nil {
		return l.What()
	}
	return fmt.Sprintf("%s; %s acknowledged this at %s: %s", l.What(), Account(a.User, a.Host), a.Time, a.Reason)
}

// Account names a user of a machine.
func Account(user, host string) string { return strings.TrimSuffix(user+"@"+host, "@") }

// A lossKey is the same wherever one loss is told. A gap that has grown has another.
type lossKey struct {
	record, after, last journal.Head
	receipt             string
}

// Same reports whether two records tell of one loss.
func (l Loss) Same(other Loss) bool { return l.key() == other.key() }

func (l Loss) key() lossKey {
	switch {
	case l.Record.Seq > 0:
		return lossKey{record: l.Record}
	case l.Kind == LostCalls && len(l.Receipts) > 0:
		return lossKey{receipt: l.Receipts[0]}
	}
	return lossKey{after: l.After, last: l.Last}
}

// A lossBook gathers the evidence of losses. It tells which are the same only at
// the end, since a prune carries on an old loss later than the entries that follow it.
type lossBook struct {
	losses    []*Loss
	byKey     map[lossKey]*Loss
	sightings []sighting
	// implied is a deletion that only an import shows, which is all that release 0.1 recorded of some.
	implied *Loss
}

// A sighting is a head that was found missing. It may be part of a loss that is known.
type sighting struct {
	Loss
	written string // when its writer wrote it, if only that writer remembered it
}

// add notes a loss that is known to be one of its own.
func (b *lossBook) add(loss Loss) *Loss {
	known := b.byKey[loss.key()]
	if known == nil {
		if b.byKey == nil {
			b.byKey = map[lossKey]*Loss{}
		}
		b.byKey[loss.key()], b.losses = &loss, append(b.losses, &loss)
		return &loss
	}
	known.Acknowledged = cmp.Or(known.Acknowledged, loss.Acknowledged)
	if len(loss.Receipts) > 0 {
		known.Receipts = loss.Receipts
	}
	known.widen(loss.Last)
	return known
}

func (l *Loss) widen(last journal.Head) {
	if last.Seq > l.Last.Seq {
		l.Last = last
	}
}

func (b *lossBook) record(e *Entry, after journal.Head, from string) {
	loss := Loss{Kind: LostEnd, After: after, Last: *e.LostHead, From: from, Until: e.Time, Record: e.Line.Mark.Head}
	b.sightings = append(b.sightings, sighting{loss, e.LostTime})
}

// imported notes that a receipt was once in another journal, if it was.
func (b *lossBook) imported(e *Entry) {
	if b.implied == nil && wasJournaled(e) {
		b.implied = &Loss{Kind: LostEnd, Until: e.Time, Record: e.Line.Mark.Head}
	}
}

// suspect notes a lost end that no entry records.
func (b *lossBook) suspect(loss Loss) { b.sightings = append(b.sightings, sighting{Loss: loss}) }

func (b *lossBook) acknowledge(e *Entry) {
	for _, loss := range e.Losses {
		loss.Acknowledged = &Acknowledgement{e.Time, e.User, e.Host, e.Reason}
		b.add(loss)
	}
}

func (b *lossBook) checkLimit() error {
	if max(len(b.losses), len(b.sightings)) > maxLosses {
		return fmt.Errorf("the trail has more than %d losses; move it aside, and start another", maxLosses)
	}
	return nil
}

// settle returns each loss once, oldest first.
func (b *lossBook) settle() (losses []Loss) {
	byHead := map[journal.Head]*Loss{}
	for _, s := range b.sightings {
		same := byHead[s.Last]
		if i := slices.IndexFunc(b.losses, s.isPartOf); same == nil && i >= 0 {
			same = b.losses[i]
		}
		if same == nil || s.Recorded() && b.byKey[s.key()] != nil {
			same = b.add(s.Loss)
		}
		same.widen(s.Last)
		if s.Last.Seq > 0 {
			byHead[s.Last] = same
		}
	}
	isDeletion := func(l *Loss) bool { return l.Kind == LostEnd && l.After.Seq == 0 }
	if b.implied != nil && !slices.ContainsFunc(b.losses, isDeletion) {
		b.add(*b.implied)
	}
	for _, loss := range b.losses {
		losses = append(losses, *loss)
	}
	slices.SortStableFunc(losses, func(a, b Loss) int { return cmp.Compare(a.After.Seq, b.After.Seq) })
	return losses
}

// isPartOf reports whether a head was already missing when a loss came to light.
func (s sighting) isPartOf(loss *Loss) bool {
	switch {
	case s.Last.Seq == 0, loss.Kind == LostCalls:
		return false
	case s.Last == loss.Last:
		return true
	case loss.Kind == LostSegment:
		inGap := loss.After.Seq < s.Last.Seq && s.Last.Seq <= loss.Last.Seq
		return inGap && s.written <= loss.Until
	}
	// The chain still holds all that it held when the loss was recorded. So a head that
	// was written before then, and is not in it now, was not in it then either. The
	// second test keeps a record that is dated in the future from covering later losses.
	return s.written != "" && s.written < loss.Until && loss.Until <= s.Until
}
