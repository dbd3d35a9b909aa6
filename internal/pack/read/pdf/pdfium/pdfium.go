// Package pdfium reads the glyphs, rules and bookmarks of a PDF with PDFium,
// which runs as WebAssembly in a sandbox of its own for each file.
package pdfium

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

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
)

// openFiles bounds the sandboxes, and so the memory, on a machine with many cores.
var openFiles = make(chan struct{}, 8)

// A File is an open PDF. It is not for concurrent use.
type File struct {
	Pages int

	lib      pdfium.Pdfium
	document references.FPDF_DOCUMENT
	glyphs   []pdflayout.Glyph // reused from page to page
	fonts    map[string]pdflayout.Font
}

// Open opens the PDF in data, which must not change until Close. It waits while
// eight others are open.
func Open(data []byte) (*File, error) {
	pool, err := engine()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrStart, err)
	}
	openFiles <- struct{}{}
	lib, err := pool.GetInstanceWithContext(context.Background())
	if err != nil {
		<-openFiles
		return nil, fmt.Errorf("%w: %w", ErrStart, err)
	}
	f := &File{lib: lib, fonts: map[string]pdflayout.Font{}}
	// Through a reader, the file is not copied into the sandbox whole.
	opened, err := lib.OpenDocument(&requests.OpenDocument{FileReader: bytes.NewReader(data), FileReaderSize: int64(len(data))})
	if err != nil {
		f.Close()
		if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
			return nil, ErrEncrypted
		}
		return nil, err
	}
	f.document = opened.Document
	count, err := lib.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.document})
	if err != nil {
		f.Close()
		return nil, err
	}
	f.Pages = count.PageCount
	return f, nil
}

// Close discards the sandbox, whatever state PDFium is in.
func (f *File) Close() {
	_ = f.lib.Close()
	<-openFiles
}

// Bookmarks returns the entries of the outline that point into the file. An
// outline that is damaged or beyond the limits counts as none.
func (f *File) Bookmarks() []pdflayout.Bookmark {
	var found []pdflayout.Bookmark
	visited := 0
	var walk func(parent *references.FPDF_BOOKMARK, level int) bool
	walk = func(parent *references.FPDF_BOOKMARK, level int) bool {
		child, err := f.lib.FPDFBookmark_GetFirstChild(&requests.FPDFBookmark_GetFirstChild{Document: f.document, Bookmark: parent})
		if err != nil {
			return false
		}
		for entry := child.Bookmark; entry != nil; {
			visited++
			if b, ok := f.bookmark(*entry, level); ok {
				found = append(found, b)
			}
			if visited > maxBookmarks || level > maxBookmarkDepth || !walk(entry, level+1) {
				return false
			}
			next, err := f.lib.FPDFBookmark_GetNextSibling(&requests.FPDFBookmark_GetNextSibling{Document: f.document, Bookmark: *entry})
			if err != nil {
				return false
			}
			entry = next.Bookmark
		}
		return true
	}
	if !walk(nil, 1) {
		return nil
	}
	return found
}

func (f *File) bookmark(entry references.FPDF_BOOKMARK, level int) (b pdflayout.Bookmark, ok bool) {
	title, err := f.lib.FPDFBookmark_GetTitle(&requests.FPDFBookmark_GetTitle{Bookmark: entry})
	if err != nil {
		return b, false
	}
	// PDFium looks in the entry's action too.
	target, err := f.lib.FPDFBookmark_GetDest(&requests.FPDFBookmark_GetDest{Document: f.document, Bookmark: entry})
	if err != nil || target.Dest == nil {
		return b, false
	}
	page, err := f.lib.FPDFDest_GetDestPageIndex(&requests.FPDFDest_GetDestPageIndex{Document: f.document, Dest: *target.Dest})
	if err != nil {
		return b, false
	}
	const maxTitleBytes = 1000
	b = pdflayout.Bookmark{Title: string([]byte(title.Title[:min(len(title.Title), maxTitleBytes)])), Level: level, Page: page.Index}
	if at, err := f.lib.FPDFDest_GetLocationInPage(&requests.FPDFDest_GetLocationInPage{Dest: *target.Dest}); err == nil && at.Y != nil {
		b.Y, b.HasY = -units(float64(*at.Y)), true
	}
	return b, true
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

// Title returns the title among the file's properties, or "".
func (f *File) Title() string {
	found, err := f.lib.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.document, Tag: "Title"})
	if err != nil {
		return ""
	}
	return found.Value
}

// IsAbort reports whether err is that PDFium stopped itself, as it does when
// its memory runs out. wazero exports no value to compare with.
func IsAbort(err error) bool { return strings.Contains(err.Error(), "wasm error: unreachable") }
