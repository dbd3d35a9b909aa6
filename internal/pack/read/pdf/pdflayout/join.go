package pdflayout

import (
	"cmp"
	"slices"
)

// joinMarkers puts a list item's bullet or number into the span of its text, so
// that a list is not taken for a table. Browsers draw bullets as shapes.
func joinMarkers(spans []span, dots []Box) []span {
	slices.SortStableFunc(dots, func(a, b Box) int { return cmp.Compare(a.Top, b.Top) })
	joined := spans[:0]
	for _, s := range spans {
		em := s.Height()
		if n := len(joined) - 1; n >= 0 && !s.aside && isMarker(joined[n]) && s.levelWith(joined[n].Box) && s.gapX(joined[n].Box) < 3*em {
			joined[n].extend(s)
			continue
		}
		const maxDotsInLine = 64
		first, _ := slices.BinarySearchFunc(dots, s.Top, func(dot Box, top int) int { return cmp.Compare(dot.Top, top) })
		for _, dot := range dots[first:min(len(dots), first+maxDotsInLine)] {
			isBefore := dot.Bottom < s.Bottom && dot.Right < s.Left && s.Left-dot.Right < em*3/2
			if isBefore && dot.Height()*4 < em*3 && !s.aside {
				s.Left = dot.Left
				s.words = slices.Insert(s.words, 0, word{Box{dot.Left, s.Top, dot.Right, s.Bottom}, bullet, s.words[0].font})
				break
			}
		}
		joined = append(joined, s)
	}
	return slices.Clone(joined)
}

func isMarker(s span) bool {
	if len(s.words) > 1 || s.aside {
		return false
	}
	w := &s.words[0]
	if w.text == "o" && w.font.Mono { // Word's second level
		w.text = bullet
	}
	return isBullet(w.text) || isBox(w.text) || isItemNumber(w.text)
}
