package report

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// MaxTrails bounds the trails that one command reads.
const MaxTrails = 200

// A Trail is one audit folder.
type Trail struct {
	// Name tells it from the others. It is empty if there are none.
	Name string
	FS   fs.FS
	// Signed, if set, is a checkpoint that a report requires the trail to extend, and Key its signer's.
	Signed *proof.Checkpoint
	Key    *proof.Verifier
}

func (t Trail) verify(ctx context.Context, visit func(*trail.Entry) error) (*trail.Report, error) {
	if t.Signed != nil {
		return proof.Verify(ctx, t.FS, nil, t.Signed, t.Key, visit)
	}
	return trail.VerifyEach(ctx, t.FS, nil, visit)
}

// Wrap puts the trail's name, if it has one, before an error.
func (t Trail) Wrap(err error) error {
	if t.Name == "" || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", t.Name, err)
}

// Listed is what a trail's stream gave: an entry, or an error as from [trail.Entries].
type Listed struct {
	Trail Trail
	Entry *trail.Entry
	Err   error
}

// Merge streams the trails as one, by time. Each keeps its own order, even where
// its clock went back, and of two entries of one time the earlier trail's is first.
func Merge(ctx context.Context, trails ...Trail) iter.Seq[Listed] {
	type head struct {
		Listed
		next func() (*trail.Entry, error, bool)
	}
	return func(yield func(Listed) bool) {
		var heads []*head
		advance := func(h *head) {
			var more bool
			if h.Entry, h.Err, more = h.next(); !more {
				heads = slices.DeleteFunc(heads, func(other *head) bool { return other == h })
			}
		}
		for _, t := range trails {
			next, stop := iter.Pull2(trail.Entries(ctx, t.FS))
			defer stop()
			heads = append(heads, &head{Listed{Trail: t}, next})
			advance(heads[len(heads)-1])
		}
		for len(heads) > 0 {
			first := heads[0]
			for _, h := range heads[1:] {
				// Times have one width and one zone, so they sort as text.
				if first.Err == nil && (h.Err != nil || h.Entry.Time < first.Entry.Time) {
					first = h
				}
			}
			if !yield(first.Listed) {
				return
			}
			advance(first)
		}
	}
}
