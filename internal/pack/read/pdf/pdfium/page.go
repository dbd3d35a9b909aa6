package pdfium

import (
	"errors"
	"math"
	"regexp"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// Page reads the page with that index, from 0. Its glyphs are valid until the next call.
func (f *File) Page(index int) (page pdflayout.Page, err error) {
	// The library keeps the last page that was named by its index open.
	ref := requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: index}}
	if err := f.drawFormFields(ref); err != nil {
		return page, err
	}
	bounds, err := f.lib.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: ref})
	if err != nil {
		return page, err
	}
	page.Box = box(bounds.Rect.Left, bounds.Rect.Top, bounds.Rect.Right, bounds.Rect.Bottom)
	text, err := f.lib.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: ref})
	if err != nil {
		return page, err
	}
	err = f.readGlyphs(text.TextPage)
	_, closeErr := f.lib.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text.TextPage})
	if err = errors.Join(err, closeErr); err != nil || len(f.glyphs) == 0 {
		return page, err
	}
	page.Glyphs = f.glyphs
	return page, f.readShapes(ref, &page)
}

// drawFormFields makes what was typed into a form part of the page. Comments
// and other annotations are removed first, so they stay out.
func (f *File) drawFormFields(page requests.Page) error {
	form, err := f.lib.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: f.document})
	if err != nil || form.FormType == enums.FPDF_FORMTYPE_NONE {
		return err
	}
	count, err := f.lib.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return err
	}
	fields := 0
	for i := count.Count - 1; i >= 0; i-- {
		if f.isFormField(page, i) {
			fields++
		} else if _, err := f.lib.FPDFPage_RemoveAnnot(&requests.FPDFPage_RemoveAnnot{Page: page, Index: i}); err != nil {
			return err
		}
	}
	if fields > 0 {
		_, err = f.lib.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: page, Usage: requests.FPDFPage_FlattenUsageNormalDisplay})
	}
	return err
}

func (f *File) isFormField(page requests.Page, index int) bool {
	found, err := f.lib.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: index})
	if err != nil {
		return false
	}
	kind, err := f.lib.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: found.Annotation})
	_, closeErr := f.lib.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation})
	return err == nil && closeErr == nil && kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_WIDGET
}

func (f *File) readGlyphs(text references.FPDF_TEXTPAGE) error {
	f.glyphs = f.glyphs[:0]
	count, err := f.lib.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})
	if err != nil {
		return err
	}
	if count.Count > MaxPageGlyphs {
		return ErrCrowded
	}
	var g pdflayout.Glyph
	inWord := false
	for i := range count.Count {
		char, err := f.lib.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: i})
		if err != nil {
			return err
		}
		r := rune(min(char.Unicode, unicode.MaxRune))
		if unicode.IsSpace(r) {
			f.glyphs, inWord = append(f.glyphs, pdflayout.Glyph{Rune: r}), false
			continue
		}
		if pair := utf16.DecodeRune(g.Rune, r); inWord && pair != unicode.ReplacementChar {
			f.glyphs[len(f.glyphs)-1].Rune, g.Rune = pair, pair
			continue
		}
		loose, err := f.lib.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: i})
		if err != nil {
			return err
		}
		previous := g.Box
		g.Rune, g.Box = r, box(loose.Rect.Left, loose.Rect.Top, loose.Rect.Right, loose.Rect.Bottom)
		// Asking for the font is slow. Layout needs to know where a size changes,
		// which shows in the height, and whether all of a line is bold or code.
		if !follows(g, previous) || !inWord && (g.Font.Bold || g.Font.Mono) {
			if err := f.readStyle(text, i, &g); err != nil {
				return err
			}
		}
		f.glyphs, inWord = append(f.glyphs, g), true
	}
	return nil
}

// follows reports whether g stands next to the previous glyph and is as high.
func follows(g pdflayout.Glyph, previous pdflayout.Box) bool {
	b := g.Box
	if g.Turn%2 == 1 {
		return b.Left == previous.Left && b.Right == previous.Right && max(b.Top-previous.Bottom, previous.Top-b.Bottom)*2 < g.Font.Size
	}
	return b.Top == previous.Top && b.Bottom == previous.Bottom && max(b.Left-previous.Right, previous.Left-b.Right)*2 < g.Font.Size
}

// readStyle sets the font, the direction and the baseline of g.
func (f *File) readStyle(text references.FPDF_TEXTPAGE, index int, g *pdflayout.Glyph) error {
	size, err := f.lib.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: text, Index: index})
	if err != nil {
		return err
	}
	matrix, err := f.lib.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: text, Index: index})
	if err != nil {
		return err
	}
	origin, err := f.lib.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: text, Index: index})
	if err != nil {
		return err
	}
	g.X, g.Y = units(origin.X), -units(origin.Y)

	// The product of two float32 is exact as a float64, so fusing changes nothing.
	m := matrix.Matrix
	a, b, c, d := float64(m.A), float64(m.B), float64(m.C), float64(m.D)
	scale := math.Abs(a*d-b*c) / math.Sqrt(a*a+b*b)
	sign := math.Copysign(1, size.FontSize)
	g.Turn = turn(a*sign, b*sign)
	g.Font = pdflayout.Font{}
	if info, err := f.lib.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: text, Index: index}); err == nil { // a font may have no name
		g.Font = f.fontNamed(info.FontName)
	}
	g.Font.Size = units(math.Abs(size.FontSize) * scale)

	// A Type 3 font may be drawn at any nominal size.
	height := g.Box.Bottom - g.Box.Top
	if g.Turn%2 == 1 {
		height = g.Box.Right - g.Box.Left
	}
	if g.Font.Size < 2*pdflayout.Point && height > 4*g.Font.Size {
		g.Font.Size = height
	}
	return nil
}

// turn allows for the skew of a scan's recognised text.
func turn(x, y float64) pdflayout.Turn {
	const steep = 8
	switch {
	case x > steep*math.Abs(y):
		return 0
	case y > steep*math.Abs(x):
		return 1
	case -x > steep*math.Abs(y):
		return 2
	case -y > steep*math.Abs(x):
		return 3
	}
	return pdflayout.Slanted
}

// The flags and weights that PDFs give their fonts are too often wrong to use.
var (
	boldName = regexp.MustCompile(`(?i)bold|black|heavy|demi|-medi(ital)?$|[-.]bd?$|(cm|sf|ec)(ss)?bx|cmb10`)
	monoName = regexp.MustCompile(`(?i)mono($|[^t])|courier|consol|menlo|monaco|typewriter|(^|[^i])code|nimbusmon|(cm|sf|ec)tt`)
)

func (f *File) fontNamed(name string) pdflayout.Font {
	font, known := f.fonts[name]
	if !known {
		font = pdflayout.Font{Bold: boldName.MatchString(name), Mono: monoName.MatchString(name)}
		f.fonts[name] = font
	}
	return font
}
