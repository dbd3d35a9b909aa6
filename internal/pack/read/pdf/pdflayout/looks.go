package pdflayout

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// In the text of a word or a block, each character is followed by the marks of its
// look. They are control characters, which no glyph is spelled with.
const (
	raisedMark  = '\x03'
	loweredMark = '\x04'
	struckMark  = '\x05'
	lookMarks   = "\x03\x04\x05"
)

// Plain returns the text of a block without its looks.
func Plain(text string) string {
	if !strings.ContainsAny(text, lookMarks) {
		return text
	}
	return runsOf(text).String()
}

// runsOf returns the text of a block or a cell with its looks.
func runsOf(text string) doc.Text {
	if !strings.ContainsAny(text, lookMarks) {
		return doc.Plain(text)
	}
	var runs doc.Text
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		rest := strings.TrimLeft(text[size:], lookMarks)
		marks := text[size : len(text)-len(rest)]
		look := doc.Look{Raised: strings.ContainsRune(marks, raisedMark), Lowered: strings.ContainsRune(marks, loweredMark), Struck: strings.ContainsRune(marks, struckMark)}
		runs.AddRun(text[:size], look)
		text = rest
	}
	// No glyph stands for a space or a hyphen at a line's end, so they take the look of their neighbours.
	for i := 1; i+1 < len(runs); i++ {
		if runs[i].Text == " " || runs[i].Text == "-" {
			runs[i].Struck = runs[i].Struck || runs[i-1].Struck && runs[i+1].Struck
		}
	}
	return runs
}

// withoutNoteMark drops the raised characters at the end of a word.
func withoutNoteMark(word string) string {
	for strings.HasSuffix(word, string(raisedMark)) {
		_, size := utf8.DecodeLastRuneInString(word[:len(word)-1])
		word = word[:len(word)-1-size]
	}
	return word
}

func isSmaller(g, base Glyph) bool { return g.Font.Size*10 < base.Font.Size*9 }

// isRaised takes a glyph of the full size for raised only if it is so by much.
func isRaised(g, base Glyph) bool {
	rise := base.Y - g.Y
	return isSmaller(g, base) && rise*5 > base.Font.Size || sameSize(g.Font.Size, base.Font.Size) && rise*10 > base.Font.Size*3
}

func isLowered(g, base Glyph) bool { return isSmaller(g, base) && (g.Y-base.Y)*12 > base.Font.Size }

// markStruck marks the glyphs that a line runs through. The line must start and end
// with them, which the grid of a chart or the rule of a table does not.
func markStruck(glyphs []Glyph, strokes []Box) {
	if len(strokes) == 0 {
		return
	}
	var upright []*Glyph
	largest := 0
	for i := range glyphs {
		if g := &glyphs[i]; !g.isSpace() && g.Turn == 0 {
			upright, largest = append(upright, g), max(largest, g.Font.Size)
		}
	}
	slices.SortStableFunc(upright, func(a, b *Glyph) int { return cmp.Compare(a.Y, b.Y) })
	budget := 4_000_000 // a drawing has many lines, and strikes nothing out
	var crossed []*Glyph
	for _, line := range strokes {
		if line.Height() >= line.Width() {
			continue
		}
		y := line.centreY()
		first, _ := slices.BinarySearchFunc(upright, y, func(g *Glyph, y int) int { return cmp.Compare(g.Y, y) })
		crossed = crossed[:0]
		for _, g := range upright[first:] {
			if budget--; g.Y-y > largest/2 || budget < 0 {
				break
			}
			if crosses(line, g) {
				crossed = append(crossed, g)
			}
		}
		// A line through a sentence may also run through the watermark behind it.
		smallest := largest
		for _, g := range crossed {
			smallest = min(smallest, g.Font.Size)
		}
		crossed = slices.DeleteFunc(crossed, func(g *Glyph) bool { return g.Font.Size > 2*smallest })
		if endsWith(line, crossed) {
			for _, g := range crossed {
				g.struck = true
			}
		}
	}
}

func crosses(line Box, g *Glyph) bool {
	height := (g.Y - line.centreY()) * 100 / g.Font.Size // above the baseline
	isThrough := height >= 15 && height <= 48
	return isThrough && line.Left <= g.Box.centreX() && g.Box.centreX() <= line.Right
}

// endsWith allows for the space after the last word, which is often struck too.
func endsWith(line Box, glyphs []*Glyph) bool {
	if len(glyphs) == 0 {
		return false
	}
	text, em := glyphs[0].Box, glyphs[0].Font.Size
	for _, g := range glyphs {
		text = text.Union(g.Box)
	}
	slack := min(em, 12*Point)
	return abs(text.Left-line.Left) < slack && abs(line.Right-text.Right) < slack
}
