package slides_test

import (
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// A textCase is the content of a file, and the text that it must give.
type textCase struct{ content, want string }

func slideCell(attributes, text string) string {
	return "<tc " + attributes + "><txBody>" + officetest.SlideLine("", text) + "</txBody></tc>"
}

func graphicFrame(data string) string {
	return "<graphicFrame><graphic><graphicData>" + data + "</graphicData></graphic></graphicFrame>"
}

var pptxCases = map[string]textCase{
	"the title first, and no footer or hidden shape": {
		"<grpSp>" + officetest.Shape("", "Box") + "</grpSp>" + officetest.Shape("title", "Plan") + officetest.Shape("ftr", "no") + officetest.Shape("sldNum", "1") + officetest.Shape("dt", "no") +
			officetest.ShapeOf(`<cNvPr hidden="1"/>`, officetest.SlideLine("", "no")),
		"# Plan\n\nBox\n",
	},
	"lists": {
		officetest.ShapeOf(`<nvPr><ph idx="1"/></nvPr>`, officetest.SlideLine("", "Pack")+officetest.SlideLine(`<pPr lvl="1"><buAutoNum type="alphaLcParenR"/></pPr>`, "socks")+
			officetest.SlideLine(`<pPr lvl="1"><buAutoNum type="alphaLcParenR"/></pPr>`, "hat")+officetest.SlideLine("<pPr><buNone/></pPr>", "Then")+
			officetest.SlideLine(`<pPr><buAutoNum type="arabicPeriod" startAt="3"/></pPr>`, "Go")),
		"# Slide 1\n\n- Pack\n  - a) socks\n  - b) hat\n\nThen\n\n3. Go\n",
	},
	"struck and raised text": {
		officetest.ShapeOf("", `<p><r><rPr strike="sngStrike"/><t>30</t></r><r><rPr strike="noStrike"/><t> 10</t></r><r><rPr baseline="30000"/><t>3</t></r></p>`),
		"# Slide 1\n\n~~30~~ 10^3\n",
	},
	"merged cells": {
		graphicFrame("<tbl><tr>" + slideCell("", "Team") + slideCell("", "City") + "</tr><tr>" + slideCell(`rowSpan="2"`, "Sales") + slideCell("", "Oslo") +
			"</tr><tr>" + slideCell(`vMerge="1"`, "no") + slideCell("", "Rome") + "</tr></tbl>"),
		"# Slide 1\n\n| Team | City |\n| --- | --- |\n| Sales | Oslo |\n| Sales | Rome |\n",
	},
	"a chart and a diagram": {
		graphicFrame(`<chart r:id="chart"/>`) + graphicFrame(`<relIds r:dm="steps"/>`),
		"# Slide 1\n\n" + officetest.SampleChartText + "\n- Plan\n- Do\n",
	},
}

func TestPptx(t *testing.T) {
	for name, test := range pptxCases {
		t.Run(name, func(t *testing.T) {
			readtest.WantText(t, "a.pptx", officetest.Pptx(t, test.content, nil), "[slide 1]\n"+test.want)
		})
	}
}

func TestSlidesKeepTheNumbersThatPowerPointShows(t *testing.T) {
	file := officetest.Pptx(t, officetest.Shape("title", "End"), readtest.Parts{
		"main.xml":              officetest.PresentationOf("two", "three", "four", "one"),
		"slide2.xml":            officetest.SlideOf("", officetest.Shape("ctrTitle", "Start")),
		"_rels/slide2.xml.rels": officetest.Links("n notesSlide notesSlide1.xml"),
		"notesSlide1.xml":       officetest.SlideOf("", officetest.Shape("body", "Smile.")+officetest.Shape("sldNum", "1")),
		"slide3.xml":            officetest.SlideOf(` show="0"`, officetest.Shape("title", "no")),
		"slide4.xml":            officetest.SlideOf("", "<pic/>"),
	})
	readtest.WantText(t, "a.pptx", file, "[slide 1]\n# Start\n\nSpeaker notes:\n\nSmile.\n[slide 4]\n# End\n")
	readtest.WantTitle(t, "a.pptx", file, "Start")
}

func TestPptxIsSkipped(t *testing.T) {
	readtest.WantSkipped(t, "a.pptx", officetest.Pptx(t, "<pic/>", nil), doc.NoText, "OCR")
	readtest.WantSkipped(t, "a.pptx", officetest.Pptx(t, officetest.Shape("", "Text"), readtest.Parts{"main.xml": officetest.PresentationOf("one", "two")}), doc.Damaged, "slide2.xml is missing")
	readtest.WantSkipped(t, "a.pptx", officetest.Pptx(t, officetest.Shape("", "Text"), readtest.Parts{"main.xml": officetest.PresentationOf("one", "lost")}), doc.Damaged, "slide 2 is missing")
}

func FuzzPptx(f *testing.F) {
	for _, test := range pptxCases {
		f.Add(test.content, officetest.PresentationOf("one"), officetest.SampleChart)
	}
	f.Fuzz(func(t *testing.T, shapes, presentation, chart string) {
		readtest.CheckCleanOrSkipped(t, "a.pptx", officetest.Pptx(t, shapes, readtest.Parts{"main.xml": presentation, "chart.xml": chart}))
	})
}
