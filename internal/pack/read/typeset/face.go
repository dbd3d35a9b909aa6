package typeset

import (
	"cmp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
)

// A Face is the font of a run.
type Face struct {
	Name string
	Size int64 // in the unit of drawings
}

// whole is 100% in all the shares of this package.
const whole = 1000

// proportions compare a font with Helvetica for its width, and with its size for the height of a line.
type proportions struct {
	width, line int64
	isFixed     bool
}

var families = map[string]proportions{
	"arial": {1000, 1150, false}, "helvetica": {1000, 1150, false}, "liberation sans": {1000, 1150, false},
	"times new roman": {900, 1150, false}, "liberation serif": {900, 1150, false},
	"calibri": {910, 1220, false}, "calibri light": {900, 1220, false}, "carlito": {910, 1220, false},
	"cambria": {960, 1170, false}, "georgia": {985, 1136, false}, "tahoma": {995, 1207, false}, "segoe ui": {1000, 1330, false},
	"verdana": {1140, 1215, false}, "dejavu sans": {1130, 1164, false},
	"courier new": {600, 1133, true}, "liberation mono": {600, 1133, true}, "consolas": {550, 1170, true},
}

func (f Face) proportions() proportions {
	return cmp.Or(families[strings.ToLower(strings.Trim(f.Name, "'"))], proportions{width: 965, line: 1200})
}

func (f Face) size() int64 {
	const usual, largest = 11 * paint.PointEMU, 4000 * paint.PointEMU
	return min(cmp.Or(max(f.Size, 0), usual), largest)
}

// helvetica has the widths of the characters from the space to the tilde.
var helvetica = [...]int64{
	278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
	1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
	333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
}

// isWide reports a character of East Asia, which is square and may end a line.
func isWide(r rune) bool { return r >= 0x2e80 }

// advance returns the width of a character as a share of the font's size.
func (p proportions) advance(r rune) int64 {
	const usual = 556
	switch {
	case isWide(r):
		return whole
	case p.isFixed:
		return p.width
	case ' ' <= r && r <= '~':
		return helvetica[r-' '] * p.width / whole
	}
	return usual * p.width / whole
}
