package pdf

import (
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdfium"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/scanned"
)

// A reader collects the pages of one file.
type reader struct {
	out    *doc.Builder
	pages  int
	layout *pdflayout.Document
	// pictured has the text that OCR found in the pictures of pages that are no scans.
	pictured *pdflayout.Document
	glyphs   int
	jobs     []job
	byOCR    map[int]bool // by the page's index
	// ifEmpty is why the file is skipped if no page gives text.
	ifEmpty error
}

// A job is a page that OCR is reading.
type job struct {
	doc.OCRJob
	index int
	gap   *doc.Gap // what it is to fill
}

// picturedText is the gap of a page that has text, and more in a picture.
var picturedText = &doc.Gap{Name: "pictured-text", Found: "it has text in pictures", Remedy: "to read that, pass --ocr eng, or the language that it is in"}

var layeredAnnotation = &doc.Gap{
	Name: "layered-annotation", Found: "it has a field, stamp or typed annotation in a layer that may be off, which is left out",
	Remedy: "if it is meant to be read, print the file to a new PDF",
}

var errNoWords = doc.Skip(doc.NoText, "OCR finds no text in its pictures", "describe it in a document beside it")

func newReader(pages int, out *doc.Builder) *reader {
	return &reader{
		out: out, pages: pages, byOCR: map[int]bool{},
		layout: pdflayout.NewDocument(pages, out.LeaveOutAt), pictured: pdflayout.NewDocument(pages, out.LeaveOutAt),
	}
}

// gapOf returns why much of a page cannot be read without OCR, or nil.
func gapOf(page *pdfium.Page, known, unknown int) *doc.Gap {
	switch {
	case page.IsScan:
		return doc.Scan
	case unknown*4 > known:
		return doc.UnmappedFont
	case page.HasPicturedText:
		return picturedText
	}
	return nil
}

func (r *reader) readPage(file *pdfium.File, index int) error {
	page, err := file.Page(index)
	if err != nil {
		return pageFault(index, err)
	}
	r.accountForAnnotations(page, index)
	known, unknown := page.Legibility()
	gap := gapOf(page, known, unknown)
	switch {
	case gap == nil:
	case r.out.OCR == nil:
		r.out.UnreadPage(gap, index+1)
		if gap == doc.Scan {
			r.ifEmpty = doc.ErrScan
		}
	default:
		if err := r.startOCR(page, job{index: index, gap: gap}); err != nil {
			return err
		}
	}
	if unknown > 0 && gap != doc.UnmappedFont {
		r.out.Unread(doc.UnmappedFont)
	}
	if r.out.WantsPage(page.IsScan || page.HasFigure) {
		bitmap, err := page.DrawWithin(picture.Side)
		if err != nil {
			return pageFault(index, err)
		}
		r.out.PagePicture(index+1, bitmap)
	}
	r.glyphs += len(page.Glyphs)
	doc.EnforceOutput(r.glyphs)
	r.layout.Set(index, page.Page)
	doc.Enforce(r.layout.Words(), maxWords, "words")
	return nil
}

func pageFault(index int, err error) error { return fault(fmt.Sprintf("page %d", index+1), err) }

func (r *reader) accountForAnnotations(page *pdfium.Page, index int) {
	place := doc.Place{Page: index + 1}
	for _, comment := range page.Comments {
		r.out.LeaveOutAt(place, doc.Comment, comment)
	}
	for _, value := range page.HiddenValues {
		r.out.LeaveOutAt(place, doc.Hidden, value)
	}
	for range page.LayeredAnnotations {
		r.out.Unread(layeredAnnotation)
	}
	for range page.EmbeddedFiles {
		r.out.Unread(doc.EmbeddedFile)
	}
}

func (r *reader) startOCR(page *pdfium.Page, j job) error {
	bitmap, dpi, err := page.Draw(ocr.DPI, picture.MaxPagePixels, j.gap != picturedText)
	if err != nil {
		return pageFault(j.index, err)
	}
	if j.OCRJob, err = r.out.StartOCR(bitmap, dpi, j.index+1, r.pages); err != nil {
		return err
	}
	r.jobs = append(r.jobs, j)
	return nil
}

// finishOCR waits for every job, even after one has failed, so that no program outlives the reading.
func (r *reader) finishOCR() (failure error) {
	for _, j := range r.jobs {
		page, err := j.Wait()
		switch {
		case failure != nil:
		case err != nil:
			failure = err
		case page.Verdict == ocr.Legible && j.gap == picturedText:
			r.pictured.Set(j.index, scanned.Layout(page))
		case page.Verdict == ocr.Legible:
			r.layout.Reread(j.index, scanned.Layout(page))
			r.byOCR[j.index] = true
		case page.Verdict == ocr.Unclear || j.gap == doc.UnmappedFont:
			r.out.UnreadPage(doc.UnclearScan, j.index+1)
			r.ifEmpty = doc.ErrUnclear
		case r.ifEmpty == nil:
			r.ifEmpty = errNoWords
		}
		if failure == nil && r.layout.Words()+r.pictured.Words() > maxWords {
			failure = doc.OverLimit(maxWords, "words")
		}
	}
	return failure
}

func (r *reader) write(bookmarks []pdflayout.Bookmark, title string) {
	pages, pictured := r.layout.Blocks(bookmarks), r.pictured.Blocks(nil)
	r.out.SetTitle(shownTitle(title, pages[0]))
	for i, blocks := range pages {
		r.out.StartPart(doc.Place{Page: i + 1})
		if r.byOCR[i] {
			r.out.MarkOCR()
		}
		pdflayout.Write(r.out, blocks)
		if len(pictured[i]) == 0 {
			continue
		}
		// The body goes on after a picture, and would otherwise be served under its heading.
		for k := range pictured[i] {
			if block := &pictured[i][k]; block.Kind == pdflayout.Heading {
				block.Kind = pdflayout.Paragraph
			}
		}
		r.out.MarkOCR()
		pdflayout.Write(r.out, pictured[i])
	}
}
