package opendocument

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A ruler holds where the columns or the rows of a sheet lie, as runs of one size.
type ruler []rulerRun

type rulerRun struct {
	first       int
	start, size int64
}

// farthest keeps a sheet that claims enormous rows within the range of a number.
const farthest = 1 << 48

func (r *ruler) add(first int, size int64) {
	if len(*r) == 0 || (*r)[len(*r)-1].size != size {
		*r = append(*r, rulerRun{first, r.start(first), size})
	}
}

func (r ruler) start(index int) int64 {
	i := sort.Search(len(r), func(i int) bool { return r[i].first > index }) - 1
	if i < 0 {
		return 0
	}
	return min(r[i].start+int64(min(index-r[i].first, doc.MaxRows))*r[i].size, farthest)
}

// within returns the first and the last of those that lie between two places,
// allowing for a box that is drawn by hand.
func (r ruler) within(from, to int64, count int) (first, last int) {
	const slack = 3 * paint.PointEMU
	first = sort.Search(count, func(i int) bool { return r.start(i) >= from-slack })
	return first, sort.Search(count, func(i int) bool { return r.start(i+1) > to+slack }) - 1
}

// extent returns the width of a column or the height of a row.
func (r *odsReader) extent(n *xmltree.Node) int64 {
	const usual, largest = 13 * paint.PointEMU, 1 << 30
	if isCollapsed(n) {
		return 0
	}
	return min(max(cmp.Or(r.styles.get(n.Name, n.Attr("style-name")).extent, usual), 0), largest)
}

// A sheetDrawing is one that lies over the cells, placed on the whole sheet.
type sheetDrawing struct {
	*xmltree.Node
	shape paint.Shape
}

func (r *odsReader) addDrawing(n *xmltree.Node, x, y int64) {
	if n.Name == "a" {
		for _, linked := range n.Nodes() {
			r.addDrawing(linked, x, y)
		}
	}
	if !odfShapes[n.Name] {
		return
	}
	if n.Is("table-background") { // it may lie under any cell from here on
		r.page = paint.Doubtful
	}
	shape := r.shapeOf(n)
	shape.Box = shape.Box.Moved(x, y)
	r.drawings = append(r.drawings, sheetDrawing{n, shape})
	doc.Enforce(len(r.drawings), doc.MaxLists, "drawings on one sheet")
}

func (r *odsReader) readDrawings() {
	r.around = surroundings{}
	slices.SortStableFunc(r.drawings, func(a, b sheetDrawing) int { return cmp.Compare(a.Number("z-index", 0), b.Number("z-index", 0)) })
	plotted := sync.OnceValue(r.plottedCells)
	var canvas paint.Canvas
	for _, d := range r.drawings {
		canvas = append(canvas, d.shape)
	}
	for i, d := range r.drawings {
		r.sheet.Boxes = r.appendPlaced(r.sheet.Boxes, d.Node, canvas, i, true)
		isChart := d.shape.Box != paint.Anywhere && r.isOpaqueChart(d.Child("object"))
		if !d.shape.Hides() && !isChart || d.Is("table-background") || d.Attr("display") == "none" {
			continue
		}
		var area worksheet.Area
		area.Left, area.Right = r.across.within(d.shape.Box.Left, d.shape.Box.Right, doc.MaxColumns)
		area.Top, area.Bottom = r.down.within(d.shape.Box.Top, d.shape.Box.Bottom, doc.MaxRows)
		if isChart {
			r.sheet.CoverWithChart(area, plotted())
		} else {
			r.sheet.CoverWith(d.shape, !doc.IsBlank(d.Words()), area)
		}
	}
}

// isOpaqueChart reports an object, which may be nil, that is a chart through which nothing shows.
func (r *odsReader) isOpaqueChart(n *xmltree.Node) bool {
	if n == nil {
		return false
	}
	object := r.object(n)
	chart := object.Child("body", "chart", "chart")
	for style := range object.Child("automatic-styles").Each("style") {
		if chart != nil && style.Attr("name") == chart.Attr("style-name") {
			properties := style.Child("graphic-properties")
			return properties.Attr("opacity-name") == "" && cmp.Or(groundOf(properties), paint.White).Kind == paint.Solid
		}
	}
	return false
}

// plottedCells returns the ranges that the charts of the sheet draw.
func (r *odsReader) plottedCells() (plotted []worksheet.Area) {
	for _, d := range r.drawings {
		for _, object := range d.Find("object") {
			for _, match := range cellRange.FindAllStringSubmatch(object.Attr("notify-on-update-of-ranges"), -1) {
				if area, ok := worksheet.AreaOf(match[2] + ":" + match[3]); ok {
					plotted = append(plotted, area)
				}
			}
		}
	}
	return plotted
}
