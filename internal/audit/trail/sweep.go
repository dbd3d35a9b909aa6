package trail

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// An unlink can wait on the device, as where freed blocks are discarded, and
// the lock is held meanwhile. So several run at once, in shares of a few files.
const (
	sweepers   = 8
	sweepShare = 32
)

// sweep is a batch of the journal's receipts whose loose files are to go.
type sweep struct {
	receipts []storedReceipt
	expected totals // if every file is there, as it was written
	read     int    // bytes of entries
	// thorough makes a file that differs or cannot be read an error. A prune must not
	// remove the entry that shows it up; an eviction must not stop a server over it.
	thorough bool
}

func (s *sweep) add(entry []byte) {
	s.read += len(entry)
	for _, r := range receiptsOf(entry) {
		s.receipts = append(s.receipts, storedReceipt{r.id, slices.Clone(r.text)})
		s.expected = s.expected.plus(r.looseSize())
	}
}

func (s *sweep) full() bool { return s.read >= batchBytes }

// remove leaves a file that says something else: the journal does not hold what is in it.
func (s *sweep) remove(loose looseWriter) (totals, error) {
	var files, bytes atomic.Int64
	removeAll := func(share []storedReceipt) error {
		for _, r := range share {
			state, size, err := loose.compare(r.id, r.text)
			if s.thorough && state == copyDiffers {
				return cmp.Or(err, fmt.Errorf("%s differs from the journal's receipt; move it out of the folder, and keep it as evidence", looseName(r.id)))
			}
			if state == copySame || state == copyCut {
				if err := loose.disk.Remove(loose.path(r.id)); err != nil {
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
	return totals{files.Load(), bytes.Load()}, err
}
