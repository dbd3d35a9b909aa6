package trail

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// A Cutoff says from where a prune keeps everything: from the entry with the
// number Seq or, if that is 0, from the first one dated Time or later.
type Cutoff struct {
	Time time.Time
	Seq  uint64
}

func (c Cutoff) keeps(e *Entry) bool {
	if c.Seq > 0 {
		return e.Line.Mark.Seq >= c.Seq
	}
	return !e.At().Before(c.Time)
}

// PlanPrune lists the oldest sealed segments whose entries are all before the
// cutoff. It checks them first: damage is evidence, and is not removed.
func PlanPrune(ctx context.Context, fsys fs.FS, cutoff Cutoff, progress func(entries int)) (*Pruned, error) {
	for {
		plan, err := planPrune(ctx, fsys, cutoff, progress)
		if damage := AsDamage(err); damage != nil {
			return nil, fmt.Errorf("nothing is pruned, because the journal is damaged: %w", damage)
		}
		if !errors.Is(err, errPrunedMeanwhile) {
			return plan, err
		}
	}
}

func planPrune(ctx context.Context, fsys fs.FS, cutoff Cutoff, progress func(entries int)) (*Pruned, error) {
	plan := &Pruned{BeforeSeq: cutoff.Seq, Segments: []PrunedSegment{}}
	if cutoff.Seq == 0 {
		plan.Before = cutoff.Time.UTC().Format(timeLayout)
	}
	view, err := journal.Open(fsys)
	if err != nil {
		return nil, err
	}
	segments := view.Segments()
	if len(segments) < 2 {
		return plan, nil
	}
	active := segments[len(segments)-1]
	var current PrunedSegment
	var tree *Tree
	// A segment is whole once the chain has been followed into the next.
	reach := func(segment uint64) {
		if current.First != segment && current.First != 0 {
			current.Tree = &Tree{tree.First, tree.Size, slices.Clone(tree.Subtrees)}
			plan.Segments = append(plan.Segments, current)
			current = PrunedSegment{}
		}
		current.First = segment
	}
	read := 0
	for e, err := range scan(ctx, view.Read(journal.Mark{}), nil) {
		if err == nil && e.Line.First {
			if tree != nil {
				return nil, errPrunedMeanwhile
			}
			// This also keeps the record of a new prune from hiding that segments are missing.
			tree, err = TreeBefore(ctx, fsys, e)
		}
		if err != nil {
			return nil, err
		}
		reach(e.Line.Mark.Segment)
		if current.First >= active {
			return plan, nil
		}
		if cutoff.keeps(e) {
			plan.StoppedAt = e
			return plan, nil
		}
		tree.Append(e, nil)
		current.Last, current.Newest = e.Line.Mark.Head, max(current.Newest, e.Time)
		read++
		progress(read)
	}
	reach(active) // which is empty
	return plan, nil
}

// startOf returns the head before an entry.
func startOf(e *Entry) journal.Head { return journal.Head{Seq: e.Line.Mark.Seq - 1, Hash: e.Line.Prev} }

// vouchesFor reports whether e records a prune that lets the journal start after start.
func (e *Entry) vouchesFor(start journal.Head) bool {
	return e.Type == TypePrune && slices.ContainsFunc(e.Prune.Segments, func(s PrunedSegment) bool { return s.Last == start })
}

func unaccounted(start journal.Head) string {
	return fmt.Sprintf("the entries up to %d are missing, and no prune accounts for them", start.Seq)
}

// Prune records a plan and then carries it out, oldest segment first, so that
// at any moment the journal starts where a recorded prune says it may.
// No cap stops it. It returns the number of loose files removed.
func (r *Recorder) Prune(ctx context.Context, plan *Pruned, caller receipt.Caller) (looseFiles int, err error) {
	if len(plan.Segments) == 0 {
		return 0, nil
	}
	err = r.update(ctx, uncapped, func(t *turn) error {
		return t.append(&Entry{Type: TypePrune, Call: Call{Caller: caller, Via: "cli"}, Prune: plan})
	})
	if err != nil {
		return 0, fmt.Errorf("nothing is pruned, because the prune cannot be recorded in %s: %w", r.loose.dir, err)
	}
	for _, segment := range plan.Segments {
		// A turn for each, so that servers get theirs in between.
		err := r.journal.Update(ctx, func(tx *journal.Tx) error {
			removed, err := r.removeSegment(tx, segment)
			looseFiles += removed
			return err
		})
		if err != nil {
			return looseFiles, fmt.Errorf("the prune stopped at entry %d, and can be run again: %w", segment.First, err)
		}
	}
	return looseFiles, nil
}

// removeSegment removes the loose files first: without their entries they would be strays.
func (r *Recorder) removeSegment(tx *journal.Tx, segment PrunedSegment) (looseFiles int, err error) {
	view, err := tx.View()
	if err != nil {
		return 0, err
	}
	if left := view.Segments(); len(left) == 0 || left[0] > segment.First {
		return 0, nil // another prune was quicker
	}
	if err := tx.Invalidate(); err != nil {
		return 0, err
	}
	reader := view.Read(journal.Mark{Segment: segment.First})
	defer reader.Close()
	for done := false; !done; {
		batch := sweep{thorough: true}
		for !done && !batch.full() {
			record, err := reader.Next()
			if errors.Is(err, io.EOF) || err == nil && record.Mark.Segment != segment.First {
				err = errors.New("the journal has changed since it was checked")
			}
			if err != nil {
				return looseFiles, err
			}
			batch.add(record.Entry)
			done = record.Mark.Head == segment.Last
		}
		removed, err := batch.remove(r.loose)
		looseFiles += int(removed.files)
		if err != nil {
			return looseFiles, err
		}
	}
	return looseFiles, tx.Remove(segment.First)
}
