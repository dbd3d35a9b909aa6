package sheet_test

import (
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// A textCase is the content of a file, and the text that it must give.
type textCase struct{ content, want string }

var xlsxCases = map[string]textCase{
	"kinds of value": {
		officetest.SheetRows("a,b,c", `<c t="s"><v>0</v></c>,<c t="s" s="4"><v>1</v></c>,<c s="4"><v>5</v></c>`,
			`<c s="1"><v>45352</v></c>,<c t="d"><v>2024-03-01T08:30:00</v></c>,<c s="2"><v>0.125</v></c>`,
			`<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>,<c t="b"><v>1</v></c>,<c t="e"><v>#N/A</v></c>`),
		"| a | b | c |\n| --- | --- | --- |\n| Two lines | ~~30~~ 20 | ~~5~~ |\n| 2024-03-01 | 2024-03-01 08:30:00 | 12.5% |\n| 0.3 | TRUE | #N/A |\n",
	},
	"a title, empty rows and a cell in the far corner": {
		strings.Replace(officetest.SheetRows(",Rates", "", ",Grade,Pay", ",A,1", "", ",B,2"), "</sheetData>", `<row r="1048576"><c r="XFD1048576"><v>9</v></c></row></sheetData>`, 1),
		"Rates\n\n| Grade | Pay |\n| --- | --- |\n| A | 1 |\n| B | 2 |\n\n9\n",
	},
	"merged cells": {
		officetest.SheetRows("Team,2024,no", ",Q1,Q2", "Sales,1,2", ",3,4") + `<mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:C1"/><mergeCell ref="A3:A4"/></mergeCells>`,
		"| Team | 2024 Q1 | 2024 Q2 |\n| --- | --- | --- |\n| Sales | 1 | 2 |\n| Sales | 3 | 4 |\n",
	},
	"one table under another": {
		officetest.SheetRows("*Name,City", "Ann,Oslo", "", "*Term,Meaning", "HR,People"),
		"| Name | City |\n| --- | --- |\n| Ann | Oslo |\n\n| Term | Meaning |\n| --- | --- |\n| HR | People |\n",
	},
	"a header of words after figures, and a label within a table": {
		officetest.SheetRows("Name,Age", "Ann,30 y", "", "Leavers", "Bo,40 y", "Cy,50 y", "", "City,Code", "Oslo,47"),
		"| Name | Age |\n| --- | --- |\n| Ann | 30 y |\n| Leavers | |\n| Bo | 40 y |\n| Cy | 50 y |\n\n| City | Code |\n| --- | --- |\n| Oslo | 47 |\n",
	},
	"figures under merged cells are no header": {
		officetest.SheetRows("Low,,High", "1,2,3,4", "5,6,7,8") + `<mergeCells><mergeCell ref="A1:B1"/><mergeCell ref="C1:D1"/></mergeCells>`,
		"| Low | | High | |\n| --- | --- | --- | --- |\n| 1 | 2 | 3 | 4 |\n| 5 | 6 | 7 | 8 |\n",
	},
	"tables side by side": {
		officetest.SheetRows("Name,Age,,City,Code", "Ann,30,,Oslo,NO", "Bo,40", "Cy,50"),
		"| Name | Age |\n| --- | --- |\n| Ann | 30 |\n| Bo | 40 |\n| Cy | 50 |\n\n| City | Code |\n| --- | --- |\n| Oslo | NO |\n",
	},
}

func TestXlsx(t *testing.T) {
	for name, test := range xlsxCases {
		t.Run(name, func(t *testing.T) {
			readtest.WantText(t, "a.xlsx", officetest.Xlsx(t, test.content, nil), "[sheet S]\n# S\n\n"+test.want)
		})
	}
}

func TestXlsxWarnsOfWhatItLeavesOut(t *testing.T) {
	sheet := `<cols><col min="2" max="2" hidden="1"/></cols>` + officetest.SheetRows("Name,no,Pay", "!no,no,no", "Ann,no,<c><f>1+1</f></c>")
	readtest.WantText(t, "a.xlsx", officetest.Xlsx(t, sheet, nil),
		"[warning: sheet \"S\" has formulas with no stored value (1); open it in a spreadsheet program and save it]\n"+
			"[warning: sheet \"S\" has cells in hidden or filtered rows or columns (5), which are left out; show them to have them packed]\n"+
			"[sheet S]\n# S\n\n| Name | Pay |\n| --- | --- |\n| Ann | |\n")
}

func TestXlsxSheets(t *testing.T) {
	file := officetest.Xlsx(t, officetest.SheetRows(`<c s="1"><v>43890</v></c>`), readtest.Parts{
		"main.xml": officetest.WorkbookOf(`<workbookPr date1904="1"/><sheets><sheet name="Notes" r:id="two"/><sheet name="no" state="hidden" r:id="one"/>` +
			`<sheet name="no" state="veryHidden" r:id="one"/><sheet name="R&amp;D" r:id="one"/></sheets>`),
		"2.xml":            "<worksheet/>",
		"_rels/2.xml.rels": officetest.Links("d drawing drawing.xml"),
		"drawing.xml":      "<wsDr><twoCellAnchor>" + officetest.Shape("", "Read me") + "</twoCellAnchor></wsDr>",
	})
	readtest.WantText(t, "a.xlsx", file, "[sheet Notes]\n# Notes\n\nRead me\n[sheet R&D]\n# R&D\n\n2024-03-01\n")
	readtest.WantTitle(t, "hr/pay.xlsx", file, "pay.xlsx")
}

var numberCases = []struct{ code, stored, want string }{
	{"General", "1.2E-2", "0.012"},
	{"#,##0.00;(#,##0.00)", "-1234.5", "(1,234.50)"},
	{`#,##0.00\ [$€-407]`, "1234.5", "1,234.50 €"},
	{`#\ ##0.00`, "1234.5", "1,234.50"},
	{`###\ ###\ ###`, "123456789", "123 456 789"},
	{"00000", "123", "00123"},
	{"0.00", "1.005", "1.01"},
	{"0.00", "-29.984999999999996", "-29.99"},
	{"0.0#", "1.5", "1.5"},
	{"# ?/?", "1.25", "1 1/4"},
	{"0%", "0.285", "29%"},
	{"0.00000000000000", "1.5", "1.50000000000000"},
	{`"Yes";"Yes";"No"`, "1", "Yes"},
	{`"Yes";"Yes";"No"`, "0", "No"},
	{`_([$€-407]* 0.00_);(0.00);_([$€-407]* "-"??_)`, "0", "€-"},
	{`General" kg"`, "-1.25", "-1.25 kg"},
	{`General;[Red]\(General\)`, "-2", "(2)"},
	{";;;", "5", ""},
	{`[>=1000]0,"k";0`, "5", "5"},
	{"m/d/yy", "45352", "2024-03-01"},
	{"[$-F800]dddd, mmmm dd, yyyy", "45352", "2024-03-01"},
	{"d.m.yyyy h:mm", "45352.5", "2024-03-01 12:00"},
	{"mmm-yy", "45352", "Mar-24"},
	{"[h]:mm", "1.5", "36:00"},
	{"[h]", "1.5", "36"},
	{`0 "my days"`, "5", "5 my days"},
	{"#,##0.00;[Red]#,##0.00", "-1200.5", "-1,200.50"},
	{`"$"0;[Red]"$"0`, "-5", "-$5"},
	{`0 "Dr";0 "Cr"`, "-5", "5 Cr"},
	{`[Red][<0]0.0;0.0`, "-5", "-5.0"},
	{`0.0;\-0.0`, "-5", "-5.0"},
	{"0.00", "-0.001", "0.00"},
	{"0.00E+00", "-0.00125", "-1.25E-03"},
	{`[Red][<0.1]0.0%;0.0%`, "0.125", "12.5%"},
	{`[>=1000000]0.0,,"M";[>=1000]0,"k";0`, "2500000", "2.5M"},
	{`[>=1000000]0.0,,"M";[>=1000]0,"k";0`, "-7", "-7"},
	{`[<=9999999]###-####;(###) ###-####`, "5551234", "555-1234"},
	{"?/?", "1.5", "3/2"},
	{`# ?/8\"`, "-2.25", `-2 2/8"`},
	{`dd/mm/yyyy;;"n/a"`, "0", "n/a"},
	{"yyyy-mm-dd", "-3", "-3"},
	{"[h]:mm", "-1.5", "-36:00"},
	{"0;;0", "-4", ""},
	{"[White]0", "4", ""},
	{`@" kg"`, "4", "4"},
}

func formattedNumber(t testing.TB, code, stored string) []byte {
	return officetest.Xlsx(t, officetest.SheetRows(`is,<c s="1"><v>`+html.EscapeString(stored)+"</v></c>,."), readtest.Parts{
		"styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="` + html.EscapeString(code) + `"/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs></styleSheet>`,
	})
}

func TestNumberFormats(t *testing.T) {
	for _, test := range numberCases {
		want := "| is | " + test.want + " | . |\n| --- | --- | --- |\n"
		if test.want == "" {
			want = "| is | . |\n| --- | --- |\n"
		}
		t.Run(test.code, func(t *testing.T) {
			readtest.WantText(t, "a.xlsx", formattedNumber(t, test.code, test.stored), "[sheet S]\n# S\n\n"+want)
		})
	}
}

func TestXlsxIsSkipped(t *testing.T) {
	for words, sheet := range map[string]string{
		"text is missing":   officetest.SheetRows(`<c t="s"><v>2</v></c>`),
		"a cell at 1A":      officetest.SheetRows(`<c r="1A"><v>2</v></c>`),
		"belongs before it": `<sheetData><row r="2"/><row r="1"/></sheetData>`,
		"1.xml":             strings.TrimSuffix(officetest.SheetRows("a,b", "1,2"), "</sheetData>"),
	} {
		readtest.WantSkipped(t, "a.xlsx", officetest.Xlsx(t, sheet, nil), doc.Damaged, words)
	}
	readtest.WantSkipped(t, "a.xlsx", officetest.Xlsx(t, "", readtest.Parts{"main.xml": officetest.WorkbookOf(`<sheets><sheet name="S" r:id="lost"/></sheets>`)}), doc.Damaged, `"S" is missing`)
	readtest.WantSkipped(t, "a.xlsx", officetest.Xlsx(t, officetest.SheetRows("!a,b"), nil), doc.NoText, "show them")
	readtest.WantSkipped(t, "a.xlsx", officetest.Xlsx(t, officetest.SheetRows("<c><f>1+1</f></c>"), nil), doc.NoText, "no stored value")
}

func FuzzXlsx(f *testing.F) {
	for _, test := range xlsxCases {
		f.Add(test.content, officetest.SheetStyles, officetest.SheetStrings)
	}
	f.Fuzz(func(t *testing.T, sheet, styles, shared string) {
		readtest.CheckCleanOrSkipped(t, "a.xlsx", officetest.Xlsx(t, sheet, readtest.Parts{"styles.xml": styles, "strings.xml": shared}))
	})
}

func FuzzNumberFormat(f *testing.F) {
	for _, test := range numberCases {
		f.Add(test.code, test.stored)
	}
	f.Fuzz(func(t *testing.T, code, stored string) {
		readtest.CheckCleanOrSkipped(t, "a.xlsx", formattedNumber(t, code, stored))
	})
}
