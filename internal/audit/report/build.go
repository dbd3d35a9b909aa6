package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Build verifies the trails and sums up the calls that the picker picks, in one
// pass, so that the verdict is on the very entries that are counted. It lists
// the latest calls, up to limit, and replays those. Unless signed is nil, each
// trail must extend it.
func Build(ctx context.Context, picker *filter.Picker, trails []filter.Trail, signed *proof.Signed, limit int, progress func(seq uint64)) (*Page, error) {
	b := &builder{picker: picker, limit: limit}
	b.page.Conditions, b.page.Signed = conditionsOf(picker.Selection), signed
	for _, t := range trails {
		verdict := proof.Read(ctx, t.FS, signed, func(e *trail.Entry) error {
			progress(e.Line.Mark.Seq)
			b.visit(t, e)
			return nil
		})
		b.page.Trails = append(b.page.Trails, Checked{t, verdict})
	}
	page := b.finish()
	for _, row := range page.Changed.Rows {
		picker.Images().Next()
		now, err := picker.PresentBlocks(row.Detail.sample)
		if err != nil {
			return nil, err
		}
		row.Detail.compare(now)
	}
	return page, b.list(ctx)
}

type builder struct {
	counter
	picker *filter.Picker
	limit  int
	latest []candidate
}

// A candidate is a call that may be among the latest.
type candidate struct {
	ref   Ref
	order int
	*filter.Picked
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
	miss := filter.MissOf(e)
	gone, err := picked.Stale()
	if err != nil && len(gone) == 0 {
		b.page.StaleUnknown.Add(t, e, err)
	}
	ref := b.add(t.Name, e, miss, gone, func(d entry.Disclosure) string {
		if e.Type != trail.TypeImport {
			return d.Path
		}
		o, _ := b.picker.Images().Object(&e.Call, d) // without its image, it has no path
		return document.Describe(o).Path
	})
	b.latest = append(b.latest, candidate{ref, b.page.Total, picked})
	if len(b.latest) > 2*b.limit {
		b.keepLatest()
	}
}

func (b *builder) keepLatest() {
	slices.SortFunc(b.latest, func(x, y candidate) int { return cmp.Or(y.ref.At.Compare(x.ref.At), cmp.Compare(y.order, x.order)) })
	b.latest = slices.Delete(b.latest, min(len(b.latest), b.limit), len(b.latest))
}

func (b *builder) list(ctx context.Context) error {
	b.keepLatest()
	room := maxPageTextBytes
	for _, c := range b.latest {
		served, err := replay.Show(ctx, b.picker.Images(), c.Entry)
		if err != nil {
			return err
		}
		gone, _ := c.Stale() // its error was counted when it was first asked
		call := callOf(c.ref, c.Entry, served.Passages, gone, &room)
		call.Miss = labelled(filter.MissOf(c.Entry))
		call.Replay = replay.Weakest(served.Replay)
		call.Replay.Reason = label(call.Replay.Reason, maxLabelBytes)
		b.page.Replayed.Add(call.Replay)
		b.page.Calls = append(b.page.Calls, call)
	}
	return nil
}
