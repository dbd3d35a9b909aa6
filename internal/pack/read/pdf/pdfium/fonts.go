package pdfium

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// A style is what a font's name tells. The flags and weights that PDFs give their
// fonts are too often wrong to use.
type style struct {
	isBold, isMono bool
	symbols        *doc.SymbolFont
	// isStandIn marks LibreOffice's font, which draws the codes of both Symbol and Wingdings.
	isStandIn bool
	texCodes  []rune
}

var (
	boldName = regexp.MustCompile(`(?i)bold|black|heavy|demi|-medi(ital)?$|[-.]bd?$|(cm|sf|ec)(ss)?bx|cmb10`)
	monoName = regexp.MustCompile(`(?i)mono($|[^t])|courier|consol|menlo|monaco|typewriter|(^|[^i])code|nimbusmon|(cm|sf|ec)tt`)
)

// A font is one font of one page.
type font struct {
	style
	isAbsent bool // it is not embedded, and this PDFium has no fonts but Latin ones
	// Of the glyphs for which it names no character: all, those whose codes are of small
	// letters, of control characters that not even TeX uses, and beyond Latin-1.
	unmapped, small, control, high int
	mapsHigh                       bool // it names a character beyond Latin-1
	mapsAny                        bool
	isGlyphless                    bool // it is that of a layer which OCR made
	isNameless                     bool
}

func (p *Page) fontOf(handle int) *font {
	if known := p.fonts[handle]; known != nil {
		return known
	}
	f := p.file
	name := string(bytes.TrimRight(f.buffer("FPDFFont_GetBaseFontName", handle), "\x00"))
	s, known := f.styles[name]
	if !known {
		s = style{boldName.MatchString(name), monoName.MatchString(name), doc.SymbolFontNamed(name), strings.HasSuffix(name, "OpenSymbol"), texCodes(name)}
		f.styles[name] = s
	}
	p.fonts[handle] = &font{style: s, isAbsent: !f.is("FPDFFont_GetIsEmbedded", handle), isNameless: name == ""}
	p.fonts[handle].isGlyphless = name == "GlyphLessFont"
	return p.fonts[handle]
}

func (f *font) count(code rune, isUnmapped bool) {
	if !isUnmapped {
		f.mapsAny, f.mapsHigh = true, f.mapsHigh || code > unicode.MaxLatin1
		return
	}
	f.unmapped++
	switch {
	case unicode.IsLower(code) && code < utf8.RuneSelf:
		f.small++
	case code < '\v':
		f.control++
	case code > unicode.MaxLatin1:
		f.high++
	}
}

// hasPlainCodes reports a font whose codes are its characters. Other fonts number their
// glyphs as they like, which gives few small letters.
func (f *font) hasPlainCodes() bool {
	// Tesseract and others map all of Unicode to itself in one range, of which PDFium reads only the first 256.
	isIdentity := f.high == f.unmapped && (f.mapsAny || f.isGlyphless) && !f.mapsHigh
	// TeX's bitmap fonts have neither names nor maps.
	isASCII := (f.control+f.high)*50 <= f.unmapped && (f.isNameless || f.small*2 > f.unmapped)
	return isIdentity || isASCII
}

// Adobe's codes for the pieces of tall brackets, which are no characters.
const firstBracketPiece, lastBracketPiece = 0xf8e5, 0xf8fe

// decodeGlyphs gives each glyph the character that it shows, or else U+FFFD.
func (p *Page) decodeGlyphs() {
	for i, from := range p.file.sources {
		if from.object != nil {
			from.object.font.count(p.Glyphs[i].Rune, from.isUnmapped)
		}
	}
	for i, from := range p.file.sources {
		if from.object == nil {
			continue
		}
		switch g, font := &p.Glyphs[i], from.object.font; {
		case font.symbols != nil && (from.isUnmapped || !isOfSymbolItself(g.Rune, font)):
			g.Rune = symbolRune(font.symbols, g.Rune)
		case g.Rune >= firstBracketPiece && g.Rune <= lastBracketPiece:
			g.Rune = ' '
		case font.isStandIn && unicode.Is(unicode.Co, g.Rune):
			g.Rune = standInRune(*g)
		case from.isUnmapped && font.texCodes != nil:
			g.Rune = texRune(font.texCodes, g.Rune)
		case font.texCodes != nil && !from.isUnmapped:
			g.Rune = resavedLigature(p.Glyphs, i)
		case from.isUnmapped && !font.hasPlainCodes():
			g.Rune = unicode.ReplacementChar
		}
	}
}

var symbol, wingdings = doc.SymbolFontNamed("Symbol"), doc.SymbolFontNamed("Wingdings")

// isOfSymbolItself reports a sign of Latin-1 that the Symbol font has, such as ×
// or µ. It is what the PDF says is drawn, and is no code to be looked up.
func isOfSymbolItself(r rune, f *font) bool {
	return f.symbols == symbol && strings.ContainsRune("×÷±°µ¬©®·-*", r)
}

// standInRune tells the codes of Wingdings by their glyphs, which are wider than the
// letters of Symbol, and stand where that has only pieces of large brackets.
func standInRune(g pdflayout.Glyph) rune {
	code := g.Rune & 0xff
	isWide := g.Box.Width()*100 > g.Font.Size*72
	font := symbol
	if code >= 0xe6 && code != 0xf1 && code != 0xf2 || code == 0xa7 || code == 0xa8 || isWide && strings.ContainsRune("lmnopqruv\u00d8", code) {
		font = wingdings
	}
	return symbolRune(font, g.Rune)
}

// symbolRune gives a picture that has no character its private code, by which layout may still know a bullet.
func symbolRune(font *doc.SymbolFont, code rune) rune {
	const private = 0xf000
	if r, known := font.Rune(code); known {
		return r
	}
	return private | code
}
