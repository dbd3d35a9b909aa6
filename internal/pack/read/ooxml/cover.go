package ooxml

import (
	"cmp"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/typeset"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// CoveredParagraphs returns the text of an item's paragraphs, with the words hidden that lie
// under the shapes in front of it. It returns nil if no shape is there.
func (s *Scene) CoveredParagraphs(index int, style TextStyle) map[*xmltree.Node]doc.Text {
	item := s.Items[index]
	body, inFront := item.Child("txBody"), s.Canvas.InFront(index)
	frame := textFrameOf(s.Canvas[index].Box, body, item.Models)
	if len(inFront) == 0 || !frame.isLevel || body.Child("bodyPr").Number("numCol", 1) > 1 {
		return nil
	}
	texts := map[*xmltree.Node]doc.Text{}
	s.cover(texts, style.layOut(body, frame), inFront)
	return texts
}

// A laidText is the paragraphs of a shape or a cell, with their height.
type laidText struct {
	frame      textFrame
	paragraphs []laidParagraph
	height     int64
}

type laidParagraph struct {
	*xmltree.Node
	text    doc.Text
	faces   []typeset.Face
	setting typeset.Setting
}

func (s TextStyle) layOut(body *xmltree.Node, frame textFrame) laidText {
	laid, column := laidText{frame: frame}, typeset.Column{Width: frame.Right - frame.Left}
	for p := range body.Each("p") {
		levels := s.Levels(p)
		one := laidParagraph{Node: p, setting: s.setting(p, levels, body.Child("bodyPr", "normAutofit"))}
		for _, n := range p.Nodes() {
			run := new(xmltree.Node)
			run.Adopt(n)
			one.text = s.appendRuns(one.text, run, levels)
			one.faces = typeset.Extend(one.faces, one.text, s.face(n.Child("rPr"), levels, body.Child("bodyPr", "normAutofit")))
		}
		if laid.paragraphs == nil {
			one.setting.Before = 0
		}
		if !frame.wraps && one.setting.Align == typeset.Left {
			one.setting.Right = -1 << 40
		}
		laid.paragraphs, laid.height = append(laid.paragraphs, one), laid.height+column.Height(one.text, one.faces, one.setting)
	}
	return laid
}

// cover adds paragraphs to texts, with the words under some shapes hidden.
func (s *Scene) cover(texts map[*xmltree.Node]doc.Text, laid laidText, inFront []int) {
	frame := laid.frame
	column := typeset.Column{Width: frame.Right - frame.Left}
	top, _ := aligned(frame.Top, frame.Bottom, laid.height, frame.anchor)
	for _, i := range inFront {
		shape := s.Canvas[i]
		shape.Box = shape.Box.Moved(-frame.Left, -top)
		column.Cover(shape, s.Items[i].Name == "pic" || s.Items[i].First("t") != nil)
	}
	for _, p := range laid.paragraphs {
		texts[p.Node] = paint.Level(column.Set(p.text, p.faces, p.setting))
	}
}

func (s TextStyle) face(rPr *xmltree.Node, levels []*xmltree.Node, fit *xmltree.Node) typeset.Face {
	f := s.font(rPr, levels)
	size := int64(min(cmp.Or(f.size, usualSize), largestSize)) * paint.PointEMU / 100
	return typeset.Face{Name: s.Theme.Face(cmp.Or(f.face, "+mn-lt")), Size: size * int64(cmp.Or(share(fit, "fontScale"), whole)) / whole}
}

func (s TextStyle) setting(p *xmltree.Node, levels []*xmltree.Node, fit *xmltree.Node) typeset.Setting {
	var left, first, before, after, line *xmltree.Node
	var align string
	for _, level := range levels {
		if left == nil && level.Attr("marL") != "" {
			left = level
		}
		if first == nil && level.Attr("indent") != "" {
			first = level
		}
		before, after, line = cmp.Or(before, level.Child("spcBef")), cmp.Or(after, level.Child("spcAft")), cmp.Or(line, level.Child("lnSpc"))
		align = cmp.Or(align, level.Attr("algn"))
	}
	mark := s.face(cmp.Or(p.Child("r", "rPr"), p.Child("endParaRPr")), levels, fit)
	space := func(n *xmltree.Node) int64 {
		return n.Child("spcPts").Signed("val")*paint.PointEMU/100 + mark.Size*int64(min(share(n.Child("spcPct"), "val"), 10*whole))/whole*6/5
	}
	setting := typeset.Setting{
		Left: left.Signed("marL"), First: max(first.Signed("indent"), 0), // a bullet hangs in the indent
		Before: space(before), After: space(after), Align: typeset.Aligns[align], Mark: mark,
		Leading: int64(cmp.Or(share(line.Child("spcPct"), "val"), whole)-share(fit, "lnSpcReduction")) / 100,
	}
	if line.Child("spcPts") != nil {
		setting.LineHeight, setting.IsExact = space(line), true
	}
	return setting
}
