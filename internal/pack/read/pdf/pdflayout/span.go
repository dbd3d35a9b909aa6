package pdflayout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type word struct {
	Box
	text string
	font Font
}

// A span is words on one baseline with no wide gap between them: a line of a
// paragraph, or of a table's cell.
type span struct {
	Box
	words []word
	order int  // its place in the order of drawing
	aside bool // not upright
}

func (s span) text() string {
	if len(s.words) == 1 {
		return s.words[0].text
	}
	var text strings.Builder
	for i, w := range s.words {
		if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(w.text)
	}
	return text.String()
}

func (s span) last() word { return s.words[len(s.words)-1] }

// font returns the size that most of the text has, if one has a majority, and
// the styles that all words share. Code is seldom bold, even in a heading.
func (s span) font() Font {
	font, lead, hasBold := Font{Bold: true, Mono: true}, 0, false
	for _, w := range s.words {
		if w.font.Size == font.Size {
			lead += len(w.text)
		} else if lead -= len(w.text); lead < 0 {
			font.Size, lead = w.font.Size, -lead
		}
		if len(s.words) == 1 || !isBullet(w.text) {
			font.Bold, font.Mono = font.Bold && (w.font.Bold || w.font.Mono), font.Mono && w.font.Mono
			hasBold = hasBold || w.font.Bold
		}
	}
	font.Bold = font.Bold && hasBold
	return font
}

// extend adds o's words. The height stays that of the wider of the two, so that
// a footnote's mark or a large initial does not move the line.
func (s *span) extend(o span) {
	if len(s.words) == 0 {
		*s = o
		s.words = slices.Clone(o.words)
		return
	}
	box := s.Union(o.Box)
	box.Top, box.Bottom = s.Top, s.Bottom
	if o.width() > s.width() {
		box.Top, box.Bottom = o.Top, o.Bottom
	}
	s.Box, s.words = box, append(s.words, o.words...)
}

func mainTurn(glyphs []Glyph) Turn {
	var counts [Slanted]int
	for _, g := range glyphs {
		if g.Turn < Slanted && !unicode.IsSpace(g.Rune) {
			counts[g.Turn]++
		}
	}
	return Turn(slices.Index(counts[:], slices.Max(counts[:])))
}

// A spanner groups a page's glyphs into words and spans.
type spanner struct {
	spans    []span
	span     span
	word     word
	text     []byte // of word
	spelling spelling
	previous Glyph
	byPlace  bool // span has words from inOrderOfPlace
	space    bool // white space follows previous
	newline  bool // PDFium saw a line end after previous
}

func findSpans(page Page, turn Turn) []span {
	var s spanner
	glyphs, byPlace := inOrderOfPlace(page.Glyphs)
	for i, g := range glyphs {
		placed := byPlace[g.Box]
		switch {
		case g.Rune == '\r' || g.Rune == '\n':
			s.newline = true
		case unicode.IsSpace(g.Rune):
			s.space = true
		case g.Box.touches(page.Box, 0): // what lies off the page is hidden
			g.Font.Size = max(g.Font.Size, 1)
			g.Box = g.Box.turned(turn)
			if g.Turn == turn {
				// Fonts claim any height, so the size alone gives it.
				baseline := Box{g.X, g.Y, g.X, g.Y}.turned(turn).Top
				g.Box.Top, g.Box.Bottom = baseline-g.Font.Size*4/5, baseline+g.Font.Size/5
			}
			s.add(g, glyphs[min(i+1, len(glyphs)-1)].Rune, g.Turn != turn)
			s.byPlace = s.byPlace || placed
		}
	}
	s.endSpan()
	return s.spans
}

func (s *spanner) add(g Glyph, next rune, aside bool) {
	p := s.previous
	em, gap := max(g.Font.Size, p.Font.Size), g.Box.gapX(p.Box)
	switch {
	case g.Turn != p.Turn || p.Rune == LineEndHyphen:
		s.endSpan()
	case aside:
		if !g.Box.touches(p.Box, em) || s.newline && g.Turn != Slanted && !g.Box.touches(p.Box, em/10) {
			s.endSpan()
		} else if s.space {
			s.endWord()
		}
	case s.addAccent(g):
		return
	case isUnspaced(g.Rune) && isUnspaced(p.Rune) && !s.newline && !g.Box.levelWith(p.Box) &&
		g.Box.Top > p.Box.Top && g.Box.touches(p.Box, em/8) && abs(g.Box.Left-p.Box.Left) < em/4 && s.word.width() < em*3/2:
		// Vertical writing goes on.
	case !g.Box.levelWith(p.Box) && (len(s.span.words) == 0 || !g.Box.levelWith(s.span.Box)), s.isFar(g, em):
		s.endSpan()
	case s.space && (gap > em/20 || gap < -em/4 || !s.newline), s.newline && gap > em/7, gap > em/2 && !isUnspaced(g.Rune) && !isRightToLeft(g.Rune):
		s.endWord()
	case unicode.IsDigit(g.Rune) && g.Font.Size*10 < p.Font.Size*9 && g.Box.Bottom < p.Box.Bottom-em/4:
		s.startSuperscript()
	case unicode.IsLetter(g.Rune) && unicode.IsDigit(p.Rune) && p.Font.Size*10 < g.Font.Size*9 && p.Box.Bottom < g.Box.Bottom-em/4:
		s.endWord() // a footnote's number
	case unicode.IsLetter(g.Rune) && unicode.IsLetter(p.Rune) && isRightToLeft(g.Rune) && p.Rune < utf8.RuneSelf:
		s.endWord() // PDFium moves the space after a Latin word
	}
	s.span.aside = aside
	if len(s.text) == 0 {
		s.word = word{Box: g.Box, font: g.Font}
	} else if g.Font.Size > s.word.font.Size && unicode.IsLetter(g.Rune) {
		s.word.font, s.word.Top, s.word.Bottom = g.Font, g.Box.Top, g.Box.Bottom
	}
	s.word.Left, s.word.Right = min(s.word.Left, g.Box.Left), max(s.word.Right, g.Box.Right)
	if aside {
		s.word.Box = s.word.Union(g.Box)
	}
	if !aside {
		s.spelling.add(g, p, len(s.text))
	}
	switch {
	case !isUnknown(g.Rune):
		s.text = appendSpelled(s.text, g.Rune)
	case texLigatures[g.Rune] != "" && (len(s.text) > 0 && unicode.IsLetter(p.Rune) || unicode.IsLower(next)):
		s.text = append(s.text, texLigatures[g.Rune]...)
	case len(s.text)+len(s.span.words) == 0 && g.Rune >= 0xf000 && g.Rune <= 0xf0ff:
		s.text = append(s.text, bullet...) // Word's bullets, from the Symbol and Wingdings fonts
	}
	s.previous, s.space, s.newline = g, false, false
}

// isFar measures from all of the span, since a number in right-to-left text
// starts at its far end.
func (s *spanner) isFar(g Glyph, em int) bool {
	gap := min(g.Box.gapX(s.previous.Box), g.Box.gapX(s.word.Box))
	if len(s.span.words) > 0 {
		gap = min(gap, g.Box.gapX(s.span.Box))
	}
	if g.Font.Mono {
		return gap > em*11/10
	}
	return gap > em*4/5
}

// startSuperscript keeps 10² from reading as 102, and a footnote's number from
// becoming part of a word. A unit such as km² stays whole.
func (s *spanner) startSuperscript() {
	switch {
	case unicode.IsDigit(s.previous.Rune):
		s.text = append(s.text, '^')
	case unicode.IsLetter(s.previous.Rune) && utf8.RuneCount(s.text) > 3:
		s.endWord()
	}
}

// addAccent joins a letter and an accent that are drawn one over the other.
func (s *spanner) addAccent(g Glyph) bool {
	p := s.previous
	if len(s.text) == 0 || -g.Box.gapX(p.Box)*2 <= min(g.Box.width(), p.Box.width()) || g.Box.gapY(p.Box) > 0 {
		return false
	}
	if mark, found := combining[g.Rune]; found && unicode.IsLetter(p.Rune) {
		s.text = utf8.AppendRune(s.text, mark)
		return true
	}
	mark, found := combining[p.Rune]
	if !found || !unicode.IsLetter(g.Rune) {
		return false
	}
	if g.Rune == 'ı' {
		g.Rune = 'i'
	}
	_, size := utf8.DecodeLastRune(s.text)
	s.text = utf8.AppendRune(appendSpelled(s.text[:len(s.text)-size], g.Rune), mark)
	s.word.Right = max(s.word.Right, g.Box.Right)
	s.previous, s.space, s.newline = g, false, false
	return true
}

func (s *spanner) endWord() {
	if len(s.text) == 0 {
		return
	}
	s.word.text, s.text = string(norm.NFC.Bytes(s.spelling.finish(s.text))), s.text[:0]
	s.span.extend(span{Box: s.word.Box, words: []word{s.word}, aside: s.span.aside})
}

func (s *spanner) endSpan() {
	s.endWord()
	if len(s.span.words) > 0 {
		if s.byPlace {
			turnQuoted(s.span.words)
		}
		s.span.order = len(s.spans)
		s.spans = append(s.spans, s.span)
	}
	s.span, s.byPlace = span{}, false
}
