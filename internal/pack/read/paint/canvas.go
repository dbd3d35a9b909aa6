package paint

import (
	"math"
	"slices"
	"strconv"
)

// A Box is an upright rectangle.
type Box struct{ Left, Top, Right, Bottom int64 }

// Anywhere is the box of a shape whose place is not known.
var Anywhere = Box{-1 << 50, -1 << 50, 1 << 50, 1 << 50}

// Contains reports whether all of inner is in b.
func (b Box) Contains(inner Box) bool {
	across := b.Left <= inner.Left && inner.Right <= b.Right
	return across && b.Top <= inner.Top && inner.Bottom <= b.Bottom
}

// Overlaps reports whether the boxes share more than an edge.
func (b Box) Overlaps(other Box) bool {
	across := b.Left < other.Right && other.Left < b.Right
	return across && b.Top < other.Bottom && other.Top < b.Bottom
}

// A Shape is something that is drawn.
type Shape struct {
	Box  Box
	Fill Paint
	// FillsBox is set if its fill reaches all of its box, and it stays where it is.
	FillsBox bool
	// HasMarks is set if it draws lines or text.
	HasMarks bool
}

// A Canvas holds shapes from the back to the front.
type Canvas []Shape

// mostCompared bounds the work on a drawing of very many shapes. Past it, what is seen is in doubt.
const mostCompared = 2000

// Behind returns what is seen in a box under the shape at an index.
func (c Canvas) Behind(index int, box Box, page Paint) Paint {
	if len(c) > mostCompared {
		return Doubtful
	}
	ground := page
	for _, s := range c[:index] {
		switch {
		case !s.Fill.Shows() || !s.Box.Overlaps(box):
		case s.FillsBox && s.Box.Contains(box):
			ground = s.Fill
		case s.Fill != ground:
			ground = Doubtful
		}
	}
	return ground
}

// Moved returns the box at another place.
func (b Box) Moved(x, y int64) Box { return Box{b.Left + x, b.Top + y, b.Right + x, b.Bottom + y} }

// InFront returns the indexes of the shapes that hide some of the one at an index.
func (c Canvas) InFront(index int) []int { return c.InFrontOf(index, c[index].Box) }

// InFrontOf is InFront for a shape that is drawn in another box than its own.
func (c Canvas) InFrontOf(index int, box Box) (indexes []int) {
	for i := index + 1; i < len(c) && len(c) <= mostCompared; i++ {
		if c[i].Hides() && c[i].Box.Overlaps(box) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Covers reports whether a shape in front of the one at an index hides all of a box.
func (c Canvas) Covers(index int, box Box) bool {
	return len(c) <= mostCompared && slices.ContainsFunc(c[index+1:], func(s Shape) bool { return s.Hides() && s.Box.Contains(box) })
}

// Hides reports whether nothing in the shape's box is seen through it.
func (s Shape) Hides() bool { return s.FillsBox && (s.Fill.Kind == Solid || s.Fill.Kind == Opaque) }

// IsMask reports a shape that may be there to hide words: a black one, or a white one
// with nothing on it. A rule is too thin for that, and a tall white box with
// an outline is a panel, as on a cover page.
func (s Shape) IsMask(hasText bool) bool {
	const thinnest, tallest = 6 * PointEMU, 144 * PointEMU
	isPanel := s.HasMarks && s.Box.Bottom-s.Box.Top > tallest
	isPlain := s.Fill.Matches(Black) || s.Fill.Matches(White) && !hasText && !isPanel
	return s.FillsBox && isPlain && min(s.Box.Right-s.Box.Left, s.Box.Bottom-s.Box.Top) >= thinnest
}

// PointEMU is a typographic point in the unit of drawings.
const PointEMU = 12700

// IsDrawnOver reports whether anything is, or may be, in front of the shape at an index.
func (c Canvas) IsDrawnOver(index int) bool {
	return len(c) > mostCompared || slices.ContainsFunc(c[index+1:], func(s Shape) bool {
		return (s.Fill.Shows() || s.HasMarks) && s.Box.Overlaps(c[index].Box)
	})
}

var units = map[string]float64{"pt": 1, "pc": 12, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "px": 0.75}

// Length reads one such as 2.5cm in the unit of drawings, or gives 0.
func Length(text string) int64 {
	cut := max(len(text)-len("cm"), 0)
	value, err := strconv.ParseFloat(text[:cut], 64)
	if err != nil || !(math.Abs(value) <= 1e7) {
		return 0
	}
	return int64(math.Round(value * units[text[cut:]] * PointEMU))
}
