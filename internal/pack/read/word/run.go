package word

import (
	"cmp"
	"strconv"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/equation"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/typeset"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

func (d *docxReader) inline(p *docxParagraph, parent *xmltree.Node) {
	for _, n := range parent.Nodes() {
		switch n.Name {
		case "", "pPr", "sdtPr":
		case "del", "moveFrom":
			d.w.LeaveOut(doc.Deleted, n.Words())
		case "r":
			font := d.fontOf(p, n.Child("rPr"))
			if d.run(p, n, font); d.column.IsCovered() || d.flow.HasShapesNear() {
				p.faces = typeset.Extend(p.faces, p.text, font.face())
			}
		case "oMath":
			p.text.Add(equation.Office(n, func(part *xmltree.Node) bool { return ooxml.IsShown(d.w, d.unseenInEquation(p, part), part) }))
		case "AlternateContent":
			d.inline(p, ooxml.Alternative(n))
		case "sdt":
			if !d.leavesOutPrompt(n.Child("sdtPr"), n.Child("sdtContent")) {
				d.inline(p, n)
			}
		default:
			d.inline(p, n)
		}
	}
}

func (d *docxReader) unseenInEquation(p *docxParagraph, part *xmltree.Node) (reason *doc.Reason) {
	if part.Name != "r" || part.Child("del") != nil {
		return doc.Deleted
	}
	reason = d.fontOf(p, nil).look(p.ground).Hidden
	for rPr := range part.Each("rPr") { // one is the equation's, and the last is Word's
		reason = d.fontOf(p, rPr).look(p.ground).Hidden
	}
	return reason
}

func (d *docxReader) fontOf(p *docxParagraph, rPr *xmltree.Node) docxFont {
	if rPr == nil {
		return p.font
	}
	font := p.font
	if id := rPr.Child("rStyle").Attr("val"); id != "" {
		font = d.styles.byID[id].font.toggling(font)
	}
	return newDocxFont(rPr, d.styles.theme).over(font)
}

func (d *docxReader) run(p *docxParagraph, run *xmltree.Node, font docxFont) {
	for _, n := range run.Nodes() {
		if n.Name == "fldChar" {
			d.fieldMark(n.Attr("fldCharType"))
		}
		look := font.look(p.ground)
		if d.inCode > 0 && n.Name != "fldChar" {
			look.Hidden = paint.FieldCode
		}
		switch n.Name {
		case "t":
			p.shift(&look, font, n.Text())
			font.faces().Add(&p.text, n.Text(), look)
		case "instrText":
			p.text.AddRun(n.Text(), doc.Look{Hidden: paint.FieldCode})
		case "tab", "ptab":
			p.text.AddRun("\t", doc.Look{Hidden: look.Hidden})
		case "br", "cr":
			p.text.Add("\n")
		case "noBreakHyphen":
			p.text.AddRun("-", look)
		case "sym":
			if code, err := strconv.ParseUint(n.Attr("char"), 16, 16); err == nil {
				look.Font = doc.SymbolFontNamed(n.Attr("font"))
				p.text.AddRun(string(rune(code)), look)
			}
		case "fldChar":
			if font.hidden != on {
				addFormValue(&p.text, n.Child("ffData"))
			}
		case "ruby":
			d.w.LeaveOut(paint.PhoneticGuide, n.Child("rt").Words())
			d.inline(p, n.Child("rubyBase"))
		case "footnoteReference", "endnoteReference":
			if font.hidden != on {
				d.note(p, n, run)
			}
			if n.Is("customMarkFollows") && run.Child("t") != nil {
				return
			}
		case "AlternateContent":
			d.run(p, ooxml.Alternative(n), font)
		case "drawing", "pict", "object":
			if font.hidden == on {
				d.w.LeaveOut(doc.Hidden, n.Words())
			} else if d.inCode == 0 {
				d.drawing(p, n)
			}
		}
	}
}

// shift takes a few characters that are moved off the line of those before them
// for an exponent or an index. Converters move whole lines by a little.
func (p *docxParagraph) shift(look *doc.Look, font docxFont, text string) {
	const leastShift, longest = 2 * doc.Point, 8
	position := twips(font.position)
	if len(p.text) == 0 || len(text) > longest || position == 0 {
		p.baseline = position
	}
	if !look.Raised && !look.Lowered {
		look.Raised, look.Lowered = position-p.baseline >= leastShift, p.baseline-position >= leastShift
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
