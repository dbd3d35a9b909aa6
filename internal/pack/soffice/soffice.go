// Package soffice has the installed LibreOffice convert old Office files to
// formats that we read.
//
// LibreOffice takes seconds to start, so calls that overlap share one run. Each
// run has a private folder, with a new profile and copies of the files under
// names of our own, which is removed afterwards.
package soffice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/pack/program"
)

// BatchSize is the most files in one run, and so the number of calls of
// [Converter.Convert] that are worth making at once.
const BatchSize = 32

// FileLimit is how long LibreOffice may take over one file.
const FileLimit = 3 * time.Minute

// gatherTime is how long a call waits for others to join its run.
const gatherTime = 50 * time.Millisecond

var soffice = program.Spec{
	Command: "soffice",
	Places: map[string][]string{
		"darwin":  {"/Applications/LibreOffice.app/Contents/MacOS/soffice", "${HOME}/Applications/LibreOffice.app/Contents/MacOS/soffice"},
		"windows": {`${ProgramFiles}\LibreOffice\program\soffice.com`, `${ProgramFiles(x86)}\LibreOffice\program\soffice.com`},
	},
	Install: program.Install{
		Debian:  "sudo apt install libreoffice-writer libreoffice-calc libreoffice-impress",
		MacOS:   "brew install --cask libreoffice",
		Windows: "winget install TheDocumentFoundation.LibreOffice",
	},
}

// A Target is a format to convert to.
type Target struct {
	Extension string // with the dot
	filter    string
	// kind is OpenDocument's word for such a document, and flat the extension of one in plain XML.
	kind, flat string
}

// The targets.
var (
	Word       = Target{".docx", "docx:MS Word 2007 XML", "text", ".fodt"}
	Excel      = Target{".xlsx", "xlsx:Calc MS Excel 2007 XML", "spreadsheet", ".fods"}
	PowerPoint = Target{".pptx", "pptx:Impress MS PowerPoint 2007 XML", "presentation", ".fodp"}
	Writer     = Target{".odt", "odt:writer8", "text", ".fodt"}
	Calc       = Target{".ods", "ods:calc8", "spreadsheet", ".fods"}
)

// ErrRefused reports a file that LibreOffice looked at and would not open.
var ErrRefused = errors.New("LibreOffice cannot open it")

// A Converter looks for the program only when a file needs it. It is safe for
// concurrent use.
type Converter struct {
	limit time.Duration

	found   sync.Once
	program program.Program
	release string
	missing error

	turn    chan struct{} // held by the call that is running the program
	mu      sync.Mutex
	waiting []*job
	proven  map[Target]bool // by a file that was converted
}

type job struct {
	data      []byte
	extension string
	target    Target

	// These belong to whoever holds the turn, until done is closed.
	alone     bool // it was at hand when a run went wrong
	converted []byte
	err       error
	done      chan struct{}
}

// New returns a converter.
func New() *Converter {
	return &Converter{limit: FileLimit, turn: make(chan struct{}, 1), proven: map[Target]bool{}}
}

// Release names the installed program, as in "LibreOffice 7.4.7.2". If it is
// not installed, the error is a [*program.MissingError].
func (c *Converter) Release(ctx context.Context) (string, error) {
	c.found.Do(func() {
		if c.program, c.missing = program.Find(soffice); c.missing == nil {
			c.release, c.missing = c.program.Release(context.WithoutCancel(ctx), "--headless")
		}
	})
	return c.release, c.missing
}

// Convert returns a file in the target's format. The extension, with its dot,
// must be a constant of the caller's, and no part of a file's name. The file's
// own faults are [ErrRefused] and a [*program.Failure].
func (c *Converter) Convert(ctx context.Context, data []byte, extension string, target Target) ([]byte, error) {
	if _, err := c.Release(ctx); err != nil {
		return nil, err
	}
	converted, err := c.convert(ctx, data, extension, target)
	c.mu.Lock()
	c.proven[target] = c.proven[target] || err == nil
	proven := c.proven[target]
	c.mu.Unlock()
	if errors.Is(err, ErrRefused) && !proven {
		return nil, c.explainRefusal(ctx, target)
	}
	return converted, err
}

// explainRefusal tries an empty document. Writer, Calc and Impress are installed
// apart, and the lack of one must not be remembered as a fault of the file.
func (c *Converter) explainRefusal(ctx context.Context, target Target) error {
	const empty = `<?xml version="1.0"?><office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" office:version="1.2" ` +
		`office:mimetype="application/vnd.oasis.opendocument.%[1]s"><office:body><office:%[1]s/></office:body></office:document>`
	_, err := c.convert(ctx, fmt.Appendf(nil, empty, target.kind), target.flat, target)
	if errors.Is(err, ErrRefused) {
		return &program.MissingError{Problem: "LibreOffice lacks the part that opens a " + target.kind + " document", Install: soffice.Install}
	}
	return cmp.Or(err, ErrRefused)
}

func (c *Converter) convert(ctx context.Context, data []byte, extension string, target Target) ([]byte, error) {
	mine := &job{data: data, extension: extension, target: target, done: make(chan struct{})}
	c.mu.Lock()
	c.waiting = append(c.waiting, mine)
	c.mu.Unlock()
	defer c.withdraw(mine)

	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-mine.done:
	case <-ctx.Done():
	}
	for !mine.finished() {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		time.Sleep(gatherTime)
		if err := c.run(ctx, c.batchWith(mine)); err != nil {
			return nil, err
		}
	}
	return mine.converted, mine.err
}

func (c *Converter) withdraw(j *job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting = slices.DeleteFunc(c.waiting, func(other *job) bool { return other == j })
}

// batchWith returns first and the waiting jobs that can share its run.
func (c *Converter) batchWith(first *job) []*job {
	batch := []*job{first}
	if first.alone {
		return batch
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, j := range c.waiting {
		free := j != first && !j.alone && !j.finished()
		if free && j.target == first.target && len(batch) < BatchSize {
			batch = append(batch, j)
		}
	}
	return batch
}

func (j *job) finish(converted []byte, err error) {
	j.converted, j.err = converted, err
	close(j.done)
}

func (j *job) finished() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}
