package pdfium

import (
	"image"
	"strings"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

const (
	// nearColour is the distance within which two colours may be hard to tell apart.
	nearColour = 40
	// maxComparisons bounds the pairs of a text and a shape. Beyond it, all text is suspect.
	maxComparisons = 4_000_000
	// maxRenderings bounds the groups of suspects that lie over one another.
	maxRenderings = 6
)

// A suspect is a text object that a reader may not see.
type suspect struct {
	reason    *doc.Reason // why, if it proves so
	onPicture bool
	onPatch   bool // a box or a bar is drawn on that picture, and touches it
	rendering int  // from 0
}

// solidBlocks are the characters that fill their place with ink.
const solidBlocks = "█▉▊▇▆▓■▮⬛"

// findBars adds the text that is typed to black something out to the page's shapes.
func (p *Page) findBars() {
	var last *textObject
	for i, from := range p.file.sources {
		if o := from.object; o != nil {
			r := p.Glyphs[i].Rune
			o.isBar = (o != last || o.isBar) && r > unicode.MaxLatin1 && strings.ContainsRune(solidBlocks, r)
			last = o
		}
	}
	for i := range p.texts {
		t := &p.texts[i]
		if t.isBar = t.isBar && !t.isUnpainted(); t.isBar {
			p.shapes = append(p.shapes, shape{object: t.object, kind: kindText, covers: true})
		}
	}
}

// findSuspects names the text that only a rendering can clear. Most pages have none.
func (p *Page) findSuspects() map[*textObject]*suspect {
	var covers []shape
	for _, s := range p.shapes {
		if s.covers {
			covers = append(covers, s)
		}
	}
	isCrowded := len(covers) > maxComparisons/max(len(p.texts), 1)
	suspects := map[*textObject]*suspect{}
	for i := range p.texts {
		t := &p.texts[i]
		if !t.hasGlyphs || t.isBar {
			continue
		}
		found := suspect{reason: doc.Covered, onPicture: true, onPatch: true}
		if !isCrowded {
			found = suspicionOfShapes(t, covers)
		}
		if found.reason = p.suspicion(t, found.reason); found.reason != nil {
			suspects[t] = new(found)
		}
	}
	return suspects
}

func suspicionOfShapes(t *textObject, covers []shape) (found suspect) {
	for i := range covers {
		s := &covers[i]
		if !s.Touches(t.Box, 0) {
			continue
		}
		found.onPatch = found.onPatch || found.onPicture && s.kind != kindPicture
		found.onPicture = found.onPicture || s.kind == kindPicture
		mayMatch := s.kind != kindPath || s.colour.distance(t.colour) < nearColour
		if s.order > t.order {
			found.reason = doc.Covered
		} else if mayMatch {
			found.reason = doc.NoContrast
		}
	}
	return found
}

// suspicion returns the likeliest reason for which t would be unseen, or nil.
func (p *Page) suspicion(t *textObject, ofShapes *doc.Reason) *doc.Reason {
	switch {
	case t.isUnpainted():
		return doc.Unpainted
	case t.inLayer:
		return doc.HiddenLayer
	case ofShapes == doc.Covered:
		return doc.Covered
	case t.colour.distance(white) < nearColour, t.mode != modeFill, p.file.is("FPDFPageObj_HasTransparency", t.handle):
		return doc.NoContrast
	case t.isClipped:
		return doc.Clipped
	case ofShapes == nil && len(t.transform) > 0:
		return doc.Hidden // a form may have a layer, a clip or a mask of its own
	}
	return ofShapes
}

// separate puts suspects that lie over one another into different renderings, or
// the price typed over a whited-out one would vouch for it. It returns their number.
func (p *Page) separate(suspects map[*textObject]*suspect, v view) (renderings int) {
	taken := image.NewAlpha(v.bounds()) // a bit for each rendering
	for i := range p.texts {
		t := &p.texts[i]
		s := suspects[t]
		if s == nil || t.isUnpainted() {
			continue
		}
		inset := min(t.Height()/4, t.Width()/4, pdflayout.Point*3/2)
		core := pdflayout.Box{Left: t.Left + inset, Top: t.Top + inset, Right: t.Right - inset, Bottom: t.Bottom - inset}
		area, used := v.pixels(core).Intersect(taken.Rect), uint8(0)
		eachRow(taken, area, func(row []uint8) {
			for _, bits := range row {
				used |= bits
			}
		})
		for used>>s.rendering&1 == 1 && s.rendering < maxRenderings-1 {
			s.rendering++
		}
		eachRow(taken, area, func(row []uint8) {
			for x := range row {
				row[x] |= 1 << s.rendering
			}
		})
		renderings = max(renderings, s.rendering+1)
	}
	return renderings
}

func eachRow(picture *image.Alpha, area image.Rectangle, visit func([]uint8)) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		visit(picture.Pix[picture.PixOffset(area.Min.X, y):][:area.Dx()])
	}
}
