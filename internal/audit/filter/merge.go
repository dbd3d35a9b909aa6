package filter

import (
	"cmp"
	"context"
	"io/fs"
	"iter"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// A Trail is one audit folder.
type Trail struct {
	// Name tells it from the others. It is empty if there are none.
	Name string
	FS   fs.FS
}

// Label puts the trail's name, if it has one, before a message.
func (t Trail) Label(message string) string {
	if t.Name == "" {
		return message
	}
	return t.Name + ": " + message
}

// Merge reads the trails as one, by time, and returns the verdict on each. Each
// keeps its own order, even where its clock went back, and of two entries of one
// time the earlier trail's is first. An error from visit ends every reading.
func Merge(ctx context.Context, trails []Trail, visit func(Trail, *trail.Entry) error) []*trail.Verdict {
	if len(trails) == 1 {
		return []*trail.Verdict{trail.Read(ctx, trails[0].FS, func(e *trail.Entry) error { return visit(trails[0], e) })}
	}
	verdicts, heads := make([]*trail.Verdict, len(trails)), make([]*trail.Entry, len(trails))
	nexts := make([]func() (*trail.Entry, bool), len(trails))
	var failure error
	for i, t := range trails {
		next, stop := iter.Pull(func(yield func(*trail.Entry) bool) {
			verdicts[i] = trail.Read(ctx, t.FS, func(e *trail.Entry) error {
				if !yield(e) {
					return cmp.Or(failure, context.Canceled)
				}
				return nil
			})
		})
		defer stop() // which fills in the verdict of a trail that was not read to its end
		nexts[i] = next
		heads[i], _ = next()
	}
	for first := earliest(heads); first >= 0; first = earliest(heads) {
		if failure = visit(trails[first], heads[first]); failure != nil {
			break
		}
		heads[first], _ = nexts[first]()
	}
	return verdicts
}

// earliest returns -1 if all are nil.
func earliest(entries []*trail.Entry) int {
	first := -1
	for i, e := range entries {
		// Times have one width and one zone, so they sort as text.
		if e != nil && (first < 0 || e.Time < entries[first].Time) {
			first = i
		}
	}
	return first
}

// Each is [Merge] for the entries that the picker picks. It adds those that it
// cannot judge to unjudged, and calls progress with the others that it passes over.
func (p *Picker) Each(ctx context.Context, trails []Trail, unjudged *Unjudged, progress func(seq uint64), visit func(Trail, *Picked) error) []*trail.Verdict {
	return Merge(ctx, trails, func(t Trail, e *trail.Entry) error {
		picked, err := p.Pick(e)
		if err != nil {
			unjudged.Add(t, e, err)
		}
		if picked == nil {
			progress(e.Line.Mark.Seq)
			return nil
		}
		return visit(t, picked)
	})
}
