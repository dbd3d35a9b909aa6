package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
)

// Place is where a line stands.
type Place struct {
	Seq  uint64 // the entry that is, or should be, there
	File string // within the audit folder
	Line int    // from 1; 0 for the file as a whole
}

func (p Place) String() string {
	switch {
	case p.Seq == 0:
		return p.File
	case p.File == "":
		return fmt.Sprintf("entry %d", p.Seq)
	case p.Line == 0:
		return fmt.Sprintf("entry %d (%s)", p.Seq, p.File)
	}
	return fmt.Sprintf("entry %d (%s, line %d)", p.Seq, p.File, p.Line)
}

// Damage is a place where the journal is not as it was written.
type Damage struct {
	Place
	Reason string
	// Gap is set if all that is amiss is that entries are missing between two segments.
	Gap *Gap
}

// A Gap is the entries that follow After, up to and including Last.
type Gap struct{ After, Last Head }

func (d *Damage) Error() string { return d.String() + ": " + d.Reason }

// Record is a line that matches its hash.
type Record struct {
	Place Place
	Mark  Mark   // just after it
	Prev  Hash   // of the entry before it
	Text  []byte // the line without its newline, valid until the next call of Next
	Entry []byte // the part of Text that is the entry
	// First marks a record with nothing before it: the journal's first, or
	// the first to be left when segments are pruned during the reading.
	First bool
}

// Keep gives the record its own copy of its text.
func (r *Record) Keep() {
	r.Text = bytes.Clone(r.Text)
	end := len(r.Text) + len("\n") - trailerBytes
	r.Entry = r.Text[end-len(r.Entry) : end : end]
}

// ParseRecord reads a line, without its newline, away from its journal.
func ParseRecord(text []byte) (*Record, error) {
	l, err := parseLine(append(text[:len(text):len(text)], '\n'))
	if err != nil {
		return nil, err
	}
	return &Record{Place: Place{Seq: l.Seq}, Mark: Mark{Head: l.Head}, Prev: l.prev, Text: l.text, Entry: l.entry}, nil
}

// Reader streams the entries that a journal held when it was opened, checking
// the chain. Writers may append, seal and prune meanwhile.
type Reader struct {
	view    *View
	pending []segment
	content *content
	lines   *lineReader
	place   Place
	at      Mark
	link    link
	held    *Record // follows the Damage just returned
}

// link is what is known of the entry before the next.
type link int

const (
	linkNone    link = iota // there is none to be read
	linkKnown               // it is at.Head
	linkDamaged             // it was reported, so the next starts afresh
)

// Read streams the entries after from, or what a prune has left of them.
// A Mark with only its Segment set is that segment's start; the zero Mark is
// the journal's. Line numbers in from's own segment count from there.
func (v *View) Read(from Mark) *Reader {
	r := &Reader{view: v}
	r.skipTo(from.Segment)
	if from.Offset > 0 && len(r.pending) > 0 && r.pending[0].first == from.Segment {
		r.at, r.link = from, linkKnown
	}
	return r
}

func (r *Reader) skipTo(first uint64) {
	r.pending = slices.DeleteFunc(slices.Clone(r.view.segments), func(s segment) bool { return s.first < first })
}

// Next returns the next record, or io.EOF. After a *[Damage] it can be called
// again, and goes on with what can still be read; other errors are final.
func (r *Reader) Next() (*Record, error) {
	if record := r.held; record != nil {
		r.held = nil
		return record, nil
	}
	for {
		if r.content == nil {
			if err := r.openNext(); err != nil {
				return nil, err
			}
			continue
		}
		text, size, err := r.lines.next()
		if errors.Is(err, io.EOF) {
			r.Close()
			if damage := r.checkEmptyEnd(); damage != nil {
				return nil, damage
			}
			continue
		}
		if isDiskError(err) {
			return nil, err
		}
		r.place.Line++
		r.place.Seq = r.at.Seq + 1
		r.at.Offset += size
		var parsed line
		if err == nil {
			parsed, err = parseLine(text)
		} else if !errors.Is(err, errFrame) && !errors.Is(err, errUnterminated) {
			r.Close()
			err = fmt.Errorf("the sealed segment is damaged: %w", err)
		}
		if err != nil {
			r.at.Seq++
			r.link = linkDamaged
			return nil, &Damage{Place: r.place, Reason: err.Error()}
		}
		return r.chain(parsed, r.at.Offset == size)
	}
}

// checkEmptyEnd finds a gap before a last segment that has no line to show it.
func (r *Reader) checkEmptyEnd() *Damage {
	due := r.at.Seq + 1
	if len(r.pending) > 0 || r.at.Offset > 0 || r.link != linkKnown || r.at.Segment <= due {
		return nil
	}
	// The next writer goes on from the last hash that is left, so it will show this very gap.
	gap := &Gap{r.at.Head, Head{r.at.Segment - 1, r.at.Hash}}
	return &Damage{Place{Seq: due, File: r.place.File}, missing(due, gap.Last.Seq), gap}
}

func missing(first, last uint64) string {
	return fmt.Sprintf("entries %d to %d are missing: a segment, or the end of one, is gone", first, last)
}

// chain checks that a line follows the one before it.
func (r *Reader) chain(l line, opensSegment bool) (*Record, error) {
	damage := Damage{Place: r.place}
	isSegmentsOwnFirst := opensSegment && l.Seq == r.at.Segment
	switch due := r.at.Seq + 1; {
	case r.link == linkKnown && l.Seq > due && isSegmentsOwnFirst:
		damage.Reason, damage.Gap = missing(due, l.Seq-1), &Gap{r.at.Head, Head{l.Seq - 1, l.prev}}
	case r.link == linkKnown && l.Seq > due:
		damage.Reason = fmt.Sprintf("found entry %d in its place: entries are missing or out of order", l.Seq)
	case r.link == linkKnown && l.Seq < due:
		damage.Reason = fmt.Sprintf("found entry %d in its place: entries are repeated or out of order", l.Seq)
	case r.link == linkKnown && l.prev != r.at.Hash, l.Seq == 1 && l.prev != Hash{}:
		damage.Reason = "it does not follow from the entry before it: one of the two was rewritten"
	case opensSegment && l.Seq != r.at.Segment:
		damage.Reason = fmt.Sprintf("the segment is named for entry %d but starts with entry %d", r.at.Segment, l.Seq)
	}
	r.at.Head, r.place.Seq = l.Head, l.Seq
	record := &Record{Place: r.place, Mark: r.at, Prev: l.prev, Text: l.text, Entry: l.entry, First: r.link == linkNone}
	r.link = linkKnown
	if damage.Reason != "" {
		r.held = record
		return nil, new(damage)
	}
	return record, nil
}

func (r *Reader) openNext() error {
	if len(r.pending) == 0 {
		return io.EOF
	}
	next, fsys := r.pending[0], r.view.fsys
	r.pending = r.pending[1:]
	if r.at.Segment != next.first {
		r.at.Segment, r.at.Offset = next.first, 0
	}
	if r.link != linkKnown {
		r.at.Seq = next.first - 1
	}
	c, err := openSegment(fsys, next.first, r.at.Offset)
	if errors.Is(err, fs.ErrNotExist) {
		return r.overtaken(next.first)
	}
	if errors.Is(err, errNotRegular) {
		r.link = linkDamaged
		return &Damage{Place: Place{Seq: next.first}, Reason: err.Error()}
	}
	if err != nil {
		return err
	}
	var in io.Reader = c
	if len(r.pending) == 0 && next.plain {
		in = io.LimitReader(c, r.view.ending.kept-r.at.Offset)
	}
	r.content, r.lines = c, newLineReader(in)
	r.place = Place{Seq: next.first, File: c.name}
	if next.plain && next.sealed {
		// Only one form is read, so the other must not tell another story.
		err := sameContent(fsys, nameOf(next.first, plainSuffix), nameOf(next.first, sealedSuffix))
		if err != nil && !isDiskError(err) {
			return &Damage{Place: r.place, Reason: "the segment's sealed form differs from it"}
		}
	}
	return nil
}

// overtaken deals with a segment that has gone since the view was taken.
// After a prune the reading starts over from what is left, in a view new
// enough to hold the prune's own record.
func (r *Reader) overtaken(first uint64) error {
	view, err := newView(r.view.fsys)
	if err != nil {
		return err
	}
	if len(view.segments) == 0 || view.segments[0].first <= first {
		r.link = linkDamaged
		return &Damage{Place: Place{Seq: first, File: nameOf(first, plainSuffix)}, Reason: "the segment is gone"}
	}
	r.view, r.link = view, linkNone
	r.skipTo(first)
	return nil
}

// Close releases the segment that is being read.
func (r *Reader) Close() {
	if r.content != nil {
		closeQuietly(r.content)
		r.content = nil
	}
}
