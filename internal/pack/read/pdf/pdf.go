// Package pdf reads PDF files.
package pdf

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdfium"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// Format is the format of PDF files.
var Format = &doc.Format{Name: "PDF", Extensions: []string{".pdf"}, Converter: "pdf", Version: 1, Read: readPDF}

// maxPDFWords bounds the memory of layout, which compares all the pages of a file.
const maxPDFWords = 3_000_000

var errScan = doc.Skip(doc.NoText, "no page has readable text, so it is probably a scan", "run OCR on it and save the result as a PDF with text")

func readPDF(src doc.Source, w *doc.Builder) error {
	if err := checkPDFEnds(src.Data); err != nil {
		return err
	}
	file, err := pdfium.Open(src.Data)
	switch {
	case errors.Is(err, pdfium.ErrStart):
		return err
	case errors.Is(err, pdfium.ErrEncrypted):
		return doc.ErrPassword
	case err != nil:
		return pdfFault("its list of pages", err)
	}
	defer file.Close()
	doc.Enforce(file.Pages, doc.MaxPages, "pages")

	var layout pdflayout.Document
	blank := 0
	size := 0
	for i := range file.Pages {
		if err := w.Context().Err(); err != nil {
			return err
		}
		page, err := file.Page(i)
		if err != nil {
			return pdfFault(fmt.Sprintf("page %d", i+1), err)
		}
		if !layout.Add(page) {
			blank++
			w.UnreadPage(doc.Scan, i+1)
		}
		size += len(page.Glyphs)
		doc.EnforceOutput(size)
		doc.Enforce(layout.Words(), maxPDFWords, "words")
	}
	switch {
	case file.Pages == 0:
		return doc.Damage("it has no pages")
	case blank == file.Pages:
		return errScan
	}
	pages := layout.Blocks(file.Bookmarks())
	w.SetTitle(shownTitle(file.Title(), pages[0]))
	writePDFPages(w, pages)
	return nil
}

// checkPDFEnds looks for the marks at both ends of a PDF. PDFium opens many a
// file that was cut short, and loses text in silence.
func checkPDFEnds(data []byte) error {
	const reach = 1024
	data = bytes.TrimRight(data, "\x00 \t\r\n")
	switch {
	case len(data) == 0:
		return doc.Damage("it is empty")
	case !bytes.Contains(data[:min(len(data), reach)], []byte("%PDF-")):
		return doc.Skip(doc.Damaged, "it is not the PDF that its extension promises", "give it the right extension, or get the file again")
	case !bytes.Contains(data[max(0, len(data)-reach):], []byte("%%EOF")):
		return doc.Damage("it lacks the %%%%EOF that ends a PDF")
	}
	return nil
}

func pdfFault(what string, err error) *doc.SkipError {
	switch {
	case errors.Is(err, pdfium.ErrCrowded):
		return doc.OverLimit(pdfium.MaxPageGlyphs, "characters on one page")
	case pdfium.IsAbort(err):
		detail := fmt.Sprintf("%s is damaged, or needs more than the limit of %d MiB of memory", what, pdfium.MaxMemoryBytes>>20)
		return doc.Skip(doc.Damaged, detail, "print it to a new PDF, or split it into smaller files")
	}
	return doc.Damage("%s cannot be read", what)
}

// shownTitle returns the title among a PDF's properties if its first page shows
// it too. Many are left over from a template, or name the file that was printed.
func shownTitle(title string, first []pdflayout.Block) string {
	for _, block := range first {
		if strings.EqualFold(block.Text, doc.OneLine(title)) {
			return title
		}
	}
	return ""
}

func writePDFPages(w *doc.Builder, pages [][]pdflayout.Block) {
	for i, blocks := range pages {
		w.StartPart(doc.Place{Page: i + 1})
		for _, block := range blocks {
			switch block.Kind {
			case pdflayout.Heading:
				w.Heading(block.Level, block.Text)
			case pdflayout.Item:
				w.Add(doc.Block{Kind: doc.Item, Level: block.Level - 1, Label: block.Marker, Text: doc.Plain(block.Text)})
			case pdflayout.Code:
				w.Code("", block.Text)
			case pdflayout.Table:
				w.Rows(block.Rows)
			case pdflayout.Paragraph:
				w.Paragraph(block.Text)
			}
		}
	}
}
