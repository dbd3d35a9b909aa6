package officetest

import (
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// Pieces of the sample files.
const (
	WordStyles = `<styles>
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
	WordNumbering = `<numbering>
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

// Docx returns a Word file with a body, and with changes to its parts.
func Docx(t testing.TB, body string, changes readtest.Parts) []byte {
	return readtest.Zip(t, OfficeParts("word/main.xml"), readtest.Parts{
		"word/main.xml": "<w:document" + Namespaces + "><w:body>" + body + "</w:body></w:document>",
		"word/_rels/main.xml.rels": Links("s styles s.xml", "n numbering n.xml", "f footnotes f.xml", "h header h.xml",
			"c comments c.xml", "chart chart ../chart.xml"),
		"word/s.xml": WordStyles,
		"word/n.xml": WordNumbering,
		"word/f.xml": `<footnotes><footnote id="5">` + WordParagraph("", "Or by post.") + `</footnote><footnote id="6">` + WordParagraph("", "no") + `</footnote></footnotes>`,
		"word/h.xml": "<hdr>" + WordParagraph("", "no") + "</hdr>",
		"word/c.xml": "<comments><comment>" + WordParagraph("", "no") + "</comment></comments>",
		"chart.xml":  SampleChart,
	}, changes)
}

// WordRun returns a run.
func WordRun(properties, text string) string {
	return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}

// WordParagraph returns a paragraph in a style.
func WordParagraph(style, text string) string {
	return `<w:p><w:pPr><w:pStyle w:val="` + style + `"/></w:pPr>` + WordRun("", text) + "</w:p>"
}
