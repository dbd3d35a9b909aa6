package word

import (
	"cmp"
	"strconv"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/equation"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

func (d *docxReader) inline(p *docxParagraph, parent *xmltree.Node) {
	for _, n := range parent.Nodes() {
		switch n.Name {
		case "", "pPr", "sdtPr", "del", "moveFrom":
		case "r":
			font := n.Child("rPr")
			style := d.styles.byID[font.Child("rStyle").Attr("val")]
			d.run(p, n, docxFont{p.font.hidden || style.hidden, p.font.struck || style.struck, p.font.bold || style.bold}.with(font))
		case "oMath":
			p.text.Add(equation.Office(n))
		case "AlternateContent":
			d.inline(p, ooxml.Alternative(n))
		case "sdt":
			if !ooxml.IsOn(n.Child("sdtPr", "showingPlcHdr"), false) { // "Click here to enter text"
				d.inline(p, n)
			}
		default:
			d.inline(p, n)
		}
	}
}

func (d *docxReader) run(p *docxParagraph, run *xmltree.Node, font docxFont) {
	for _, n := range run.Nodes() {
		if n.Name == "fldChar" {
			d.fieldMark(n.Attr("fldCharType"))
		}
		if font.hidden && n.Name == "t" {
			p.text.AddRun(n.Text(), doc.Look{Hidden: doc.Hidden})
		}
		if font.hidden || d.inCode > 0 && n.Name != "fldChar" {
			continue
		}
		switch n.Name {
		case "t":
			look := ooxml.LookOf(run.Child("rPr"), font.struck)
			look.Bold = font.bold
			p.text.AddRun(n.Text(), look)
		case "tab", "ptab":
			p.text.Add("\t")
		case "br", "cr":
			p.text.Add("\n")
		case "noBreakHyphen":
			p.text.Add("-")
		case "sym":
			if code, err := strconv.ParseUint(n.Attr("char"), 16, 16); err == nil {
				p.text.AddRun(string(rune(code)), doc.Look{Font: doc.SymbolFontNamed(n.Attr("font"))})
			}
		case "fldChar":
			addFormValue(&p.text, n.Child("ffData"))
		case "ruby":
			d.inline(p, n.Child("rubyBase"))
		case "footnoteReference", "endnoteReference":
			d.note(p, n.Name+n.Attr("id"))
		case "AlternateContent":
			d.run(p, ooxml.Alternative(n), font)
		case "drawing", "pict", "object":
			d.drawing(p, n)
		}
	}
}

// addFormValue adds what a check box or a drop-down list of a form shows.
func addFormValue(text *doc.Text, field *xmltree.Node) {
	if box := field.Child("checkBox"); box != nil {
		text.AddBox(ooxml.IsOn(cmp.Or(box.Child("checked"), box.Child("default")), false))
		return
	}
	list := field.Child("ddList")
	entries, chosen := list.Find("listEntry"), list.Child("result").Number("val", 0)
	if chosen < len(entries) {
		text.Add(entries[chosen].Attr("val"))
	}
}

// fieldMark follows the marks around a field's instruction and its result. The
// result of a field within another's instruction is not shown.
func (d *docxReader) fieldMark(kind string) {
	last := len(d.fields) - 1
	switch {
	case kind == "begin":
		d.fields, d.inCode = append(d.fields, true), d.inCode+1
		return
	case last < 0:
		return
	case d.fields[last]:
		d.fields[last], d.inCode = false, d.inCode-1
	}
	if kind == "end" {
		d.fields = d.fields[:last]
	}
}

// note puts a note after the paragraph that refers to it, where a chunk is
// likely to hold both.
func (d *docxReader) note(p *docxParagraph, key string) {
	note, notes := d.notes[key], d.notes
	if note == nil {
		return
	}
	delete(notes, key)
	d.noteCount++
	label := strconv.Itoa(d.noteCount)
	d.notes = nil // a note has no notes
	p.after = append(p.after, doc.Block{Kind: doc.Note, Label: label, Text: doc.Plain(d.w.Flatten(d.content(note)))})
	d.notes = notes
	p.text.AddNoteMark(label)
}

func (d *docxReader) drawing(p *docxParagraph, parent *xmltree.Node) {
	if parent.Child("docPr").Is("hidden") {
		return
	}
	for _, n := range parent.Nodes() {
		switch n.Name {
		case "txbxContent":
			p.after = append(p.after, doc.Boxed(d.content(n))...)
		case "textpath": // WordArt
			p.after = append(p.after, doc.Block{Text: doc.Plain(n.Attr("string"))})
		case "AlternateContent":
			d.drawing(p, ooxml.Alternative(n))
		case "graphicData":
			p.after = append(p.after, d.main.Graphic(n, d.w)...)
			d.drawing(p, n)
		default:
			d.drawing(p, n)
		}
	}
}
