package paint

import "slices"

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

// Cover reports whether a shape in front of the one at an index hides all of a
// box, and else whether a black one with nothing on it hides a part.
func (c Canvas) Cover(index int, box Box) (whole, partly bool) {
	if len(c) > mostCompared {
		return false, false
	}
	for _, s := range c[index+1:] {
		if s.Hides() && s.Box.Contains(box) {
			return true, false
		}
		partly = partly || s.IsBlackBox() && s.Box.Overlaps(box)
	}
	return false, partly
}

// Hides reports whether nothing in the shape's box is seen through it.
func (s Shape) Hides() bool { return s.FillsBox && (s.Fill.Kind == Solid || s.Fill.Kind == Opaque) }

// IsBlackBox reports a shape that may be there to black words out. A rule is too thin for that.
func (s Shape) IsBlackBox() bool {
	const thinnest = 6 * PointEMU
	return s.FillsBox && s.Fill.Matches(Black) && min(s.Box.Right-s.Box.Left, s.Box.Bottom-s.Box.Top) >= thinnest
}

// PointEMU is a typographic point in the unit of drawings.
const PointEMU = 12700

// IsDrawnOver reports whether anything is, or may be, in front of the shape at an index.
func (c Canvas) IsDrawnOver(index int) bool {
	return len(c) > mostCompared || slices.ContainsFunc(c[index+1:], func(s Shape) bool {
		return (s.Fill.Shows() || s.HasMarks) && s.Box.Overlaps(c[index].Box)
	})
}
