package legacy

import (
	"archive/zip"
	"bytes"
	"io"
	"regexp"

	"github.com/richardlehane/mscfb"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/html"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/mail"
)

// A kind is what a file's bytes say it is: one for a reader of ours, or else one
// of a family, which LibreOffice knows by an extension.
type kind struct {
	ours *doc.Format
	family
	extension string
}

func (f family) as(extension string) kind { return kind{family: f, extension: extension} }

// starts are the formats that their first bytes tell.
var starts = []struct {
	bytes string
	kind  kind
}{
	{"\xffWPC", texts.as(".wpd")},
	{"\xdb\xa5", texts.as(".doc")},             // Word 2
	{"\x09\x00\x04\x00", workbooks.as(".xls")}, // Excel 2 to 4
	{"\x09\x02\x06\x00", workbooks.as(".xls")},
	{"\x09\x04\x06\x00", workbooks.as(".xls")},
}

// mainParts are the formats that a stream of a compound file, or an entry of a zip, tells.
var mainParts = map[string]kind{
	"WordDocument":         texts.as(".doc"),
	"PerfectOffice_MAIN":   texts.as(".wpd"),
	"Workbook":             workbooks.as(".xls"),
	"WORKBOOK":             workbooks.as(".xls"),
	"Book":                 workbooks.as(".xls"),
	"PowerPoint Document":  presentations.as(".ppt"),
	"xl/workbook.bin":      workbooks.as(".xlsb"),
	"word/document.xml":    {ours: texts.current},
	"xl/workbook.xml":      {ours: workbooks.current},
	"ppt/presentation.xml": {ours: presentations.current},
}

var (
	openDocumentType = regexp.MustCompile(`application/vnd\.oasis\.opendocument\.(text|spreadsheet|presentation)`)
	zippedKinds      = map[string]kind{"text": {ours: openTexts.current}, "spreadsheet": {ours: openWorkbooks.current}, "presentation": presentations.as(".odp")}
	flatKinds        = map[string]kind{"text": openTexts.as(".fodt"), "spreadsheet": openWorkbooks.as(".fods"), "presentation": presentations.as(".fodp")}

	xmlRoot = regexp.MustCompile(`\A\x{FEFF}?\s*(?:<[?!][^>]*>\s*)*<([\w:]+)`)
	webPage = regexp.MustCompile(`(?i)\A[^<]{0,16}(?:<.*?)??<(?:html|table|body|meta|div|p)[\s>]`)
)

// identify goes by content, and refuses what it does not know or finds cut
// short. LibreOffice would read such a file as plain text, and report no fault.
func identify(data []byte) (kind, error) {
	head := data[:min(len(data), 16<<10)]
	switch {
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")):
		return identifyCompound(data)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return identifyZip(data)
	case bytes.HasPrefix(head, []byte(`{\rtf`)):
		if !bytes.HasSuffix(bytes.TrimRight(data, "\x00\x1a \t\r\n"), []byte("}")) {
			return kind{}, doc.Damage("it lacks the brace that ends an RTF file")
		}
		return texts.as(".rtf"), nil
	case mail.IsWebArchive(head):
		return kind{ours: mail.WebArchive}, nil
	}
	for _, start := range starts {
		if bytes.HasPrefix(head, []byte(start.bytes)) {
			return start.kind, nil
		}
	}
	return identifyMarkup(head)
}

func identifyCompound(data []byte) (found kind, err error) {
	broken := doc.Damage("its streams cannot be read")
	file, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return kind{}, broken
	}
	for _, stream := range file.File {
		if len(stream.Path) > 0 { // of an embedded object
			continue
		}
		if stream.Name == "EncryptedPackage" {
			return kind{}, doc.ErrPassword
		}
		if found, known := mainParts[stream.Name]; known && found.ours == nil {
			if size, err := io.Copy(io.Discard, io.LimitReader(stream, int64(len(data)))); err != nil || size != stream.Size {
				return kind{}, broken
			}
			return found, nil
		}
	}
	return kind{}, doc.ErrOtherKind
}

func identifyZip(data []byte) (kind, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return kind{}, doc.Damage("its list of parts cannot be read")
	}
	for _, part := range archive.File {
		if found, known := mainParts[part.Name]; known {
			return found, nil
		}
	}
	entry, err := archive.Open("mimetype")
	if err != nil {
		return kind{}, doc.ErrOtherKind
	}
	mediaType, _ := io.ReadAll(io.LimitReader(entry, 100))
	return openDocumentKind(mediaType, zippedKinds)
}

func identifyMarkup(head []byte) (kind, error) {
	root := ""
	if match := xmlRoot.FindSubmatch(head); match != nil {
		root = string(match[1])
	}
	switch root {
	case "office:document":
		return openDocumentKind(head, flatKinds)
	case "Workbook", "ss:Workbook": // of Excel 2003
		return workbooks.as(".xml"), nil
	case "w:wordDocument":
		return texts.as(".xml"), nil
	}
	// Dropping NULs makes do for UTF-16.
	if webPage.Match(bytes.ReplaceAll(bytes.ReplaceAll(head, []byte{0}, nil), []byte{'\n'}, []byte{' '})) {
		return kind{ours: html.Format}, nil
	}
	return kind{}, doc.ErrOtherKind
}

func openDocumentKind(text []byte, kinds map[string]kind) (kind, error) {
	match := openDocumentType.FindSubmatch(text)
	if match == nil {
		return kind{}, doc.ErrOtherKind
	}
	return kinds[string(match[1])], nil
}
