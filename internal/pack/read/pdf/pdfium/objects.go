package pdfium

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

const (
	// maxPagePoints bounds the points of paths that are read on one page. A page
	// with more is a drawing, and is read without its rules.
	maxPagePoints = 60_000
	// maxFormDepth is above the depth at which PDFium stops parsing.
	maxFormDepth = 64
)

// The kinds of object on a page, as PDFium numbers them.
const (
	kindText = iota + 1
	kindPath
	kindPicture
	kindShading
	kindForm
)

// The render modes of text.
const (
	modeFill      = 0
	modeStroke    = 1
	modeInvisible = 3
	modeClip      = 7
)

type colour struct{ red, green, blue, alpha int }

var white = colour{255, 255, 255, 255}

// distance is the largest difference in a channel.
func (c colour) distance(o colour) int {
	return max(c.red-o.red, o.red-c.red, c.green-o.green, o.green-c.green, c.blue-o.blue, o.blue-c.blue)
}

// An object is something that is drawn.
type object struct {
	pdflayout.Box
	handle int
	order  int // of drawing
	colour colour
}

// A textObject is glyphs that are drawn with one font and one paint.
type textObject struct {
	object
	setting
	font      *font
	mode      int
	isClipped bool
	hasGlyphs bool // PDFium reports none of an object that repeats another
	isBar     bool // it is all solid blocks, as are typed over what is to be hidden
	isUnseen  bool // a reader sees none of its glyphs
}

// A setting is what an object takes from the forms that hold it.
type setting struct {
	transform    transform
	inLayer      bool
	inAnnotation bool
}

func (t *textObject) isUnpainted() bool {
	return t.mode == modeInvisible || t.mode == modeClip || t.mode == modeFill && t.colour.alpha == 0
}

// A transform leads from the space of an object, through the forms that hold it, to the page.
type transform [][6]float32

func (t transform) apply(x, y float32) pdflayout.Box {
	for _, m := range slices.Backward(t) {
		// The conversions forbid fused operations, which only some CPUs have.
		x, y = float32(m[0]*x)+float32(m[2]*y)+m[4], float32(m[1]*x)+float32(m[3]*y)+m[5]
	}
	return box(x, y, x, y)
}

// An objectReader walks the objects of a page.
type objectReader struct {
	*File
	page   *Page
	order  int
	points int
}

func (p *Page) readObjects() {
	r := objectReader{File: p.file, page: p}
	for i := range r.call("FPDFPage_CountObjects", r.loaded) {
		r.object(r.call("FPDFPage_GetObject", r.loaded, i), setting{inAnnotation: i >= p.ownObjects})
	}
	if r.points > maxPagePoints {
		p.Rules, p.Dots = nil, nil
	}
}

func (r *objectReader) object(handle int, in setting) {
	r.order++
	switch kind := r.call("FPDFPageObj_GetType", handle); kind {
	case kindText:
		r.textObject(handle, in)
	case kindPath:
		r.path(handle, in.transform)
	case kindPicture, kindShading:
		r.page.shapes = append(r.page.shapes, shape{object: r.placed(handle, in.transform), kind: kind, covers: true})
	case kindForm:
		if len(in.transform) == maxFormDepth {
			return
		}
		in.transform, in.inLayer = r.into(handle, in.transform), in.inLayer || r.isInLayer(handle)
		for i := range r.call("FPDFFormObj_CountObjects", handle) {
			r.object(r.call("FPDFFormObj_GetObject", handle, i), in)
		}
	}
}

// into returns the transform of what is inside an object.
func (r *objectReader) into(handle int, t transform) transform {
	r.call("FPDFPageObj_GetMatrix", handle, r.out)
	return append(slices.Clip(t), r.floats())
}

func (r *objectReader) placed(handle int, t transform) object {
	r.call("FPDFPageObj_GetBounds", handle, r.out, r.out+4, r.out+8, r.out+12)
	b := r.floats()
	bounds := t.apply(b[0], b[1]).Union(t.apply(b[2], b[3]))
	if len(t) > 0 {
		bounds = bounds.Union(t.apply(b[0], b[3])).Union(t.apply(b[2], b[1]))
	}
	return object{Box: bounds, handle: handle, order: r.order}
}

// colour is black, as PDF's default is, for an object that has none.
func (r *objectReader) colour(function string, handle int) colour {
	if !r.is(function, handle, r.slot(0), r.slot(1), r.slot(2), r.slot(3)) {
		return colour{alpha: 255}
	}
	return colour{r.integer(0), r.integer(1), r.integer(2), r.integer(3)}
}

func (r *objectReader) isInLayer(handle int) bool {
	const name = "O\x00C\x00\x00\x00" // in UTF-16
	for i := range r.call("FPDFPageObj_CountMarks", handle) {
		mark := r.call("FPDFPageObj_GetMark", handle, i)
		if r.is("FPDFPageObjMark_GetName", mark, r.slot(1), len(name), r.slot(0)) && r.integer(0) == len(name) && string(r.bytes(r.slot(1), len(name))) == name {
			return true
		}
	}
	return false
}

func (r *objectReader) textObject(handle int, in setting) {
	t := textObject{object: r.placed(handle, in.transform), setting: in}
	t.font = r.page.fontOf(r.call("FPDFTextObj_GetFont", handle))
	t.mode, t.colour = r.call("FPDFTextObj_GetTextRenderMode", handle), r.colour("FPDFPageObj_GetFillColor", handle)
	t.inLayer = in.inLayer || r.isInLayer(handle)
	t.isClipped = r.is("FPDFClipPath_CountPaths", r.call("FPDFPageObj_GetClipPath", handle))
	if short, _ := sides(t.Box); short == 0 && t.font.isAbsent {
		// PDFium passes over an object that has no width, as one character has in a font
		// that it lacks. Placing it anew while it is stroked gives it the pen's width.
		r.call("FPDFTextObj_SetTextRenderMode", handle, modeStroke)
		r.call("FPDFPageObj_GetMatrix", handle, r.out)
		r.call("FPDFPageObj_SetMatrix", handle, r.out)
		r.call("FPDFTextObj_SetTextRenderMode", handle, t.mode)
	}
	r.page.texts = append(r.page.texts, t)
}
