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
	for _, mark := range slices.Compact([]Mark{tx.saved.tail, tx.w.seen}) {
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
		} else {
			tx.LostOwn = mark.Head
		}
	}
	if tx.stateFile == nil && tx.tail.Seq == 0 && len(tx.Lost) == 0 {
		tx.Lost = []Head{{}}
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
	// A full segment ends as it did whatever came after it, and someone may
	// have expanded it again since it was sealed.
	if tail.Offset >= tx.w.segmentBytes {
		found, err := list(tx.w.dir)
		if n := len(found.segments); err != nil || n == 0 || found.segments[n-1].first != tail.Segment {
			return false
		}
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
	if err := disk.makeFolder(dir.files()); err != nil {
		return err
	}
	view, err := newView(dir)
	if err != nil {
		return err
	}
	tx.tail = Mark{Segment: 1}
	if n := len(view.segments); n > 0 {
		tx.sealed, tx.unended = !view.segments[n-1].plain, view.ending.unended
		if tx.tail, err = view.lastEntry(n - 1); err != nil {
			return err
		}
	}
	if view.TornBytes() > 0 {
		if err := tx.setAside(view.TornBytes()); err != nil {
			return err
		}
	}
	found, err := list(dir)
	if err != nil {
		return err
	}
	tx.bytes = found.bytes
	for _, torn := range found.torn {
		if torn.seq == tx.tail.Seq+1 {
			tx.Torn = append(tx.Torn, torn)
		}
	}
	return nil
}

// lastEntry scans the view's segment i for the place where the chain goes on.
// Damaged lines stay where they are and keep their numbers.
func (v *View) lastEntry(i int) (Mark, error) {
	last := v.segments[i]
	c, err := openSegment(v.fsys, last.first, 0)
	if err != nil {
		return Mark{}, err
	}
	defer closeQuietly(c)
	var in io.Reader = c
	if i == len(v.segments)-1 && last.plain {
		in = io.LimitReader(c, v.ending.kept)
	}
	tail := Mark{Head: Head{Seq: last.first - 1}, Segment: last.first}
	for lines := newLineReader(in); ; {
		text, size, err := lines.next()
		if isDiskError(err) {
			return Mark{}, err
		}
		if err != nil && !errors.Is(err, errFrame) && !errors.Is(err, errUnterminated) {
			break // at the end, or at damage to a sealed segment, which verifying reports
		}
		tail.Offset += size
		if parsed, err := parseLine(text); err == nil && parsed.Seq >= last.first {
			tail.Head = parsed.Head
		} else {
			tail.Seq++
		}
	}
	if !last.plain {
		tail.Seq = max(tail.Seq, last.first) // so that the next segment's name is new
	}
	if tail.Hash == (Hash{}) && i > 0 {
		before, err := v.lastEntry(i - 1)
		tail.Hash = before.Hash
		return tail, err
	}
	return tail, nil
}

// setAside moves the size bytes after the tail into a file of its own. That file
// is named for the next entry, so until one is appended every survey finds it
// and asks for the recovery to be recorded.
func (tx *Tx) setAside(size int64) error {
	dir, disk := tx.w.dir, tx.w.disk
	path := dir.path(tx.tail.Segment, plainSuffix)
	file, err := openShared(path)
	if err != nil {
		return err
	}
	defer closeQuietly(file)
	torn := func() io.Reader { return io.NewSectionReader(file, tx.tail.Offset, size) }
	sum, err := digest(torn())
	if err != nil {
		return err
	}
	if err := tx.Invalidate(); err != nil {
		return err
	}
	err = disk.publishDurably(dir.path(tx.tail.Seq+1, fmt.Sprintf("-%x.torn", sum[:8])), dir.Path(tempName), func(out io.Writer) error {
		_, err := io.Copy(out, torn())
		return err
	})
	if err != nil {
		return err
	}
	return disk.truncate(path, tx.tail.Offset)
}
