// Package picturefile reads PNG, JPEG and TIFF files: their text through OCR,
// and their pixels as pictures.
package picturefile

import (
	"errors"
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/scanned"
)

// Format is the format of picture files.
var Format = &doc.Format{
	Name: "Picture", Extensions: []string{".png", ".jpg", ".jpeg", ".tif", ".tiff"},
	Converter: "picture", Version: 1, Settings: doc.OCRSettings, Read: read,
}

// maxWords bounds the memory of layout, which compares all the pages of a file.
const maxWords = 3_000_000

var (
	errNoWords = doc.Skip(doc.PictureOnly, "it is a picture with no text", "describe it in a document beside it")
	errNoOCR   = doc.Skip(doc.PictureOnly, "it is a picture", "if it has text, pass --ocr eng")
)

func read(src doc.Source, out *doc.Builder) error {
	file, err := picture.Open(src.Data)
	if err != nil {
		return fault(err)
	}
	var jobs []doc.OCRJob
	for i := range file.Pages() {
		bitmap, err := file.Page(out.Context(), i)
		if stopped := out.Context().Err(); stopped != nil {
			return stopped
		}
		if err != nil {
			return fault(err)
		}
		if out.OCR != nil {
			job, err := out.StartOCR(bitmap, 0, i+1, file.Pages())
			if err != nil {
				return err
			}
			jobs = append(jobs, job)
		}
		if !picture.IsIcon(bitmap) && out.WantsPage(true) {
			out.PagePicture(i+1, bitmap)
		}
	}
	if out.OCR == nil {
		return errNoOCR
	}
	return readText(jobs, out)
}

func readText(jobs []doc.OCRJob, out *doc.Builder) error {
	layout := pdflayout.NewDocument(len(jobs), out.LeaveOutAt)
	var unclear []int
	for i, job := range jobs {
		page, err := job.Wait()
		if err != nil {
			return err
		}
		if page.Verdict == ocr.Unclear {
			unclear = append(unclear, i+1)
		}
		layout.Set(i, scanned.Layout(page))
		doc.Enforce(layout.Words(), maxWords, "words")
	}
	switch {
	case layout.Words() == 0 && len(unclear) > 0:
		return doc.ErrUnclear
	case layout.Words() == 0:
		return errNoWords
	}
	for _, page := range unclear {
		out.UnreadPage(doc.UnclearScan, page)
	}
	for i, blocks := range layout.Blocks(nil) {
		out.StartPart(doc.Place{Page: i + 1})
		out.MarkOCR()
		pdflayout.Write(out, blocks)
	}
	return nil
}

func fault(err error) error {
	switch {
	case errors.Is(err, picture.ErrTooLarge):
		return doc.Skip(doc.TooLarge, err.Error(), "save a smaller copy")
	case errors.Is(err, picture.ErrFormat):
		return doc.Skip(doc.Damaged, fmt.Sprint(err), "open it and save it as PNG")
	}
	return doc.Damage("%v", err)
}
