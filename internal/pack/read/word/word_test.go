package word_test

import (
	"fmt"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// A textCase is the content of a file, and the text that it must give.
type textCase struct{ content, want string }

func wordItem(list, level int, text string) string {
	return fmt.Sprintf(`<p><pPr><numPr><ilvl val="%d"/><numId val="%d"/></numPr></pPr>%s</p>`, level, list, officetest.WordRun("", text))
}

func wordCell(properties, text string) string {
	return "<tc><tcPr>" + properties + "</tcPr>" + officetest.WordParagraph("", text) + "</tc>"
}

var docxCases = map[string]textCase{
	"headings": {
		officetest.WordParagraph("Titel", "Guide") + officetest.WordParagraph("Sub", "For all") + officetest.WordParagraph("TOC1", "Leave 3") + officetest.WordParagraph("Mine", "Leave") +
			officetest.WordParagraph("Clause", "Scope") + officetest.WordParagraph("Clause", "Pay") + officetest.WordParagraph("Heading3", "Not defined") + officetest.WordParagraph("Loop", "# Text"),
		"# Guide\n\nFor all\n\n# Leave\n\n## 1. Scope\n\n## 2. Pay\n\n### Not defined\n\n\\# Text\n",
	},
	"lists": {
		wordItem(1, 0, "Pack") + wordItem(1, 1, "socks") + wordItem(1, 1, "hat") + wordItem(1, 2, "red") + wordItem(1, 0, "Go") + wordItem(1, 1, "far") +
			wordItem(2, 1, "More of it.") + wordItem(3, 0, "Rest") + wordItem(3, 0, "Eat") + wordItem(2, 0, "Dot"),
		"1. Pack\n   - 1(a) socks\n   - 1(b) hat\n     - IV. red\n2. Go\n   - 2(a) far\n\nMore of it.\n\n7. Rest\n8. Eat\n- Dot\n",
	},
	"a heading that looks like markup": {officetest.WordParagraph("H1", "Use *.md or *.txt in C #"), "# Use `*.md` or `*.txt` in C `#`\n"},
	"a form": {
		`<p><r><fldChar fldCharType="begin"><ffData><checkBox><default val="0"/><checked/></checkBox></ffData></fldChar><fldChar fldCharType="end"/><t> Size </t>` +
			`<fldChar fldCharType="begin"><ffData><ddList><result val="1"/><listEntry val="S"/><listEntry val="M"/></ddList></ffData></fldChar><fldChar fldCharType="end"/></r></p>`,
		"☒ Size M\n",
	},
	"quotes and code": {
		officetest.WordParagraph("Quote", "Rest.") + officetest.WordParagraph("Code", "if x {") + officetest.WordParagraph("Code", "") + officetest.WordParagraph("Code", "  y }"),
		"> Rest.\n\n```\nif x {\n\n  y }\n```\n",
	},
	"tracked changes": {
		"<p><pPr><rPr><del/></rPr></pPr>" + officetest.WordRun("", "Pay ") + "<del><r><delText>30</delText></r></del><ins>" + officetest.WordRun("", "20") + "</ins></p>" +
			"<p><moveFrom>" + officetest.WordRun("", "no") + "</moveFrom><moveTo>" + officetest.WordRun("", " now.") + "</moveTo></p>",
		"Pay 20 now.\n",
	},
	"hidden text": {
		officetest.WordParagraph("Secret", "no") + "<p>" + officetest.WordRun("<vanish/>", "no") + officetest.WordRun(`<rStyle val="Secret"/>`, "no") + officetest.WordRun(`<vanish val="0"/>`, "Shown") +
			"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>" + officetest.WordRun("", "no") + "</sdtContent></sdt></p>",
		"Shown\n",
	},
	"struck and raised text": {
		"<p>" + officetest.WordRun("", "Pay") + officetest.WordRun("<strike/>", " thir") + officetest.WordRun(`<rStyle val="Void"/>`, "ty ") + officetest.WordRun("<dstrike/>", "euros ") +
			officetest.WordRun(`<strike val="false"/>`, "10") + officetest.WordRun(`<vertAlign val="superscript"/>`, "6") + officetest.WordRun("", " per m") + officetest.WordRun(`<vertAlign val="superscript"/>`, "2") + "</p>",
		"Pay ~~thirty euros~~ 10^6 per m²\n",
	},
	"fields, controls and notes": {
		`<sdt><sdtContent><p><r><fldChar fldCharType="begin"/><instrText>REF x</instrText><t>no</t><fldChar fldCharType="separate"/><t>Write</t><fldChar fldCharType="end"/></r>` +
			`<hyperlink><r><tab/><t>e</t><noBreakHyphen/><t>mail</t><footnoteReference id="5"/><br/><sym font="Wingdings" char="F0FC"/></r></hyperlink></p></sdtContent></sdt>`,
		"Write e-mail[^1]\n✓\n\n[^1]: Or by post.\n",
	},
	"a text box with a copy for old programs": {
		"<p><r><t>Text</t><AlternateContent><Choice><drawing><txbxContent>" + officetest.WordParagraph("Heading1", "Box") + "</txbxContent></drawing></Choice>" +
			"<Fallback><pict><txbxContent>" + officetest.WordParagraph("", "Box") + "</txbxContent></pict></Fallback></AlternateContent></r></p>",
		"Text\n\nBox\n",
	},
	"an equation": {
		"<p><oMath><f><num><r><t>a+b</t></r></num><den><r><t>2</t></r></den></f><r><t>=</t></r><rad><deg><r><t>3</t></r></deg>" +
			"<e><sSup><e><r><t>x</t></r></e><sup><r><t>2</t></r></sup></sSup></e></rad></oMath></p>",
		"(a+b)/2=³√x^2\n",
	},
	"a chart": {`<p><r><drawing><graphicData><chart r:id="chart"/></graphicData></drawing></r></p>`, officetest.SampleChartText},
	"merged cells": {
		"<tbl><tr>" + wordCell(`<gridSpan val="3"/>`, "Costs") + "</tr>" +
			"<tr>" + wordCell(`<vMerge val="restart"/>`, "Team") + wordCell(`<gridSpan val="2"/>`, "2024") + "</tr>" +
			"<tr>" + wordCell("<vMerge/>", "") + wordCell("", "Q1") + wordCell("", "Q2") + "</tr>" +
			"<tr>" + wordCell(`<vMerge val="restart"/>`, "Sales") + wordCell("", "1") + "<tc>" + wordItem(2, 0, "x") + wordItem(2, 0, "y|z") + "</tc></tr>" +
			"<tr><trPr><del/></trPr>" + wordCell("", "no") + "</tr>" +
			"<tr>" + wordCell("<vMerge/>", "") + wordCell("", "3") + wordCell("", "4") + "</tr>" +
			`<tr><trPr><gridBefore val="2"/></trPr>` + wordCell("", "5") + "</tr></tbl>",
		"Costs\n\n| Team | 2024 Q1 | 2024 Q2 |\n| --- | --- | --- |\n| Sales | 1 | • x • y\\|z |\n| Sales | 3 | 4 |\n| | | 5 |\n",
	},
	"a table for layout": {
		"<tbl><tr><tc>" + officetest.WordParagraph("H1", "News") + officetest.WordParagraph("", "One.") + "</tc>" + wordCell("", "Two.") + "</tr></tbl>",
		"# News\n\nOne.\n\nTwo.\n",
	},
	"text in another format": {
		officetest.WordParagraph("", "Text") + "<altChunk/>",
		"[warning: it embeds text in another format, which is left out; open it in Word and save it again]\nText\n",
	},
}

func TestDocx(t *testing.T) {
	for name, test := range docxCases {
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.docx", officetest.Docx(t, test.content, nil), test.want) })
	}
}

func TestDocxTitle(t *testing.T) {
	properties := readtest.Parts{"core.xml": "<coreProperties><title>Stated</title></coreProperties>"}
	readtest.WantTitle(t, "a.docx", officetest.Docx(t, officetest.WordParagraph("Titel", "Shown"), properties), "Shown")
	readtest.WantTitle(t, "a.docx", officetest.Docx(t, officetest.WordParagraph("H1", "Heading"), properties), "Stated")
}

func TestDocxIsSkipped(t *testing.T) {
	text := officetest.WordParagraph("", "Text")
	readtest.WantSkipped(t, "a.docx", officetest.Docx(t, "<p><r><drawing/></r></p>", nil), doc.NoText, "OCR")
	readtest.WantSkipped(t, "a.docx", officetest.Docx(t, "<altChunk/>", nil), doc.NoText, "open it in Word")
	readtest.WantSkipped(t, "a.docx", officetest.Docx(t, text, readtest.Parts{"word/main.xml": "<document><body>" + text}), doc.Damaged, "word/main.xml")
	readtest.WantSkipped(t, "a.docx", officetest.Docx(t, text, readtest.Parts{"word/n.xml": ""}), doc.Damaged, "word/n.xml is missing")
	readtest.WantSkipped(t, "a.docx", officetest.Docx(t, docxCases["a chart"].content, readtest.Parts{"chart.xml": "<chart>"}), doc.Damaged, "chart.xml")
}

func FuzzDocx(f *testing.F) {
	for _, test := range docxCases {
		f.Add(test.content, officetest.WordStyles, officetest.WordNumbering, officetest.SampleChart)
	}
	f.Fuzz(func(t *testing.T, body, styles, numbering, chart string) {
		readtest.CheckCleanOrSkipped(t, "a.docx", officetest.Docx(t, body, readtest.Parts{"word/s.xml": styles, "word/n.xml": numbering, "chart.xml": chart}))
	})
}
