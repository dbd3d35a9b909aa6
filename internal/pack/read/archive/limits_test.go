package archive_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// numbered repeats a pattern, with its count in place of %d.
func numbered(pattern string, times int) string {
	var text strings.Builder
	for i := range times {
		fmt.Fprintf(&text, pattern, i)
	}
	return text.String()
}

// declaring returns a zip whose content.xml states a size that it does not have.
func declaring(t *testing.T, size uint64) []byte {
	var file bytes.Buffer
	writer := zip.NewWriter(&file)
	content := officetest.ODFContent("", "text", "<p>Text</p>")
	part, err := writer.CreateRaw(&zip.FileHeader{Name: "content.xml", CompressedSize64: uint64(len(content)), UncompressedSize64: size})
	if err == nil {
		_, err = part.Write([]byte(content))
	}
	if err != nil || writer.Close() != nil {
		t.Fatal("the zip cannot be written: ", err)
	}
	return file.Bytes()
}

func TestAPartCannotExpandPastTheSizeThatItStates(t *testing.T) {
	readtest.WantSkipped(t, "a.odt", declaring(t, 10), doc.Damaged, "content.xml")
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	repeated := func(rows, columns int, text string) string {
		return fmt.Sprintf(`<table><table-row number-rows-repeated="%d">%s</table-row></table>`, rows, officetest.ODFCell(fmt.Sprintf(`number-columns-repeated="%d"`, columns), text))
	}
	megabyte := repeat("x", 1<<20)
	for _, test := range []struct {
		name, limit string
		file        func() []byte
	}{
		{"a.docx", "512 MiB", func() []byte { return make([]byte, doc.MaxFileBytes+1) }},
		{"a.odt", "256 MiB when unzipped", func() []byte { return declaring(t, doc.MaxExpandedBytes+1) }},
		{"a.docx", "100000 zip entries", func() []byte {
			entries := readtest.Parts{}
			for i := range archive.MaxEntries {
				entries[fmt.Sprint(i)] = "x"
			}
			return officetest.Docx(t, "", entries)
		}},
		{"a.docx", "256 levels of nesting", func() []byte { return officetest.Docx(t, repeat("<sdt>", xmltree.MaxNesting), nil) }},
		{"a.odt", "16 MiB in one XML tag or run of text", func() []byte { return officetest.Odt(t, "<p>"+repeat(megabyte, 17)+"</p>", nil) }},
		{"a.pptx", "2000000 XML nodes in one table, slide or part", func() []byte { return officetest.Pptx(t, repeat("<a/> ", doc.MaxNodes/2), nil) }},
		{"a.xlsx", "5000000 table cells", func() []byte { return officetest.Xlsx(t, repeat("<v></v>", doc.MaxCells+doc.MaxCells/100), nil) }},
		{"a.ods", "5000000 table cells", func() []byte { return officetest.Ods(t, repeated(doc.MaxRows, doc.MaxColumns, "x")) }},
		{"a.odt", "5000000 table cells", func() []byte { return officetest.Odt(t, repeated(1, 2_000_000_000, "x"), nil) }},
		{"a.ods", "1048576 rows in one table or sheet", func() []byte { return officetest.Ods(t, repeated(doc.MaxRows+1, 1, "x")) }},
		{"a.odt", "16384 columns", func() []byte { return officetest.Odt(t, repeated(1, doc.MaxColumns+1, "x"), nil) }},
		{"a.csv", "16384 columns", func() []byte { return []byte(repeat("x,", doc.MaxColumns+1)) }},
		{"a.csv", "1000000 delimiters in one line", func() []byte { return []byte(repeat(",", 1_000_000+1)) }},
		{"a.tsv", "10000000 delimiters", func() []byte { return []byte(repeat("\t\n", 2*doc.MaxCells+1)) }},
		{"a.ods", "20000 pages, slides or sheets", func() []byte { return officetest.Ods(t, repeat("<table/>", doc.MaxPages+1)) }},
		{"a.docx", "100000 lists", func() []byte {
			return officetest.Docx(t, "", readtest.Parts{"word/n.xml": "<numbering>" + numbered(`<num numId="%d"/>`, doc.MaxLists+1) + "</numbering>"})
		}},
		{"a.odt", "500000 styles", func() []byte {
			return readtest.Zip(t, readtest.Parts{"content.xml": officetest.ODFContent(numbered(`<style name="%d"/>`, 500_000+1), "text", "")})
		}},
		{"a.xlsx", "1000 number formats", func() []byte {
			return officetest.Xlsx(t, "<sheetData><row>"+numbered(`<c s="%d"><v>1</v></c>`, 3*numberformat.MaxFormats+1)+"</row></sheetData>", readtest.Parts{
				"styles.xml": "<styleSheet><numFmts>" + numbered(`<numFmt numFmtId="%d" formatCode='0"%[1]d"'/>`, 3*numberformat.MaxFormats+1) +
					"</numFmts><cellXfs>" + numbered(`<xf numFmtId="%d"/>`, 3*numberformat.MaxFormats+1) + "</cellXfs></styleSheet>",
			})
		}},
		{"a.xlsx", "64 MiB of text", func() []byte {
			return officetest.Xlsx(t, officetest.SheetRows(repeat(`<c t="s"><v>0</v></c>,`, 65)), readtest.Parts{"strings.xml": "<sst><si><t>" + megabyte + "</t></si></sst>"})
		}},
		{"a.odt", "64 MiB of text", func() []byte { return officetest.Odt(t, repeated(1, doc.MaxColumns, megabyte), nil) }},
	} {
		t.Run(test.name+" "+test.limit, func(t *testing.T) {
			readtest.WantSkipped(t, test.name, test.file(), doc.TooLarge, "over the limit of "+test.limit+"; split it")
		})
	}
}
