package ooxml

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/equation"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A TextStyle is what the text of a shape takes from around it.
type TextStyle struct {
	Out   *doc.Builder
	Theme *Theme
	// Lists hold the properties of each level of paragraph, nearest first.
	Lists []*xmltree.Node
	// Ink is that of the shape's style, which gives way only to the first of Lists.
	Ink    paint.Paint
	Ground paint.Paint
	// Hidden is set if none of the text is seen.
	Hidden *doc.Reason
	// Covered has the paragraphs that [Scene.CoveredParagraphs] has read.
	Covered map[*xmltree.Node]doc.Text
}

// Levels returns the properties of a paragraph, and then those that it inherits.
func (s TextStyle) Levels(p *xmltree.Node) []*xmltree.Node {
	levels := []*xmltree.Node{p.Child("pPr")}
	name := "lvl" + strconv.Itoa(levels[0].Number("lvl", 0)+1) + "pPr"
	for _, list := range s.Lists {
		levels = append(levels, list.Child(name))
	}
	return levels
}

// A font is what the properties of a run say of its text.
type font struct {
	ink, highlight         paint.Paint
	size                   int // in hundredths of a point
	baseline, strike, bold string
	face, symbols          string
	hasEdge                bool // an outline or a shadow shows it on any ground
}

func (f font) over(rPr *xmltree.Node, t *Theme) font {
	if rPr == nil {
		return f
	}
	line := rPr.Child("ln")
	return font{
		ink: cmp.Or(f.ink, t.Fill(rPr)), highlight: cmp.Or(f.highlight, t.Colour(rPr.Child("highlight"))),
		size:     cmp.Or(f.size, rPr.Number("sz", 0)),
		baseline: cmp.Or(f.baseline, rPr.Attr("baseline")), strike: cmp.Or(f.strike, rPr.Attr("strike")), bold: cmp.Or(f.bold, rPr.Attr("b")),
		face: cmp.Or(f.face, rPr.Child("latin").Attr("typeface")), symbols: cmp.Or(f.symbols, rPr.Child("sym").Attr("typeface")),
		hasEdge: f.hasEdge || t.Fill(line).Shows() || len(rPr.Child("effectLst").Nodes()) > 0,
	}
}

func (s TextStyle) font(rPr *xmltree.Node, levels []*xmltree.Node) font {
	f := font{}.over(rPr, s.Theme)
	for i, level := range levels[1:] {
		f = f.over(level.Child("defRPr"), s.Theme)
		if i == 0 {
			f.ink = cmp.Or(f.ink, s.Ink)
		}
	}
	if rPr.Child("hlinkClick") != nil { // a link takes its colour from the theme
		f.ink = paint.Doubtful
	}
	return f
}

func (s TextStyle) look(f font) doc.Look {
	hidden := paint.Unseen(f.ink, f.highlight.Over(s.Ground), f.size*doc.Point/100)
	switch {
	case f.hasEdge && hidden == doc.NoContrast:
		hidden = nil
	case !f.hasEdge && f.ink == paint.None:
		hidden = doc.Unpainted
	}
	isLowered := strings.HasPrefix(f.baseline, "-")
	return doc.Look{
		Raised: !isLowered && strings.Trim(f.baseline, "0%") != "", Lowered: isLowered,
		Struck: f.strike != "" && f.strike != "noStrike", Bold: f.bold == "1" || f.bold == "true",
		Hidden: cmp.Or(s.Hidden, hidden),
	}
}

// Text returns the paragraphs of a shape, one a line.
func (s TextStyle) Text(body *xmltree.Node) (text doc.Text) {
	for p := range body.Each("p") {
		text = append(text, s.Paragraph(p)...)
		text.Add("\n")
	}
	return text
}

// Paragraph returns the text of one paragraph of a shape.
func (s TextStyle) Paragraph(p *xmltree.Node) doc.Text {
	if text, isRead := s.Covered[p]; isRead {
		return text
	}
	return paint.Level(s.appendRuns(nil, p, s.Levels(p)))
}

func (s TextStyle) appendRuns(text doc.Text, parent *xmltree.Node, levels []*xmltree.Node) doc.Text {
	for _, n := range parent.Nodes() {
		switch n.Name {
		case "r", "fld":
			f := s.font(n.Child("rPr"), levels)
			face := doc.SymbolFontNamed(s.Theme.Face(f.face))
			paint.Faces{ASCII: face, Other: face, Private: doc.SymbolFontNamed(f.symbols)}.Add(&text, n.Child("t").Text(), s.look(f))
		case "br":
			text.Add("\n")
		case "m":
			text.Add(equation.Office(n, func(run *xmltree.Node) bool {
				var hidden *doc.Reason
				for rPr := range run.Each("rPr") { // one is the equation's, and the last the drawing's
					hidden = s.look(s.font(rPr, levels)).Hidden
				}
				return IsShown(s.Out, cmp.Or(s.Hidden, hidden), run)
			}))
		case "AlternateContent":
			text = s.appendRuns(text, Alternative(n), levels)
		}
	}
	return text
}

// IsShown counts the text of an element if there is a reason to leave it out.
func IsShown(out *doc.Builder, reason *doc.Reason, n *xmltree.Node) bool {
	if reason != nil {
		out.LeaveOut(reason, n.Words())
	}
	return reason == nil
}

// A textFrame is the room that a shape has for its text.
type textFrame struct {
	paint.Box
	anchor         string
	wraps, isLevel bool
}

func textFrameOf(box paint.Box, body *xmltree.Node, models []*xmltree.Node) textFrame {
	setting := func(name, usual string) string {
		value := body.Child("bodyPr").Attr(name)
		for _, model := range models {
			value = cmp.Or(value, model.Child("txBody", "bodyPr").Attr(name))
		}
		return cmp.Or(value, usual)
	}
	inset := func(name, usual string) int64 {
		value, _ := strconv.ParseInt(setting(name, usual), 10, 32)
		return value
	}
	return textFrame{
		Box: paint.Box{
			Left: box.Left + inset("lIns", "91440"), Right: box.Right - inset("rIns", "91440"),
			Top: box.Top + inset("tIns", "45720"), Bottom: box.Bottom - inset("bIns", "45720"),
		},
		anchor: setting("anchor", "t"), wraps: setting("wrap", "square") != "none", isLevel: setting("vert", "horz") == "horz" && setting("rot", "0") == "0",
	}
}

// TextBox estimates where the text of a shape lies, given the shape's box. One
// line takes only a part of it, and many lines can run over its edges.
func (s TextStyle) TextBox(box paint.Box, body *xmltree.Node, models []*xmltree.Node) paint.Box {
	frame := textFrameOf(box, body, models)
	if !frame.isLevel {
		return box
	}
	box = frame.Box
	room := max(box.Right-box.Left, 1)
	var width, height, lines int64
	var align string
	for p := range body.Each("p") {
		line := s.measure(p)
		count := line.breaks + 1
		if frame.wraps {
			count, line.width = count+line.width/room, min(line.width, room)
		}
		width, height, lines, align = max(width, line.width), height+min(count, 1<<20)*line.height, lines+count, line.align
	}
	if scale := body.Child("bodyPr", "normAutofit"); scale != nil { // it shrinks to fit
		height = min(height, box.Bottom-box.Top)
	}
	if lines > 1 {
		width, height = max(width, room), max(height, box.Bottom-box.Top)
	}
	box.Left, box.Right = aligned(box.Left, box.Right, width, align)
	box.Top, box.Bottom = aligned(box.Top, box.Bottom, height, frame.anchor)
	if lines == 1 { // letters do not reach the edges of their line
		box.Top, box.Bottom = box.Top+height/5, box.Bottom-height/6
	}
	return box
}

// The sizes of text, in hundredths of a point.
const usualSize, largestSize = 1800, 400_000

type measure struct {
	width, height, breaks int64
	align                 string
}

func (s TextStyle) measure(p *xmltree.Node) (m measure) {
	const firstWide = 0x2e80
	levels := s.Levels(p)
	sizeOf := func(rPr *xmltree.Node) int64 {
		size := rPr.Number("sz", 0)
		for _, level := range levels {
			size = cmp.Or(size, level.Child("defRPr").Number("sz", 0))
		}
		return int64(min(cmp.Or(size, usualSize), largestSize)) * paint.PointEMU / 100
	}
	var indent int64
	for _, level := range levels {
		m.align, indent = cmp.Or(m.align, level.Attr("algn")), cmp.Or(indent, level.Signed("marL"))
	}
	m.width = indent
	for _, n := range p.Nodes() {
		size := sizeOf(n.Child("rPr"))
		for _, r := range n.Child("t").Text() {
			if r < firstWide {
				m.width += size * 11 / 20
			} else {
				m.width += size
			}
			m.height = max(m.height, size*6/5)
		}
		if n.Name == "br" || n.Name == "m" || n.Name == "AlternateContent" {
			m.breaks++
		}
	}
	m.height = cmp.Or(m.height, sizeOf(p.Child("endParaRPr"))*6/5)
	return m
}

func aligned(start, end, size int64, alignment string) (from, to int64) {
	switch alignment {
	case "ctr":
		start = (start + end - size) / 2
	case "r", "b":
		start = end - size
	}
	return start, start + size
}
