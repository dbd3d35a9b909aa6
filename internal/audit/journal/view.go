package journal

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
)

// maxArchivedBytes is above the largest segment that a writer makes.
const maxArchivedBytes = 2 * MaxEntryBytes

// View is the extent of a journal at one moment.
type View struct {
	fsys     fs.FS
	segments []segment
	ending   ending // of the last segment, if that is plain
}

// Open looks at the journal in an audit folder, which need not exist or be
// writable. Only a [Dir] may be written meanwhile.
func Open(fsys fs.FS) (*View, error) {
	defer pauseWriters(fsys)()
	return newView(fsys)
}

// View looks at the journal from within a transaction.
func (tx *Tx) View() (*View, error) { return newView(tx.w.dir) }

func newView(fsys fs.FS) (*View, error) {
	found, err := list(fsys)
	v := &View{fsys: fsys, segments: found.segments}
	if err != nil || len(v.segments) == 0 {
		return v, err
	}
	last := &v.segments[len(v.segments)-1]
	file, err := openContent(fsys, nameOf(last.first, plainSuffix), false)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNotRegular) { // which a reader reports
		last.plain = false
		return v, nil
	}
	if err != nil {
		return nil, err
	}
	defer closeQuietly(file)
	var synced int64
	if written := lastState(fsys).tail; written.Segment == last.first {
		synced = written.Offset
	}
	segment, ok := file.Reader.(randomAccess)
	if !ok { // as in an archive
		data, err := io.ReadAll(io.LimitReader(file, maxArchivedBytes+1))
		if err != nil || len(data) > maxArchivedBytes {
			return nil, cmp.Or(err, errors.New(file.name+" is too large for a segment"))
		}
		segment = bytes.NewReader(data)
	}
	v.ending, err = endingOf(segment, synced)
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
