package pdflayout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// withEntries puts each entry where it is read: beside the nearest text on its line,
// or else after the line above it.
func withEntries(glyphs []Glyph, entries []Entry) []Glyph {
	if len(entries) == 0 {
		return glyphs
	}
	type placed struct {
		Box
		glyphs []Glyph
		before int // the index of a glyph
	}
	var all []placed
	for _, e := range entries {
		first := slices.IndexFunc(e.Glyphs, func(g Glyph) bool { return !g.isSpace() })
		if first < 0 {
			continue
		}
		start := e.Glyphs[first].Box
		before, distance := placeOf(start, glyphs)
		if !e.NeedsLabel || distance < 2*start.Height() && hasWordAt(glyphs, before) {
			all = append(all, placed{start, e.Glyphs, before})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int {
		if a.before == b.before && a.levelWith(b.Box) {
			return cmp.Compare(a.Left, b.Left)
		}
		return cmp.Or(cmp.Compare(a.before, b.before), cmp.Compare(a.Top, b.Top))
	})
	var merged []Glyph
	from, space := 0, []Glyph{{Rune: ' '}}
	for _, e := range all {
		merged = append(append(merged, glyphs[from:e.before]...), slices.Concat(space, e.glyphs, space)...)
		from = e.before
	}
	return append(merged, glyphs[from:]...)
}

// hasWordAt tells a label from the letter or dot beside a part of a diagram.
func hasWordAt(glyphs []Glyph, index int) bool {
	const reach = 3
	return countFunc(textOf(glyphs[max(0, index-reach):min(len(glyphs), index+reach)]), unicode.IsLetter) >= 2
}

const far = 1 << 30

// placeOf returns the index before which an entry that starts at b belongs, and how
// far it is from the text on its line.
func placeOf(b Box, glyphs []Glyph) (before, distance int) {
	distance = far
	above := -1
	for i := range glyphs {
		g := &glyphs[i]
		// A value is written over the line that is left for it.
		if g.Turn != 0 || g.Rune == '_' || g.isSpace() {
			continue
		}
		switch gap := max(b.gapX(g.Box), 0); {
		case !b.levelWith(g.Box):
			if g.Box.Top < b.Top && (above < 0 || g.Box.Bottom >= glyphs[above].Box.Bottom) {
				above = i
			}
		case g.Rune == '.' && isDotted(glyphs, i):
		case gap < distance && g.Box.centreX() < b.centreX():
			before, distance = wordEnd(glyphs, i), gap
		case gap < distance:
			before, distance = i, gap
		}
	}
	if distance == far && above >= 0 {
		before = wordLength(glyphs, above)
	}
	return before, distance
}

func isDotted(glyphs []Glyph, i int) bool {
	return i > 0 && glyphs[i-1].Rune == '.' || i+1 < len(glyphs) && glyphs[i+1].Rune == '.'
}

// wordEnd returns the index after the letters and digits that follow a glyph.
func wordEnd(glyphs []Glyph, i int) int {
	for i++; i < len(glyphs) && glyphs[i].isAlphanumeric() && glyphs[i].Box.Touches(glyphs[i-1].Box, Point); {
		i++
	}
	return i
}

// besideLabels moves a line that was added to a finished page, as the value of a form
// that was flattened or a price typed over another, behind the text that it goes on from.
func besideLabels(spans []span) []span {
	const mostSpans = 2000
	if len(spans) > mostSpans {
		return spans
	}
	isInColumn := func(i, other int) bool {
		return other < len(spans) && spans[i].gapY(spans[other].Box)*2 < spans[i].Height() && abs(spans[i].Left-spans[other].Left) < 2*spans[i].Height()
	}
	places, lowest := make([]int, len(spans)), -far
	for i, s := range spans {
		places[i] = i
		if s.Top <= lowest && !s.aside && !isInColumn(i, i-1) && !isInColumn(i, i+1) {
			if label := labelOf(s, spans[:i]); label >= 0 {
				places[i] = places[label]
			}
		}
		lowest = max(lowest, s.Top)
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(places[a.order], places[b.order]) })
	for i := range spans {
		spans[i].order = i
	}
	return spans
}

// labelOf returns the index of the nearest span to the left of s, if that is a label or
// all but touches it, or else -1.
func labelOf(s span, spans []span) int {
	const mostLabelWords = 6
	nearest := -1
	for i, o := range spans {
		if !o.aside && o.Left < s.Left && o.levelWith(s.Box) && (nearest < 0 || o.Left > spans[nearest].Left) {
			nearest = i
		}
	}
	if nearest < 0 {
		return -1
	}
	label := spans[nearest]
	isLabel := len(label.words) <= mostLabelWords && lastRune(strings.TrimRight(label.text(), "_. ")) == ':' && !s.font().Bold
	if isLabel || abs(s.gapX(label.Box))*2 < s.Height() {
		return nearest
	}
	return -1
}
