package pdflayout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// PDFium puts most right-to-left text in the order of reading. This file mends,
// from where the glyphs stand, the two cases in which it does not.

// A spelling follows the glyphs of a word, to tell whether right-to-left letters
// came from left to right. Browsers draw Arabic so.
type spelling struct {
	starts    []int // in the word's text, of each letter with its marks
	rightward int   // steps to the right, less those to the left
	mixed     bool  // whether it has a digit or a letter of another direction
}

func (s *spelling) add(g, previous Glyph, at int) {
	s.mixed = s.mixed || !isRightToLeft(g.Rune) && unicode.IsLetter(g.Rune) || unicode.IsDigit(g.Rune)
	if at > 0 && (g.Box.Left == previous.Box.Left || unicode.IsMark(g.Rune)) {
		return // one glyph that stands for several characters
	}
	s.starts = append(s.starts, at)
	if at > 0 && isRightToLeft(g.Rune) {
		s.rightward += cmp.Compare(g.Box.Left, previous.Box.Left)
	}
}

// finish returns the word's text in the order of reading, and starts the next word.
func (s *spelling) finish(text []byte) []byte {
	if s.rightward > 0 && !s.mixed {
		var turned []byte
		for _, start := range slices.Backward(s.starts) {
			turned, text = append(turned, text[min(start, len(text)):]...), text[:min(start, len(text))]
		}
		text = turned
	}
	*s = spelling{starts: s.starts[:0]}
	return text
}

// mendLamAlef restores the ligature of lam and alef, whose two letters PDFium turns
// round with the rest of the line. They share one box, which no other pair does.
func mendLamAlef(glyphs []Glyph) {
	for i := 1; i < len(glyphs); i++ {
		alef, lam := &glyphs[i-1], &glyphs[i]
		if lam.Rune == 'ل' && strings.ContainsRune("اأإآ", alef.Rune) && alef.Box == lam.Box {
			alef.Rune, lam.Rune = lam.Rune, alef.Rune
			i++
		}
	}
}

// quotesRightToLeft reports a line that runs from left to right and has words that
// do not: most of its letters are of the one kind, and some of the other.
func quotesRightToLeft(line []Glyph) bool {
	own, quoted := 0, 0
	for _, g := range line {
		if isRightToLeft(g.Rune) {
			quoted++
		} else if unicode.IsLetter(g.Rune) {
			own++
		}
	}
	return quoted > 0 && own > quoted
}

// inOrderOfPlace puts the glyphs of each such line in the order in which they stand,
// so that it makes one span. It also returns the first glyph of each of those words.
func inOrderOfPlace(glyphs []Glyph) (ordered []Glyph, byPlace map[Box]bool) {
	if !slices.ContainsFunc(glyphs, func(g Glyph) bool { return isRightToLeft(g.Rune) }) {
		return glyphs, nil
	}
	byPlace = map[Box]bool{}
	for len(glyphs) > 0 {
		end := slices.IndexFunc(glyphs, func(g Glyph) bool { return g.Rune == '\r' || g.Rune == '\n' })
		if end < 0 {
			end = len(glyphs)
		}
		line := glyphs[:end]
		if words := wordsOf(slices.Clone(line)); quotesRightToLeft(line) && words != nil && !startsAtTheRight(words) {
			for _, w := range words {
				slices.SortStableFunc(w, byLeft) // and a spelling turns it back
			}
			slices.SortStableFunc(words, func(a, b []Glyph) int { return byLeft(a[0], b[0]) })
			line = nil
			for _, w := range words {
				if n := len(line); n > 0 && (unicode.IsLetter(w[0].Rune) || w[0].Box.gapX(line[n-1].Box) > w[0].Font.Size/10) {
					line = append(line, Glyph{Rune: ' '})
				}
				line, byPlace[w[0].Box] = append(line, w...), true
			}
		}
		ordered = append(append(ordered, line...), glyphs[end:min(end+1, len(glyphs))]...)
		glyphs = glyphs[min(end+1, len(glyphs)):]
	}
	return ordered, byPlace
}

func byLeft(a, b Glyph) int { return cmp.Compare(a.Box.Left, b.Box.Left) }

// wordsOf cuts a line at its spaces. It returns nil unless the line is upright and level.
func wordsOf(line []Glyph) (words [][]Glyph) {
	start := 0
	for i, g := range line {
		switch {
		case unicode.IsSpace(g.Rune):
			words, start = append(words, line[start:i]), i+1
		case g.Turn != 0 || g.InOrder || i > start && !g.Box.levelWith(line[i-1].Box):
			return nil
		}
	}
	return slices.DeleteFunc(append(words, line[start:]), func(w []Glyph) bool { return len(w) == 0 })
}

// startsAtTheRight reports a right-to-left line that is mostly Latin names: its
// first word is its rightmost, and in its own script.
func startsAtTheRight(words [][]Glyph) bool {
	first := words[0][0]
	return isRightToLeft(first.Rune) && !slices.ContainsFunc(words, func(w []Glyph) bool { return w[0].Box.Left > first.Box.Left })
}

// turnQuoted reverses each run of right-to-left words in a span that is in the order of place.
func turnQuoted(words []word) {
	for len(words) > 0 {
		n := 0
		for n < len(words) && strings.ContainsFunc(words[n].text, isRightToLeft) {
			n++
		}
		slices.Reverse(words[:n])
		words = words[max(n, 1):]
	}
}
