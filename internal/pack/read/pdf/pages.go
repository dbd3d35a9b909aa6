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
	glyphs int
	jobs   []job
	byOCR  map[int]bool // by the page's index
	// ifEmpty is why the file is skipped if no page gives text.
	ifEmpty error
}

// A job is a page that OCR is reading.
type job struct {
	doc.OCRJob
	index      int
	isUnmapped bool // it has text in fonts without a map, and is no scan
}

func (r *reader) readPage(file *pdfium.File, index int) error {
	page, err := file.Page(index)
	if err != nil {
		return pageFault(index, err)
	}
	r.accountForAnnotations(page, index)
	known, unknown := page.Legibility()
	isUnmapped := unknown*4 > known
	switch isUnread := page.IsScan || isUnmapped; {
	case isUnread && r.out.OCR != nil:
		err = r.startOCR(page, job{index: index, isUnmapped: !page.IsScan})
	case page.IsScan:
		r.out.UnreadPage(doc.Scan, index+1)
		r.ifEmpty = doc.ErrScan
	case isUnmapped:
		r.out.UnreadPage(doc.UnmappedFont, index+1)
	case unknown > 0:
		r.out.Unread(doc.UnmappedFont)
	}
	if err != nil {
		return err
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
	for range page.EmbeddedFiles {
		r.out.Unread(doc.EmbeddedFile)
	}
}

func (r *reader) startOCR(page *pdfium.Page, j job) error {
	bitmap, dpi, err := page.Draw(ocr.DPI, picture.MaxPagePixels)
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
		case page.Verdict == ocr.Legible:
			r.layout.Reread(j.index, scanned.Layout(page))
			r.byOCR[j.index] = true
			doc.Enforce(r.layout.Words(), maxWords, "words")
		case page.Verdict == ocr.Unclear || j.isUnmapped:
			r.out.UnreadPage(doc.UnclearScan, j.index+1)
			r.ifEmpty = doc.ErrUnclear
		}
	}
	return failure
}
