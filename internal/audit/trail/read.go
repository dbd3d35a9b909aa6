package trail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// maxClockStep is how far a clock may go back without a warning. Setting it right moves it by less.
const maxClockStep = 10 * time.Minute

// Importing is set from before the first imported entry until after the last.
const Importing journal.Flag = "importing"

// Read passes each entry of an audit folder that can be read to visit, oldest
// first, and returns the verdict. It checks the chain and both its ends, every
// receipt's digests, the loose files, and that the journal holds each checkpoint.
// Receipts that no server has imported yet come as the entries that will import them.
//
// An error, from the folder or from visit, ends the reading and makes the verdict
// invalid. Servers may write meanwhile.
func Read(ctx context.Context, fsys fs.FS, visit func(*Entry) error, checkpoints ...journal.Head) *Verdict {
	r := &reading{Verdict: newVerdict(), fsys: fsys, visit: visit, unmet: slices.Clone(checkpoints)}
	if err := r.run(ctx); err != nil {
		r.cause = err
		r.problem(Unchecked, journal.Place{}, "the check did not finish: %v", err)
	}
	return r.Verdict
}

// A reading is the state of one [Read].
type reading struct {
	*Verdict
	fsys   fs.FS
	visit  func(*Entry) error
	copies *copyCheck
	losses lossBook
	unmet  []journal.Head // checkpoints not yet passed

	// written is the last head that a writer left in the state, until the chain has shown it.
	written journal.Head
	// start is the head before the first entry, which a prune must vouch for.
	start      journal.Head
	startPlace journal.Place
	startTime  string
	toPrune    uint64 // the last entry that a prune says it removes

	lastTime string
	// intact is the last entry that was not written to record a recovery, and intactTime its time.
	intact     journal.Head
	intactTime string
	gap        *Loss  // awaits the time of the entry that follows it
	damagedTo  uint64 // the number of the last damaged line
	importTime string // of the last import
	unimported int
	hasCalls   bool // which come only after the last import
}

func (r *reading) run(ctx context.Context) error {
	if err := exists(r.fsys); err != nil {
		return err
	}
	// In this order, so that the view holds the entry of every file listed,
	// and is no older than the last head written.
	written, note := journal.LastWritten(r.fsys)
	r.written = written.Head
	var err error
	if r.copies, err = listCopies(r.fsys, note, r.Verdict); err != nil {
		return err
	}
	view, err := journal.Open(r.fsys)
	if err != nil {
		return err
	}
	importing, err := Importing.In(r.fsys)
	if err != nil {
		return err
	}
	for e, err := range scan(ctx, view.Read(journal.Mark{}), nil) {
		if damage := AsDamage(err); damage != nil {
			r.damage(damage)
			continue
		}
		if err != nil {
			return err
		}
		r.chain(e)
		r.copies.entry(e)
		if err := cmp.Or(r.losses.checkLimit(), r.pass(e)); err != nil {
			return err
		}
	}
	r.checkStart()
	r.checkEnd(view)
	if noJournal := r.Entries == 0 && r.Valid; noJournal || importing && !r.hasCalls {
		if err := r.readReceipts(ctx, noJournal); err != nil {
			return err
		}
	}
	r.Losses = r.losses.settle()
	r.accountForStrays()
	r.copies.warnOfMissing()
	r.conclude()
	return nil
}

// exists requires a folder: an audit of nothing must not pass.
func exists(fsys fs.FS) error {
	dir, onDisk := fsys.(journal.Dir)
	if !onDisk {
		return nil
	}
	info, err := os.Stat(string(dir))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist: nothing has been recorded there, or it was deleted", dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is a file; name the audit folder", dir)
	}
	return err
}

// pass counts an entry, and hands it on.
func (r *reading) pass(e *Entry) error {
	r.Entries++
	r.Receipts += len(e.Receipts)
	if e.Evidence != nil {
		r.Receipts++
	}
	if e.Type == TypeImport {
		r.Imported++
	}
	return r.visit(e)
}

func (r *reading) damage(damage *journal.Damage) {
	if gap := damage.Gap; gap != nil {
		r.gap = r.losses.add(Loss{Kind: LostSegment, After: gap.After, Last: gap.Last, From: r.lastTime})
		return
	}
	r.damagedTo = max(r.damagedTo, damage.Seq)
	r.problem(Damaged, damage.Place, "%s", damage.Reason)
}

// chain notes what the journal's next entry says of the trail.
func (r *reading) chain(e *Entry) {
	line := &e.Line
	if line.First {
		r.FirstSeq, r.start, r.startPlace, r.startTime = line.Mark.Seq, e.before(), line.Place, e.Time
		r.intact, r.intactTime = r.start, ""
		r.reach(r.start, line.Place)
	}
	if r.gap != nil {
		r.gap.Until, r.gap = e.Time, nil
	}
	r.Head = line.Mark.Head
	r.reach(r.Head, line.Place)
	r.checkClock(e)
	switch e.Type {
	case TypeCall:
		r.hasCalls = true
	case TypeImport:
		r.importTime = e.Time
		r.losses.imported(e)
	case TypeTorn:
		r.warn(line.Place, "at %s an interrupted write of %d bytes was set aside in journal/%s", e.Time, e.Torn.Bytes, e.Torn.File)
		return
	case TypeLost:
		r.losses.record(e, r.intact, r.intactTime)
		return
	case TypeAcknowledge:
		r.losses.acknowledge(e)
	case TypePrune:
		r.prune(e)
	}
	r.intact, r.intactTime = r.Head, e.Time
}

func (r *reading) checkClock(e *Entry) {
	// Times have one width and one zone, so they sort as text.
	if e.Time < r.lastTime && FormatTime(e.At().Add(maxClockStep)) < r.lastTime {
		r.ClockWentBack = true
		r.warn(e.Line.Place, "the clock went back from %s to %s, so --since and --until may miss entries", r.lastTime, e.Time)
	}
	r.lastTime = e.Time
}

func (r *reading) prune(e *Entry) {
	for _, segment := range e.Prune.Segments {
		r.toPrune = max(r.toPrune, segment.Last.Seq)
		isLater := r.Pruned == nil || segment.Last.Seq > r.Pruned.Last.Seq
		if isLater && segment.Last.Seq <= r.start.Seq {
			r.Pruned = &segment
		}
	}
	for _, loss := range e.Losses {
		r.losses.add(loss)
	}
}

// reach tests the heads that the chain must hold against one that it does.
func (r *reading) reach(head journal.Head, at journal.Place) {
	if head == r.written {
		r.written = journal.Head{}
	}
	r.unmet = slices.DeleteFunc(r.unmet, func(checkpoint journal.Head) bool {
		if checkpoint.Seq == head.Seq && checkpoint != head {
			r.problem(Damaged, at, "the journal has %s where the checkpoint has %s: it was rewritten at or before this entry, or is another journal", head, checkpoint)
		}
		return checkpoint.Seq == head.Seq
	})
}

// checkStart requires that prunes account for all before the first entry.
func (r *reading) checkStart() {
	var pruned PrunedSegment
	if r.Pruned != nil {
		pruned = *r.Pruned
	}
	switch {
	case pruned.Last == r.start:
	case pruned.Last.Seq == r.start.Seq:
		r.problem(Damaged, r.startPlace, "it does not follow from the last entry that was pruned: it was rewritten")
	default:
		r.losses.add(Loss{Kind: LostSegment, After: pruned.Last, Last: r.start, From: pruned.Newest, Until: r.startTime})
	}
	if r.FirstSeq > 0 && r.toPrune >= r.FirstSeq {
		r.warn(r.startPlace, "a prune of the entries up to %d has not finished; if none is running, run it again", r.toPrune)
	}
}

// checkEnd requires the heads that the chain has not shown.
func (r *reading) checkEnd(view *journal.View) {
	end := journal.Place{Seq: r.Head.Seq + 1}
	for _, checkpoint := range r.unmet {
		switch at := (journal.Place{Seq: checkpoint.Seq}); {
		case checkpoint == journal.Head{}: // release 0.2 gave this for an empty journal
		case checkpoint.Seq > r.Head.Seq:
			r.problem(Missing, end, "the journal ends at entry %d, but the checkpoint is of entry %d: its tail was cut off", r.Head.Seq, checkpoint.Seq)
		case r.Pruned != nil && checkpoint.Seq < r.Pruned.Last.Seq:
			r.problem(Unchecked, at, "the checkpoint's entry was pruned, so it proves nothing now; use one taken at entry %d or later", r.start.Seq)
		default:
			r.problem(Missing, at, "the checkpoint's entry is missing or damaged")
		}
	}
	// A head that was pruned, or that is among damaged lines, shows no further loss.
	if r.written.Seq > 0 && r.written.Seq >= r.start.Seq && r.written.Seq > r.damagedTo {
		r.losses.suspect(Loss{Kind: LostEnd, After: r.Head, Last: r.written, From: r.lastTime})
	}
	if torn := view.TornBytes(); torn > 0 {
		r.warn(end, "the journal ends in an interrupted write of %d bytes, which the next call sets aside", torn)
	}
}

// readReceipts passes on the receipts that a server's next call would import.
func (r *reading) readReceipts(ctx context.Context, noJournal bool) error {
	files := r.copies.files
	deleted := noJournal && (r.written.Seq > 0 || journal.StateDeleted(r.fsys))
	plan := PlanImport(files, slices.Collect(maps.Keys(r.copies.unmatched)), deleted)
	if noJournal && plan.AfterLoss && r.written.Seq == 0 {
		r.losses.suspect(Loss{Kind: LostEnd})
	}
	now := FormatTime(time.Now())
	for i, ids := range plan.Calls {
		e, err := ImportEntry(files, ids)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		seq := r.Head.Seq + uint64(i) + 1
		e.Version, e.Time = formatVersion, now
		e.Line.Mark.Seq, e.Line.Place = seq, journal.Place{Seq: seq, File: loose.Name(ids[0])}
		for _, id := range ids {
			delete(r.copies.unmatched, id)
		}
		r.LooseFiles += len(ids)
		r.unimported += len(ids)
		if err := r.pass(e); err != nil {
			return err
		}
	}
	return nil
}

// conclude judges the losses, and puts the spans that were not seen first among the findings.
func (r *reading) conclude() {
	const doubt = "nothing shows when those were written, or that none is missing"
	if r.unimported > 0 {
		r.qualify(Unchecked)
		r.Warnings.addFirst(Finding{Message: fmt.Sprintf("%s, which no journal holds until a server's next call has imported them: %s",
			"read "+text.Count(r.unimported, "receipt file"), doubt)})
	}
	if r.importTime != "" {
		r.Warnings.addFirst(Finding{Message: fmt.Sprintf("%d of the entries were imported from receipt files, and stand for all calls before %s: %s",
			r.Imported, r.importTime, doubt)})
	}
	for _, loss := range slices.Backward(r.Losses) {
		finding := Finding{Seq: loss.After.Seq + 1, Message: loss.String()}
		if loss.Kind == LostCalls {
			finding.Seq = 0
		}
		if loss.Acknowledged == nil {
			r.fail(Missing)
			r.Problems.addFirst(finding)
		} else {
			r.qualify(Missing)
			r.Warnings.addFirst(finding)
		}
	}
	if r.Entries == 0 && r.Valid {
		r.problem(Unchecked, journal.Place{}, "there are no entries: this is no audit folder, nothing was recorded here, or all of it was deleted")
	}
}
