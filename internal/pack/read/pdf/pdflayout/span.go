package pdflayout

import (
	"bytes"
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
	order int // its place in the order of drawing
	// turn is its direction on the sheet. Its box is on the sheet, and those of its
	// words are as a reader sees them who holds it upright.
	turn  Turn
	aside bool // it is no part of the body: turned, a watermark or a running line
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
	if o.Width() > s.Width() {
		box.Top, box.Bottom = o.Top, o.Bottom
	}
	s.Box, s.words = box, append(s.words, o.words...)
}

// A spanner groups glyphs of one turn into words and spans.
type spanner struct {
	spans    []span
	span     span
	word     word
	text     []byte // of word
	spelling spelling
	previous Glyph
	base     Glyph // the last that was neither raised nor lowered
	byPlace  bool  // span has words from inOrderOfPlace
	space    bool  // white space follows previous
	newline  bool  // PDFium saw a line end after previous
}

func findSpans(glyphs []Glyph) []span {
	var spans []span
	for turn, own := range byTurn(glyphs) {
		for _, s := range uprightSpans(own) {
			s.turn, s.aside, s.order = turn, turn != 0, len(spans)
			if turn != Slanted {
				s.Box = s.turned(turn.back())
			}
			spans = append(spans, s)
		}
	}
	return spans
}

func uprightSpans(glyphs []Glyph) []span {
	var s spanner
	mendLamAlef(glyphs)
	mendNegations(glyphs)
	glyphs, byPlace := inOrderOfPlace(glyphs)
	for i, g := range glyphs {
		switch {
		case g.Rune == '\r' || g.Rune == '\n':
			s.newline = true
		case unicode.IsSpace(g.Rune):
			s.space = true
		default:
			s.add(g, glyphs[min(i+1, len(glyphs)-1)].Rune)
			s.byPlace = s.byPlace || byPlace[g.Box]
		}
	}
	s.endSpan()
	return s.spans
}

func (s *spanner) add(g Glyph, next rune) {
	switch {
	case g.Turn == Slanted:
		s.partSlanted(g)
	case s.addAccent(g):
		return
	default:
		s.part(g)
	}
	if len(s.text) == 0 {
		s.word, s.base = word{Box: g.Box, font: g.Font}, g
	} else if g.Font.Size > s.word.font.Size && unicode.IsLetter(g.Rune) {
		s.word.font, s.word.Top, s.word.Bottom = g.Font, g.Box.Top, g.Box.Bottom
	}
	s.word.Left, s.word.Right = min(s.word.Left, g.Box.Left), max(s.word.Right, g.Box.Right)
	if g.Turn == Slanted {
		s.word.Box = s.word.Union(g.Box)
	} else if !g.InOrder {
		s.spelling.add(g, s.previous, len(s.text))
	}
	length := len(s.text)
	s.spell(g, next)
	if len(s.text) > length && g.Rune != LineEndHyphen {
		s.markLook(g)
	}
	s.previous, s.space, s.newline = g, false, false
}

func (s *spanner) partSlanted(g Glyph) {
	if !g.Box.Touches(s.previous.Box, max(g.Font.Size, s.previous.Font.Size)) {
		s.endSpan()
	} else if s.space {
		s.endWord()
	}
}

// part ends the word or the span, if g starts another.
func (s *spanner) part(g Glyph) {
	p := s.previous
	em, gap := max(g.Font.Size, p.Font.Size), g.Box.gapX(p.Box)
	isOnLine := g.Box.levelWith(p.Box) || len(s.span.words) > 0 && g.Box.levelWith(s.span.Box) || len(s.text) > 0 && g.Box.levelWith(s.word.Box)
	// PDFium reports a line end where the baseline moves, as it does for an exponent.
	isSpace := s.space && (gap > em/20 || gap < -em/4 || !s.newline)
	isGap := s.newline && gap > em/7 || gap > em/2 && !isUnspaced(g.Rune) && !isRightToLeft(g.Rune)
	startsNote := unicode.IsLetter(g.Rune) && unicode.IsDigit(p.Rune) && isRaised(p, g)
	// PDFium moves the space after a Latin word.
	changesDirection := isRightToLeft(g.Rune) && unicode.IsLetter(g.Rune) && unicode.IsLetter(p.Rune) && p.Rune < utf8.RuneSelf
	smaller := min(g.Font.Size, p.Font.Size)
	liesAcross := em >= 3*smaller && (gap < -smaller/2 || g.Box.Right < p.Box.Left)
	switch {
	case liesAcross:
		s.endSpan()
	case s.goesDown(g, em):
	case !isOnLine, s.isFar(g, em):
		s.endSpan()
	case isSpace, isGap, changesDirection, startsNote && !isRaised(p, s.base):
		s.endWord()
	}
}

// goesDown reports that vertical writing goes on.
func (s *spanner) goesDown(g Glyph, em int) bool {
	p := s.previous
	if !isUnspaced(g.Rune) || !isUnspaced(p.Rune) || s.newline {
		return false
	}
	isBelow := !g.Box.levelWith(p.Box) && g.Box.Top > p.Box.Top && g.Box.Touches(p.Box, em/8)
	return isBelow && abs(g.Box.Left-p.Box.Left) < em/4 && s.word.Width() < em*3/2
}

func (s *spanner) spell(g Glyph, next rune) {
	isInWord := len(s.text) > 0 && unicode.IsLetter(s.previous.Rune) || unicode.IsLower(next)
	switch {
	case !isUnknown(g.Rune):
		s.text = appendSpelled(s.text, g.Rune)
	case texLigatures[g.Rune] != "" && isInWord:
		s.text = append(s.text, texLigatures[g.Rune]...)
	case len(s.text)+len(s.span.words) == 0 && isSymbolCode(g.Rune) && unicode.IsSpace(next):
		s.text = append(s.text, bullet...)
	case lastRune(string(s.text[max(0, len(s.text)-2*utf8.UTFMax):])) != utf8.RuneError || len(s.text) == 0:
		// Leaving it out would make another word or number of the rest.
		s.text = utf8.AppendRune(s.text, utf8.RuneError)
	}
}

func (s *spanner) markLook(g Glyph) {
	switch {
	case g.Turn == Slanted:
	case isRaised(g, s.base):
		s.text = append(s.text, raisedMark)
	case isLowered(g, s.base) && unicode.IsDigit(s.base.Rune):
		s.text = append(s.text, loweredMark)
	default:
		s.base = g
	}
	if g.struck {
		s.text = append(s.text, struckMark)
	}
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

// addAccent joins a letter and an accent that are drawn one over the other.
func (s *spanner) addAccent(g Glyph) bool {
	p := s.previous
	if len(s.text) == 0 || -g.Box.gapX(p.Box)*2 <= min(g.Box.Width(), p.Box.Width()) || g.Box.gapY(p.Box) > 0 {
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
	s.text = bytes.TrimRight(s.text, lookMarks)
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
	s.span.extend(span{Box: s.word.Box, words: []word{s.word}})
}

func (s *spanner) endSpan() {
	s.endWord()
	if len(s.span.words) > 0 {
		if s.byPlace {
			turnQuoted(s.span.words)
		}
		s.spans = append(s.spans, s.span)
	}
	s.span, s.byPlace = span{}, false
}
