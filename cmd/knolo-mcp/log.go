package main

import (
	"errors"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
)

// A log writes to standard error, which many clients never read. So it drops
// repeats, and drops messages rather than wait on a full pipe.
type log struct {
	mu      sync.Mutex
	last    string
	queue   chan string
	flushed chan struct{}
}

func newLog(cmd *cobra.Command) *log {
	l := &log{queue: make(chan string, 64), flushed: make(chan struct{})}
	go func() {
		for message := <-l.queue; message != ""; message = <-l.queue {
			cli.Report(cmd, errors.New(message))
		}
		close(l.flushed)
	}()
	return l
}

func (l *log) print(message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if message != l.last {
		select {
		case l.queue <- message:
			l.last = message
		default:
		}
	}
}

// flush gives the queued messages a moment to be written, and ends the log.
func (l *log) flush() {
	select {
	case l.queue <- "":
	default:
	}
	select {
	case <-l.flushed:
	case <-time.After(time.Second):
	}
}
