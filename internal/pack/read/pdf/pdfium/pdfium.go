// Package pdfium reads what a person sees on the pages of a PDF with PDFium,
// which runs as WebAssembly in a sandbox of its own for each file.
package pdfium

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

const (
	// MaxMemoryBytes bounds PDFium's memory for one file.
	MaxMemoryBytes = 512 << 20
	// MaxPageGlyphs bounds the characters on one page.
	MaxPageGlyphs = 500_000

	// maxBookmarks also ends an outline that runs in a circle.
	maxBookmarks     = 50_000
	maxBookmarkDepth = 16
)

// The causes for which a file cannot be read, besides damage.
var (
	ErrStart     = errors.New("PDFium cannot be started")
	ErrEncrypted = errors.New("the PDF is encrypted")
	ErrCrowded   = errors.New("a page has too many characters")

	errDamaged = errors.New("PDFium cannot parse it")
)

// openFiles bounds the sandboxes, and so the memory, on a machine with many cores.
var openFiles = make(chan struct{}, 8)

// A File is an open PDF. It is not for concurrent use.
type File struct {
	Pages int

	*sandbox
	document int
	forms    int // the environment that knows the fields, once a page needs it
	loaded   int // the page that is open
	// These are reused from page to page.
	glyphs  []pdflayout.Glyph
	sources []source
	styles  map[string]style
}

// Open opens the PDF in data, which must not change until Close. It waits while
// eight others are open.
func Open(data []byte) (*File, error) {
	pool, err := engine()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrStart, err)
	}
	openFiles <- struct{}{}
	instance, err := pool.GetInstanceWithContext(context.Background())
	if err != nil {
		<-openFiles
		return nil, fmt.Errorf("%w: %w", ErrStart, err)
	}
	f := &File{sandbox: newSandbox(instance), styles: map[string]style{}}
	if err := f.load(data); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) load(data []byte) error {
	const needsPassword, unknownSecurity = 4, 5
	// Through a reader, the file is not copied into the sandbox whole.
	accessor, _ := f.instance.GetImplementation().(fileAccessor)
	access, _, err := accessor.CreateFileAccessReader(int64(len(data)), bytes.NewReader(data))
	if err = cmp.Or(f.err, err); err != nil {
		return fmt.Errorf("%w: %w", ErrStart, err)
	}
	if f.document = f.call("FPDF_LoadCustomDocument", int(*access), 0); f.document == 0 {
		if cause := f.call("FPDF_GetLastError"); cause == needsPassword || cause == unknownSecurity {
			return ErrEncrypted
		}
		f.fail(errDamaged)
	}
	f.Pages = f.call("FPDF_GetPageCount", f.document)
	return f.err
}

// Close discards the sandbox, whatever state PDFium is in.
func (f *File) Close() {
	_ = f.instance.Close()
	<-openFiles
}

// Title returns the title among the file's properties, or "".
func (f *File) Title() string { return f.text("FPDF_GetMetaText", f.document, f.constant("Title")) }

// EmbeddedFiles returns the number of files that are attached to the PDF as a whole.
func (f *File) EmbeddedFiles() int { return f.call("FPDFDoc_GetAttachmentCount", f.document) }

// IsDynamicForm reports an XFA form whose pages only stand in for its content.
func (f *File) IsDynamicForm() bool {
	const fullXFA = 2
	return f.call("FPDF_GetFormType", f.document) == fullXFA
}

// Bookmarks returns the entries of the outline that point into the file. An
// outline that is damaged or beyond the limits counts as none.
func (f *File) Bookmarks() []pdflayout.Bookmark {
	var found []pdflayout.Bookmark
	visited := 0
	var walk func(parent, level int) bool
	walk = func(parent, level int) bool {
		entry := f.call("FPDFBookmark_GetFirstChild", f.document, parent)
		for ; entry != 0; entry = f.call("FPDFBookmark_GetNextSibling", f.document, entry) {
			visited++
			// PDFium looks in the entry's action too.
			if target := f.call("FPDFBookmark_GetDest", f.document, entry); target != 0 {
				found = append(found, f.bookmark(entry, target, level))
			}
			if visited > maxBookmarks || level > maxBookmarkDepth || !walk(entry, level+1) {
				return false
			}
		}
		return f.err == nil
	}
	if !walk(0, 1) {
		return nil
	}
	return found
}

func (f *File) bookmark(entry, target, level int) pdflayout.Bookmark {
	const maxTitleBytes = 1000
	title := f.text("FPDFBookmark_GetTitle", entry)
	b := pdflayout.Bookmark{Title: strings.Clone(title[:min(len(title), maxTitleBytes)]), Level: level}
	b.Page = f.call("FPDFDest_GetDestPageIndex", f.document, target)
	const hasX, hasY, hasZoom, x, y, zoom = 0, 1, 2, 3, 4, 5
	if f.is("FPDFDest_GetLocationInPage", target, f.slot(hasX), f.slot(hasY), f.slot(hasZoom), f.slot(x), f.slot(y), f.slot(zoom)) && f.integer(hasY) != 0 {
		b.Y, b.HasY = -units(float64(f.float(y))), true
	}
	return b
}

// units converts points. What Go makes of a float that no integer can hold
// depends on the CPU, so none gets that far.
func units(points float64) int {
	const limit = 1 << 24
	if math.IsNaN(points) {
		return 0
	}
	return int(max(-limit, min(limit, math.Round(points*pdflayout.Point))))
}

// box converts a rectangle of PDF's space, whose Y grows upwards.
func box(x0, y0, x1, y1 float32) pdflayout.Box {
	left, top, right, bottom := units(float64(x0)), -units(float64(y0)), units(float64(x1)), -units(float64(y1))
	return pdflayout.Box{Left: min(left, right), Top: min(top, bottom), Right: max(left, right), Bottom: max(top, bottom)}
}

// rectangle calls a function whose last argument is a rectangle to fill.
func (f *File) rectangle(name string, args ...int) pdflayout.Box {
	if !f.is(name, append(args, f.out)...) {
		return pdflayout.Box{}
	}
	r := f.floats()
	return box(r[0], r[1], r[2], r[3])
}

func sides(b pdflayout.Box) (short, long int) {
	return min(b.Width(), b.Height()), max(b.Width(), b.Height())
}
