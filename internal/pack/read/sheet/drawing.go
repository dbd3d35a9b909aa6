package sheet

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Drawings are placed on a grid whose cells are all this large, which is more than any offset within one.
const cellSize = 1 << 24

// The usual size of a cell, for a drawing that gives only its own.
const usualWidth, usualHeight = 48 * paint.PointEMU, 15 * paint.PointEMU

func corner(n *xmltree.Node) (x, y int64) {
	number := func(name string) int64 {
		value, _ := strconv.ParseInt(strings.TrimSpace(n.Child(name).Text()), 10, 32)
		return min(max(value, 0), cellSize-1)
	}
	return number("col")*cellSize + number("colOff"), number("row")*cellSize + number("rowOff")
}

func anchorBox(anchor *xmltree.Node) (box paint.Box, isExact bool) {
	if anchor.Child("from") == nil {
		return paint.Anywhere, false
	}
	box.Left, box.Top = corner(anchor.Child("from"))
	if to := anchor.Child("to"); to != nil {
		box.Right, box.Bottom = corner(to)
		return box, true
	}
	box.Right = box.Left + (anchor.Child("ext").Signed("cx")/usualWidth+1)*cellSize
	box.Bottom = box.Top + (anchor.Child("ext").Signed("cy")/usualHeight+1)*cellSize
	return box, false
}

// cellsUnder returns the cells that a box hides, allowing for one that is drawn by hand.
func cellsUnder(box paint.Box) worksheet.Area {
	const slack = 3 * paint.PointEMU
	first := func(at int64) int { return int((at + cellSize - slack) / cellSize) }
	area := worksheet.Area{Left: first(box.Left), Top: first(box.Top), Right: int(box.Right/cellSize) - 1, Bottom: int(box.Bottom/cellSize) - 1}
	if box.Bottom%cellSize >= usualHeight-slack {
		area.Bottom++
	}
	return area
}

// readDrawings reads what lies over the cells, and returns its pictures.
func (s *xlsxSheet) readDrawings() (figures []archive.Figure, err error) {
	s.part.LeaveOut(s.w, doc.Comment, "comments")
	s.readControls()
	graphics := ooxml.Graphics{Out: s.w, IsPacked: s.isPacked}
	for _, kind := range []string{"oleObject", "package", "control"} {
		for range s.part.OfKind(kind) {
			s.w.Unread(doc.EmbeddedFile)
		}
	}
	drawing, err := s.part.Related("drawing")
	if drawing == nil {
		return nil, err
	}
	if graphics.Part, err = ooxml.PartOf(s.part.Archive, s.part.ByKind["drawing"]); err != nil {
		return nil, err
	}
	scene := ooxml.Scene{Theme: &s.theme}
	for _, anchor := range drawing.Nodes() {
		if anchor.Name == "AlternateContent" {
			anchor = cmp.Or(anchor.First("twoCellAnchor"), anchor.First("oneCellAnchor"), anchor.First("absoluteAnchor"))
		}
		box, isExact := anchorBox(anchor)
		if anchor.First("compatExt") != nil { // the copy of a control
			continue
		}
		if s.window != nil && box != paint.Anywhere && !s.window.Has(int(box.Top/cellSize), int(box.Left/cellSize)) {
			s.w.LeaveOut(doc.Clipped, anchor.First("txBody").Words())
			continue
		}
		first := len(scene.Items)
		scene.AddAt(anchor, box, isExact)
		scene.FindOpaquePictures(graphics.Part, first)
		if isOneShape := len(scene.Items) == first+1; isOneShape && scene.Canvas[first].Hides() {
			s.CoverWith(scene.Canvas[first], anchor.First("t") != nil, cellsUnder(scene.Canvas[first].Box))
		} else if isExact {
			s.coverWithChart(anchor.Child("graphicFrame"), box, graphics.Part)
		}
	}
	for i := range scene.Items {
		s.readShape(&scene, i, graphics)
		figures = append(figures, scene.Figure(i, graphics.Part)...)
	}
	return figures, nil
}

func (s *xlsxSheet) readShape(scene *ooxml.Scene, i int, graphics ooxml.Graphics) {
	item, shape := scene.Items[i], scene.Canvas[i]
	style := ooxml.TextStyle{
		Out: s.w, Theme: &s.theme, Lists: []*xmltree.Node{item.Child("txBody", "lstStyle")},
		Ink: s.theme.Colour(item.Child("style", "fontRef")), Ground: shape.Fill.Over(paint.Doubtful),
	}
	if isCovered := scene.Canvas.Covers(i, shape.Box); item.IsHidden {
		style.Hidden = doc.Hidden
	} else if isCovered {
		style.Hidden = doc.Covered
	}
	s.w.LeaveOut(paint.AltText, ooxml.About(item.Node).Attr("descr"))
	s.Boxes = append(s.Boxes, doc.Block{Text: style.Text(item.Child("txBody"))})
	blocks := graphics.Blocks(item.Child("graphic", "graphicData"))
	if style.Hidden != nil {
		s.w.LeaveOut(style.Hidden, s.w.Flatten(blocks))
	} else {
		s.Boxes = append(s.Boxes, blocks...)
	}
}

// isPacked reports a reference, such as 'Q1'!$A$1:$A$9, to a sheet that is read.
func (s *xlsxSheet) isPacked(formula string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(formula, "("), "!")
	return s.whole[strings.ReplaceAll(strings.Trim(name, "'"), "''", "'")]
}

// readControls reads the check boxes and the option buttons of a form.
func (s *xlsxSheet) readControls() {
	for name := range s.part.OfKind("vmlDrawing") {
		s.part.PickOnly(name, func(shape *xmltree.Node) {
			data := shape.Child("ClientData")
			kind, label := data.Attr("ObjectType"), shape.Child("textbox").Words()
			switch {
			case kind == "Note": // counted with the comments
			case strings.Contains(strings.ReplaceAll(shape.Attr("style"), " ", ""), "visibility:hidden"):
				s.w.LeaveOut(doc.Hidden, label)
			case kind == "Checkbox", kind == "Radio":
				var text doc.Text
				text.AddBox(strings.TrimSpace(data.Child("Checked").Text()) == "1")
				text.Add(" " + label)
				s.addControl(data.Child("Anchor").Text(), text)
			default:
				s.Boxes = append(s.Boxes, doc.Block{Text: doc.Plain(label)})
			}
		}, "shape")
	}
}

// addControl places a control by its anchor, which lists a column, a row and the
// offsets in each, for two corners. A control often starts just above its row.
func (s *xlsxSheet) addControl(anchor string, text doc.Text) {
	var left, top, bottom, topOffset, unused uint16
	_, err := fmt.Sscan(strings.ReplaceAll(anchor, ",", " "), &left, &unused, &top, &topOffset, &unused, &unused, &bottom)
	if err != nil {
		s.Boxes = append(s.Boxes, doc.Block{Text: text})
		return
	}
	const halfRowPixels = 10
	if bottom > top && topOffset > halfRowPixels {
		top++
	}
	s.AddControl(int(top), int(left), s.w.Line(text))
}
