package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Build verifies the trails and sums up the calls that the picker picks, in one
// pass, so that the verdict is on the very entries that are counted. It lists
// the latest calls, up to limit, and replays those. It calls progress with the
// number of entries read.
func Build(ctx context.Context, picker *Picker, trails []Trail, limit int, progress func(int)) (*Page, error) {
	b := &builder{picker: picker, limit: limit}
	b.page.Conditions = picker.selection.conditions()
	read := 0
	for _, t := range trails {
		verdict, err := t.verify(ctx, func(e *trail.Entry) error {
			read++
			progress(read)
			b.visit(ctx, t, e)
			return nil
		})
		if err != nil {
			return nil, t.Wrap(err)
		}
		b.page.Trails = append(b.page.Trails, Checked{t, verdict})
	}
	page := b.finish()
	for _, row := range page.Changed.Rows {
		picker.shelf.Next()
		now, err := picker.document(row.Detail.place)
		if err != nil {
			return nil, err
		}
		row.Detail.compare(now)
	}
	return page, b.list(ctx)
}

type builder struct {
	counter
	picker *Picker
	limit  int
	latest []candidate
}

// A candidate is a call that may be among the latest.
type candidate struct {
	ref   Ref
	order int
	*Picked
}

func (b *builder) visit(ctx context.Context, t Trail, e *trail.Entry) {
	if !isCall(e) {
		return
	}
	picked, err := b.picker.Pick(ctx, e)
	if err != nil {
		b.page.Unjudged.Add(t, e, err)
	}
	if picked == nil {
		return
	}
	miss, err := picked.Miss()
	if err != nil && !miss.Any() {
		b.page.MissUnknown.Add(t, e, err)
	}
	gone, err := picked.Stale()
	if err != nil && len(gone) == 0 {
		b.page.StaleUnknown.Add(t, e, err)
	}
	ref := b.add(t.Name, e, miss, gone, func(d trail.Disclosure) string {
		if e.Type != trail.TypeImport {
			return d.Path
		}
		o, _ := b.picker.shelf.Object(e, d) // without its image, it has no path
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
		served, err := b.picker.shelf.Show(ctx, c.Entry)
		if err != nil {
			return err
		}
		// Their errors were counted when they were first asked.
		miss, _ := c.Miss()
		gone, _ := c.Stale()
		call := callOf(c.ref, c.Entry, served.Passages, gone, &room)
		call.Miss = miss.labelled()
		call.setReplay(served.Replay)
		b.page.Calls = append(b.page.Calls, call)
	}
	return nil
}
