package read_test

import (
	"fmt"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

const (
	wordStyles = `<styles>
		<style styleId="Titel"><name val="Title"/></style>
		<style styleId="Sub"><name val="Subtitle"/><basedOn val="Titel"/></style>
		<style styleId="H1"><name val="heading 1"/></style>
		<style styleId="Mine"><name val="Mine"/><basedOn val="H1"/></style>
		<style styleId="Clause"><name val="Clause"/><pPr><outlineLvl val="1"/><numPr><numId val="1"/></numPr></pPr></style>
		<style styleId="Loop"><basedOn val="Loop"/></style>
		<style styleId="Code"><name val="Source Code"/></style>
		<style styleId="TOC1"><name val="toc 1"/></style>
		<style styleId="Secret"><rPr><vanish/></rPr></style>
		<style styleId="Void"><rPr><strike/></rPr></style></styles>`
	wordNumbering = `<numbering>
		<abstractNum abstractNumId="1">
			<lvl ilvl="0"><start val="1"/><numFmt val="decimal"/><lvlText val="%1."/></lvl>
			<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl>
			<lvl ilvl="2"><start val="4"/><numFmt val="upperRoman"/><lvlText val="%3."/></lvl></abstractNum>
		<abstractNum abstractNumId="2">
			<lvl ilvl="0"><numFmt val="bullet"/><lvlText val="•"/></lvl>
			<lvl ilvl="1"><numFmt val="bullet"/><lvlText val=" "/></lvl></abstractNum>
		<num numId="1"><abstractNumId val="1"/></num>
		<num numId="2"><abstractNumId val="2"/></num>
		<num numId="3"><abstractNumId val="1"/><lvlOverride ilvl="0"><startOverride val="7"/></lvlOverride></num></numbering>`
)

func docxOf(t testing.TB, body string, changes readtest.Parts) []byte {
	return readtest.Zip(t, officeParts("word/main.xml"), readtest.Parts{
		"word/main.xml": "<w:document" + namespaces + "><w:body>" + body + "</w:body></w:document>",
		"word/_rels/main.xml.rels": links("s styles s.xml", "n numbering n.xml", "f footnotes f.xml", "h header h.xml",
			"c comments c.xml", "chart chart ../chart.xml"),
		"word/s.xml": wordStyles,
		"word/n.xml": wordNumbering,
		"word/f.xml": `<footnotes><footnote id="5">` + wordParagraph("", "Or by post.") + `</footnote><footnote id="6">` + wordParagraph("", "no") + `</footnote></footnotes>`,
		"word/h.xml": "<hdr>" + wordParagraph("", "no") + "</hdr>",
		"word/c.xml": "<comments><comment>" + wordParagraph("", "no") + "</comment></comments>",
		"chart.xml":  sampleChart,
	}, changes)
}

func wordRun(properties, text string) string {
	return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}

func wordParagraph(style, text string) string {
	return `<w:p><w:pPr><w:pStyle w:val="` + style + `"/></w:pPr>` + wordRun("", text) + "</w:p>"
}

func wordItem(list, level int, text string) string {
	return fmt.Sprintf(`<p><pPr><numPr><ilvl val="%d"/><numId val="%d"/></numPr></pPr>%s</p>`, level, list, wordRun("", text))
}

func wordCell(properties, text string) string {
	return "<tc><tcPr>" + properties + "</tcPr>" + wordParagraph("", text) + "</tc>"
}

var docxCases = map[string]textCase{
	"headings": {
		wordParagraph("Titel", "Guide") + wordParagraph("Sub", "For all") + wordParagraph("TOC1", "Leave 3") + wordParagraph("Mine", "Leave") +
			wordParagraph("Clause", "Scope") + wordParagraph("Clause", "Pay") + wordParagraph("Heading3", "Not defined") + wordParagraph("Loop", "# Text"),
		"# Guide\n\nFor all\n\n# Leave\n\n## 1. Scope\n\n## 2. Pay\n\n### Not defined\n\n\\# Text\n",
	},
	"lists": {
		wordItem(1, 0, "Pack") + wordItem(1, 1, "socks") + wordItem(1, 1, "hat") + wordItem(1, 2, "red") + wordItem(1, 0, "Go") + wordItem(1, 1, "far") +
			wordItem(2, 1, "More of it.") + wordItem(3, 0, "Rest") + wordItem(3, 0, "Eat") + wordItem(2, 0, "Dot"),
		"1. Pack\n   - 1(a) socks\n   - 1(b) hat\n     - IV. red\n2. Go\n   - 2(a) far\n\nMore of it.\n\n7. Rest\n8. Eat\n- Dot\n",
	},
	"a heading that looks like markup": {wordParagraph("H1", "Use *.md or *.txt in C #"), "# Use `*.md` or `*.txt` in C `#`\n"},
	"a form": {
		`<p><r><fldChar fldCharType="begin"><ffData><checkBox><default val="0"/><checked/></checkBox></ffData></fldChar><fldChar fldCharType="end"/><t> Size </t>` +
			`<fldChar fldCharType="begin"><ffData><ddList><result val="1"/><listEntry val="S"/><listEntry val="M"/></ddList></ffData></fldChar><fldChar fldCharType="end"/></r></p>`,
		"☒ Size M\n",
	},
	"quotes and code": {
		wordParagraph("Quote", "Rest.") + wordParagraph("Code", "if x {") + wordParagraph("Code", "") + wordParagraph("Code", "  y }"),
		"> Rest.\n\n```\nif x {\n\n  y }\n```\n",
	},
	"tracked changes": {
		"<p><pPr><rPr><del/></rPr></pPr>" + wordRun("", "Pay ") + "<del><r><delText>30</delText></r></del><ins>" + wordRun("", "20") + "</ins></p>" +
			"<p><moveFrom>" + wordRun("", "no") + "</moveFrom><moveTo>" + wordRun("", " now.") + "</moveTo></p>",
		"Pay 20 now.\n",
	},
	"hidden text": {
		wordParagraph("Secret", "no") + "<p>" + wordRun("<vanish/>", "no") + wordRun(`<rStyle val="Secret"/>`, "no") + wordRun(`<vanish val="0"/>`, "Shown") +
			"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>" + wordRun("", "no") + "</sdtContent></sdt></p>",
		"Shown\n",
	},
	"struck and raised text": {
		"<p>" + wordRun("", "Pay") + wordRun("<strike/>", " thir") + wordRun(`<rStyle val="Void"/>`, "ty ") + wordRun("<dstrike/>", "euros ") +
			wordRun(`<strike val="false"/>`, "10") + wordRun(`<vertAlign val="superscript"/>`, "6") + wordRun("", " per m") + wordRun(`<vertAlign val="superscript"/>`, "2") + "</p>",
		"Pay ~~thirty euros~~ 10^6 per m²\n",
	},
	"fields, controls and notes": {
		`<sdt><sdtContent><p><r><fldChar fldCharType="begin"/><instrText>REF x</instrText><t>no</t><fldChar fldCharType="separate"/><t>Write</t><fldChar fldCharType="end"/></r>` +
			`<hyperlink><r><tab/><t>e</t><noBreakHyphen/><t>mail</t><footnoteReference id="5"/><br/><sym font="Wingdings" char="F0FC"/></r></hyperlink></p></sdtContent></sdt>`,
		"Write e-mail[^1]\n✓\n\n[^1]: Or by post.\n",
	},
	"a text box with a copy for old programs": {
		"<p><r><t>Text</t><AlternateContent><Choice><drawing><txbxContent>" + wordParagraph("Heading1", "Box") + "</txbxContent></drawing></Choice>" +
			"<Fallback><pict><txbxContent>" + wordParagraph("", "Box") + "</txbxContent></pict></Fallback></AlternateContent></r></p>",
		"Text\n\nBox\n",
	},
	"an equation": {
		"<p><oMath><f><num><r><t>a+b</t></r></num><den><r><t>2</t></r></den></f><r><t>=</t></r><rad><deg><r><t>3</t></r></deg>" +
			"<e><sSup><e><r><t>x</t></r></e><sup><r><t>2</t></r></sup></sSup></e></rad></oMath></p>",
		"(a+b)/2=³√x^2\n",
	},
	"a chart": {`<p><r><drawing><graphicData><chart r:id="chart"/></graphicData></drawing></r></p>`, sampleChartText},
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
		"<tbl><tr><tc>" + wordParagraph("H1", "News") + wordParagraph("", "One.") + "</tc>" + wordCell("", "Two.") + "</tr></tbl>",
		"# News\n\nOne.\n\nTwo.\n",
	},
	"text in another format": {
		wordParagraph("", "Text") + "<altChunk/>",
		"[warning: it embeds text in another format, which is left out; open it in Word and save it again]\nText\n",
	},
}

func TestDocx(t *testing.T) {
	for name, test := range docxCases {
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.docx", docxOf(t, test.content, nil), test.want) })
	}
}

func TestDocxTitle(t *testing.T) {
	properties := readtest.Parts{"core.xml": "<coreProperties><title>Stated</title></coreProperties>"}
	readtest.WantTitle(t, "a.docx", docxOf(t, wordParagraph("Titel", "Shown"), properties), "Shown")
	readtest.WantTitle(t, "a.docx", docxOf(t, wordParagraph("H1", "Heading"), properties), "Stated")
}

func TestDocxIsSkipped(t *testing.T) {
	text := wordParagraph("", "Text")
	readtest.WantSkipped(t, "a.docx", docxOf(t, "<p><r><drawing/></r></p>", nil), doc.NoText, "OCR")
	readtest.WantSkipped(t, "a.docx", docxOf(t, "<altChunk/>", nil), doc.NoText, "open it in Word")
	readtest.WantSkipped(t, "a.docx", docxOf(t, text, readtest.Parts{"word/main.xml": "<document><body>" + text}), doc.Damaged, "word/main.xml")
	readtest.WantSkipped(t, "a.docx", docxOf(t, text, readtest.Parts{"word/n.xml": ""}), doc.Damaged, "word/n.xml is missing")
	readtest.WantSkipped(t, "a.docx", docxOf(t, docxCases["a chart"].content, readtest.Parts{"chart.xml": "<chart>"}), doc.Damaged, "chart.xml")
}

func FuzzDocx(f *testing.F) {
	for _, test := range docxCases {
		f.Add(test.content, wordStyles, wordNumbering, sampleChart)
	}
	f.Fuzz(func(t *testing.T, body, styles, numbering, chart string) {
		readtest.CheckCleanOrSkipped(t, "a.docx", docxOf(t, body, readtest.Parts{"word/s.xml": styles, "word/n.xml": numbering, "chart.xml": chart}))
	})
}
