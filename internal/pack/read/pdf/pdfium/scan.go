package pdfium

import (
	"image"
	"slices"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// pictureShare returns how much of an area pictures take, in hundredths.
func (p *Page) pictureShare(area pdflayout.Box) int {
	var covered int64
	for _, s := range p.shapes {
		if s.kind == kindPicture && s.Touches(area, 0) {
			covered += int64(min(s.Right, area.Right)-max(s.Left, area.Left)) * int64(min(s.Bottom, area.Bottom)-max(s.Top, area.Top))
		}
	}
	return int(min(100, covered/max(int64(area.Width())*int64(area.Height())/100, 1)))
}

func (p *Page) isMostlyPicture() bool { return p.pictureShare(p.Box) >= 50 }

func (p *Page) bentPaths(area pdflayout.Box) (count int) {
	for _, s := range p.shapes {
		if _, long := sides(s.Box); s.isBent && long > maxRuleWidth && area.Holds(s.Box) {
			count++
		}
	}
	return count
}

// mostStampGlyphs is how much text a page may have, and its words still be in its pictures.
const mostStampGlyphs = 600

func (p *Page) seenGlyphs() (count int) {
	for _, g := range p.Glyphs {
		if g.Hidden == nil && !unicode.IsSpace(g.Rune) {
			count++
		}
	}
	return count
}

// isScan reports a page that shows something and has no text, or one that has a
// few lines of text, such as a stamp, on a picture of print.
func (p *Page) isScan() bool {
	const leastOutlines = 300
	glyphs := p.seenGlyphs()
	switch {
	case glyphs == 0:
		return slices.ContainsFunc(p.shapes, func(s shape) bool { return s.kind == kindPicture || s.isBent })
	case glyphs > mostStampGlyphs || p.hasLayer:
		return false
	case !p.isMostlyPicture() && p.filledBentPaths() < leastOutlines:
		return false
	}
	v := viewAt(p.Box, sightDPI, maxSightPixels)
	p.show(noText)
	return showsPrint(p.render(v, v.bounds(), 0))
}

// hasPicturedText looks for print in the large pictures. Drawing one is slow, so on a
// page that is full of text it looks only at those in black and white, as scanners make them.
func (p *Page) hasPicturedText() bool {
	const leastShare, mostTries = 16, 4 // a sixteenth of the page
	if p.hasLayer {
		return false
	}
	v, tries := viewAt(p.Box, sightDPI, maxSightPixels), 0
	for _, s := range p.shapes {
		if s.kind != kindPicture || tries == mostTries {
			continue
		}
		area := v.pixels(s.Box).Intersect(v.bounds())
		if area.Dx()*area.Dy()*leastShare < v.width*v.height {
			continue
		}
		tries++
		if p.seenGlyphs() <= mostStampGlyphs && !p.isMostlyPicture() || p.isBlackAndWhite(s.handle) {
			p.show(noText)
			if showsPrint(p.render(v, area, 0)) {
				return true
			}
		}
	}
	return false
}

func (p *Page) isBlackAndWhite(picture int) bool {
	const bitsPerPixel = 2 // the slot of the struct that has it
	f := p.file
	return f.is("FPDFImageObj_GetImageMetadata", picture, f.loaded, f.out) && f.integer(bitsPerPixel) == 1
}

// filledBentPaths counts the paths that may be letters, as some printers draw them.
func (p *Page) filledBentPaths() (count int) {
	for _, s := range p.shapes {
		if _, long := sides(s.Box); s.isBent && s.isFilled && !s.isFramed && long < maxBoxWidth {
			count++
		}
	}
	return count
}

// showsPrint tells a picture of a page from the photograph behind a slide's title:
// it is mostly paper, and has lines of many strokes with calm between them.
func showsPrint(picture *image.RGBA) bool {
	const busy, calm, leastBusyLines = 24, 6, 6
	hasLines := func(edges []int) bool {
		busyLines, calmLines := 0, 0
		for _, n := range edges {
			if n >= busy {
				busyLines++
			} else if n <= calm {
				calmLines++
			}
		}
		return busyLines >= leastBusyLines && calmLines*12 >= len(edges)
	}
	isPaper := lightShare(picture, picture.Rect) >= 60
	return isPaper && (hasLines(rowEdges(picture, picture.Rect)) || hasLines(columnEdges(picture, picture.Rect)))
}

// hasFigure reports a picture, a drawing or a bar chart. A logo in the margin is none.
func (p *Page) hasFigure() bool {
	const leastShare, leastPaths = 4, 8
	body := p.Box
	body.Top, body.Bottom = body.Top+p.Box.Height()/10, body.Bottom-p.Box.Height()/10
	return p.pictureShare(body) >= leastShare || p.bentPaths(body) >= leastPaths || p.hasBars()
}

// hasBars looks for rectangles of one breadth and several lengths that stand on one
// line. The cells of a table that share an edge and a breadth are all as long.
func (p *Page) hasBars() bool {
	const leastLengths = 3
	type axis struct {
		isUpright     bool
		edge, breadth int
	}
	lengths := map[axis][]int{}
	for _, s := range p.shapes {
		isRectangle := s.isFilled && !s.isBent && s.straight >= 3
		if !isRectangle || s.colour.distance(white) < nearColour {
			continue
		}
		const unit = pdflayout.Point
		for on, length := range map[axis]int{{true, s.Bottom / unit, s.Width() / unit}: s.Height() / unit, {false, s.Left / unit, s.Height() / unit}: s.Width() / unit} {
			if !slices.Contains(lengths[on], length) {
				lengths[on] = append(lengths[on], length)
			}
			if len(lengths[on]) >= leastLengths {
				return true
			}
		}
	}
	return false
}
