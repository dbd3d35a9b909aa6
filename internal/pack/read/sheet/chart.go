package sheet

import (
	"cmp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// coverWithChart hides the cells under a frame, if it holds a chart through which nothing shows.
func (s *xlsxSheet) coverWithChart(frame *xmltree.Node, box paint.Box, drawing ooxml.Part) {
	name := drawing.ByID[frame.Child("graphic", "graphicData", "chart").Attr("r:id")].Part
	if name == "" || ooxml.About(frame).Is("hidden") {
		return
	}
	chart := drawing.SideTree(name)
	ground := paint.Shape{FillsBox: chart != nil, Fill: cmp.Or(s.theme.Fill(chart.Child("spPr")), paint.White)}
	if !ground.Hides() {
		return
	}
	if plotted := s.plottedCells(); plotted[anySheet] == nil {
		s.CoverWithChart(cellsUnder(box), plotted[s.entries[s.position].Attr("name")])
	}
}

// anySheet is the key of the ranges whose place is not known, such as those that have names.
const anySheet = ""

// plottedCells returns the ranges that the workbook's charts draw, by the names of their sheets.
func (x *xlsxReader) plottedCells() map[string][]worksheet.Area {
	if x.plotted != nil {
		return x.plotted
	}
	x.plotted = map[string][]worksheet.Area{}
	isRead := map[string]bool{}
	for _, entry := range x.entries {
		sheet, err := ooxml.PartOf(x.main.Archive, x.main.ByID[entry.Attr("r:id")].Part)
		if err != nil || !isShown(entry) || sheet.ByKind["drawing"] == "" {
			continue
		}
		drawing, err := ooxml.PartOf(x.main.Archive, sheet.ByKind["drawing"])
		if err != nil {
			continue // it is reported when its sheet is read
		}
		for chart := range drawing.OfKind("chart") {
			if !isRead[chart] {
				isRead[chart] = true
				drawing.Pick(chart, x.addPlotted, "f")
			}
		}
	}
	return x.plotted
}

func (x *xlsxReader) addPlotted(f *xmltree.Node) {
	sheet, cells, _ := strings.Cut(f.Text(), "!")
	area, ok := worksheet.AreaOf(strings.ReplaceAll(cells, "$", ""))
	if sheet = strings.ReplaceAll(strings.Trim(sheet, "'"), "''", "'"); !ok {
		sheet = anySheet
	}
	x.plotted[sheet] = append(x.plotted[sheet], area)
}
