package opendocument_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// A textCase is the content of a file, and the text that it must give.
type textCase struct{ content, want string }

func odfList(attributes string, items ...string) string {
	return "<list " + attributes + "><list-item>" + strings.Join(items, "</list-item><list-item>") + "</list-item></list>"
}

const (
	odfCovered    = "<covered-table-cell><p>no</p></covered-table-cell>"
	odfMergedText = "| Team | 2024 Q1 | 2024 Q2 |\n| --- | --- | --- |\n| Sales | 1 | 1 |\n| Sales | 3 | 4 |\n"
)

var odfMerged = `<table name="S"><table-header-rows>` + officetest.ODFRow(officetest.ODFCell(`number-rows-spanned="2"`, "Team"), officetest.ODFCell(`number-columns-spanned="2"`, "2024"), odfCovered) +
	"</table-header-rows>" + officetest.ODFRow(odfCovered, "Q1", "Q2") + officetest.ODFRow(officetest.ODFCell(`number-rows-spanned="2"`, "Sales"), officetest.ODFCell(`number-columns-repeated="2"`, "1")) +
	officetest.ODFRow(odfCovered, "3", "4") + "</table>"

var odtCases = map[string]textCase{
	"headings": {
		`<p style-name="P1">Guide</p><table-of-content><index-body><p>no</p></index-body></table-of-content><h outline-level="1">Leave</h>` +
			`<section><h outline-level="2">Sick</h><p>Call<s c="3"/>us<line-break/>soon.</p></section><h outline-level="1">Pay</h>`,
		"# Guide\n\n# 1 Leave\n\n## 1.1 Sick\n\nCall us\nsoon.\n\n# 2 Pay\n",
	},
	"lists": {
		odfList(`id="l" style-name="Steps"`, "<p>Pack</p>"+odfList("", "<p>socks</p>", "<p>hat</p>"+odfList("", "<p>red</p>"))) + "<p>Then</p>" +
			odfList(`continue-list="l" style-name="Steps"`, "<p>Go</p>") + odfList(`style-name="Dots"`, "<p>Dot</p>"+odfList("", "<p>More of it.</p>")),
		"1. Pack\n   - Part a: socks\n   - Part b: hat\n     1. red\n\nThen\n\n2. Go\n- Dot\n\nMore of it.\n",
	},
	"quotes and code": {
		`<p style-name="Quotations">Rest.</p><p style-name="Preformatted_20_Text">if x</p><p style-name="Preformatted_20_Text"><s c="2"/>y</p>`,
		"> Rest.\n\n```\nif x\n  y\n```\n",
	},
	"deleted and hidden text": {
		`<tracked-changes><changed-region><deletion><p>no</p></deletion></changed-region></tracked-changes><section display="none"><p>no</p></section>` +
			`<p style-name="Secret">no</p><p><hidden-paragraph is-hidden="true"/>no</p>` +
			`<p>Shown<span style-name="Secret">no</span><annotation><p>no</p></annotation><hidden-text is-hidden="true">no</hidden-text></p>`,
		"Shown\n",
	},
	"sections with a condition": {
		`<section display="condition"><p>no</p></section><section display="condition" is-hidden="false"><p>Shown</p></section>`,
		"[warning: a section that a condition may hide is left out; to have it packed, remove the condition]\nShown\n",
	},
	"struck and raised text, a note and a frame": {
		`<p><span style-name="Void">thirty<s/><span>euros</span></span> 10<span style-name="Up">6</span><note><note-citation>i</note-citation><note-body><p>Net.</p></note-body></note>` +
			`<frame><text-box><h>Box</h></text-box><desc>no</desc></frame></p>`,
		"~~thirty euros~~ 10^6[^i]\n\n[^i]: Net.\n\n1 Box\n",
	},
	"an equation and a chart": {
		`<p>So <frame><object href="./Formula"/></frame>.<frame><object href="Chart/"/></frame></p>`,
		"So √(a+1)=x_i^2.\n\nSales\n\n| | Share |\n| --- | --- |\n| North | 25 |\n",
	},
	"merged cells": {odfMerged, odfMergedText},
}

func TestOdt(t *testing.T) {
	for name, test := range odtCases {
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.odt", officetest.Odt(t, test.content, nil), test.want) })
	}
	readtest.WantTitle(t, "a.odt", officetest.Odt(t, "<p>Text</p>", readtest.Parts{"meta.xml": "<document-meta><meta><title>Stated</title></meta></document-meta>"}), "Stated")
}

func TestOdtIsSkipped(t *testing.T) {
	readtest.WantSkipped(t, "a.odt", officetest.Odt(t, "<p/>", nil), doc.NoText, "no text")
	readtest.WantSkipped(t, "a.odt", officetest.Odt(t, "<p>Text", nil), doc.Damaged, "content.xml")
	readtest.WantSkipped(t, "a.odt", officetest.Odt(t, "", readtest.Parts{"META-INF/manifest.xml": "<manifest><file-entry><encryption-data/></file-entry></manifest>"}), doc.Password, "without the password")
}

var odsCases = map[string]textCase{
	"merged cells": {odfMerged, "[sheet S]\n# S\n\n" + odfMergedText},
	"kinds of value": {
		`<table name="S">` + officetest.ODFRow("a", "b", "c") +
			officetest.ODFRow(officetest.ODFCell(`date-value="2024-03-01"`, "01.03.24"), officetest.ODFCell(`date-value="2024-03-01T08:30:00"`, "3/1/24 08:30"), officetest.ODFCell(`date-value="2024-03-01"`, "Mar 24")) +
			officetest.ODFRow(officetest.ODFCell(`value="0.125"`, "12,5 %"), officetest.ODFCell(`value="123456"`, "###"), `<table-cell boolean-value="true"/>`) +
			officetest.ODFRow(officetest.ODFCell(`style-name="Void"`, "30"), officetest.ODFCell(`value="5"`, ""), "<table-cell><annotation><p>no</p></annotation><p>Two</p><p>lines</p></table-cell>") + "</table>",
		"[sheet S]\n# S\n\n| a | b | c |\n| --- | --- | --- |\n| 2024-03-01 | 2024-03-01 08:30 | Mar 24 |\n| 12,5 % | 123456 | TRUE |\n| ~~30~~ | | Two lines |\n",
	},
	"repeats to the end of the sheet": {
		`<table name="S">` + officetest.ODFRow("a", "b", `<table-cell number-columns-repeated="16382"/>`) + `<table-row number-rows-repeated="2">` + officetest.ODFCell(`number-columns-repeated="2"`, "1") +
			`</table-row><table-row number-rows-repeated="1048573"><table-cell number-columns-repeated="16384"/></table-row></table>`,
		"[sheet S]\n# S\n\n| a | b |\n| --- | --- |\n| 1 | 1 |\n| 1 | 1 |\n",
	},
	"hidden sheets, rows and columns": {
		`<table name="no" style-name="Secret">` + officetest.ODFRow("no") + `</table><table name="S"><table-column number-columns-repeated="2"/><table-column visibility="collapse"/>` +
			officetest.ODFRow("a", "b", "no") + `<table-row visibility="filter">` + officetest.ODFCell("", "no") + "</table-row>" + officetest.ODFRow("1", "2") +
			`</table><table name="Notes"><shapes><frame><text-box><p>Read me</p></text-box></frame></shapes></table>`,
		"[warning: sheet \"S\" has cells in hidden or filtered rows or columns (2), which are left out; show them to have them packed]\n" +
			"[sheet S]\n# S\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n[sheet Notes]\n# Notes\n\nRead me\n",
	},
}

func TestOds(t *testing.T) {
	for name, test := range odsCases {
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.ods", officetest.Ods(t, test.content), test.want) })
	}
}

func FuzzOdt(f *testing.F) {
	for _, test := range odtCases {
		f.Add(test.content, officetest.ODFStyles, "<math><mfrac><mi>a</mi><mn>2</mn></mfrac></math>")
	}
	f.Fuzz(func(t *testing.T, body, styles, formula string) {
		readtest.CheckCleanOrSkipped(t, "a.odt", officetest.Odt(t, "", readtest.Parts{"content.xml": officetest.ODFContent(styles, "text", body), "Formula/content.xml": formula}))
	})
}

func FuzzOds(f *testing.F) {
	for _, test := range odsCases {
		f.Add(test.content)
	}
	f.Fuzz(func(t *testing.T, tables string) { readtest.CheckCleanOrSkipped(t, "a.ods", officetest.Ods(t, tables)) })
}
