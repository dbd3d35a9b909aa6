package doc

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/program"
	"github.com/knolomcp/knolo-mcp/internal/pack/soffice"
)

var (
	// ErrScan reports a file that is all scans, where OCR was not asked for.
	ErrScan = Skip(NoText, "no page has readable text, so it is probably a scan", ocrRemedy)
	// ErrUnclear reports a file whose only text is too unclear for OCR.
	ErrUnclear = Skip(NoText, "OCR cannot read its writing with confidence", UnclearScan.Remedy)

	errUnopened = Skip(OldFormat, "LibreOffice cannot open it, so it is damaged or has a password", "open it and save it in a current format, without a password")
)

const ocrRemedy = "pass --ocr eng, or the language that it is in"

// OCRSettings is the Settings of a format whose reader uses OCR.
func OCRSettings(options Options) []string {
	if options.OCR == nil {
		return nil
	}
	return []string{"ocr=" + options.OCR.Languages()}
}

// An OCRJob is a page that OCR is reading.
type OCRJob struct {
	builder *Builder
	job     *ocr.Job
}

// StartOCR begins to read one of a file's pages, as [ocr.Engine.Start] does.
// The option OCR must be set. An error is one for the reader to return.
func (b *Builder) StartOCR(bitmap image.Image, dpi, page, pages int) (OCRJob, error) {
	defer b.pause()()
	release, err := b.OCR.Release(b.ctx)
	if err != nil {
		return OCRJob{}, err
	}
	b.account.usedProgram(release)
	job, err := b.OCR.Start(b.ctx, bitmap, dpi)
	b.progress(fmt.Sprintf("OCR of page %d of %d", page, pages))
	return OCRJob{b, job}, err
}

// Wait returns the page. An error is one for the reader to return.
func (j OCRJob) Wait() (ocr.Page, error) {
	defer j.builder.pause()()
	page, err := j.job.Wait()
	return page, programFault(err)
}

// MarkOCR says that OCR read the blocks from here to the end of the part.
func (b *Builder) MarkOCR() { b.inOCRPart = true }

// Convert has LibreOffice convert a file, as [soffice.Converter.Convert] does.
// The option LibreOffice must be set. An error is one for the reader to return.
func (b *Builder) Convert(data []byte, extension string, target soffice.Target) ([]byte, error) {
	defer b.pause()()
	release, err := b.LibreOffice.Release(b.ctx)
	if err != nil {
		return nil, err
	}
	b.account.usedProgram(release)
	b.progress("converting with LibreOffice")
	converted, err := b.LibreOffice.Convert(b.ctx, data, extension, target)
	if errors.Is(err, soffice.ErrRefused) {
		return nil, errUnopened
	}
	return converted, programFault(err)
}

func programFault(err error) error {
	if failure, ok := errors.AsType[*program.Failure](err); ok {
		return Skip(ProgramFailed, failure.Error(), "pack again, and if that happens again save the file in another format")
	}
	return err
}

func (a *account) usedProgram(release string) {
	if i, found := slices.BinarySearch(a.Programs, release); !found {
		a.Programs = slices.Insert(a.Programs, i, release)
	}
}

func (b *Builder) pause() (resume func()) {
	if b.Pause == nil {
		return func() {}
	}
	return b.Pause()
}

func (b *Builder) progress(step string) {
	if b.Progress != nil {
		b.Progress(step)
	}
}

// An ocrMarker marks the blocks that pass while it is on.
type ocrMarker struct {
	Sink
	on bool
}

func (m *ocrMarker) Block(block Block) {
	block.OCR = m.on
	m.Sink.Block(block)
}

// switchOCR first lets out what is held back, which is of the other sort.
func (b *Builder) switchOCR(on bool) {
	if on != b.sink.on {
		b.flush()
		b.sink.on = on
	}
}
