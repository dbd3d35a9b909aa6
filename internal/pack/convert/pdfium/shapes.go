package pdfium

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/knolomcp/knolo-mcp/internal/pack/convert/pdflayout"
)

const (
	// maxPageShapes bounds the objects and points looked at on one page. A page
	// with more is a drawing, and is read without its rules.
	maxPageShapes = 30_000
	maxFormDepth  = 8

	maxRuleWidth = 3 * pdflayout.Point
	maxDotWidth  = 7 * pdflayout.Point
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

// object reads a path, or the paths of a form. The matrices lead from the page to the object.
func (r *shapeReader) object(object references.FPDF_PAGEOBJECT, matrices []structs.FPDF_FS_MATRIX) {
	kind, err := r.lib.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	if !r.ok(err) || kind.Type != enums.FPDF_PAGEOBJ_PATH && kind.Type != enums.FPDF_PAGEOBJ_FORM || len(matrices) > maxFormDepth {
		return
	}
	matrix, err := r.lib.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: object})
	if !r.ok(err) {
		return
	}
	matrices = append(matrices, matrix.Matrix)
	if kind.Type == enums.FPDF_PAGEOBJ_PATH {
		r.path(object, matrices)
		return
	}
	count, err := r.lib.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: object})
	if !r.ok(err) {
		return
	}
	r.budget -= count.Count
	for i := 0; i < count.Count && r.ok(nil); i++ {
		if found, err := r.lib.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)}); r.ok(err) {
			r.object(found.PageObject, matrices)
		}
	}
}

func (r *shapeReader) path(object references.FPDF_PAGEOBJECT, matrices []structs.FPDF_FS_MATRIX) {
	mode, err := r.lib.FPDFPath_GetDrawMode(&requests.FPDFPath_GetDrawMode{PageObject: object})
	if !r.ok(err) {
		return
	}
	count, err := r.lib.FPDFPath_CountSegments(&requests.FPDFPath_CountSegments{PageObject: object})
	if !r.ok(err) {
		return
	}
	r.budget -= count.Count
	var outline, last pdflayout.Box
	for i := range count.Count {
		at, kind := r.segment(object, i, matrices)
		switch {
		case !r.ok(nil):
			return
		case i == 0 || kind == enums.FPDF_SEGMENT_MOVETO:
			r.addShape(outline, mode.Stroke)
			outline = at
		case kind == enums.FPDF_SEGMENT_LINETO && mode.Stroke:
			r.addRule(last.Union(at))
		case kind == enums.FPDF_SEGMENT_BEZIERTO && outline.Right-outline.Left > maxDotWidth:
			return // a drawing
		}
		outline, last = outline.Union(at), at
	}
	r.addShape(outline, mode.Stroke)
}

func (r *shapeReader) segment(object references.FPDF_PAGEOBJECT, index int, matrices []structs.FPDF_FS_MATRIX) (end pdflayout.Box, kind enums.FPDF_SEGMENT) {
	segment, err := r.lib.FPDFPath_GetPathSegment(&requests.FPDFPath_GetPathSegment{PageObject: object, Index: index})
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
	x, y := point.X, point.Y
	for i := len(matrices) - 1; i >= 0; i-- {
		m := matrices[i] // the conversions forbid fused operations
		x, y = float32(m.A*x)+float32(m.C*y)+m.E, float32(m.B*x)+float32(m.D*y)+m.F
	}
	return box(x, y, x, y), found.Type
}

func (r *shapeReader) addShape(b pdflayout.Box, stroked bool) {
	width, height := b.Right-b.Left, b.Bottom-b.Top
	switch {
	case width > pdflayout.Point*3/2 && width < maxDotWidth && max(width-height, height-width) < pdflayout.Point/2:
		r.page.Dots = append(r.page.Dots, b)
	case !stroked:
		r.addRule(b)
	}
}

func (r *shapeReader) addRule(b pdflayout.Box) {
	width, height := b.Right-b.Left, b.Bottom-b.Top
	if min(width, height) <= maxRuleWidth && max(width, height) > maxRuleWidth {
		r.page.Rules = append(r.page.Rules, b)
	}
}
