package convert

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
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
	archive := zip.NewWriter(&file)
	content := odfContent("", "text", "<p>Text</p>")
	part, err := archive.CreateRaw(&zip.FileHeader{Name: "content.xml", CompressedSize64: uint64(len(content)), UncompressedSize64: size})
	if err == nil {
		_, err = part.Write([]byte(content))
	}
	if err != nil || archive.Close() != nil {
		t.Fatal("the zip cannot be written: ", err)
	}
	return file.Bytes()
}

func TestAPartCannotExpandPastTheSizeThatItStates(t *testing.T) {
	wantSkipped(t, "a.odt", declaring(t, 10), Damaged, "content.xml")
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	repeated := func(rows, columns int, text string) string {
		return fmt.Sprintf(`<table><table-row number-rows-repeated="%d">%s</table-row></table>`, rows, odfCell(fmt.Sprintf(`number-columns-repeated="%d"`, columns), text))
	}
	megabyte := repeat("x", 1<<20)
	for _, test := range []struct {
		name, limit string
		file        func() []byte
	}{
		{"a.docx", "512 MiB", func() []byte { return make([]byte, MaxFileBytes+1) }},
		{"a.odt", "256 MiB when unzipped", func() []byte { return declaring(t, maxExpandedBytes+1) }},
		{"a.docx", "100000 zip entries", func() []byte {
			entries := parts{}
			for i := range maxZipEntries {
				entries[fmt.Sprint(i)] = "x"
			}
			return docxOf(t, "", entries)
		}},
		{"a.docx", "256 levels of nesting", func() []byte { return docxOf(t, repeat("<sdt>", maxNesting), nil) }},
		{"a.odt", "16 MiB in one XML tag or run of text", func() []byte { return odtOf(t, "<p>"+repeat(megabyte, 17)+"</p>", nil) }},
		{"a.pptx", "2000000 XML nodes in one table, slide or part", func() []byte { return pptxOf(t, repeat("<a/> ", maxNodes/2), nil) }},
		{"a.xlsx", "5000000 table cells", func() []byte { return xlsxOf(t, repeat("<v></v>", maxCells+maxCells/100), nil) }},
		{"a.ods", "5000000 table cells", func() []byte { return odsOf(t, repeated(maxRows, maxColumns, "x")) }},
		{"a.odt", "5000000 table cells", func() []byte { return odtOf(t, repeated(1, 2_000_000_000, "x"), nil) }},
		{"a.ods", "1048576 rows in one table or sheet", func() []byte { return odsOf(t, repeated(maxRows+1, 1, "x")) }},
		{"a.odt", "16384 columns", func() []byte { return odtOf(t, repeated(1, maxColumns+1, "x"), nil) }},
		{"a.csv", "16384 columns", func() []byte { return []byte(repeat("x,", maxColumns+1)) }},
		{"a.csv", "1000000 delimiters in one line", func() []byte { return []byte(repeat(",", maxLineDelimiters+1)) }},
		{"a.tsv", "10000000 delimiters", func() []byte { return []byte(repeat("\t\n", 2*maxCells+1)) }},
		{"a.ods", "20000 pages, slides or sheets", func() []byte { return odsOf(t, repeat("<table/>", maxPages+1)) }},
		{"a.docx", "100000 lists", func() []byte {
			return docxOf(t, "", parts{"word/n.xml": "<numbering>" + numbered(`<num numId="%d"/>`, maxLists+1) + "</numbering>"})
		}},
		{"a.odt", "500000 styles", func() []byte {
			return zipOf(t, parts{"content.xml": odfContent(numbered(`<style name="%d"/>`, maxStyles+1), "text", "")})
		}},
		{"a.xlsx", "1000 number formats", func() []byte {
			return xlsxOf(t, "<sheetData><row>"+numbered(`<c s="%d"><v>1</v></c>`, maxFormats+1)+"</row></sheetData>", parts{
				"styles.xml": "<styleSheet><numFmts>" + numbered(`<numFmt numFmtId="%d" formatCode='0"%[1]d"'/>`, maxFormats+1) +
					"</numFmts><cellXfs>" + numbered(`<xf numFmtId="%d"/>`, maxFormats+1) + "</cellXfs></styleSheet>",
			})
		}},
		{"a.xlsx", "64 MiB of text", func() []byte {
			return xlsxOf(t, sheetRows(repeat(`<c t="s"><v>0</v></c>,`, 65)), parts{"strings.xml": "<sst><si><t>" + megabyte + "</t></si></sst>"})
		}},
		{"a.odt", "64 MiB of text", func() []byte { return odtOf(t, repeated(1, maxColumns, megabyte), nil) }},
	} {
		t.Run(test.name+" "+test.limit, func(t *testing.T) {
			wantSkipped(t, test.name, test.file(), TooLarge, "over the limit of "+test.limit+"; split it")
		})
	}
}
