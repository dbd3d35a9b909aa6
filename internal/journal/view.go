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
	end      int64 // of the last whole line, if the last segment is plain
	// TornBytes counts what follows the last whole line: an interrupted
	// write, which the next writer sets aside.
	TornBytes int64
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
	if errors.Is(err, fs.ErrNotExist) {
		last.plain = false
		return v, nil
	}
	if err != nil {
		return nil, err
	}
	defer closeQuietly(file)
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if v.end, err = lineStart(file, size); err != nil {
		return nil, err
	}
	v.TornBytes = size - v.end
	// An interrupted write leaves the start of a line. A whole line with
	// another byte for its newline was changed, and is left for the reader to report.
	if 0 < v.TornBytes && v.TornBytes <= int64(maxLineBytes) {
		text := make([]byte, v.TornBytes)
		if _, err := file.ReadAt(text, v.end); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		text[len(text)-1] = '\n'
		if _, err := parseLine(text); err == nil {
			v.end, v.TornBytes = size, 0
		}
	}
	return v, nil
}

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
