package doc

import "strconv"

// A Colour is one of sRGB.
type Colour struct{ R, G, B uint8 }

// The colours of paper and ink, where a file names no others.
var (
	White = Colour{255, 255, 255}
	Black = Colour{}
)

// ParseColour reads six hexadecimal digits, as in 1F3864.
func ParseColour(hex string) (c Colour, ok bool) {
	value, err := strconv.ParseUint(hex, 16, 24)
	return Colour{uint8(value >> 16), uint8(value >> 8), uint8(value)}, err == nil && len(hex) == 6
}

// IsUnseen reports text that a person cannot tell from its background. Pale
// grey print is seen. A reader that is not sure of both colours keeps the text.
func IsUnseen(text, background Colour) bool {
	const leastSeen = 16
	apart := func(a, b uint8) uint8 { return max(a, b) - min(a, b) }
	return max(apart(text.R, background.R), apart(text.G, background.G), apart(text.B, background.B)) < leastSeen
}

// Point is the number of units of size in a typographic point.
const Point = 20

// IsTiny reports a size, after all scaling, at which text is a speck. Real
// small print goes down to a point and a half.
func IsTiny(size int) bool { return size < Point }
