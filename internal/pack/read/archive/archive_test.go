package archive_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// zippedSamples returns a file of each format that is a zip, by its name. Each has the word "sample".
func zippedSamples(t testing.TB) map[string][]byte {
	return map[string][]byte{
		"a.docx": officetest.Docx(t, officetest.WordParagraph("", "sample"), nil),
		"a.pptx": officetest.Pptx(t, officetest.Shape("", "sample"), nil),
		"a.xlsx": officetest.Xlsx(t, officetest.SheetRows("sample"), nil),
		"a.odt":  officetest.Odt(t, "<p>sample</p>", nil),
		"a.ods":  officetest.Ods(t, "<table>"+officetest.ODFRow("sample")+"</table>"),
	}
}

func TestZippedFilesAreSkipped(t *testing.T) {
	samples := zippedSamples(t)
	for name, whole := range samples {
		t.Run(name, func(t *testing.T) {
			readtest.WantSkipped(t, name, nil, doc.Damaged, "no bytes")
			readtest.WantSkipped(t, name, whole[:len(whole)*95/100], doc.Damaged, "cut short")
			readtest.WantSkipped(t, name, []byte("<html>Sign in</html>"), doc.Damaged, "right extension")
			readtest.WantSkipped(t, name, []byte(strings.Replace(string(whole), ">sample<", ">simple<", 1)), doc.Damaged, "checksum")
			readtest.WantSkipped(t, name, []byte(oleSignature+"..."+encryptedPackage), doc.Password, "without the password")
			readtest.WantSkipped(t, name, []byte(oleSignature+"..."), doc.OldFormat, "current format")
			for other, file := range samples {
				if other != name {
					readtest.WantSkipped(t, name, file, doc.Damaged, "right extension")
				}
			}
		})
	}
}

func TestOldFormatsAreSkipped(t *testing.T) {
	for name, remedy := range map[string]string{"a.doc": ".docx", "a.XLS": ".xlsx", "a.ppt": ".pptx", "a.pps": ".pptx"} {
		readtest.WantSkipped(t, name, []byte(oleSignature), doc.OldFormat, "save it as "+remedy)
	}
}

func TestPartsAreFoundHoweverTheyAreNamedAndEncoded(t *testing.T) {
	const document = `<document><body><p><r><t>%s</t></r></p></body></document>`
	readtest.WantText(t, "a.docx", readtest.Zip(t, officetest.OfficeParts("/Word/My%20Text.xml"), readtest.Parts{
		`word\my text.xml`: `<?xml version="1.0" encoding="windows-1252"?>` + fmt.Sprintf(document, "caf\xe9"),
	}), "café\n")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(`<?xml version="1.0" encoding="UTF-16"?>`+fmt.Sprintf(document, "tea"), ""), "\x00") + "\x00"
	readtest.WantText(t, "a.docx", readtest.Zip(t, officetest.OfficeParts("d.xml"), readtest.Parts{"d.xml": utf16}), "tea\n")
}

// FuzzZip changes the container, which the targets of the formats keep whole.
func FuzzZip(f *testing.F) {
	for name, file := range zippedSamples(f) {
		f.Add(name, file)
	}
	f.Fuzz(func(t *testing.T, name string, file []byte) {
		if format := read.FormatOf(name); format != nil && format.Name != "PDF" {
			readtest.CheckCleanOrSkipped(t, name, file)
		}
	})
}

const (
	oleSignature     = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
	encryptedPackage = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00"
)
