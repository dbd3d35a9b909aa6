// Package scanned passes what OCR found to the layout of pages.
package scanned

import (
	"slices"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// bodySize is given to the body text of every page. OCR tells no font, and the
// height of a line varies with its letters, which would make false headings.
const bodySize = 10 * pdflayout.Point

// Layout returns a legible page as glyphs, scaled so that its body text has one size.
func Layout(page ocr.Page) pdflayout.Page {
	body := bodyHeight(page.Lines)
	scaled := func(pixels int) int { return pixels * bodySize / body }
	out := pdflayout.Page{Box: pdflayout.Box{Right: scaled(page.Size.X), Bottom: scaled(page.Size.Y)}}
	for _, line := range inRows(straightened(page.Lines, body), body) {
		font := pdflayout.Font{Size: bodySize}
		if isLarge := 3*printHeight(line) >= 4*body; isLarge && !isSideways(line) {
			font.Size = scaled(printHeight(line)) / (2 * pdflayout.Point) * (2 * pdflayout.Point)
		}
		baseline := baselineOf(line)
		for _, word := range line.Words {
			top := scaled(baseline) - font.Size*4/5
			if isSideways(line) {
				top = scaled(word.Box.Min.Y)
			}
			box := pdflayout.Box{Left: scaled(word.Box.Min.X), Top: top, Right: scaled(word.Box.Max.X), Bottom: top + font.Size}
			out.Glyphs = append(appendWord(out.Glyphs, word.Text, box, font), pdflayout.Glyph{Rune: ' '})
		}
		out.Glyphs = append(endLine(out.Glyphs[:len(out.Glyphs)-1]), pdflayout.Glyph{Rune: '\n'})
	}
	return out
}

// appendWord shares a word's box evenly among its characters.
func appendWord(glyphs []pdflayout.Glyph, text string, box pdflayout.Box, font pdflayout.Font) []pdflayout.Glyph {
	runes := []rune(text)
	backwards := slices.ContainsFunc(runes, func(r rune) bool { return unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew) })
	width := box.Right - box.Left
	for i, r := range runes {
		if backwards {
			i = len(runes) - 1 - i
		}
		own := box
		own.Left, own.Right = box.Left+width*i/len(runes), box.Left+width*(i+1)/len(runes)
		glyphs = append(glyphs, pdflayout.Glyph{Rune: r, Box: own, X: own.Left, Y: box.Top + font.Size*4/5, Font: font})
	}
	return glyphs
}

// endLine marks a hyphen that may divide a word.
func endLine(glyphs []pdflayout.Glyph) []pdflayout.Glyph {
	if n := len(glyphs); n >= 2 && glyphs[n-1].Rune == '-' && unicode.IsLetter(glyphs[n-2].Rune) {
		glyphs[n-1].Rune = pdflayout.LineEndHyphen
	}
	return glyphs
}

func isSideways(line ocr.Line) bool { return len(line.Words) > 1 && line.Box.Dy() > line.Box.Dx() }

// printHeight is that of a line's taller words. The line's own box grows with
// the skew of the page, and that of its tallest word with any speck.
func printHeight(line ocr.Line) int {
	heights := make([]int, len(line.Words))
	for i, word := range line.Words {
		heights[i] = word.Box.Dy()
	}
	slices.Sort(heights)
	return heights[len(heights)*3/4]
}

// bodyHeight is the height that two thirds of the words' lines do not pass.
func bodyHeight(lines []ocr.Line) int {
	heights := []int{1}
	for _, line := range lines {
		heights = append(heights, slices.Repeat([]int{printHeight(line)}, len(line.Words))...)
	}
	slices.Sort(heights)
	return max(1, heights[len(heights)*2/3])
}
