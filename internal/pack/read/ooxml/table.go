package ooxml

import (
	"cmp"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A laidCell is the text of a cell, whose frame counts from the top of its first row and the foot of its last.
type laidCell struct {
	laidText
	firstRow, lastRow int
}

// CoveredCells is [Scene.CoveredParagraphs] for the table of an item, whose cells each have a style.
func (s *Scene) CoveredCells(index int, table *xmltree.Node, styleOf func(tc *xmltree.Node) TextStyle) map[*xmltree.Node]doc.Text {
	box := s.Canvas[index].Box
	edges := []int64{box.Left}
	for column := range table.Child("tblGrid").Each("gridCol") {
		edges = append(edges, edges[len(edges)-1]+column.Signed("w"))
	}
	// Its rows grow with their text, so a shape below its frame may lie on it too.
	inFront := s.Canvas.InFrontOf(index, paint.Box{Left: box.Left, Top: box.Top, Right: edges[len(edges)-1], Bottom: paint.Anywhere.Bottom})
	if len(inFront) == 0 || !s.Items[index].IsPlaced || table.Child("tblPr").Is("rtl") {
		return nil
	}
	rows, tops := table.Find("tr"), []int64{box.Top}
	var cells []laidCell
	for row, tr := range rows {
		height := tr.Signed("h")
		for column, tc := range tr.Find("tc") {
			end := column + 1 + int(tc.Span("gridSpan"))
			frame := cellFrame(tc.Child("tcPr"))
			if tc.Is("hMerge") || tc.Is("vMerge") || end >= len(edges) || !frame.isLevel {
				continue
			}
			frame.Left, frame.Right = frame.Left+edges[column], frame.Right+edges[end]
			cell := laidCell{styleOf(tc).layOut(tc.Child("txBody"), frame), row, min(row+int(tc.Span("rowSpan")), len(rows)-1)}
			if cells = append(cells, cell); cell.lastRow == row {
				height = max(height, frame.Top+cell.height-frame.Bottom)
			}
		}
		tops = append(tops, tops[row]+height)
	}
	texts := map[*xmltree.Node]doc.Text{}
	for _, cell := range cells {
		cell.frame.Top += tops[cell.firstRow]
		cell.frame.Bottom += tops[cell.lastRow+1]
		s.cover(texts, cell.laidText, inFront)
	}
	return texts
}

// cellFrame returns the frame of a cell whose edges are all at 0.
func cellFrame(properties *xmltree.Node) textFrame {
	const usualSide, usualEnd = 91440, 45720
	margin := func(name string, usual int) int64 { return int64(properties.Number(name, usual)) }
	return textFrame{
		Box:    paint.Box{Left: margin("marL", usualSide), Right: -margin("marR", usualSide), Top: margin("marT", usualEnd), Bottom: -margin("marB", usualEnd)},
		anchor: cmp.Or(properties.Attr("anchor"), "t"), wraps: true, isLevel: cmp.Or(properties.Attr("vert"), "horz") == "horz",
	}
}
