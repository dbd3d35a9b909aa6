package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// The styles are plain, white, white on black, blank by format, tiny, Wingdings, a time and one that rounds.
const lookStyles = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode=";;;"/></numFmts>
	<fonts><font/><font><color indexed="9"/></font><font><sz val="1"/></font><font><name val="Wingdings"/></font></fonts>
	<fills><fill/><fill><patternFill patternType="solid"><fgColor rgb="FF000000"/></patternFill></fill></fills>
	<cellXfs><xf/><xf fontId="1"/><xf fontId="1" fillId="1"/><xf numFmtId="164"/><xf fontId="2"/><xf fontId="3"/><xf numFmtId="34"/><xf numFmtId="1"/></cellXfs>
	<dxfs><dxf><font><color rgb="FFFFFFFF"/></font></dxf><dxf><font><strike/></font><numFmt numFmtId="9" formatCode="0%"/></dxf>
		<dxf><fill><patternFill><bgColor rgb="FF000000"/></patternFill></fill></dxf></dxfs></styleSheet>`

func styled(style int, text string) string {
	return fmt.Sprintf(`<c t="inlineStr" s="%d"><is><t>%s</t></is></c>`, style, text)
}

func TestEveryWordIsPackedOrCounted(t *testing.T) {
	row := func(cells ...string) string { return "<row>" + strings.Join(cells, "") + "</row>" }
	officetest.WantAccounted(t, "a.xlsx", []string{
		row(styled(0, "SEEN"), styled(2, "SEEN"), styled(0, "UNSEEN")), row(styled(1, "UNSEEN"), styled(3, "UNSEEN")), row(styled(4, "UNSEEN")), "<row/>",
		`<row hidden="1">` + styled(0, "UNSEEN") + "</row>", `<row customHeight="1" ht="0">` + styled(0, "UNSEEN") + "</row>",
		row(`<c t="inlineStr"><is><r><t>SEEN</t></r><r><rPr><color rgb="FFFFFFFF"/></rPr><t>UNSEEN</t></r><rPh><t>UNSEEN</t></rPh></is></c>`),
	}, func(rows string) []byte {
		return officetest.Xlsx(t, `<cols><col min="3" max="3" width="0"/></cols><sheetData>`+rows+"</sheetData>", readtest.Parts{"styles.xml": lookStyles})
	})
}

func TestWhatIsBesideTheCellsIsCounted(t *testing.T) {
	file := officetest.Xlsx(t, officetest.SheetRows("shown,merged")+`<mergeCells><mergeCell ref="A1:B1"/></mergeCells><headerFooter><oddFooter>&amp;Lfooter</oddFooter></headerFooter>`, readtest.Parts{
		"main.xml":         officetest.WorkbookOf(`<sheets><sheet name="S" r:id="one"/><sheet name="T" state="hidden" r:id="two"/></sheets>`),
		"2.xml":            "<worksheet>" + officetest.SheetRows("secret") + "</worksheet>",
		"_rels/1.xml.rels": officetest.Links("c comments c.xml"),
		"c.xml":            "<comments><comment><text><t>remark</t></text></comment></comments>",
	})
	readtest.WantAccounted(t, "a.xlsx", file, []string{"shown"}, []string{"merged", "footer", "secret", "remark"})
}

func anchor(column, row int, shape string) string {
	return fmt.Sprintf("<twoCellAnchor><from><col>%d</col><row>%d</row></from><to><col>%d</col><row>%d</row></to>%s</twoCellAnchor>", column, row, column+1, row+1, shape)
}

const (
	somePlace  = `<xfrm><off/><ext cx="900000" cy="900000"/></xfrm>`
	chartFrame = `<graphicFrame><graphic><graphicData><chart r:id="c"/></graphicData></graphic></graphicFrame>`
	blackBox   = "<sp><spPr>" + somePlace + `<solidFill><srgbClr val="000000"/></solidFill></spPr></sp>`
)

func drawnOn(t *testing.T, sheet, drawing, controls string) []byte {
	return officetest.Xlsx(t, sheet, readtest.Parts{
		"styles.xml": lookStyles, "_rels/1.xml.rels": officetest.Links("d drawing d.xml", "v vmlDrawing v.xml"),
		"d.xml": "<wsDr" + officetest.Namespaces + ">" + drawing + "</wsDr>", "v.xml": "<xml>" + controls + "</xml>",
		"_rels/d.xml.rels": officetest.Links("p image p.png", "c chart c.xml"), "p.png": officetest.Picture(t), "c.xml": officetest.SampleChart,
	})
}

func TestLooks(t *testing.T) {
	rule := func(attributes, formula string) string {
		return `<conditionalFormatting sqref="A2:B2"><cfRule ` + attributes + "><formula>" + formula + "</formula></cfRule></conditionalFormatting>"
	}
	numbers := "<c><v>0.5</v></c>,<c><v>2</v></c>"
	for name, test := range map[string]struct{ cells, after, drawing, controls, want string }{
		"a symbol and a time":           {cells: styled(5, "ü") + `,<c s="6"><v>0.5</v></c>`, want: "| ✓ | 12:00 |\n"},
		"a rule that hides":             {cells: numbers, after: rule(`type="cellIs" operator="equal" dxfId="0"`, "2"), want: "| 0.5 | |\n"},
		"a rule that formats":           {cells: numbers, after: rule(`type="cellIs" operator="lessThan" dxfId="1"`, "1"), want: "| ~~50%~~ | 2 |\n"},
		"a rule that may give a fill":   {cells: "x," + styled(1, "white"), after: rule(`type="expression" dxfId="2"`, "C1>TODAY()"), want: "| x | white |\n"},
		"a rule that gives no fill":     {cells: "x," + styled(1, "white"), after: rule(`type="expression" dxfId="2"`, "C1"), want: "| x | |\n"},
		"a formula that strikes a row":  {cells: "x,Done", after: rule(`type="expression" dxfId="1"`, `$B2="done"`), want: "| ~~x~~ | ~~Done~~ |\n"},
		"a formula that hides a repeat": {cells: "x,b", after: rule(`type="expression" dxfId="0"`, "A2=A1"), want: "| x | |\n"},
		"a rule on a later row":         {cells: "x,y", after: rule(`type="expression" dxfId="1"`, `AND(A3="",A2="x")`), want: "| ~~x~~ | y |\n"},
		"a rule on a sum":               {cells: numbers, after: rule(`type="expression" dxfId="0"`, "A2>SUM($A$2:$B$9)/2"), want: "| 0.5 | |\n"},
		"a rule that counts":            {cells: "x,B", after: rule(`type="expression" dxfId="0"`, "COUNTIF(A:A,A2)>1"), want: "| x | |\n"},
		"a rule on a named sheet":       {cells: "x,b", after: rule(`type="expression" dxfId="0"`, "A2='S'!$B$1"), want: "| x | |\n"},
		"a chart over a cell":           {cells: "x,no", drawing: anchor(1, 1, chartFrame), want: "| x | |\n\n" + officetest.SampleChartText},
		"a box over a cell":             {cells: "x,no", drawing: anchor(1, 1, blackBox), want: "| x | |\n"},
		"a labelled box over a cell": {
			cells: "x,no", drawing: anchor(1, 1, strings.Replace(blackBox, "</sp>", "<txBody><p><r><t>Withheld</t></r></p></txBody></sp>", 1)), want: "| x | |\n\nWithheld\n",
		},
		"a picture over a cell": {
			cells: "x,no", drawing: anchor(1, 1, `<pic><blipFill><blip r:embed="p"/></blipFill><spPr>`+somePlace+"</spPr></pic>"), want: "| x | |\n",
		},
		"a chart": {
			cells: "x,y", drawing: anchor(5, 5, chartFrame),
			want: "| x | y |\n\n" + officetest.SampleChartText,
		},
		"a check box": {
			cells: "x", want: "| x | ☒ Done |\n",
			controls: `<shape><textbox>Done</textbox><ClientData ObjectType="Checkbox"><Anchor>1, 2, 0, 18, 2, 0, 2, 1</Anchor><Checked>1</Checked></ClientData></shape>`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := drawnOn(t, officetest.SheetRows("a,b", test.cells)+test.after, test.drawing, test.controls)
			readtest.WantText(t, "a.xlsx", file, "[sheet S]\n# S\n\n| a | b |\n| --- | --- |\n"+test.want)
		})
	}
}

func TestAMergedCellShowsThoughItsFirstColumnIsHidden(t *testing.T) {
	sheet := `<cols><col min="1" max="1" hidden="1"/></cols>` + officetest.SheetRows("Title") + `<mergeCells><mergeCell ref="A1:C1"/></mergeCells>`
	readtest.WantText(t, "a.xlsx", officetest.Xlsx(t, sheet, nil), "[sheet S]\n# S\n\nTitle\n")
}

func TestAMergedCellShowsThoughABoxCoversItsCorner(t *testing.T) {
	sheet := officetest.SheetRows("Title") + `<mergeCells><mergeCell ref="A1:F1"/></mergeCells>`
	readtest.WantAccounted(t, "a.xlsx", drawnOn(t, sheet, anchor(0, 0, blackBox), ""), []string{"Title"}, nil)
}

func TestANumberThatReadsAsAnotherIsStored(t *testing.T) {
	for _, test := range [][3]string{{"0", "1.25", "1.25"}, {"0.00", "1.25", ""}, {`0;0 "Cr"`, "-5", "-5"}, {"0;(0)", "-5", ""}, {`0,"k"`, "5000", "5000"}, {"h:mm", "0.5", ""}} {
		if got := new(numberformat.Formatter).Show(test[1], numberformat.New(0, test[0])); got.Stored != test[2] {
			t.Errorf("%v: got %+v", test, got)
		}
	}
}

func TestFigures(t *testing.T) {
	pic := `<pic><blipFill><blip r:embed="p"/></blipFill><spPr>` + somePlace + "</spPr></pic>"
	officetest.WantFigures(t, "a.xlsx", drawnOn(t, officetest.SheetRows("a"), anchor(3, 3, pic)+anchor(5, 5, blackBox), ""), 200)
	officetest.WantFigures(t, "a.xlsx", drawnOn(t, officetest.SheetRows("a"), anchor(3, 3, pic)+anchor(3, 3, blackBox), ""))
}

func TestRulesThatLookFurther(t *testing.T) {
	const warning = "conditional format"
	for formula, want := range map[string]string{"A1=Gone": "| ~~a~~ | b |", "COUNTIF(List,A1)": "| a | ~~b~~ |", "A1>TODAY()": warning, "A1=Moving": warning} {
		rule := `<extLst><ext><conditionalFormattings><conditionalFormatting><cfRule type="expression"><f>` + formula +
			`</f><dxf><font><strike/></font></dxf></cfRule><sqref>A1:B1</sqref></conditionalFormatting></conditionalFormattings></ext></extLst>`
		got := readtest.PagedText(t, "a.xlsx", officetest.Xlsx(t, officetest.SheetRows("a,b", "c,d")+rule, readtest.Parts{
			"main.xml": officetest.WorkbookOf(`<sheets><sheet name="S" r:id="one"/><sheet name="T" r:id="two"/></sheets><definedNames>
				<definedName name="Gone">T!$A$1</definedName><definedName name="List">T!$B$1:$C$1</definedName><definedName name="Moving">T!A1</definedName></definedNames>`),
			"2.xml": "<worksheet>" + officetest.SheetRows("a,b,e") + "</worksheet>",
		}))
		if !strings.Contains(got, want) || want != warning && strings.Contains(got, warning) {
			t.Errorf("%s: got %q, want %q", formula, got, want)
		}
	}
}

func TestCellsThatShowInOrThroughAChartStay(t *testing.T) {
	for _, chart := range []string{"<spPr><noFill/></spPr>", "<chart><plotArea><f>S!$A$1:$A$2</f></plotArea></chart>", "<chart><plotArea><f>S!Named</f></plotArea></chart>"} {
		readtest.WantAccounted(t, "a.xlsx", officetest.Xlsx(t, officetest.SheetRows("under"), readtest.Parts{
			"_rels/1.xml.rels": officetest.Links("d drawing d.xml"), "d.xml": "<wsDr" + officetest.Namespaces + ">" + anchor(0, 0, chartFrame) + "</wsDr>",
			"_rels/d.xml.rels": officetest.Links("c chart c.xml"), "c.xml": "<chartSpace>" + chart + "</chartSpace>",
		}), []string{"under"}, nil)
	}
}
