package pdfium

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// maxEntries bounds the fields and boxes of one page that are put beside their
// labels. The text of any more stays where it is drawn, at the end.
const maxEntries = 2000

// The kinds of annotation, as PDFium numbers them.
const (
	annotationLink       = 2
	annotationTyped      = 3
	annotationFirstMark  = 4 // lines, shapes, highlights, stamps and ink
	annotationStamp      = 13
	annotationLastMark   = 15
	annotationPopup      = 16
	annotationAttachment = 17
	annotationField      = 20
	annotationWatermark  = 24
	annotationRedaction  = 28
)

// The flags of annotations that viewers do not show.
const flagInvisible, flagHidden, flagNoView = 1, 2, 32

// An entry is a field, a typed annotation or a box.
type entry struct {
	pdflayout.Box
	value   string
	isBox   bool
	isDrawn bool // with lines, and so no field
}

// drawAnnotations makes the annotations that a reader sees part of the page, and
// reports whether it must then be loaded again. Comments are removed first.
func (p *Page) drawAnnotations() bool {
	f, kept := p.file, 0
	for i := f.call("FPDFPage_GetAnnotCount", f.loaded) - 1; i >= 0; i-- {
		annotation := f.call("FPDFPage_GetAnnot", f.loaded, i)
		isShown := annotation != 0 && p.readAnnotation(annotation)
		f.call("FPDFPage_CloseAnnot", annotation)
		if isShown {
			kept++
		} else {
			f.call("FPDFPage_RemoveAnnot", f.loaded, i)
		}
	}
	slices.Reverse(p.entries)
	slices.Reverse(p.Comments)
	if kept == 0 {
		return false
	}
	// As in a viewer, this draws those that come with no appearance of their own.
	f.call("FORM_OnAfterLoadPage", f.loaded, f.formEnvironment())
	f.call("FORM_OnBeforeClosePage", f.loaded, f.formEnvironment())
	// Flattening overlooks a size that the page inherits, and would cut it to Letter.
	bounds := []int{f.loaded, points(p.Box.Left), points(-p.Box.Bottom), points(p.Box.Right), points(-p.Box.Top)}
	f.call("FPDFPage_SetMediaBox", bounds...)
	f.call("FPDFPage_SetCropBox", bounds...)
	const asDisplayed, flattened = 0, 1
	return f.call("FPDFPage_Flatten", f.loaded, asDisplayed) == flattened
}

// points returns a length as the bits of the float that PDFium takes.
func points(units int) int { return int(int32(math.Float32bits(float32(units) / pdflayout.Point))) }

// formEnvironment has no callbacks, and so runs no script.
func (f *File) formEnvironment() int {
	const version, infoBytes = 1, 512
	if f.forms == 0 {
		info := f.allocate(infoBytes)
		f.bytes(info, 1)[0] = version
		f.forms = f.call("FPDFDOC_InitFormFillEnvironment", f.document, info)
	}
	return f.forms
}

// readAnnotation notes what an annotation says, and reports whether it is drawn.
func (p *Page) readAnnotation(annotation int) (isShown bool) {
	f := p.file
	property := func(key string) string { return f.text("FPDFAnnot_GetStringValue", annotation, f.constant(key)) }
	kind := f.call("FPDFAnnot_GetSubtype", annotation)
	e := entry{Box: f.rectangle("FPDFAnnot_GetRect", annotation)}
	isShown = f.call("FPDFAnnot_GetFlags", annotation)&(flagInvisible|flagHidden|flagNoView) == 0
	// PDFium does not tell whether an annotation's layer is on. One that only draws a shape stays, as it may be a cover.
	saysSomething := slices.Contains([]int{annotationField, annotationTyped, annotationStamp, annotationWatermark}, kind)
	if isShown && saysSomething && f.is("FPDFAnnot_HasKey", annotation, f.constant("OC")) {
		isShown = false
		p.LayeredAnnotations++
	}
	switch {
	case kind == annotationField:
		e.value, e.isBox = f.fieldValue(annotation)
	case kind == annotationTyped && property("IT") != "FreeTextCallout":
		e.value = property("Contents")
	case kind == annotationLink, kind == annotationPopup: // neither says anything of its own
		return false
	default:
		if kind == annotationAttachment {
			p.EmbeddedFiles++
		}
		if comment := property("Contents"); comment != "" {
			p.Comments = append(p.Comments, comment)
		}
		isMark := kind >= annotationFirstMark && kind <= annotationLastMark
		return isShown && (isMark || kind == annotationWatermark || kind == annotationRedaction)
	}
	short, _ := sides(e.Box)
	switch isShown = isShown && short > 0; {
	case isShown:
		p.entries = append(p.entries, e)
	case !e.isBox:
		p.HiddenValues = append(p.HiddenValues, e.value)
	}
	return isShown
}

func (f *File) fieldValue(annotation int) (value string, isBox bool) {
	const checkBox, radioButton, comboBox, textField, password = 2, 3, 4, 6, 1 << 13
	forms := f.formEnvironment()
	switch f.call("FPDFAnnot_GetFormFieldType", forms, annotation) {
	case checkBox, radioButton:
		state := f.text("FPDFAnnot_GetStringValue", annotation, f.constant("AS"))
		return boxSign(state != "" && state != "Off" || state == "" && f.is("FPDFAnnot_IsChecked", forms, annotation)), true
	case comboBox, textField:
		if f.call("FPDFAnnot_GetFormFieldFlags", forms, annotation)&password == 0 {
			return f.text("FPDFAnnot_GetFormFieldValue", forms, annotation), false
		}
	}
	return "", false
}

// addEntries moves the glyphs of each entry from the end of the page, where they are
// drawn, to p.Entries.
func (p *Page) addEntries() {
	if len(p.entries) == 0 {
		return
	}
	placed := p.entries[:min(len(p.entries), maxEntries)]
	drawn := make([][]pdflayout.Glyph, len(placed))
	// An entry's value is void if what it draws is unseen, or if it is a square with text in it.
	isVoid := make([]bool, len(placed))
	hasDrawnBoxes := slices.ContainsFunc(placed, func(e entry) bool { return e.isDrawn })
	own, at := p.Glyphs[:0], -1
	for i, g := range p.Glyphs {
		switch object := p.file.sources[i].object; {
		case object == nil: // white space goes with the glyph before it
		case object.inAnnotation && g.Hidden == nil:
			at = smallestHolding(placed, g.Box)
		case object.inAnnotation || hasDrawnBoxes:
			if in := smallestHolding(placed, g.Box); in >= 0 && object.inAnnotation != placed[in].isDrawn {
				isVoid[in] = true
			}
			fallthrough
		default:
			at = -1
		}
		if at < 0 {
			own = append(own, g)
		} else {
			drawn[at] = append(drawn[at], g)
		}
	}
	p.Glyphs = own
	for i, e := range placed {
		if !isVoid[i] && (e.isBox || lacksValue(drawn[i], e.value)) {
			drawn[i] = e.typed()
		}
		if len(drawn[i]) > 0 {
			p.Entries = append(p.Entries, pdflayout.Entry{Glyphs: drawn[i], NeedsLabel: e.isDrawn})
		}
	}
}

func smallestHolding(entries []entry, b pdflayout.Box) int {
	found := -1
	for i := range entries {
		if entries[i].Holds(b) && (found < 0 || entries[i].Width() < entries[found].Width()) {
			found = i
		}
	}
	return found
}

// lacksValue reports an appearance that is missing, or that PDFium drew without a
// font for the value's letters. Any other stands, since it may format the value.
func lacksValue(drawn []pdflayout.Glyph, value string) bool {
	shown := map[rune]bool{}
	for _, g := range drawn {
		shown[g.Rune] = true
	}
	isMissing := func(r rune) bool { return r > unicode.MaxLatin1 && unicode.IsLetter(r) && !shown[r] }
	return value != "" && (len(drawn) == 0 || shown[unicode.ReplacementChar] || strings.ContainsFunc(value, isMissing))
}

// typed returns the value as one line of glyphs that fits the entry.
func (e entry) typed() (glyphs []pdflayout.Glyph) {
	value := []rune(strings.Join(strings.Fields(e.value), " "))
	size := max(min(10*pdflayout.Point, e.Height()), 1)
	baseline := e.Top + min(e.Height(), 2*size)/2 + size*3/10
	width := min(e.Width(), len(value)*size/2)
	if e.isBox {
		width = e.Width()
	}
	for i, r := range value {
		b := pdflayout.Box{Left: e.Left + scaled(i, width, len(value)), Top: baseline - size, Right: e.Left + scaled(i+1, width, len(value)), Bottom: baseline}
		glyphs = append(glyphs, pdflayout.Glyph{Rune: r, Box: b, X: b.Left, Y: baseline, Font: pdflayout.Font{Size: size}, InOrder: true})
	}
	return glyphs
}
