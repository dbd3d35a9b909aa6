package read_test

import (
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

func slideOf(attributes, shapes string) string {
	return "<sld" + namespaces + attributes + "><cSld><spTree>" + shapes + "</spTree></cSld></sld>"
}

func presentationOf(slideIDs ...string) string {
	text := "<presentation" + namespaces + "><sldIdLst>"
	for _, id := range slideIDs {
		text += `<sldId id="256" r:id="` + id + `"/>`
	}
	return text + "</sldIdLst></presentation>"
}

func pptxOf(t testing.TB, shapes string, changes readtest.Parts) []byte {
	return readtest.Zip(t, officeParts("main.xml"), readtest.Parts{
		"main.xml":              presentationOf("one"),
		"_rels/main.xml.rels":   links("one slide slide1.xml", "two slide slide2.xml", "three slide slide3.xml", "four slide slide4.xml"),
		"slide1.xml":            slideOf("", shapes),
		"_rels/slide1.xml.rels": links("chart chart chart.xml", "steps diagramData steps.xml"),
		"chart.xml":             sampleChart,
		"steps.xml":             "<dataModel><ptLst><pt/><pt><t>" + slideLine("", "Plan") + "</t></pt><pt><t>" + slideLine("", "Do") + "</t></pt></ptLst></dataModel>",
	}, changes)
}

func slideLine(properties, text string) string {
	return "<p>" + properties + "<r><t>" + text + "</t></r></p>"
}

func shapeOf(about, lines string) string {
	return "<sp><nvSpPr>" + about + "</nvSpPr><txBody>" + lines + "</txBody></sp>"
}

// shape returns a placeholder of a kind or, for "", a text box.
func shape(kind, text string) string {
	if kind == "" {
		return shapeOf("", slideLine("", text))
	}
	return shapeOf(`<nvPr><ph type="`+kind+`"/></nvPr>`, slideLine("", text))
}

func slideCell(attributes, text string) string {
	return "<tc " + attributes + "><txBody>" + slideLine("", text) + "</txBody></tc>"
}

func graphicFrame(data string) string {
	return "<graphicFrame><graphic><graphicData>" + data + "</graphicData></graphic></graphicFrame>"
}

var pptxCases = map[string]textCase{
	"the title first, and no footer or hidden shape": {
		"<grpSp>" + shape("", "Box") + "</grpSp>" + shape("title", "Plan") + shape("ftr", "no") + shape("sldNum", "1") + shape("dt", "no") +
			shapeOf(`<cNvPr hidden="1"/>`, slideLine("", "no")),
		"# Plan\n\nBox\n",
	},
	"lists": {
		shapeOf(`<nvPr><ph idx="1"/></nvPr>`, slideLine("", "Pack")+slideLine(`<pPr lvl="1"><buAutoNum type="alphaLcParenR"/></pPr>`, "socks")+
			slideLine(`<pPr lvl="1"><buAutoNum type="alphaLcParenR"/></pPr>`, "hat")+slideLine("<pPr><buNone/></pPr>", "Then")+
			slideLine(`<pPr><buAutoNum type="arabicPeriod" startAt="3"/></pPr>`, "Go")),
		"# Slide 1\n\n- Pack\n  - a) socks\n  - b) hat\n\nThen\n\n3. Go\n",
	},
	"struck and raised text": {
		shapeOf("", `<p><r><rPr strike="sngStrike"/><t>30</t></r><r><rPr strike="noStrike"/><t> 10</t></r><r><rPr baseline="30000"/><t>3</t></r></p>`),
		"# Slide 1\n\n~~30~~ 10^3\n",
	},
	"merged cells": {
		graphicFrame("<tbl><tr>" + slideCell("", "Team") + slideCell("", "City") + "</tr><tr>" + slideCell(`rowSpan="2"`, "Sales") + slideCell("", "Oslo") +
			"</tr><tr>" + slideCell(`vMerge="1"`, "no") + slideCell("", "Rome") + "</tr></tbl>"),
		"# Slide 1\n\n| Team | City |\n| --- | --- |\n| Sales | Oslo |\n| Sales | Rome |\n",
	},
	"a chart and a diagram": {
		graphicFrame(`<chart r:id="chart"/>`) + graphicFrame(`<relIds r:dm="steps"/>`),
		"# Slide 1\n\n" + sampleChartText + "\n- Plan\n- Do\n",
	},
}

func TestPptx(t *testing.T) {
	for name, test := range pptxCases {
		t.Run(name, func(t *testing.T) {
			readtest.WantText(t, "a.pptx", pptxOf(t, test.content, nil), "[slide 1]\n"+test.want)
		})
	}
}

func TestSlidesKeepTheNumbersThatPowerPointShows(t *testing.T) {
	file := pptxOf(t, shape("title", "End"), readtest.Parts{
		"main.xml":              presentationOf("two", "three", "four", "one"),
		"slide2.xml":            slideOf("", shape("ctrTitle", "Start")),
		"_rels/slide2.xml.rels": links("n notesSlide notesSlide1.xml"),
		"notesSlide1.xml":       slideOf("", shape("body", "Smile.")+shape("sldNum", "1")),
		"slide3.xml":            slideOf(` show="0"`, shape("title", "no")),
		"slide4.xml":            slideOf("", "<pic/>"),
	})
	readtest.WantText(t, "a.pptx", file, "[slide 1]\n# Start\n\nSpeaker notes:\n\nSmile.\n[slide 4]\n# End\n")
	readtest.WantTitle(t, "a.pptx", file, "Start")
}

func TestPptxIsSkipped(t *testing.T) {
	readtest.WantSkipped(t, "a.pptx", pptxOf(t, "<pic/>", nil), doc.NoText, "OCR")
	readtest.WantSkipped(t, "a.pptx", pptxOf(t, shape("", "Text"), readtest.Parts{"main.xml": presentationOf("one", "two")}), doc.Damaged, "slide2.xml is missing")
	readtest.WantSkipped(t, "a.pptx", pptxOf(t, shape("", "Text"), readtest.Parts{"main.xml": presentationOf("one", "lost")}), doc.Damaged, "slide 2 is missing")
}

func FuzzPptx(f *testing.F) {
	for _, test := range pptxCases {
		f.Add(test.content, presentationOf("one"), sampleChart)
	}
	f.Fuzz(func(t *testing.T, shapes, presentation, chart string) {
		readtest.CheckCleanOrSkipped(t, "a.pptx", pptxOf(t, shapes, readtest.Parts{"main.xml": presentation, "chart.xml": chart}))
	})
}
