package report

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Build verifies the trails and sums up the calls that the picker picks, in one
// pass, so that the verdict is on the very entries that are counted. A second pass
// lists the latest calls, up to limit, and replays those. Unless signed is nil, each
// trail must extend it.
func Build(ctx context.Context, picker *filter.Picker, trails []filter.Trail, signed *proof.Signed, limit int, progress func(seq uint64)) (*Page, error) {
	b := &builder{picker: picker, limit: limit, progress: progress}
	b.page.Conditions, b.page.Signed = conditionsOf(picker.Selection), signed
	for _, t := range trails {
		verdict := proof.Read(ctx, t.FS, signed, func(e *trail.Entry) error {
			progress(e.Line.Mark.Seq)
			b.visit(t, e)
			return nil
		})
		b.page.Trails = append(b.page.Trails, Checked{t, verdict})
	}
	b.keepLatest()
	for _, t := range trails {
		if err := b.list(ctx, t); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(b.page.Calls, func(x, y *Call) int { return newestFirst(x.Ref, y.Ref) })
	page := b.finish(picker.Selection.Missed)
	for _, row := range page.Misses.Rows[:min(len(page.Misses.Rows), maxRetries)] {
		row.Detail.retry(ctx, picker.Images())
	}
	return page, ctx.Err()
}

type builder struct {
	counter
	picker   *filter.Picker
	limit    int
	progress func(seq uint64)
	latest   []candidate
	cards    shown.Cards
}

// A candidate is a call that may be among the latest. Its head has the hash by which it is known again.
type candidate struct {
	Ref
	head journal.Head
}

func (b *builder) visit(t filter.Trail, e *trail.Entry) {
	if !isCall(e) {
		return
	}
	picked, err := b.picker.Pick(e)
	if err != nil {
		b.page.Unjudged.Add(t, e, err)
	}
	if picked == nil {
		return
	}
	gone, err := picked.Stale()
	if err != nil && len(gone) == 0 {
		b.page.StaleUnknown.Add(t, e, err)
	}
	ref := b.add(t.Name, e, filter.MissOf(e), gone, func(d entry.Disclosure) string {
		if e.Type != trail.TypeImport {
			return d.Path
		}
		o, _ := b.picker.Images().Object(&e.Call, d) // without its image, it has no path
		return document.Describe(o).Path
	})
	b.latest = append(b.latest, candidate{ref, e.Line.Mark.Head})
	if len(b.latest) > 2*b.limit {
		b.keepLatest()
	}
}

func newestFirst(x, y Ref) int { return cmp.Or(y.At.Compare(x.At), cmp.Compare(y.Number, x.Number)) }

func (b *builder) keepLatest() {
	slices.SortFunc(b.latest, func(x, y candidate) int { return newestFirst(x.Ref, y.Ref) })
	b.latest = b.latest[:min(len(b.latest), b.limit)]
}

// list reads one trail's share of the latest calls again.
func (b *builder) list(ctx context.Context, t filter.Trail) error {
	wanted := map[journal.Head]Ref{}
	for _, c := range b.latest {
		if c.Trail == t.Name {
			wanted[c.head] = c.Ref
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	errAllListed := errors.New("all are listed")
	verdict := trail.Read(ctx, t.FS, func(e *trail.Entry) error {
		b.progress(e.Line.Mark.Seq)
		ref, isWanted := wanted[e.Line.Mark.Head]
		if !isWanted {
			return nil
		}
		if err := b.listCall(ctx, ref, e); err != nil {
			return err
		}
		if delete(wanted, e.Line.Mark.Head); len(wanted) == 0 {
			return errAllListed
		}
		return nil
	})
	if len(wanted) > 0 {
		return cmp.Or(verdict.Unfinished(), errors.New(t.Label("the trail was pruned or changed while the report was made; make it again")))
	}
	return nil
}

func (b *builder) listCall(ctx context.Context, ref Ref, e *trail.Entry) error {
	results, err := replay.Entry(ctx, b.picker.Images(), e)
	if err != nil {
		return err
	}
	gone, _ := b.picker.Stale(e) // its error was counted in the first pass
	call := b.page.list(ref, e, b.cards.Passages(b.picker.Images(), &e.Call), gone)
	e.SQL, call.AnswerWithdrawn = shown.Answer(b.picker.Images(), &e.Call)
	b.page.addTotal(call, e, shown.Tables(&e.Call, b.cards.Of(b.picker.Images(), &e.Call)))
	call.Miss, call.Replay = labelled(filter.MissOf(e)), replay.Weakest(results)
	call.Replay.ID, call.Replay.Reason = "", ""
	b.page.Replayed.Add(call.Replay)
	return nil
}
