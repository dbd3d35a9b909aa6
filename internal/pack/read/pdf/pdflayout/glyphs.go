package pdflayout

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// withoutHidden drops the glyphs that a reader cannot see, and reports their text.
// What is left of a word that is partly hidden gets an ellipsis, or it would read as another.
func withoutHidden(page Page, leaveOut func(*doc.Reason, string)) []Glyph {
	for i := range page.Glyphs {
		if g := &page.Glyphs[i]; !g.isSpace() && !g.Box.Touches(page.Box, 0) {
			g.Hidden = doc.OffPage
		}
	}
	glyphs := withoutTwins(page.Glyphs)
	kept := glyphs[:0]
	for len(glyphs) > 0 {
		first := glyphs[0]
		if first.Hidden == nil {
			kept, glyphs = append(kept, first), glyphs[1:]
			continue
		}
		n := 1
		for i := 1; i < len(glyphs) && (glyphs[i].isSpace() || glyphs[i].Hidden == first.Hidden); i++ {
			if !glyphs[i].isSpace() {
				n = i + 1
			}
		}
		leaveOut(first.Hidden, textOf(glyphs[:n]))
		// PDFium sorts a line by place, and so shuffles what is hidden into a label that lies over it.
		if len(kept) > 0 && n < len(glyphs) && areNeighbours(kept[len(kept)-1], glyphs[n]) {
			glyphs = glyphs[n:]
			continue
		}
		gap := Glyph{Rune: ' '}
		if len(kept) > 0 && areOneWord(kept[len(kept)-1], first) {
			gap = first
		} else if n < len(glyphs) && areOneWord(glyphs[n-1], glyphs[n]) {
			gap = glyphs[n-1]
		}
		if gap.Hidden != nil {
			gap.Rune, gap.Hidden = '…', nil
		}
		kept, glyphs = append(kept, gap), glyphs[n:]
	}
	return kept
}

// withoutTwins drops the hidden glyphs that lie under a visible copy, as for a shadow or an outline.
func withoutTwins(glyphs []Glyph) []Glyph {
	type twin struct {
		r    rune
		x, y int
	}
	hidden := map[twin]bool{} // true if it has a visible copy
	twinOf := func(g Glyph) twin { return twin{g.Rune, g.Box.Left / Point, g.Y / Point} }
	for _, g := range glyphs {
		if g.Hidden != nil {
			hidden[twinOf(g)] = false
		}
	}
	if len(hidden) == 0 {
		return glyphs
	}
	for _, g := range glyphs {
		if _, found := hidden[twinOf(g)]; found && g.Hidden == nil {
			hidden[twinOf(g)] = true
		}
	}
	// A price that is typed over another may share some digits with it, so all of a stretch must have copies.
	kept := glyphs[:0]
	for len(glyphs) > 0 {
		n := 1
		for n < len(glyphs) && glyphs[0].Hidden != nil && glyphs[n].Hidden != nil {
			n++
		}
		if slices.ContainsFunc(glyphs[:n], func(g Glyph) bool { return g.Hidden == nil || !hidden[twinOf(g)] }) {
			kept = append(kept, glyphs[:n]...)
		}
		glyphs = glyphs[n:]
	}
	return kept
}

func (g Glyph) isSpace() bool { return unicode.IsSpace(g.Rune) }

func (g Glyph) isAlphanumeric() bool { return unicode.IsLetter(g.Rune) || unicode.IsDigit(g.Rune) }

// areNeighbours reports two glyphs with no room for another between them.
func areNeighbours(a, b Glyph) bool {
	return b.Hidden == nil && !a.isSpace() && a.Font == b.Font && a.Box.Touches(b.Box, a.Font.Size/10)
}

// areOneWord reports whether, of a seen and a hidden glyph, the second goes on from the first.
func areOneWord(first, second Glyph) bool {
	seen := first
	if first.Hidden != nil {
		seen = second
	}
	goesOn := (second.Box.centreX() > first.Box.Right) != isRightToLeft(seen.Rune)
	isBeside := first.Font == second.Font && first.Box.Touches(second.Box, first.Font.Size/10)
	return seen.Hidden == nil && seen.isAlphanumeric() && goesOn && isBeside
}

func textOf(glyphs []Glyph) string {
	var text strings.Builder
	for _, g := range glyphs {
		text.WriteRune(g.Rune)
	}
	return plainHyphens.Replace(text.String())
}

func mainTurn(glyphs []Glyph) Turn {
	var counts [Slanted]int
	for _, g := range glyphs {
		if g.Turn < Slanted && !g.isSpace() {
			counts[g.Turn]++
		}
	}
	return Turn(slices.Index(counts[:], slices.Max(counts[:])))
}

// turned returns the page as a reader sees it who holds text of that turn upright.
func (p Page) turned(turn Turn) Page {
	p.Box, p.Rules, p.Strokes, p.Dots = p.Box.turned(turn), allTurned(p.Rules, turn), allTurned(p.Strokes, turn), allTurned(p.Dots, turn)
	turnGlyphs(p.Glyphs, turn)
	for _, e := range p.Entries {
		turnGlyphs(e.Glyphs, turn)
	}
	return p
}

func turnGlyphs(glyphs []Glyph, turn Turn) {
	for i := range glyphs {
		g := &glyphs[i]
		origin := Box{g.X, g.Y, g.X, g.Y}.turned(turn)
		g.Box, g.X, g.Y, g.Turn, g.Font.Size = g.Box.turned(turn), origin.Left, origin.Top, g.Turn.from(turn), max(g.Font.Size, 1)
		if g.Turn == 0 {
			// Fonts claim any height, so the size alone gives it.
			g.Box.Top, g.Box.Bottom = g.Y-g.Font.Size*4/5, g.Y+g.Font.Size/5
		}
	}
}

// byTurn yields each stretch of glyphs that have one turn, made upright.
func byTurn(glyphs []Glyph) iter.Seq2[Turn, []Glyph] {
	return func(yield func(Turn, []Glyph) bool) {
		for {
			start := slices.IndexFunc(glyphs, func(g Glyph) bool { return !g.isSpace() })
			if start < 0 {
				return
			}
			turn, end := glyphs[start].Turn, start
			for end < len(glyphs) && (glyphs[end].isSpace() || glyphs[end].Turn == turn) {
				end++
			}
			own := glyphs[start:end]
			if turn != 0 && turn != Slanted {
				turnGlyphs(own, turn)
				own = inOrderOfLines(own)
			}
			if !yield(turn, own) {
				return
			}
			glyphs = glyphs[end:]
		}
	}
}

// inOrderOfLines sorts the glyphs that follow one another on one baseline. PDFium
// orders the pieces of a line from left to right, even if it runs upwards or is upside down.
func inOrderOfLines(glyphs []Glyph) (ordered []Glyph) {
	var line [][]Glyph
	endLine := func() {
		if !slices.ContainsFunc(line, func(piece []Glyph) bool { return isRightToLeft(piece[0].Rune) }) {
			slices.SortStableFunc(line, func(a, b []Glyph) int { return cmp.Compare(a[0].Box.Left, b[0].Box.Left) })
		}
		for _, piece := range line {
			if n := len(ordered); n > 0 && max(piece[0].Box.gapX(ordered[n-1].Box), piece[0].Box.gapY(ordered[n-1].Box))*8 > piece[0].Font.Size {
				ordered = append(ordered, Glyph{Rune: ' '})
			}
			ordered = append(ordered, piece...)
		}
		line = nil
	}
	for start, end := 0, 1; start < len(glyphs); start, end = end, end+1 {
		if glyphs[start].isSpace() {
			continue
		}
		for end < len(glyphs) && !glyphs[end].isSpace() && glyphs[end].Box.Left >= glyphs[end-1].Box.Left {
			end++
		}
		if len(line) > 0 && !line[0][0].Box.levelWith(glyphs[start].Box) {
			endLine()
		}
		line = append(line, glyphs[start:end])
	}
	endLine()
	return ordered
}
