package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// ErrLocked means that the lock stayed with another holder for the whole wait.
var ErrLocked = errors.New("the journal's lock was not released in time")

// The kernel wakes a waiting process when a lock is released, but hands it
// nothing: a writer with calls queued would take it again first, every time.
// So one that has kept the lock busy for maxStreak stands back for a moment.
const (
	maxStreak = 25 * time.Millisecond
	standBack = 500 * time.Microsecond
	idleGap   = 100 * time.Microsecond
)

// lock excludes other goroutines, in order of arrival, and other processes.
type lock struct {
	file *flock.Flock
	// turn is full while a goroutine holds the file lock or waits for it.
	// It guards the times.
	turn                  chan struct{}
	streakStart, released time.Time
}

func newLock(path string) *lock {
	// Writable, because NFS grants an exclusive lock only then.
	file := flock.New(path, flock.SetFlag(os.O_RDWR|writeFlags))
	return &lock{file: file, turn: make(chan struct{}, 1)}
}

// acquire takes the lock within patience. It calls create if the lock's file is
// missing.
func (l *lock) acquire(ctx context.Context, patience time.Duration, create func() error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, ErrLocked)
	defer cancel()
	for ctx.Err() == nil {
		select {
		case l.turn <- struct{}{}:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		l.beFair()
		if err := l.lockFile(ctx, create); err != nil {
			return err
		}
		// A lock on a file that was deleted meanwhile excludes nobody.
		inPlace, err := l.inPlace()
		if inPlace {
			return nil
		}
		l.release()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return context.Cause(ctx)
}

func (l *lock) beFair() {
	switch now := time.Now(); {
	case now.Sub(l.released) > idleGap:
		l.streakStart = now
	case now.Sub(l.streakStart) > maxStreak:
		time.Sleep(standBack)
		l.streakStart = time.Now()
	}
}

// lockFile is called with the turn, which it gives up if it fails.
func (l *lock) lockFile(ctx context.Context, create func() error) error {
	locked, err := l.file.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		if err = create(); err == nil {
			locked, err = l.file.TryLock()
		}
	}
	if err != nil {
		<-l.turn
		return err
	}
	if locked {
		return nil
	}
	// Waiting in the kernel is prompt but cannot be cancelled. A wait that is
	// given up keeps the turn until it ends, so a stuck holder costs one thread.
	result := make(chan error)
	go func() {
		err := l.file.Lock()
		select {
		case result <- err:
		case <-ctx.Done():
			l.release()
		}
	}()
	select {
	case err := <-result:
		if err != nil {
			<-l.turn
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *lock) inPlace() (bool, error) {
	held, err := l.file.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(l.file.Path())
	return err == nil && os.SameFile(held, named), err
}

func (l *lock) release() {
	// A failed unlock leaves the lock ours; the next release tries again.
	_ = l.file.Unlock()
	l.released = time.Now()
	<-l.turn
}

// readerPatience is short because a reader can do without the lock.
const readerPatience = time.Second

// pauseWriters waits for the append in progress and holds off the next, so
// that a reader does not take in a line whose sync then fails. It is best
// effort: a read-only copy or a stuck writer must not stop an audit.
func pauseWriters(fsys fs.FS) (resume func()) {
	f, onDisk := fsys.(Dir)
	if !onDisk {
		return func() {}
	}
	file := flock.New(f.Path(lockName), flock.SetFlag(os.O_RDONLY|writeFlags))
	locked, done := make(chan struct{}), make(chan struct{})
	go func() {
		_ = file.RLock()
		close(locked)
		<-done
		_ = file.Unlock()
	}()
	select {
	case <-locked:
	case <-time.After(readerPatience):
	}
	return func() { close(done) }
}
