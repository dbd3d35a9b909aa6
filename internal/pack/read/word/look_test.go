package word_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

const lookStyles = `<styles>
	<style styleId="Up"><rPr><vertAlign val="superscript"/></rPr></style>
	<style styleId="Pale"><rPr><color val="000000" themeColor="background1"/></rPr></style>
	<style styleId="Greek"><rPr><rFonts asciiTheme="majorHAnsi"/></rPr></style>
	<style styleId="TOC1"><name val="toc 1"/></style>
	<style styleId="Dark" type="table"><tblStylePr type="firstRow"><rPr><color val="FFFFFF"/></rPr><tcPr><shd fill="000000"/></tcPr></tblStylePr>
		<tblStylePr type="lastRow"><rPr><vanish/></rPr></tblStylePr></style></styles>`

func styledDocx(t *testing.T, body string, changes readtest.Parts) []byte {
	parts := readtest.Parts{
		"word/_rels/main.xml.rels": officetest.Links("s styles s.xml", "n numbering n.xml", "f footnotes f.xml", "e endnotes e.xml", "t theme t.xml",
			"p image p.png", "book package book.xlsx", "page aFChunk page.html", "g glossaryDocument g.xml"),
		"word/g.xml": `<glossary><docPart><docPartPr><name val="Name"/></docPartPr><docPartBody>` + paragraph("", "Type a name") + "</docPartBody></docPart></glossary>",
		"word/s.xml": lookStyles,
		"word/t.xml": `<theme><clrScheme><lt1><sysClr lastClr="FFFFFF"/></lt1></clrScheme><latin typeface="Symbol"/><latin typeface="Arial"/></theme>`,
		"word/e.xml": `<endnotes><endnote id="1">` + paragraph("", "Last.") + `</endnote></endnotes>`,
		"word/p.png": officetest.Picture(t),
	}
	maps.Copy(parts, changes)
	return officetest.Docx(t, body, parts)
}

func paragraph(font, text string) string { return "<p>" + officetest.WordRun(font, text) + "</p>" }

func table(settings string, rows ...string) string {
	return "<tbl><tblPr>" + settings + "</tblPr><tr>" + strings.Join(rows, "</tr><tr>") + "</tr></tbl>"
}

func drawing(anchor, data string) string {
	name, _, _ := strings.Cut(anchor, " ")
	return "<p><r><drawing><" + anchor + "><wrapNone/><graphic><graphicData>" + data + "</graphicData></graphic></" + name + "></drawing></r></p>"
}

func TestEveryWordIsPackedOrCounted(t *testing.T) {
	const white = `<color val="FFFFFF"/>`
	prompt := func(content string) string {
		return "<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>" + content + "</sdtContent></sdt>"
	}
	seen, unseen := wordCell("", "SEEN"), wordCell("", "UNSEEN")
	officetest.WantAccounted(t, "a.docx", []string{
		paragraph("", "SEEN"), paragraph("<b/>", "SEEN"), paragraph(`<sz val="3"/>`, "SEEN"),
		paragraph(white+`<highlight val="black"/>`, "SEEN"), paragraph(`<shd fill="000000"/>`, "SEEN"), paragraph(white+"<outline/>", "SEEN"),
		paragraph(white, "UNSEEN"), paragraph(`<highlight val="black"/>`, "UNSEEN"), paragraph(`<sz val="2"/>`, "UNSEEN"),
		paragraph("<vanish/>", "UNSEEN"), paragraph(`<rStyle val="Pale"/>`, "UNSEEN"), paragraph("<textFill><noFill/></textFill>", "UNSEEN"),
		officetest.WordParagraph("TOC1", "UNSEEN"), prompt(paragraph("", "UNSEEN")),
		"<p><del><r><delText>UNSEEN</delText></r></del><r><ruby><rt><r><t>UNSEEN</t></r></rt><rubyBase><r><t>SEEN</t></r></rubyBase></ruby></r></p>",
		`<p><r><fldChar fldCharType="begin"/><instrText>UNSEEN</instrText><fldChar fldCharType="separate"/><t>SEEN</t><fldChar fldCharType="end"/></r></p>`,
		"<p><oMath><r><rPr><vanish/></rPr><t>UNSEEN</t></r><r><t>SEEN</t></r></oMath></p>",
		table(`<tblStyle val="Dark"/><tblLook firstRow="1" lastRow="1"/>`, seen+seen, seen+prompt(unseen), "<trPr><hidden/></trPr>"+unseen, unseen+unseen),
		table("", wordCell(`<vMerge val="restart"/>`, "SEEN")+seen, wordCell("<vMerge/>", "UNSEEN")+"<tc>"+table("", seen+seen)+"</tc>"),
		drawing("inline", "<wsp><txbx><txbxContent>"+paragraph(white, "SEEN")+"</txbxContent></txbx></wsp>"),
		drawing("inline", `<wsp><spPr><solidFill><srgbClr val="FFFFFF"/></solidFill></spPr><txbx><txbxContent>`+paragraph(white, "UNSEEN")+"</txbxContent></txbx></wsp>"),
		`<p><r><pict><shape style="visibility:hidden"><textbox><txbxContent>` + paragraph("", "UNSEEN") + "</txbxContent></textbox></shape></pict></r></p>",
	}, func(body string) []byte { return styledDocx(t, body, nil) })
}

func TestLooks(t *testing.T) {
	run := officetest.WordRun
	for name, test := range map[string]textCase{
		"raised by a style, and by a position": {
			"<p>" + run("", "10") + run(`<rStyle val="Up"/>`, "6") + run("", " or 10") + run(`<position val="8"/>`, "3") + "</p>", "10^6 or 10^3\n",
		},
		"a whole line that is moved": {"<p>" + run(`<position val="8"/>`, "10") + run(`<position val="8"/>`, "3") + "</p>" + paragraph(`<rStyle val="Up"/>`, "See 3 a"), "103\n\nSee 3 a\n"},
		"a symbol font of the theme": {"<p>" + run("", "5 ") + run(`<rStyle val="Greek"/>`, "m") + run("", "g") + "</p>", "5 µg\n"},
		"white text on a picture that is anchored after it": {
			paragraph(`<color val="FFFFFF"/>`, "Cover") + drawing(`anchor behindDoc="1"`, "<pic/>"), "Cover\n",
		},
		"the numbers of notes": {
			`<p><r><t>Write</t><footnoteReference id="5"/><endnoteReference id="1"/></r></p><sectPr><footnotePr><numStart val="7"/></footnotePr></sectPr>`,
			"Write[^7][^i]\n\n[^7]: Or by post.\n\n[^i]: Last.\n",
		},
		"a header of two marked rows": {
			table("", "<trPr><tblHeader/></trPr>"+wordCell("", "Net")+wordCell("", "Tax"), "<trPr><tblHeader/></trPr>"+wordCell("", "EUR")+wordCell("", "%"), wordCell("", "1")+wordCell("", "2")),
			"| Net EUR | Tax % |\n| --- | --- |\n| 1 | 2 |\n",
		},
		"an answer that is still marked as a prompt": {
			`<sdt><sdtPr><placeholder><docPart val="Name"/></placeholder><showingPlcHdr/></sdtPr><sdtContent>` + paragraph("", "Ann") + "</sdtContent></sdt>", "Ann\n",
		},
		"an inserted page": {`<altChunk r:id="page"/>`, "Inserted\n"},
		"the cells that an embedded workbook shows": {
			`<p><r><object><OLEObject r:id="book"/></object></r></p>`, "| a | b |\n| --- | --- |\n| 1 | 2 |\n",
		},
		"an embedded file that is an icon": {
			`<p><r><t>See</t><object><OLEObject DrawAspect="Icon" r:id="book"/></object></r></p>`,
			"[warning: it embeds a file that is not read; save that as a document of its own]\nSee\n",
		},
	} {
		book := officetest.Xlsx(t, officetest.SheetRows("a,b,no", "1,2", "no"), readtest.Parts{
			"main.xml": officetest.WorkbookOf(`<sheets><sheet name="S" r:id="one"/></sheets><oleSize ref="A1:B2"/>`),
		})
		t.Run(name, func(t *testing.T) {
			readtest.WantText(t, "a.docx", styledDocx(t, test.content, readtest.Parts{"word/book.xlsx": string(book), "word/page.html": "<p>Inserted"}), test.want)
		})
	}
}

func TestListLabels(t *testing.T) {
	for level, want := range map[string]string{
		`<numFmt val="ordinalText"/><lvlText val="%1:"/>`:                                "Twenty-first:",
		`<numFmt val="chineseCounting"/><lvlText val="第%1条"/>`:                           "第二十一条",
		`<numFmt val="russianLower"/><lvlText val="%1)"/>`:                               "х)",
		`<numFmt val="bullet"/><lvlText val="þ"/><rPr><rFonts ascii="Wingdings"/></rPr>`: "☑",
	} {
		numbering := `<numbering><abstractNum abstractNumId="1"><lvl><start val="21"/>` + level + `</lvl></abstractNum><num numId="1"><abstractNumId val="1"/></num></numbering>`
		readtest.WantText(t, "a.docx", styledDocx(t, wordItem(1, 0, "Go"), readtest.Parts{"word/n.xml": numbering}), "- "+want+" Go\n")
	}
}

func TestFigures(t *testing.T) {
	text := paragraph("", "Text")
	pic := func(size string) string {
		return `<pic><blipFill><blip r:embed="p"/><srcRect l="50000"/></blipFill><spPr><xfrm><off/><ext cx="` + size + `" cy="` + size + `"/></xfrm></spPr></pic>`
	}
	officetest.WantFigures(t, "a.docx", styledDocx(t, text+drawing("inline", pic("2000000")), nil), 100)
	officetest.WantFigures(t, "a.docx", styledDocx(t, text+drawing("anchor", pic("2000000")), nil), 100)
	officetest.WantFigures(t, "a.docx", styledDocx(t, text+drawing("inline", pic("200000")), nil))
	officetest.WantFigures(t, "a.docx", styledDocx(t, text+drawing("inline", pic("2000000"))+drawing("anchor", "<wsp/>"), nil))
}

func BenchmarkNestedTables(b *testing.B) {
	body := strings.Repeat(paragraph("", "Some words of a paragraph."), 20_000)
	for range 80 {
		body = table("", wordCell("", "a")+"<tc>"+body+"</tc>")
	}
	file := officetest.Docx(b, body, nil)
	for b.Loop() {
		if _, err := readtest.Read("a.docx", file, doc.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
