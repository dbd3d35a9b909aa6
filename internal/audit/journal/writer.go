package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Errors of [Tx.Append].
var (
	ErrFull     = errors.New("the journal is at its size limit")
	ErrTooLarge = fmt.Errorf("a journal entry is at most %d MiB", MaxEntryBytes>>20)
)

// Options are for tests; the zero value is the product's behaviour.
type Options struct {
	SegmentBytes int64         // at which a segment is sealed: 16 MiB
	LockPatience time.Duration // 5 s
	Disk         Disk
}

// Writer appends to the journal in a folder. It is safe for concurrent use,
// and keeps no file open between transactions, so it notices a deleted folder.
type Writer struct {
	dir          Dir
	disk         Disk
	segmentBytes int64
	patience     time.Duration
	lock         *lock

	// The lock guards the rest.
	seen       Mark  // after this writer's last entry
	syncFailed error // see ErrSync
}

// NewWriter does no I/O.
func NewWriter(dir string, options Options) *Writer {
	return &Writer{
		dir:          Dir(dir),
		disk:         options.Disk,
		segmentBytes: cmp.Or(options.SegmentBytes, 16<<20),
		patience:     cmp.Or(options.LockPatience, 5*time.Second),
		lock:         newLock(Dir(dir).Path(lockName)),
	}
}

// Tx is a turn at the journal, with the lock held. After an error from one
// of its methods it is good for nothing more.
type Tx struct {
	// Torn and Lost are what the next entries must record: interrupted writes
	// that were set aside, and heads that the journal no longer holds.
	// The zero Head stands for a deleted journal whose last entry is unknown.
	// Every transaction reports them until one appends.
	Torn []Torn
	Lost []Head
	// LostOwn is the one of Lost that only this writer remembers: its own last
	// entry. Another writer may have recorded that loss long ago.
	LostOwn Head
	// Note is what was last given to Save, or nil if that was to another
	// history. Unless Current, the journal has changed since.
	Note    []byte
	Current bool

	w         *Writer
	stateFile *os.File // nil while there is none
	saved     state
	active    *os.File // nil until the tail's segment is opened
	sealed    bool     // whether the tail's segment is
	unended   bool     // whether it ends in a damaged line without a newline
	tail      Mark
	bytes     int64
}

// Update takes the lock, recovers from whatever befell the last writer,
// and calls change.
func (w *Writer) Update(ctx context.Context, change func(*Tx) error) error {
	if err := w.lock.acquire(ctx, w.patience, w.start); err != nil {
		return err
	}
	defer w.lock.release()
	if w.syncFailed != nil {
		return w.syncFailed
	}
	stateFile, err := w.disk.open(w.dir.Path(stateName), os.O_RDWR)
	tx := &Tx{w: w, stateFile: stateFile}
	defer tx.close()
	// A missing state is made only when it is saved. Until the loss of a journal
	// is recorded, its absence is the evidence: see StateDeleted.
	if err == nil {
		tx.saved = readState(stateFile)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err = tx.findTail(); err == nil {
		err = change(tx)
	}
	if errors.Is(err, ErrSync) {
		w.syncFailed = err
	}
	return err
}

// start makes the folder, the state and then the lock file: see [StateDeleted].
func (w *Writer) start() error {
	if err := w.disk.makeFolder(string(w.dir)); err != nil {
		return err
	}
	for _, name := range []string{stateName, lockName} {
		file, err := w.disk.open(w.dir.Path(name), os.O_RDWR|os.O_CREATE)
		if err != nil {
			return err
		}
		closeQuietly(file)
	}
	return nil
}

func (tx *Tx) close() {
	tx.closeActive()
	if tx.stateFile != nil {
		closeQuietly(tx.stateFile)
	}
}

// Head names the last entry.
func (tx *Tx) Head() Head { return tx.tail.Head }

// Bytes is the size of the journal's files.
func (tx *Tx) Bytes() int64 { return tx.bytes }

// Segment names the segment that the next entry will go to.
func (tx *Tx) Segment() uint64 {
	if tx.sealed || tx.tail.Offset >= tx.w.segmentBytes {
		return tx.tail.Seq + 1
	}
	return tx.tail.Segment
}

// Append adds entries to one segment and syncs them, unless the journal would
// grow past maxBytes. Each must be a JSON value without a newline.
// If it fails, the segment is cut back to what it was.
func (tx *Tx) Append(maxBytes int64, entries ...[]byte) error {
	size := 0
	for _, entry := range entries {
		if len(entry) > MaxEntryBytes {
			return ErrTooLarge
		}
		if bytes.IndexByte(entry, '\n') >= 0 {
			return errors.New("a journal entry cannot hold a newline")
		}
		size += len(entry) + frameBytes
	}
	if err := tx.rotate(); err != nil {
		return err
	}
	lines, head := make([]byte, 0, size), tx.tail.Head
	if tx.unended {
		lines = append(lines, '\n')
	}
	for _, entry := range entries {
		lines, head = appendLine(lines, head, entry)
	}
	if err := tx.checkRoom(int64(len(lines)), maxBytes); err != nil {
		return err
	}
	if err := tx.openActive(); err != nil {
		return err
	}
	disk := tx.w.disk
	_, err := fileWriter{disk, tx.active}.Write(lines)
	if err == nil {
		err = disk.sync(tx.active)
	}
	if err != nil {
		return errors.Join(err, disk.truncate(tx.active.Name(), tx.tail.Offset))
	}
	tx.tail.Head, tx.unended = head, false
	tx.tail.Offset += int64(len(lines))
	tx.bytes += int64(len(lines))
	tx.w.seen, tx.Torn, tx.Lost = tx.tail, nil, nil
	return nil
}

// rotate moves the tail to a new segment if its own is full.
func (tx *Tx) rotate() error {
	next := tx.Segment()
	if next == tx.tail.Segment {
		return nil
	}
	tx.closeActive()
	if !tx.sealed {
		if err := tx.w.seal(tx.tail.Segment); err != nil {
			return err
		}
	}
	tx.tail.Segment, tx.tail.Offset, tx.sealed, tx.unended = next, 0, false, false
	return tx.measure()
}

func (tx *Tx) measure() error {
	found, err := list(tx.w.dir)
	tx.bytes = found.bytes
	return err
}

func (tx *Tx) checkRoom(more, maxBytes int64) error {
	if tx.bytes+more <= maxBytes {
		return nil
	}
	// The running total knows nothing of files that were moved away by hand.
	if err := tx.measure(); err != nil {
		return err
	}
	if tx.bytes+more > maxBytes {
		return fmt.Errorf("%w: it holds %d of %d bytes", ErrFull, tx.bytes, maxBytes)
	}
	return nil
}

// openActive opens the tail's segment. Its name is synced before its first
// line is written, so whoever finds a line in it can rely on the name.
func (tx *Tx) openActive() (err error) {
	dir, disk := tx.w.dir, tx.w.disk
	if tx.active == nil {
		tx.active, err = disk.open(dir.path(tx.tail.Segment, plainSuffix), os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	}
	if err != nil || tx.tail.Offset > 0 {
		return err
	}
	if err := disk.syncDir(dir.files()); err != nil || tx.tail.Seq > 0 {
		return err
	}
	if err := disk.syncDir(string(dir)); err != nil {
		return err
	}
	return disk.syncName(string(dir))
}

func (tx *Tx) closeActive() {
	if tx.active != nil {
		closeQuietly(tx.active)
		tx.active = nil
	}
}

// Save ends a transaction that appended. It leaves note, of at most
// [MaxNoteBytes], to the next one, whichever process makes it.
func (tx *Tx) Save(note []byte) error {
	return tx.writeState(state{tail: tx.tail, bytes: tx.bytes, note: note})
}

// Invalidate makes the next transaction find its note not Current.
func (tx *Tx) Invalidate() error {
	if tx.stateFile == nil {
		return nil
	}
	stale := tx.saved
	stale.stale = true
	return tx.writeState(stale)
}

func (tx *Tx) writeState(s state) (err error) {
	if tx.stateFile == nil {
		if tx.stateFile, err = tx.w.disk.open(tx.w.dir.Path(stateName), os.O_RDWR|os.O_CREATE); err != nil {
			return err
		}
	}
	return tx.w.disk.do("write", tx.stateFile.Name(), func() error {
		_, err := tx.stateFile.WriteAt(s.encode(), 0)
		return err
	})
}

// Remove deletes the oldest segment, and the torn bytes set aside from it.
// It does nothing if segment is already gone.
func (tx *Tx) Remove(segment uint64) error {
	dir, disk := tx.w.dir, tx.w.disk
	found, err := list(dir)
	if err != nil || len(found.segments) == 0 || found.segments[0].first > segment {
		return err
	}
	if len(found.segments) == 1 || found.segments[0].first != segment {
		return fmt.Errorf("segment %d is not the oldest of several", segment)
	}
	if err := tx.Invalidate(); err != nil {
		return err
	}
	var paths []string
	for _, torn := range found.torn {
		if torn.seq < found.segments[1].first {
			paths = append(paths, filepath.Join(dir.files(), torn.Name))
		}
	}
	for _, path := range append(paths, dir.path(segment, plainSuffix), dir.path(segment, sealedSuffix)) {
		if err := disk.Remove(path); err != nil {
			return err
		}
	}
	// Were a later removal to outlive this one, it would leave a gap.
	return disk.syncDir(dir.files())
}
