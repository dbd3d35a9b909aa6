package recorder

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// An unlink can wait on the device, as where freed blocks are discarded, and
// the lock is held meanwhile. So several run at once, in shares of a few files.
const (
	sweepers   = 8
	sweepShare = 32
	sweepBytes = 1 << 20 // of the entries in one sweep
)

// sweep is a batch of the journal's receipts whose loose files are to go.
type sweep struct {
	receipts []loose.Receipt
	expected loose.Totals // if every file is there, as it was written
	read     int          // bytes of entries
	// thorough makes a file that differs or cannot be read an error. A prune must not
	// remove the entry that shows it up; an eviction must not stop a server over it.
	thorough bool
}

func (s *sweep) add(text []byte) {
	s.read += len(text)
	for _, r := range trail.ReceiptsIn(text) {
		s.receipts = append(s.receipts, loose.Receipt{ID: r.ID, Text: slices.Clone(r.Text)})
		s.expected = s.expected.Plus(r.Size())
	}
}

func (s *sweep) full() bool { return s.read >= sweepBytes }

// remove leaves a file that says something else: the journal does not hold what is in it.
func (s *sweep) remove(folder looseWriter) (loose.Totals, error) {
	var files, bytes atomic.Int64
	removeAll := func(share []loose.Receipt) error {
		for _, r := range share {
			state, size, err := folder.Compare(r.ID, r.Text)
			if s.thorough && state == loose.Differs {
				return cmp.Or(err, fmt.Errorf("%s differs from the journal's receipt; move it out of the folder, and keep it as evidence", loose.Name(r.ID)))
			}
			if state == loose.Same || state == loose.Cut {
				if err := folder.disk.Remove(folder.path(r.ID)); err != nil {
					return err
				}
				files.Add(1)
				bytes.Add(size)
			}
		}
		return nil
	}
	var group errgroup.Group
	group.SetLimit(sweepers - 1)
	own := s.receipts[:min(len(s.receipts), sweepShare)]
	for share := range slices.Chunk(s.receipts[len(own):], sweepShare) {
		group.Go(func() error { return removeAll(share) })
	}
	err := cmp.Or(removeAll(own), group.Wait())
	return loose.Totals{Files: files.Load(), Bytes: bytes.Load()}, err
}
