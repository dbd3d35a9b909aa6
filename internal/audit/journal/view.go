package journal

import (
	"errors"
	"io"
	"io/fs"
)

// View is the extent of a journal at one moment.
type View struct {
	dir      folder
	segments []segment
	ending   ending // of the last segment, if that is plain
}

// Open looks at the journal in dir, which need not exist or be writable.
func Open(dir string) (*View, error) {
	defer folder(dir).pauseWriters()()
	return folder(dir).view()
}

// View looks at the journal from within a transaction.
func (tx *Tx) View() (*View, error) { return tx.w.dir.view() }

func (f folder) view() (*View, error) {
	found, err := f.list()
	v := &View{dir: f, segments: found.segments}
	if err != nil || len(v.segments) == 0 {
		return v, err
	}
	last := &v.segments[len(v.segments)-1]
	file, err := openRegular(f.path(last.first, plainSuffix))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNotRegular) { // which a reader reports
		last.plain = false
		return v, nil
	}
	if err != nil {
		return nil, err
	}
	defer closeQuietly(file)
	var synced int64
	if written := f.lastState().tail; written.Segment == last.first {
		synced = written.Offset
	}
	v.ending, err = endingOf(file, synced)
	return v, err
}

// TornBytes is the size of an interrupted write at the journal's end,
// which the next writer sets aside.
func (v *View) TornBytes() int64 { return v.ending.size - v.ending.kept }

// Segments names the segments by their first entries, oldest first.
// All but the last are closed for good.
func (v *View) Segments() []uint64 {
	firsts := make([]uint64, len(v.segments))
	for i, s := range v.segments {
		firsts[i] = s.first
	}
	return firsts
}

// Head checks the last segment that has entries, and names the last of them.
func (v *View) Head() (head Head, err error) {
	for i := len(v.segments) - 1; i >= 0 && head.Seq == 0; i-- {
		r := v.Read(Mark{Segment: v.segments[i].first})
		var record *Record
		for record, err = r.Next(); err == nil; record, err = r.Next() {
			head = record.Mark.Head
		}
		r.Close()
		if !errors.Is(err, io.EOF) {
			return Head{}, err
		}
	}
	return head, nil
}
