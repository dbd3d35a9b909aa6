package convert

import (
	"cmp"
	"strconv"
	"strings"
)

func (d *docxReader) inline(p *docxParagraph, parent *node) {
	for _, n := range parent.nodes() {
		switch n.name {
		case "", "pPr", "sdtPr", "del", "moveFrom":
		case "r":
			font := n.child("rPr")
			style := d.styles.byID[font.child("rStyle").attr("val")]
			d.run(p, n, docxFont{p.font.hidden || style.hidden, p.font.struck || style.struck}.with(font))
		case "oMath":
			p.text = append(p.text, formula(n)...)
		case "AlternateContent":
			d.inline(p, alternative(n))
		case "sdt":
			if !isOn(n.child("sdtPr", "showingPlcHdr"), false) { // "Click here to enter text"
				d.inline(p, n)
			}
		default:
			d.inline(p, n)
		}
	}
}

func (d *docxReader) run(p *docxParagraph, run *node, font docxFont) {
	for _, n := range run.nodes() {
		if n.name == "fldChar" {
			d.fieldMark(n.attr("fldCharType"))
		}
		if font.hidden || d.inCode > 0 && n.name != "fldChar" {
			continue
		}
		switch n.name {
		case "t":
			p.text = appendRun(p.text, n.text(), lookOf(run.child("rPr"), font.struck))
		case "tab", "ptab":
			p.text = append(p.text, '\t')
		case "br", "cr":
			p.text = append(p.text, '\n')
		case "noBreakHyphen":
			p.text = append(p.text, '-')
		case "sym":
			p.text = append(p.text, symbols[n.attr("font")+" "+strings.TrimPrefix(strings.ToUpper(n.attr("char")), "F0")]...)
		case "fldChar":
			p.text = append(p.text, formValue(n.child("ffData"))...)
		case "ruby":
			d.inline(p, n.child("rubyBase"))
		case "footnoteReference", "endnoteReference":
			d.note(p, n.name+n.attr("id"))
		case "AlternateContent":
			d.run(p, alternative(n), font)
		case "drawing", "pict", "object":
			d.drawing(p, n)
		}
	}
}

// symbols holds the characters of symbol fonts that change a sentence's meaning.
var symbols = map[string]string{
	"Wingdings FC": "✓", "Wingdings FB": "✗", "Wingdings FE": "☑", "Wingdings FD": "☒", "Wingdings A8": "☐", "Wingdings 6F": "☐",
	"Wingdings E0": "→", "Wingdings DF": "←", "Wingdings 2 50": "✓", "Wingdings 2 4F": "✗", "Wingdings 2 52": "☑", "Wingdings 2 A3": "☐",
	"Symbol A3": "≤", "Symbol B3": "≥", "Symbol B1": "±", "Symbol B4": "×", "Symbol B9": "≠", "Symbol BB": "≈", "Symbol B0": "°",
	"Symbol 2D": "−", "Symbol AE": "→", "Symbol 61": "α", "Symbol 62": "β", "Symbol 6D": "µ", "Symbol 44": "Δ", "Symbol 57": "Ω",
}

// formValue returns what a check box or a drop-down list of a form shows.
func formValue(field *node) string {
	if box := field.child("checkBox"); box != nil {
		if isOn(cmp.Or(box.child("checked"), box.child("default")), false) {
			return "☒"
		}
		return "☐"
	}
	list := field.child("ddList")
	entries, chosen := list.find("listEntry"), list.child("result").number("val", 0)
	if chosen < len(entries) {
		return entries[chosen].attr("val")
	}
	return ""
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
	p.after = append(p.after, block{kind: noteBlock, label: label, text: flatten(d.content(note))})
	d.notes = notes
	p.text = append(p.text, "[^"+label+"]"...)
}

func (d *docxReader) drawing(p *docxParagraph, parent *node) {
	if parent.child("docPr").is("hidden") {
		return
	}
	for _, n := range parent.nodes() {
		switch n.name {
		case "txbxContent":
			p.after = append(p.after, boxed(d.content(n))...)
		case "textpath": // WordArt
			p.after = append(p.after, block{text: n.attr("string")})
		case "AlternateContent":
			d.drawing(p, alternative(n))
		case "graphicData":
			p.after = append(p.after, d.main.graphic(n, d.w)...)
			d.drawing(p, n)
		default:
			d.drawing(p, n)
		}
	}
}
