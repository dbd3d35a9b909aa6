package convert

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/convert/pdfium"
	"github.com/knolomcp/knolo-mcp/internal/pack/convert/pdflayout"
)

// maxPDFWords bounds the memory of layout, which compares all the pages of a file.
const maxPDFWords = 3_000_000

var errScan = &SkipError{NoText, "no page has readable text, so it is probably a scan", "run OCR on it and save the result as a PDF with text"}

func readPDF(src source, w *writer) error {
	if err := checkPDFEnds(src.data); err != nil {
		return err
	}
	file, err := pdfium.Open(src.data)
	switch {
	case errors.Is(err, pdfium.ErrStart):
		return err
	case errors.Is(err, pdfium.ErrEncrypted):
		return errPassword
	case err != nil:
		return pdfFault("its list of pages", err)
	}
	defer file.Close()
	enforce(file.Pages, maxPages, "pages")

	var layout pdflayout.Document
	var blank []int
	size := 0
	for i := range file.Pages {
		page, err := file.Page(i)
		if err != nil {
			return pdfFault(fmt.Sprintf("page %d", i+1), err)
		}
		if !layout.Add(page) {
			blank = append(blank, i+1)
		}
		size += len(page.Glyphs)
		enforceOutput(size)
		enforce(layout.Words(), maxPDFWords, "words")
	}
	switch {
	case file.Pages == 0:
		return damaged("it has no pages")
	case len(blank) == file.Pages:
		return errScan
	case len(blank) > 0:
		w.warn("no text on %d of %d pages (%s); if they are scans, run OCR on the file", len(blank), file.Pages, pageList(blank))
	}
	pages := layout.Blocks(file.Bookmarks())
	w.setTitle(shownTitle(file.Title(), pages[0]))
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
		return damaged("it is empty")
	case !bytes.Contains(data[:min(len(data), reach)], []byte("%PDF-")):
		return &SkipError{Damaged, "it is not the PDF that its extension promises", "give it the right extension, or get the file again"}
	case !bytes.Contains(data[max(0, len(data)-reach):], []byte("%%EOF")):
		return damaged("it lacks the %%%%EOF that ends a PDF")
	}
	return nil
}

func pdfFault(what string, err error) *SkipError {
	switch {
	case errors.Is(err, pdfium.ErrCrowded):
		return tooLarge(pdfium.MaxPageGlyphs, "characters on one page")
	case pdfium.IsAbort(err):
		detail := fmt.Sprintf("%s is damaged, or needs more than the limit of %d MiB of memory", what, pdfium.MaxMemoryBytes>>20)
		return &SkipError{Damaged, detail, "print it to a new PDF, or split it into smaller files"}
	}
	return damaged("%s cannot be read", what)
}

func pageList(pages []int) string {
	const most = 10
	var names []string
	for _, page := range pages[:min(len(pages), most)] {
		names = append(names, strconv.Itoa(page))
	}
	if len(pages) > most {
		names = append(names, "…")
	}
	if len(pages) == 1 {
		return "page " + names[0]
	}
	return "pages " + strings.Join(names, ", ")
}

// shownTitle returns the title among a PDF's properties if its first page shows
// it too. Many are left over from a template, or name the file that was printed.
func shownTitle(title string, first []pdflayout.Block) string {
	for _, block := range first {
		if strings.EqualFold(block.Text, oneLine(title)) {
			return title
		}
	}
	return ""
}

func writePDFPages(w *writer, pages [][]pdflayout.Block) {
	for i, blocks := range pages {
		w.startPart(Place{Page: i + 1})
		for _, block := range blocks {
			switch block.Kind {
			case pdflayout.Heading:
				w.heading(block.Level, block.Text)
			case pdflayout.Item:
				w.item(block.Level-1, block.Marker, block.Text)
			case pdflayout.Code:
				w.code("", block.Text)
			case pdflayout.Table:
				w.table(block.Rows)
			case pdflayout.Paragraph:
				w.paragraph(block.Text)
			}
		}
	}
}
