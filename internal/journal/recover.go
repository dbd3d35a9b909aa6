package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// findTail learns where the journal ends, and what it has lost.
func (tx *Tx) findTail() error {
	tx.Note = tx.saved.note
	if tx.Current = tx.resume(); !tx.Current {
		if err := tx.survey(); err != nil {
			return err
		}
	}
	for _, mark := range slices.Compact([]Mark{tx.w.seen, tx.saved.tail}) {
		if mark.Seq == 0 || mark == tx.tail {
			continue
		}
		held, err := tx.w.dir.holds(mark)
		if err != nil {
			return err
		}
		if held {
			continue
		}
		tx.Lost = append(tx.Lost, mark.Head)
		if mark == tx.saved.tail {
			tx.Note = nil
		}
	}
	return nil
}

// resume is the usual way in: one read shows that the active segment ends
// just as the last writer left it. Whatever else it finds is for survey.
func (tx *Tx) resume() bool {
	tail := tx.saved.tail
	if tx.saved.stale || tail.Seq == 0 {
		return false
	}
	file, err := tx.w.disk.open(tx.w.dir.path(tail.Segment, plainSuffix), os.O_RDWR|os.O_APPEND)
	if err != nil {
		return false
	}
	var end [trailerBytes + 1]byte
	n, err := file.ReadAt(end[:], tail.Offset-int64(trailerBytes))
	if !errors.Is(err, io.EOF) || !bytes.Equal(end[:n], appendTrailer(nil, tail.Hash)) {
		closeQuietly(file)
		return false
	}
	tx.active, tx.tail, tx.bytes = file, tail, tx.saved.bytes
	return true
}

// survey finds the tail from the files alone.
func (tx *Tx) survey() error {
	dir, disk := tx.w.dir, tx.w.disk
	if err := disk.mkdirAll(dir.files()); err != nil {
		return err
	}
	found, err := dir.list()
	if err != nil {
		return err
	}
	tx.tail = Mark{Segment: 1}
	if n := len(found.segments); n > 0 {
		tx.sealed = !found.segments[n-1].plain
		if tx.tail, err = dir.lastEntry(found.segments); err != nil {
			return err
		}
		if !tx.sealed {
			if err := tx.setAside(); err != nil {
				return err
			}
		}
		if found, err = dir.list(); err != nil {
			return err
		}
	}
	tx.bytes = found.bytes
	for _, torn := range found.torn {
		if torn.seq == tx.tail.Seq+1 {
			tx.Torn = append(tx.Torn, torn)
		}
	}
	return nil
}

// lastEntry scans the last of segments for the place where the chain goes on.
// Damaged lines stay where they are and keep their numbers.
func (f folder) lastEntry(segments []segment) (Mark, error) {
	last, earlier := segments[len(segments)-1], segments[:len(segments)-1]
	c, err := f.openSegment(last.first, 0)
	if err != nil {
		return Mark{}, err
	}
	defer closeQuietly(c)
	tail := Mark{Head: Head{Seq: last.first - 1}, Segment: last.first}
	whole := tail
	for lines := newLineReader(c); ; {
		text, size, err := lines.next()
		if errors.Is(err, io.EOF) || errors.Is(err, errUnterminated) {
			break
		}
		if isDiskError(err) {
			return Mark{}, err
		}
		if err != nil && !errors.Is(err, errFrame) {
			break // a damaged sealed segment; verifying reports it
		}
		whole = tail
		tail.Offset += size
		if parsed, err := parseLine(text); err == nil && parsed.Seq >= last.first {
			tail.Head = parsed.Head
		} else {
			tail.Seq++
		}
		// JSON has no zero bytes. In the last line they are pages that a power
		// cut kept from the disk, so it is torn although it has its newline.
		if bytes.IndexByte(text, 0) < 0 {
			whole = tail
		}
	}
	if !last.plain {
		whole.Seq = max(whole.Seq, last.first) // so that the next segment's name is new
	}
	if whole.Hash == (Hash{}) && len(earlier) > 0 {
		before, err := f.lastEntry(earlier)
		whole.Hash = before.Hash
		return whole, err
	}
	return whole, nil
}

// setAside moves whatever follows the tail into a file of its own. That file
// is named for the next entry, so until one is appended every survey finds it
// and asks for the recovery to be recorded.
func (tx *Tx) setAside() error {
	dir, disk := tx.w.dir, tx.w.disk
	path := dir.path(tx.tail.Segment, plainSuffix)
	file, err := openRegular(path)
	if err != nil {
		return err
	}
	defer closeQuietly(file)
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size == tx.tail.Offset {
		return err
	}
	torn := func() io.Reader { return io.NewSectionReader(file, tx.tail.Offset, size-tx.tail.Offset) }
	sum, err := digest(torn())
	if err != nil {
		return err
	}
	if err := tx.Invalidate(); err != nil {
		return err
	}
	err = disk.publishDurably(dir.path(tx.tail.Seq+1, fmt.Sprintf("-%x.torn", sum[:8])), dir.temp(), func(out io.Writer) error {
		_, err := io.Copy(out, torn())
		return err
	})
	if err != nil {
		return err
	}
	return disk.truncate(path, tx.tail.Offset)
}
