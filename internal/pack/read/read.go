// Package read is the registry of formats. A new one is a package under this
// one that declares a [doc.Format], and a line in [Formats].
//
// [File] is a function of a file's name, its bytes and the options, and of
// nothing else: the text goes into an image whose digest is pinned. Only what
// an installed program reads is not, and a pack carries that over.
package read

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/markdown"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/delimited"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/epub"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/legacy"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/mail"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/notebook"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/opendocument"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/picturefile"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/sheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/slides"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/text"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/word"
)

// Formats are those that are converted, always or on request. Callers must not change them.
var Formats = append([]*doc.Format{
	pdf.Format,
	word.Format,
	slides.Format,
	sheet.Format,
	delimited.CSV,
	delimited.TSV,
	opendocument.Text,
	opendocument.Spreadsheet,
	html.Format,
	epub.Format,
	notebook.Format,
	mail.Message,
	mail.Mailbox,
	mail.WebArchive,
}, legacy.Formats...)

// FormatOf returns the one of [Formats] that a file's extension names, in either case, or nil.
func FormatOf(name string) *doc.Format {
	extension := strings.ToLower(path.Ext(name))
	for _, format := range Formats {
		if slices.Contains(format.Extensions, extension) {
			return format
		}
	}
	return nil
}

// Pictures is the format of picture files. It is not among [Formats], since it is read only on request.
var Pictures = picturefile.Format

// IsPicture reports whether a file's extension is that of [Pictures].
func IsPicture(name string) bool {
	return slices.Contains(Pictures.Extensions, strings.ToLower(path.Ext(name)))
}

// FormatFor is FormatOf, but also knows picture files if the options make use of them.
func FormatFor(name string, options doc.Options) *doc.Format {
	if wanted := options.OCR != nil || options.Pictures != doc.NoPictures; wanted && IsPicture(name) {
		return Pictures
	}
	return FormatOf(name)
}

// DocumentFormat is FormatOf, but also knows the documents that are packed as they are written.
func DocumentFormat(name string) *doc.Format {
	if _, isText := chunk.FormatOf(name); isText {
		return text.FormatOf(name)
	}
	return FormatOf(name)
}

// A Document is the text of one file.
type Document struct {
	doc.Facts
	Parts []markdown.Part // in reading order; none is empty
}

// File reads a file. A [*doc.SkipError] is the same on every machine, unless a
// program failed. It comes with a document that has facts, perhaps pictures, and
// no parts. Any other error must stop the run.
// File is safe for concurrent use.
func File(ctx context.Context, format *doc.Format, name string, data []byte, options doc.Options) (*Document, error) {
	if len(data) > doc.MaxFileBytes {
		return &Document{}, doc.ErrFileTooLarge
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	clock := startClock(options.Patience, stop)
	defer clock.timer.Stop()
	options.Pause = clock.pause
	options.FormatOf = attachmentFormats(options)

	var d *Document
	done := make(chan error, 1)
	go func() {
		var err error
		d, err = convert(ctx, format, doc.Source{Name: path.Base(name), Data: data}, options)
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return d, err
		}
	case <-clock.expired: // a slow reader stops at its next block
	}
	return &Document{}, context.Cause(ctx)
}

func attachmentFormats(options doc.Options) func(name string) *doc.Format {
	return func(name string) *doc.Format { return cmp.Or(DocumentFormat(name), FormatFor(name, options)) }
}

func convert(ctx context.Context, format *doc.Format, src doc.Source, options doc.Options) (*Document, error) {
	var w markdown.Writer
	facts, err := doc.Read(ctx, format, src, options, &w)
	if err != nil {
		return &Document{Facts: facts}, err
	}
	pictured := map[doc.Place]bool{}
	for _, picture := range facts.Pictures {
		if picture.Figure == 0 {
			pictured[picture.Place] = true
		}
	}
	parts := w.Parts()
	for i := range parts {
		parts[i].HasPicture = pictured[parts[i].Place]
	}
	return &Document{facts, parts}, nil
}
