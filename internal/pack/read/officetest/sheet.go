package officetest

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// Pieces of the sample files.
const (
	// The styles are plain, a date, a percentage, bold and struck.
	SheetStyles = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.0%"/></numFmts><fonts><font/><font><b/></font><font><strike/></font></fonts>
		<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf fontId="1"/><xf fontId="2"/></cellXfs></styleSheet>`
	SheetStrings = `<sst><si><t>Two_x000D_lines</t><rPh><t>no</t></rPh></si><si><r><rPr><strike/></rPr><t>30</t></r><r><t> 20</t></r></si></sst>`
)

// WorkbookOf returns the main part of a workbook.
func WorkbookOf(content string) string {
	return "<workbook" + Namespaces + ">" + content + "</workbook>"
}

// Xlsx returns a workbook of one sheet, with changes to its parts.
func Xlsx(t testing.TB, sheet string, changes readtest.Parts) []byte {
	return readtest.Zip(t, OfficeParts("main.xml"), readtest.Parts{
		"main.xml":            WorkbookOf(`<sheets><sheet name="S" r:id="one"/></sheets>`),
		"_rels/main.xml.rels": Links("one worksheet 1.xml", "two worksheet 2.xml", "s styles styles.xml", "t sharedStrings strings.xml"),
		"1.xml":               "<worksheet>" + sheet + "</worksheet>",
		"styles.xml":          SheetStyles,
		"strings.xml":         SheetStrings,
	}, changes)
}

// SheetRows takes rows whose cells are parted by commas. A row that starts with
// * is bold, one that starts with ! is hidden, and a cell in XML stays as it is.
func SheetRows(rows ...string) string {
	var text strings.Builder
	for _, r := range rows {
		r, isBold := strings.CutPrefix(r, "*")
		r, isHidden := strings.CutPrefix(r, "!")
		start, style := "<row>", "0"
		if isHidden {
			start = `<row hidden="1">`
		}
		if isBold {
			style = "3"
		}
		text.WriteString(start)
		for c := range strings.SplitSeq(r, ",") {
			if !strings.HasPrefix(c, "<") {
				c = `<c t="inlineStr" s="` + style + `"><is><t>` + c + "</t></is></c>"
			}
			text.WriteString(c)
		}
		text.WriteString("</row>")
	}
	return "<sheetData>" + text.String() + "</sheetData>"
}
