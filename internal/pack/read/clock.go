package read

import (
	"context"
	"errors"
	"time"
)

// ErrTooSlow reports a file that took longer than [doc.Options.Patience]. It
// must stop the run: to skip the file would make the image depend on the
// machine's speed.
var ErrTooSlow = errors.New("the file takes too long to read")

// A clock counts a reader's own time. It stands still while the reader waits
// for a program, which has a limit of its own for each page or file. Only the
// reader's goroutine may pause it.
type clock struct {
	timer   *time.Timer
	left    time.Duration
	resumed time.Time
	expired chan struct{}
}

// startClock calls stop when the time is up. With no patience it never is.
func startClock(patience time.Duration, stop context.CancelCauseFunc) *clock {
	const never = 100 * 365 * 24 * time.Hour
	if patience == 0 {
		patience = never
	}
	c := &clock{left: patience, resumed: time.Now(), expired: make(chan struct{})}
	c.timer = time.AfterFunc(patience, func() {
		stop(ErrTooSlow)
		close(c.expired)
	})
	return c
}

func (c *clock) pause() (resume func()) {
	if !c.timer.Stop() {
		return func() {}
	}
	c.left -= time.Since(c.resumed)
	return func() {
		c.resumed = time.Now()
		c.timer.Reset(c.left)
	}
}
