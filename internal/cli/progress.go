package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

const (
	progressInterval = 100 * time.Millisecond
	progressWidth    = 76 // a line that wraps cannot be redrawn
	clearLine        = "\r\x1b[K"
)

// Progress is one line on a terminal that is redrawn as work goes on. Elsewhere,
// and for work that ends quickly, it prints nothing. It is safe for concurrent use.
type Progress struct {
	terminal io.Writer // nil if there is none
	mu       sync.Mutex
	last     time.Time
	shown    bool
}

// NewProgress returns a Progress that draws on w, usually standard error.
func NewProgress(w io.Writer) *Progress {
	if !IsTerminal(w) {
		return &Progress{}
	}
	return &Progress{terminal: w, last: time.Now()}
}

// Update redraws the line, unless that was done a moment ago.
func (p *Progress) Update(format string, args ...any) {
	if p.terminal == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.last) >= progressInterval {
		p.last, p.shown = time.Now(), true
		fmt.Fprint(p.terminal, clearLine, text.Clip(EscapeLine(fmt.Sprintf(format, args...)), progressWidth))
	}
}

// Done clears the line. Update may draw it again.
func (p *Progress) Done() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		p.shown = false
		fmt.Fprint(p.terminal, clearLine)
	}
}
