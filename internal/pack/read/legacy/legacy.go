// Package legacy reads the formats that only LibreOffice can: it converts them
// to Word, Excel or PowerPoint files, and those readers do the rest.
//
// Many a file with an old extension is something else, such as Confluence's
// "Word" export. Those that we can read ourselves need no LibreOffice.
package legacy

import (
	"archive/zip"
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/mail"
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
)

// Formats are all of them. Callers must not change them.
var Formats = []*doc.Format{
	texts.format("Word 97-2003", ".doc"),
	texts.format("Rich Text", ".rtf"),
	texts.format("WordPerfect", ".wpd"),
	texts.format("Flat OpenDocument text", ".fodt"),
	workbooks.format("Excel 97-2003", ".xls"),
	workbooks.format("Binary Excel", ".xlsb"),
	workbooks.format("Flat OpenDocument spreadsheet", ".fods"),
	presentations.format("PowerPoint 97-2003", ".ppt", ".pps"),
	presentations.format("OpenDocument presentation", ".odp", ".fodp"),
}

func (f family) format(name string, extensions ...string) *doc.Format {
	return &doc.Format{
		Name: name, Extensions: extensions, Converter: "legacy", Version: 1, Refused: true, Batched: true,
		Through: []*doc.Format{f.current, html.Format, mail.WebArchive}, Settings: settings,
		Read: func(src doc.Source, out *doc.Builder) error {
			own := slices.Index(extensions, strings.ToLower(path.Ext(src.Name)))
			return f.read(src, extensions[max(own, 0)], out)
		},
	}
}

func settings(options doc.Options) []string {
	if options.LibreOffice == nil {
		return nil
	}
	return []string{"libreoffice"}
}

func (f family) read(src doc.Source, extension string, out *doc.Builder) error {
	head := src.Data[:min(len(src.Data), 4096)]
	switch {
	case isOfficeOpenXML(src.Data):
		return out.ReadAs(f.current, src)
	case hasSignature(head):
	case mail.IsWebArchive(src.Data):
		return out.ReadAs(mail.WebArchive, src)
	case webPage.Match(bytes.ReplaceAll(head, []byte{0}, nil)): // which makes do for UTF-16
		return out.ReadAs(html.Format, src)
	case out.LibreOffice != nil: // which would take it for plain text, whatever it holds
		return doc.ErrOtherKind
	}
	if out.LibreOffice == nil {
		return doc.Skip(doc.OldFormat, "it is in a format that is read only through LibreOffice", "pass --libreoffice, or save it as "+f.target.Extension)
	}
	if bytes.HasPrefix(head, []byte(rtfSignature)) && isCutShort(src.Data) {
		return doc.Damage("it lacks the brace that ends an RTF file")
	}
	converted, err := out.Convert(src.Data, extension, f.target)
	if err != nil {
		return err
	}
	return out.ReadAs(f.current, doc.Source{Name: src.Name, Data: converted})
}

const rtfSignature = `{\rtf`

var (
	signatures = []string{
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", rtfSignature, "PK\x03\x04", "\xffWPC",
		"\xdb\xa5", "\x09\x00\x04\x00", "\x09\x02\x06\x00", "\x09\x04\x06\x00", // Word 2, and Excel 2 to 4
	}
	officeXML = regexp.MustCompile(`\A\x{FEFF}?\s*<\?xml[^\x00]*(<office:document\s|<\?mso-application\s|<Workbook\s|<w:wordDocument\s)`)
	webPage   = regexp.MustCompile(`(?i)\A[^<]{0,16}<[^\x00]*?\b(html|table|body|meta|div|p)[\s>]`)
)

func hasSignature(head []byte) bool {
	return officeXML.Match(head) || slices.ContainsFunc(signatures, func(s string) bool { return bytes.HasPrefix(head, []byte(s)) })
}

func isCutShort(rtf []byte) bool {
	return !bytes.HasSuffix(bytes.TrimRight(rtf, "\x00\x1a \t\r\n"), []byte("}"))
}

// isOfficeOpenXML reports a current file under an old name.
func isOfficeOpenXML(data []byte) bool {
	if !bytes.HasPrefix(data, []byte("PK")) { // an old file may end with a zip that it embeds
		return false
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	mainParts := []string{"word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"}
	return err == nil && slices.ContainsFunc(archive.File, func(part *zip.File) bool { return slices.Contains(mainParts, part.Name) })
}
