package doc

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/soffice"
)

// A Format is a kind of file, and its reader.
type Format struct {
	Name       string   // as the summary and the help show it
	Extensions []string // in lower case, with the dot
	// Converter names the reader on cards. Version must rise with each change
	// that gives some file another text, or a pack would reuse the old one.
	Converter string
	Version   int
	// Refused marks a format that is not read unless an option allows it.
	Refused bool
	// Dialect is that of the text. The zero value is [document.Converted].
	Dialect document.Dialect
	// Decode is set for a format that is text, as a rule to [DecodeText]. Read
	// then gets UTF-8 with LF line ends, and the file's digest is of that.
	Decode func(src Source, out *Builder) ([]byte, error)
	// Settings, if set, names those of the options that shape this format's text.
	Settings func(Options) []string
	// FileSettings is Settings for what also depends on the file.
	FileSettings func(Source, Options) []string
	// Through lists the formats whose readers this one's uses. Nests says that it may use any, for attachments.
	Through []*Format
	Nests   bool
	// Batched marks a format whose files are read fastest many at once, since they share runs of LibreOffice.
	Batched bool
	// Read hands the blocks of src to out. It reports a fault of the file as a
	// [*SkipError]. Any other error stops the pack.
	Read func(src Source, out *Builder) error
}

// IsBinary reports whether files of the format are other than text.
func (f *Format) IsBinary() bool { return f.Decode == nil }

// A Source is the file that a reader is given.
type Source struct {
	Name string // without its folder
	Data []byte
}

// Options are the settings of a reading.
type Options struct {
	Encoding     charset.Encoding
	SpeakerNotes bool
	// Explain keeps each piece that is left out, which must never go into an image.
	Explain bool
	// OCR and LibreOffice are nil unless they were asked for.
	OCR         *ocr.Engine
	LibreOffice *soffice.Converter
	Pictures    Pictures
	// Ignores, if set, reports the name of a mail's attachment that is to be left out.
	Ignores func(name string) bool
	// Progress, if set, is told of each slow step.
	Progress func(step string)
	// Patience, if set, bounds the time of a reading, not counting that of programs.
	Patience time.Duration

	// The registry sets these two.

	// FormatOf finds the format of an attachment, or nil.
	FormatOf func(name string) *Format
	// Pause stops the clock of Patience.
	Pause func() (resume func())
}

// DecodeText is the Decode of a format whose files do not declare their encoding.
func DecodeText(src Source, out *Builder) ([]byte, error) { return DecodeAs(src.Data, out.Encoding) }

// DecodeAs is [charset.Decode] with the errors of a reader.
func DecodeAs(data []byte, unmarked charset.Encoding) ([]byte, error) {
	text, err := charset.Decode(data, unmarked)
	if undecodable, ok := errors.AsType[*charset.Error](err); ok {
		return nil, Skip(Encoding, undecodable.Found, "save it as UTF-8, or give its encoding, as in --encoding windows-1252")
	} else if err != nil {
		return nil, Skip(Encoding, "it is binary, or UTF-16 with no byte order mark", "save it as UTF-8")
	}
	return text, nil
}

func newBuilder(ctx context.Context, options Options, sink Sink) *Builder {
	return &Builder{Options: options, ctx: ctx, sink: &ocrMarker{Sink: sink}, budget: new(budget), account: &account{
		Facts:  Facts{LeftOut: map[string]int{}, Gaps: map[string]int{}},
		warned: map[string]bool{}, gapPlaces: map[*Gap][]Place{}, figureNumbers: map[figureKey]int{},
	}}
}

// Content returns the bytes that identify a file: its decoded text if it has
// any, so that a byte order mark or CRLF makes no other file of it.
func (f *Format) Content(src Source, options Options) []byte {
	if f.IsBinary() {
		return src.Data
	}
	text, err := f.Decode(src, newBuilder(context.Background(), options, nil))
	if err != nil {
		return src.Data
	}
	return text
}

// Read has a format's reader give the text of src to sink. The facts hold even
// with a [*SkipError], but what the sink got is then void.
func Read(ctx context.Context, format *Format, src Source, options Options, sink Sink) (Facts, error) {
	b := newBuilder(ctx, options, sink)
	err := b.read(format, src)
	facts := b.account.close()
	if err != nil && !keepsPictures(err) {
		facts.Pictures = nil
	}
	switch {
	case err != nil || b.hasText:
		return facts, err
	case len(facts.Warnings) > 0: // what was left out was all that it had
		return facts, Skip(NoText, errNoText.Detail, facts.Warnings[0])
	}
	return facts, errNoText
}

// An ended is the panic that stops a reader whose context has ended.
type ended struct{ error }

func (b *Builder) stopIfEnded() {
	if err := b.ctx.Err(); err != nil {
		panic(ended{err})
	}
}

func (b *Builder) read(format *Format, src Source) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *SkipError:
			err = cause
		case ended:
			err = cause.error
		default:
			detail := "knolo-pack failed on it, by a fault of its own and not of the file: " + Brief(fmt.Sprint(cause))
			err = Skip(PackerFault, detail, "report that, and until it is mended save the file in another format")
		}
	}()
	if !format.IsBinary() {
		if src.Data, err = format.Decode(src, b); err != nil {
			return err
		}
	}
	if err := format.Read(src, b); err != nil {
		return err
	}
	b.flush()
	return nil
}
