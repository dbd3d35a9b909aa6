package pdflayout

import (
	"slices"
	"unicode"
)

// joinSpacedLetters drops the spaces that PDFium guessed between the letters of a
// word that is set wide. Its gaps are all alike, and none is a space of the file's.
func joinSpacedLetters(glyphs []Glyph) []Glyph {
	// A program that draws no spaces sets a list of letters just so, and a long one is rare.
	least, drawsSpaces := 6, slices.ContainsFunc(glyphs, func(g Glyph) bool { return g.Rune == ' ' && !g.Guessed })
	if drawsSpaces {
		least = 3
	}
	joined, goesOn := glyphs[:0], false
	for len(glyphs) > 0 {
		length, letters := spacedWord(glyphs, drawsSpaces)
		// A short word counts beside a long one.
		if letters < least && (letters < 2 || !goesOn && !startsSpacedWord(glyphs[length:], least)) {
			goesOn = goesOn && (glyphs[0].Rune == ' ' || length == 1)
			joined, glyphs = append(joined, glyphs[:length]...), glyphs[length:]
			continue
		}
		for i, g := range glyphs[:length] {
			if g.isSpace() {
				continue
			}
			if i > 0 {
				joined[len(joined)-1].Box.Right = g.Box.Left
			}
			joined = append(joined, g)
		}
		glyphs, goesOn = glyphs[length:], true
		// The gap to the next word is wide too, and yet no gap between columns.
		if last := &joined[len(joined)-1]; len(glyphs) > 1 && glyphs[0].Rune == ' ' && glyphs[1].Box.levelWith(last.Box) {
			if gap := glyphs[1].Box.Left - last.Box.Right; gap > 0 && gap < 2*last.Font.Size {
				last.Box.Right += gap * 2 / 3
			}
		}
	}
	return joined
}

func startsSpacedWord(glyphs []Glyph, least int) bool {
	if len(glyphs) < 2 || glyphs[0].Rune != ' ' {
		return false
	}
	_, letters := spacedWord(glyphs[1:], false)
	return letters >= least
}

// spacedWord returns the length of the glyphs at the start that are evenly spaced,
// at least one, and how many of them are letters. It gives no letters unless they
// are set wide, and are most of the glyphs. Digits that stand close may count as letters.
func spacedWord(glyphs []Glyph, withDigits bool) (length, letters int) {
	first := glyphs[0]
	if first.isSpace() || first.Turn != 0 || isUnspaced(first.Rune) {
		return 1, 0
	}
	em, count, usual := first.Font.Size, 1, 0
	for length = 1; length < len(glyphs); count++ {
		previous, next := glyphs[length-1], length
		if glyphs[next].Guessed && glyphs[next].Rune == ' ' && next+1 < len(glyphs) {
			next++
		}
		g := glyphs[next]
		gap := g.Box.Left - previous.Box.Right
		if count == 1 {
			usual = gap
		}
		if g.isSpace() || g.Y != first.Y || g.Font != first.Font {
			break
		}
		if usual*12 < em || usual > em*4/5 || abs(gap-usual)*7 > em {
			if next == length && gap*12 < em {
				return wordLength(glyphs, next), 0 // the last of them starts a word that is set close
			}
			break
		}
		length = next + 1
	}
	for _, g := range glyphs[:length] {
		if unicode.IsLetter(g.Rune) || withDigits && unicode.IsDigit(g.Rune) && usual*5 <= em*2 {
			letters++
		}
	}
	if letters*3 < count*2 {
		return length, 0
	}
	return length, letters
}

// wordLength returns the index of the first white space from an index on.
func wordLength(glyphs []Glyph, from int) int {
	for from < len(glyphs) && !glyphs[from].isSpace() {
		from++
	}
	return from
}
