package recorder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// A Cutoff says from where a prune keeps everything: from the entry with the
// number Seq or, if that is 0, from the first one dated Time or later.
type Cutoff struct {
	Time time.Time
	Seq  uint64
}

func (c Cutoff) keeps(e *trail.Entry) bool {
	if c.Seq > 0 {
		return e.Line.Mark.Seq >= c.Seq
	}
	return !e.At().Before(c.Time)
}

// A Plan is what a prune would remove.
type Plan struct {
	trail.Pruned
	// StoppedAt is the entry that kept the plan from taking the next sealed segment.
	StoppedAt *trail.Entry `json:"-"`

	losses []trail.Loss // which the record of the prune carries on
}

// PlanPrune lists the oldest sealed segments whose entries are all before the
// cutoff. There is a plan only for a valid trail: damage and losses are evidence,
// and a prune must not remove it.
func PlanPrune(ctx context.Context, fsys fs.FS, cutoff Cutoff, progress func(seq uint64)) (*Plan, *trail.Verdict) {
	for {
		p := &planner{cutoff: cutoff, fsys: fsys, active: activeSegment(fsys)}
		p.plan.BeforeSeq, p.plan.Segments = cutoff.Seq, []trail.PrunedSegment{}
		if cutoff.Seq == 0 {
			p.plan.Before = trail.FormatTime(cutoff.Time)
		}
		verdict := trail.Read(ctx, fsys, func(e *trail.Entry) error {
			progress(e.Line.Mark.Seq)
			return p.add(ctx, e)
		})
		if errors.Is(verdict.Unfinished(), trail.ErrPrunedMeanwhile) {
			continue
		}
		if !verdict.Valid {
			return nil, verdict
		}
		if !p.done && p.current.Last == verdict.Head { // the active segment is empty
			p.reach(p.active)
		}
		p.plan.losses = verdict.Losses
		return &p.plan, verdict
	}
}

// activeSegment must be asked before the reading starts: then all earlier segments
// are read whole. It is 0, which keeps them all, if the reading will fail anyway.
func activeSegment(fsys fs.FS) uint64 {
	view, err := journal.Open(fsys)
	if err != nil {
		return 0
	}
	return slices.Max(append(view.Segments(), 0))
}

type planner struct {
	cutoff  Cutoff
	fsys    fs.FS
	plan    Plan
	active  uint64 // the segment that stays
	current trail.PrunedSegment
	tree    *trail.Tree
	done    bool
}

func (p *planner) add(ctx context.Context, e *trail.Entry) (err error) {
	if e.Line.First {
		if p.tree != nil {
			return trail.ErrPrunedMeanwhile
		}
		if p.tree, err = trail.TreeBefore(ctx, p.fsys, e); err != nil {
			return err
		}
	}
	if p.done || !e.InJournal() {
		return nil
	}
	p.reach(e.Line.Mark.Segment)
	switch {
	case p.current.First >= p.active:
		p.done = true
	case p.cutoff.keeps(e):
		p.done, p.plan.StoppedAt = true, e
	default:
		p.tree.Append(e, nil)
		p.current.Last, p.current.Newest = e.Line.Mark.Head, max(p.current.Newest, e.Time)
	}
	return nil
}

// reach adds the current segment to the plan, once the chain has been followed into the next.
func (p *planner) reach(segment uint64) {
	if p.current.First != segment && p.current.First != 0 {
		p.current.Tree = &trail.Tree{First: p.tree.First, Size: p.tree.Size, Subtrees: slices.Clone(p.tree.Subtrees)}
		p.plan.Segments = append(p.plan.Segments, p.current)
		p.current = trail.PrunedSegment{}
	}
	p.current.First = segment
}

// Prune records a plan and then carries it out, oldest segment first, so that
// at any moment the journal starts where a recorded prune says it may.
// No cap stops it. It returns the number of loose files removed.
func (r *Recorder) Prune(ctx context.Context, plan *Plan, caller receipt.Caller) (looseFiles int, err error) {
	if len(plan.Segments) == 0 {
		return 0, nil
	}
	err = r.update(ctx, uncapped, func(t *turn) error {
		return t.append(&trail.Entry{Type: trail.TypePrune, Call: entry.Call{Caller: caller, Via: "cli"}, Prune: &plan.Pruned, Losses: plan.losses})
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
func (r *Recorder) removeSegment(tx *journal.Tx, segment trail.PrunedSegment) (looseFiles int, err error) {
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
		looseFiles += int(removed.Files)
		if err != nil {
			return looseFiles, err
		}
	}
	return looseFiles, tx.Remove(segment.First)
}
