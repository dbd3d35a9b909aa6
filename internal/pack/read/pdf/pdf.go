// Package pdf reads PDF files.
package pdf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdfium"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// Format is the format of PDF files.
var Format = &doc.Format{Name: "PDF", Extensions: []string{".pdf"}, Converter: "pdf", Version: 1, Settings: doc.OCRSettings, Read: read}

const (
	// maxWords bounds the memory of layout, which compares all the pages of a file.
	maxWords = 3_000_000
)

func read(src doc.Source, out *doc.Builder) error {
	if err := checkEnds(src.Data); err != nil {
		return err
	}
	file, err := pdfium.Open(src.Data)
	switch {
	case errors.Is(err, pdfium.ErrStart):
		return err
	case errors.Is(err, pdfium.ErrEncrypted):
		return doc.ErrPassword
	case err != nil:
		return fault("its list of pages", err)
	}
	defer file.Close()
	doc.Enforce(file.Pages, doc.MaxPages, "pages")
	if file.Pages == 0 {
		return doc.Damage("it has no pages")
	}
	warnOfEmbedded(file, src.Data, out)

	r := newReader(file.Pages, out)
	for i := 0; i < file.Pages && err == nil; i++ {
		if err = out.Context().Err(); err == nil {
			err = r.readPage(file, i)
		}
	}
	if err = cmp.Or(err, r.finishOCR()); err != nil {
		return err
	}
	if r.layout.Words() == 0 {
		return r.ifEmpty
	}
	r.write(file.Bookmarks(), file.Title())
	return nil
}

func warnOfEmbedded(file *pdfium.File, data []byte, out *doc.Builder) {
	if file.IsDynamicForm() {
		out.Unread(doc.XFAForm)
	}
	// PDFium does not tell a portfolio. If its entry is compressed, only the wording of the warning differs.
	gap := doc.EmbeddedFile
	if file.EmbeddedFiles() > 0 && bytes.Contains(data, []byte("/Collection")) {
		gap = doc.Portfolio
	}
	for range file.EmbeddedFiles() {
		out.Unread(gap)
	}
}

// objectStart, after the last end mark, shows that the mark ends only an earlier
// revision. Other bytes there are left over from a transfer, and do no harm.
var objectStart = regexp.MustCompile(`\d\s+\d+\s+obj\b`)

// checkEnds looks for the marks at both ends of a PDF. PDFium opens many a
// file that was cut short, and loses text in silence.
func checkEnds(data []byte) error {
	const reach = 1024
	end := bytes.LastIndex(data, []byte("%%EOF"))
	switch {
	case len(bytes.Trim(data, "\x00 \t\r\n")) == 0:
		return doc.Damage("it is empty")
	case !bytes.Contains(data[:min(len(data), reach)], []byte("%PDF-")):
		return doc.Skip(doc.Damaged, "it is not the PDF that its extension promises", "give it the right extension, or get the file again")
	case end < 0 || objectStart.Match(data[end:]):
		return doc.Damage("it lacks the %%%%EOF that ends a PDF")
	}
	return nil
}

func fault(what string, err error) *doc.SkipError {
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
		if strings.EqualFold(pdflayout.Plain(block.Text), doc.OneLine(title)) {
			return title
		}
	}
	return ""
}
