package pdfium

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

const (
	minBoxWidth = 7 * pdflayout.Point
	maxBoxWidth = 20 * pdflayout.Point
)

func (s shape) isBoxSized() bool {
	short, long := sides(s.Box)
	return s.kind == kindPath && short >= minBoxWidth && long <= maxBoxWidth && long-short <= pdflayout.Point
}

func (s shape) isSquare() bool { return s.isBoxSized() && s.straight >= 3 }

func (s shape) isHollow() bool {
	return s.isFramed && (!s.isFilled || s.colour.distance(white) < nearColour)
}

func (s shape) isRing() bool { return s.isBoxSized() && s.isBent && s.straight == 0 && s.isHollow() }

// markIn returns the tick or the dot in the shape with that index, which is drawn soon after it.
func (p *Page) markIn(index int) (mark shape, found bool) {
	const reach = 4
	s := p.shapes[index]
	for _, mark := range p.shapes[index+1 : min(len(p.shapes), index+1+reach)] {
		fits := s.Holds(mark.Box) && mark.Width() <= s.Width()*2 && mark.Width()*3 >= s.Width()
		isDot := mark.isFilled && mark.Width() < s.Width() && mark.colour.distance(white) > nearColour
		if fits && mark.isBent && mark.straight < 3 && (s.isSquare() || isDot) {
			return mark, true
		}
	}
	return shape{}, false
}

// findBoxes finds the boxes that are drawn with lines, as on a form that was printed.
// A square of colour with no tick is the key of a chart. Rings are choices only
// if one of their size has a dot.
func (p *Page) findBoxes() {
	choices := map[int]bool{} // by width
	for i, s := range p.shapes {
		if s.isRing() && !choices[s.Width()/pdflayout.Point] {
			_, choices[s.Width()/pdflayout.Point] = p.markIn(i)
		}
	}
	marks := map[pdflayout.Box]bool{}
	for i, s := range p.shapes {
		mayBeBox := s.isSquare() || s.isRing() && choices[s.Width()/pdflayout.Point]
		isKnown := func(e entry) bool { return e.Holds(s.Box) }
		if !mayBeBox || len(p.entries) >= maxEntries || slices.ContainsFunc(p.entries, isKnown) {
			continue
		}
		if mark, isTicked := p.markIn(i); isTicked || s.isHollow() {
			p.entries = append(p.entries, entry{Box: s.Box, value: boxSign(isTicked), isBox: true, isDrawn: true})
			marks[s.Box], marks[mark.Box] = true, true
		}
	}
	p.Dots = slices.DeleteFunc(p.Dots, func(dot pdflayout.Box) bool { return marks[dot] })
}

func boxSign(isTicked bool) string {
	if isTicked {
		return "☒"
	}
	return "☐"
}
