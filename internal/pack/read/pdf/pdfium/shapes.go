package pdfium

import (
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

const (
	maxRuleWidth = 3 * pdflayout.Point
	maxDotWidth  = 9 * pdflayout.Point
)

// A shape is a path, a picture or a shading.
type shape struct {
	object
	kind     int
	covers   bool // it paints an area, and not only thin lines
	isFilled bool
	isFramed bool // it is stroked
	isBent   bool // it has a curve or a slope
	straight int  // its level and upright sides
}

func (r *objectReader) path(handle int, t transform) {
	s := shape{object: r.placed(handle, t), kind: kindPath}
	r.call("FPDFPath_GetDrawMode", handle, r.slot(0), r.slot(1))
	s.isFilled, s.isFramed = r.integer(0) != 0, r.integer(1) != 0
	short, long := sides(s.Box)
	if s.isFilled {
		s.colour, s.covers = r.colour("FPDFPageObj_GetFillColor", handle), short > pdflayout.Point
	} else {
		s.colour = r.colour("FPDFPageObj_GetStrokeColor", handle)
	}
	if short <= maxRuleWidth && long > maxRuleWidth {
		r.addLine(s)
	} else {
		inner := r.into(handle, t)
		s.covers = s.covers || s.isFramed && r.hasThickPen(handle, inner)
		r.trace(handle, inner, &s)
	}
	if long < maxDotWidth && short > pdflayout.Point*3/2 && long-short < pdflayout.Point/2 {
		r.page.Dots = append(r.page.Dots, s.Box)
	}
	r.page.shapes = append(r.page.shapes, s)
}

func (r *objectReader) addLine(s shape) {
	if short, long := sides(s.Box); short > maxRuleWidth || long <= maxRuleWidth {
		return
	}
	r.page.Rules = append(r.page.Rules, s.Box)
	if s.colour.alpha > 0 && s.colour.distance(white) > nearColour {
		r.page.Strokes = append(r.page.Strokes, s.Box)
	}
}

func (r *objectReader) hasThickPen(handle int, t transform) bool {
	r.call("FPDFPageObj_GetStrokeWidth", handle, r.out)
	_, width := sides(t.apply(0, 0).Union(t.apply(r.float(0), 0)))
	return width >= 2*pdflayout.Point
}

// trace follows a path, to tell its form. Its rules are the lines that are stroked,
// or the thin rectangles that are filled, up to the first curve or slope.
func (r *objectReader) trace(handle int, t transform, s *shape) {
	const lineTo, moveTo, mostOfABox = 0, 2, 128
	_, long := sides(s.Box)
	count := r.call("FPDFPath_CountSegments", handle)
	mayBeBox := long <= maxBoxWidth && count <= mostOfABox
	var outline, last pdflayout.Box
	for i := 0; i < count && r.points <= maxPagePoints && (mayBeBox || !s.isBent); i++ {
		r.points++
		segment := r.call("FPDFPath_GetPathSegment", handle, i)
		kind := r.call("FPDFPathSegment_GetType", segment)
		r.call("FPDFPathSegment_GetPoint", segment, r.slot(0), r.slot(1))
		at := t.apply(r.float(0), r.float(1))
		switch slope, length := sides(last.Union(at)); {
		case i == 0 || kind == moveTo:
			r.addEdge(s, outline)
			outline = at
		case kind != lineTo || slope > pdflayout.Point:
			s.isBent = true
		case length > maxRuleWidth:
			s.straight++
			if s.isFramed {
				r.addEdge(s, last.Union(at))
			}
		}
		outline, last = outline.Union(at), at
	}
	r.addEdge(s, outline)
}

func (r *objectReader) addEdge(s *shape, edge pdflayout.Box) {
	if _, long := sides(s.Box); !s.isBent && long >= maxDotWidth {
		line := *s
		line.Box = edge
		r.addLine(line)
	}
}
