package pdfium

import (
	"slices"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

const (
	// maxPageShapes bounds the objects and points looked at on one page. A page
	// with more is a drawing, and is read without its rules.
	maxPageShapes = 30_000
	maxFormDepth  = 8

	maxRuleWidth = 3 * pdflayout.Point
	maxDotWidth  = 9 * pdflayout.Point
)

// A shapeReader collects the rules of tables and the bullets of lists. After an
// error it reads no more.
type shapeReader struct {
	*File
	page   *pdflayout.Page
	budget int
	err    error
}

func (r *shapeReader) ok(err error) bool {
	if r.err == nil {
		r.err = err
	}
	return r.err == nil && r.budget >= 0
}

func (f *File) readShapes(ref requests.Page, page *pdflayout.Page) error {
	count, err := f.lib.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: ref})
	if err != nil {
		return err
	}
	r := shapeReader{File: f, page: page, budget: maxPageShapes - count.Count}
	for i := 0; i < count.Count && r.ok(nil); i++ {
		if found, err := f.lib.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: ref, Index: i}); r.ok(err) {
			r.object(found.PageObject, nil)
		}
	}
	if r.budget < 0 {
		page.Rules, page.Dots = nil, nil
	}
	return r.err
}

// A transform leads from the space of an object, through the forms that hold it, to the page.
type transform []structs.FPDF_FS_MATRIX

func (t transform) apply(x, y float32) pdflayout.Box {
	for _, m := range slices.Backward(t) {
		// The conversions forbid fused operations, which only some CPUs have.
		x, y = float32(m.A*x)+float32(m.C*y)+m.E, float32(m.B*x)+float32(m.D*y)+m.F
	}
	return box(x, y, x, y)
}

// into returns the transform of what is inside object.
func (r *shapeReader) into(object references.FPDF_PAGEOBJECT, t transform) transform {
	found, err := r.lib.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: object})
	if !r.ok(err) {
		return t
	}
	return append(t, found.Matrix)
}

func (r *shapeReader) object(object references.FPDF_PAGEOBJECT, t transform) {
	kind, err := r.lib.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	switch {
	case !r.ok(err):
	case kind.Type == enums.FPDF_PAGEOBJ_PATH:
		r.path(object, t)
	case kind.Type == enums.FPDF_PAGEOBJ_FORM && len(t) < maxFormDepth:
		r.form(object, r.into(object, t))
	}
}

func (r *shapeReader) form(form references.FPDF_PAGEOBJECT, t transform) {
	count, err := r.lib.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: form})
	if !r.ok(err) {
		return
	}
	r.budget -= count.Count
	for i := 0; i < count.Count && r.ok(nil); i++ {
		if found, err := r.lib.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: form, Index: uint64(i)}); r.ok(err) {
			r.object(found.PageObject, t)
		}
	}
}

// path judges by the bounds where it can, since reading each point is slow.
func (r *shapeReader) path(path references.FPDF_PAGEOBJECT, t transform) {
	found, err := r.lib.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: path})
	if !r.ok(err) {
		return
	}
	bounds := t.apply(found.Left, found.Top).Union(t.apply(found.Right, found.Bottom))
	short, long := sides(bounds)
	switch {
	case long < maxDotWidth && short > pdflayout.Point*3/2 && long-short < pdflayout.Point/2:
		r.page.Dots = append(r.page.Dots, bounds)
	case short <= maxRuleWidth:
		r.addRule(bounds)
	case long >= maxDotWidth:
		r.edges(path, t)
	}
}

// edges reads the lines of a path that is stroked, or the thin rectangles of one
// that is filled. It gives up at a curve or a slope, which no table has.
func (r *shapeReader) edges(path references.FPDF_PAGEOBJECT, t transform) {
	const rectanglePoints = 5
	mode, err := r.lib.FPDFPath_GetDrawMode(&requests.FPDFPath_GetDrawMode{PageObject: path})
	if !r.ok(err) {
		return
	}
	count, err := r.lib.FPDFPath_CountSegments(&requests.FPDFPath_CountSegments{PageObject: path})
	if !r.ok(err) || !mode.Stroke && count.Count <= rectanglePoints {
		return
	}
	t = r.into(path, t)
	var outline, last pdflayout.Box
	for i := range count.Count {
		at, kind := r.segment(path, i, t)
		slope, _ := sides(last.Union(at))
		switch {
		case !r.ok(nil):
			return
		case i == 0 || kind == enums.FPDF_SEGMENT_MOVETO:
			r.addRule(outline)
			outline = at
		case kind != enums.FPDF_SEGMENT_LINETO || slope > pdflayout.Point:
			return
		case mode.Stroke:
			r.addRule(last.Union(at))
		}
		outline, last = outline.Union(at), at
	}
	r.addRule(outline)
}

func (r *shapeReader) segment(path references.FPDF_PAGEOBJECT, index int, t transform) (end pdflayout.Box, kind enums.FPDF_SEGMENT) {
	r.budget--
	segment, err := r.lib.FPDFPath_GetPathSegment(&requests.FPDFPath_GetPathSegment{PageObject: path, Index: index})
	if !r.ok(err) {
		return end, kind
	}
	point, err := r.lib.FPDFPathSegment_GetPoint(&requests.FPDFPathSegment_GetPoint{PathSegment: segment.PathSegment})
	if !r.ok(err) {
		return end, kind
	}
	found, err := r.lib.FPDFPathSegment_GetType(&requests.FPDFPathSegment_GetType{PathSegment: segment.PathSegment})
	if !r.ok(err) {
		return end, kind
	}
	return t.apply(point.X, point.Y), found.Type
}

func sides(b pdflayout.Box) (short, long int) {
	width, height := b.Right-b.Left, b.Bottom-b.Top
	return min(width, height), max(width, height)
}

func (r *shapeReader) addRule(b pdflayout.Box) {
	if short, long := sides(b); short <= maxRuleWidth && long > maxRuleWidth {
		r.page.Rules = append(r.page.Rules, b)
	}
}
