// Package legacy reads the formats that only LibreOffice can: it converts them
// to current formats, and those readers do the rest.
//
// Many a file with an old extension is something else, such as Confluence's
// "Word" export. Those that we can read ourselves need no LibreOffice.
package legacy

import (
	"bytes"
	"encoding/hex"
	"sync"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/mail"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/opendocument"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/sheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/slides"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/word"
	"github.com/knolomcp/knolo-mcp/internal/pack/soffice"
)

// A family is a current format, and the target that gives it.
type family struct {
	current *doc.Format
	target  soffice.Target
}

var (
	texts         = family{word.Format, soffice.Word}
	workbooks     = family{sheet.Format, soffice.Excel}
	presentations = family{slides.Format, soffice.PowerPoint}
	// Another format has no place for some of what OpenDocument hides, such as a section, and would show it.
	openTexts     = family{opendocument.Text, soffice.Writer}
	openWorkbooks = family{opendocument.Spreadsheet, soffice.Calc}
)

// Formats are all of them. Callers must not change them.
var Formats = []*doc.Format{
	texts.format("Word 97-2003", ".doc"),
	texts.format("Rich Text", ".rtf"),
	texts.format("WordPerfect", ".wpd"),
	openTexts.format("Flat OpenDocument text", ".fodt"),
	workbooks.format("Excel 97-2003", ".xls"),
	workbooks.format("Binary Excel", ".xlsb"),
	openWorkbooks.format("Flat OpenDocument spreadsheet", ".fods"),
	presentations.format("PowerPoint 97-2003", ".ppt", ".pps"),
	presentations.format("OpenDocument presentation", ".odp", ".fodp"),
}

func (f family) format(name string, extensions ...string) *doc.Format {
	return &doc.Format{
		Name: name, Extensions: extensions, Converter: "legacy", Version: 1, Refused: true, Batched: true,
		Through:  []*doc.Format{word.Format, sheet.Format, slides.Format, opendocument.Text, opendocument.Spreadsheet, html.Format, mail.WebArchive},
		Settings: settings, Read: f.read,
	}
}

func settings(options doc.Options) []string {
	if options.LibreOffice == nil {
		return nil
	}
	return []string{"libreoffice"}
}

func (f family) read(src doc.Source, out *doc.Builder) error {
	found, err := identify(src.Data)
	switch {
	case found.ours != nil:
		return out.ReadAs(found.ours, src)
	case out.LibreOffice == nil:
		return doc.Skip(doc.OldFormat, "it is in a format that is read only through LibreOffice", "pass --libreoffice, or save it as "+f.target.Extension)
	case err != nil:
		return err
	}
	data, err := withoutUnshown(src.Data, found.extension, out)
	if err != nil {
		return err
	}
	converted, err := out.Convert(data, found.extension, found.target)
	if err != nil {
		return err
	}
	if found.extension == ".rtf" {
		defer out.OnlyFigures(picturesIn(src.Data))()
	}
	return out.ReadAs(found.current, doc.Source{Name: src.Name, Data: converted})
}

// picturesIn returns a test for the pictures that an RTF file holds itself.
// Whatever its settings, LibreOffice also takes in any picture on this machine
// that an INCLUDEPICTURE field names.
func picturesIn(rtf []byte) func(picture []byte) bool {
	const sampleBytes = 64
	digits := sync.OnceValue(func() []byte {
		return bytes.Map(func(r rune) rune {
			if unicode.Is(unicode.ASCII_Hex_Digit, r) {
				return unicode.ToLower(r)
			}
			return -1
		}, rtf)
	})
	return func(picture []byte) bool {
		sample := picture[len(picture)/2:]
		sample = sample[:min(len(sample), sampleBytes)]
		return bytes.Contains(digits(), hex.AppendEncode(nil, sample)) || bytes.Contains(rtf, sample)
	}
}
