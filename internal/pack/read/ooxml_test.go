package read_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

const (
	relationshipTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	namespaces        = ` xmlns:r="` + relationshipTypes + `" xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"`
)

// links returns a part of relationships, each given as "id kind target".
func links(all ...string) string {
	text := "<Relationships>"
	for _, link := range all {
		words := strings.Fields(link)
		text += fmt.Sprintf(`<Relationship Id="%s" Type="%s/%s" Target="%s"/>`, words[0], relationshipTypes, words[1], words[2])
	}
	return text + "</Relationships>"
}

func officeParts(main string) readtest.Parts {
	return readtest.Parts{"_rels/.rels": links("a officeDocument "+main, "b core-properties core.xml")}
}

const (
	sampleChart = `<chartSpace><chart><title><tx><rich><p><r><t>Sales</t></r></p></rich></tx></title><plotArea><barChart><ser>
		<tx><strRef><strCache><pt idx="0"><v>Share</v></pt></strCache></strRef></tx>
		<cat><strRef><strCache><pt idx="0"><v>North</v></pt><pt idx="1"><v>South</v></pt></strCache></strRef></cat>
		<val><numRef><numCache><formatCode>0%</formatCode><pt idx="1"><v>0.75</v></pt><pt idx="0"><v>0.25</v></pt></numCache></numRef></val>
		</ser></barChart></plotArea></chart></chartSpace>`
	sampleChartText = "Sales\n\n| | Share |\n| --- | --- |\n| North | 25% |\n| South | 75% |\n"
)

// zippedSamples returns a file of each format that is a zip, by its name. Each has the word "sample".
func zippedSamples(t testing.TB) map[string][]byte {
	return map[string][]byte{
		"a.docx": docxOf(t, wordParagraph("", "sample"), nil),
		"a.pptx": pptxOf(t, shape("", "sample"), nil),
		"a.xlsx": xlsxOf(t, sheetRows("sample"), nil),
		"a.odt":  odtOf(t, "<p>sample</p>", nil),
		"a.ods":  odsOf(t, "<table>"+odfRow("sample")+"</table>"),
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
	readtest.WantText(t, "a.docx", readtest.Zip(t, officeParts("/Word/My%20Text.xml"), readtest.Parts{
		`word\my text.xml`: `<?xml version="1.0" encoding="windows-1252"?>` + fmt.Sprintf(document, "caf\xe9"),
	}), "café\n")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(`<?xml version="1.0" encoding="UTF-16"?>`+fmt.Sprintf(document, "tea"), ""), "\x00") + "\x00"
	readtest.WantText(t, "a.docx", readtest.Zip(t, officeParts("d.xml"), readtest.Parts{"d.xml": utf16}), "tea\n")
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

// A textCase is the content of a file, and the text that it must give.
type textCase struct{ content, want string }

const (
	oleSignature     = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
	encryptedPackage = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00"
)
