package slides_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

func fill(colour string) string { return `<solidFill><schemeClr val="` + colour + `"/></solidFill>` }

func place(x, y, width, height int) string {
	const point = 12700
	return fmt.Sprintf(`<xfrm><off x="%d" y="%d"/><ext cx="%d" cy="%d"/></xfrm>`, x*point, y*point, width*point, height*point)
}

func box(properties, font, text string) string {
	if text != "" {
		text = "<txBody><p><r><rPr>" + font + "</rPr><t>" + text + "</t></r></p></txBody>"
	}
	return `<sp><nvSpPr><cNvPr id="7"/></nvSpPr><spPr>` + properties + "</spPr>" + text + "</sp>"
}

// deck returns a slide of 720 by 540 points, whose master has a dark band at its foot.
func deck(t *testing.T, shapes, timing string) []byte {
	return officetest.Pptx(t, "", readtest.Parts{
		"main.xml":              strings.Replace(officetest.PresentationOf("one"), "<sldIdLst>", `<sldSz cx="9144000" cy="6858000"/><sldIdLst>`, 1),
		"slide1.xml":            strings.Replace(officetest.SlideOf("", shapes), "</sld>", timing+"</sld>", 1),
		"_rels/slide1.xml.rels": officetest.Links("l slideLayout layout.xml", "p image p.png"),
		"layout.xml": officetest.SlideOf("", `<sp><nvSpPr><nvPr><ph idx="2"/></nvPr></nvSpPr><spPr>`+place(800, 0, 200, 50)+`</spPr></sp>`+
			`<sp><nvSpPr><nvPr><ph idx="3"/></nvPr></nvSpPr><txBody><lstStyle><lvl1pPr><buAutoNum type="romanUcPeriod"/><defRPr strike="sngStrike"/></lvl1pPr></lstStyle></txBody></sp>`),
		"_rels/layout.xml.rels": officetest.Links("m slideMaster master.xml"),
		"master.xml":            officetest.SlideOf("", box(place(0, 500, 720, 40)+fill("tx1"), "", "")),
		"_rels/master.xml.rels": officetest.Links("t theme theme.xml"),
		"theme.xml":             `<theme><clrScheme><dk1><srgbClr val="000000"/></dk1><lt1><srgbClr val="FFFFFF"/></lt1></clrScheme></theme>`,
		"p.png":                 officetest.Picture(t),
	})
}

func TestEveryWordIsPackedOrCounted(t *testing.T) {
	top := place(0, 0, 300, 40)
	officetest.WantAccounted(t, "a.pptx", []string{
		box(top, "", "SEEN"), box(place(700, 50, 300, 40), "", "SEEN"), box(place(0, 500, 300, 40), fill("bg1"), "SEEN"),
		box(top, fill("bg1")+"<ln>"+fill("tx1")+"</ln>", "SEEN"), box(place(0, 300, 300, 40)+`<prstGeom prst="ellipse"/>`+fill("tx1"), fill("bg1"), "SEEN"),
		box(top, fill("bg1"), "UNSEEN"), box(place(0, 500, 300, 40), fill("tx1"), "UNSEEN"), box(top, "<noFill/>", "UNSEEN"),
		box(place(730, 0, 300, 40), "", "UNSEEN"), officetest.ShapeOf(`<nvPr><ph idx="2"/></nvPr>`, officetest.SlideLine("", "UNSEEN")),
		box(place(0, 100, 600, 80), "", "UNSEEN") + box(place(0, 100, 200, 30)+fill("tx1"), "", ""),
		`<grpSp><grpSpPr><xfrm><off x="9900000" y="0"/><ext cx="9" cy="9"/><chOff/><chExt cx="9" cy="9"/></xfrm></grpSpPr>` + box(top, "", "UNSEEN") + "</grpSp>",
		officetest.Shape("ftr", "UNSEEN"), officetest.ShapeOf(`<cNvPr hidden="1"/>`, officetest.SlideLine("", "UNSEEN")),
		strings.Replace(graphicFrame("<tbl><tr>"+slideCell("", "SEEN")+slideCell(`hMerge="1"`, "UNSEEN")+slideCell("", "SEEN")+"</tr></tbl>"), ">", ">"+place(0, 400, 300, 50), 1),
	}, func(shapes string) []byte { return deck(t, shapes, "") })
}

func TestLooks(t *testing.T) {
	covered := box(place(0, 0, 300, 40), "", "Answer") + box(place(0, 0, 300, 40)+fill("bg1"), "", "")
	readtest.WantText(t, "a.pptx", deck(t, covered, `<timing><spTgt spid="7"/></timing>`), "[slide 1]\n# Slide 1\n\nAnswer\n")
	inherited := officetest.ShapeOf(`<nvPr><ph idx="3"/></nvPr>`, officetest.SlideLine("", "Old"))
	readtest.WantText(t, "a.pptx", deck(t, inherited, ""), "[slide 1]\n# Slide 1\n\n- I. ~~Old~~\n")
	symbols := box("", `<sym typeface="Symbol"/>`, "5 \uf06dg") + box("", `<latin typeface="Wingdings"/>`, "þ")
	readtest.WantText(t, "a.pptx", deck(t, symbols, ""), "[slide 1]\n# Slide 1\n\n5 µg\n\n☑\n")
	partly := box(place(0, 0, 600, 40), "", "The price is twelve million") + box(place(100, 0, 200, 40)+fill("tx1"), "", "")
	readtest.WantAccounted(t, "a.pptx", deck(t, partly, ""), []string{"The", "price"}, []string{"twelve", "million"})
	onTable := strings.Replace(graphicFrame("<tbl><tr>"+slideCell("", "a")+slideCell("", "b")+"</tr></tbl>"), ">", ">"+place(0, 0, 300, 50), 1)
	if got := readtest.PagedText(t, "a.pptx", deck(t, onTable+box(place(0, 0, 99, 40)+fill("bg1"), "", ""), "")); !strings.Contains(got, "white box") {
		t.Errorf("got %q, want a warning", got)
	}
}

func TestFigures(t *testing.T) {
	text := officetest.Shape("title", "Plan")
	pic := func(x int) string {
		return `<pic><blipFill><blip r:embed="p"/></blipFill><spPr>` + place(x, 0, 200, 100) + "</spPr></pic>"
	}
	officetest.WantFigures(t, "a.pptx", deck(t, text+pic(0)+pic(620)+pic(900), ""), 200, 100)
	officetest.WantFigures(t, "a.pptx", deck(t, text+pic(0)+box(place(50, 50, 20, 20)+fill("tx1"), "", ""), ""))
}

func TestAnOpaquePictureCoversText(t *testing.T) {
	pic := func(y int, effect string) string {
		return `<pic><blipFill><blip r:embed="p">` + effect + `</blip></blipFill><spPr>` + place(0, y, 300, 40) + "</spPr></pic>"
	}
	shapes := box(place(0, 0, 300, 40), "", "under") + pic(0, "") + box(place(0, 100, 300, 40), "", "through") + pic(100, `<alphaModFix amt="30000"/>`)
	readtest.WantAccounted(t, "a.pptx", deck(t, shapes+pic(200, "")+box(place(0, 200, 300, 40), "", "over"), ""), []string{"through", "over"}, []string{"under"})
}

func TestAShapeCoversWordsOfATable(t *testing.T) {
	row := func(a, b string) string { return `<tr h="381000">` + slideCell("", a) + slideCell("", b) + "</tr>" }
	const grid = `<tbl><tblGrid><gridCol w="1270000"/><gridCol w="1270000"/></tblGrid>`
	// The first row grows to two lines.
	table := strings.Replace(graphicFrame(grid+row("Employee surname", "Salary")+row("Jones", "secret")+row("Smith", "open")+"</tbl>"), ">", ">"+place(0, 0, 200, 90), 1)
	lid := box(place(102, 53, 90, 26)+fill("tx1"), "", "")
	readtest.WantAccounted(t, "a.pptx", deck(t, table+lid, ""), []string{"surname", "Salary", "Jones", "Smith", "open"}, []string{"secret"})
	readtest.WantAccounted(t, "a.pptx", deck(t, lid+table, ""), []string{"secret"}, nil)
}
