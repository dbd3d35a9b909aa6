package pdfium

import (
	"math"
	"unicode"
	"unicode/utf16"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// A source tells where a glyph comes from. White space has no object.
type source struct {
	index       int // among the characters of the page
	object      *textObject
	isMisplaced bool
	isUnmapped  bool // its rune is only its code in the font
}

// readGlyphs fills p.Glyphs, and the file's sources in step with it.
func (p *Page) readGlyphs(text int) {
	f := p.file
	f.glyphs, f.sources = f.glyphs[:0], f.sources[:0]
	count := f.call("FPDFText_CountChars", text)
	if count > MaxPageGlyphs {
		f.fail(ErrCrowded)
	}
	objects := make(map[int]*textObject, len(p.texts))
	for i := range p.texts {
		objects[p.texts[i].handle] = &p.texts[i]
	}
	var g pdflayout.Glyph
	var from source
	for i := 0; i < count && f.err == nil; i++ {
		r := rune(min(uint32(f.call("FPDFText_GetUnicode", text, i)), unicode.MaxRune))
		isUnmapped := f.is("FPDFText_HasUnicodeMapError", text, i)
		if unicode.IsSpace(r) && (r == ' ' || !isUnmapped) {
			space := pdflayout.Glyph{Rune: r, Guessed: f.is("FPDFText_IsGenerated", text, i)}
			f.glyphs, f.sources = append(f.glyphs, space), append(f.sources, source{})
			continue
		}
		if pair := utf16.DecodeRune(g.Rune, r); from.index == i-1 && pair != unicode.ReplacementChar {
			f.glyphs[len(f.glyphs)-1].Rune, g.Rune = pair, pair
			continue
		}
		object := objects[f.call("FPDFText_GetTextObject", text, i)]
		if object == nil {
			object = &textObject{font: new(font)}
		}
		previous := g.Box
		g.Rune, g.Box = r, f.rectangle("FPDFText_GetLooseCharBox", text, i)
		if object != from.object {
			p.readStyle(text, i, object, &g)
		}
		if object != from.object || g.Turn != 0 || g.Box.Bottom != previous.Bottom {
			f.call("FPDFText_GetCharOrigin", text, i, f.slot(0), f.slot(1))
			g.X, g.Y = units(f.double(0)), -units(f.double(1))
		}
		from, object.hasGlyphs = source{index: i, object: object, isUnmapped: isUnmapped}, true
		// PDFium misplaces the text that a file gives in place of a glyph, as for a ligature, if a form turns or moves it.
		if from.isMisplaced = len(object.transform) > 0 && !object.Touches(g.Box, g.Font.Size); from.isMisplaced {
			f.call("FPDFPageObj_GetMatrix", object.handle, f.out)
			m := f.floats()
			origin := object.transform.apply(m[4], m[5])
			g.Box, g.X, g.Y = object.Box, origin.Left, origin.Top
		}
		f.glyphs, f.sources = append(f.glyphs, g), append(f.sources, from)
	}
	p.Glyphs = f.glyphs
	p.decodeGlyphs()
}

// dropRepeats keeps one of the copies of a glyph that make an outline, a shadow or bold type.
// PDFium drops only those that it meets within a few objects.
func (p *Page) dropRepeats() {
	f, kept, last := p.file, 0, -1
	for i, g := range p.Glyphs {
		from := f.sources[i]
		if from.object != nil && g.Hidden == nil {
			if last >= 0 && from.object != f.sources[last].object && isRepeat(p.Glyphs[last], g) {
				continue
			}
			last = kept
		}
		p.Glyphs[kept], f.sources[kept] = g, from
		kept++
	}
	p.Glyphs, f.sources = p.Glyphs[:kept], f.sources[:kept]
}

func isRepeat(a, b pdflayout.Glyph) bool {
	shift := max(a.Box.Left-b.Box.Left, b.Box.Left-a.Box.Left, a.Box.Bottom-b.Box.Bottom, b.Box.Bottom-a.Box.Bottom)
	short, _ := sides(a.Box)
	return a.Rune == b.Rune && a.Font.Size == b.Font.Size && shift < min(short/2, a.Font.Size/8)
}

// readStyle sets what all the glyphs of an object share.
func (p *Page) readStyle(text, index int, object *textObject, g *pdflayout.Glyph) {
	f := p.file
	f.call("FPDFTextObj_GetFontSize", object.handle, f.out)
	size := float64(f.float(0))
	f.call("FPDFText_GetMatrix", text, index, f.out)
	m := f.floats()

	// The product of two float32 is exact as a float64, so fusing changes nothing.
	a, b, c, d := float64(m[0]), float64(m[1]), float64(m[2]), float64(m[3])
	along := math.Sqrt(a*a + b*b)
	across := math.Abs(a*d-b*c) / along
	sign := math.Copysign(1, size)
	g.Turn = turn(a*sign, b*sign)
	g.Font = pdflayout.Font{Size: units(math.Abs(size) * across), Bold: object.font.isBold, Mono: object.font.isMono}

	// A Type 3 font may be drawn at any nominal size.
	height := g.Box.Height()
	if g.Turn%2 == 1 {
		height = g.Box.Width()
	}
	if g.Font.Size < 2*pdflayout.Point && height > 4*g.Font.Size {
		g.Font.Size = height
	}

	// Print of 1.5 points occurs. A page of a few points is meant to be scaled up.
	const narrowest, smallestPage = 20, 200
	_, pageSize := sides(p.Box)
	g.Hidden = nil
	if g.Font.Size < min(pdflayout.Point, pageSize/smallestPage) || along*narrowest < across {
		g.Hidden = doc.Tiny
	}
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
