package pdfium

import (
	"image"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// A view maps a page to the pixels of a rendering, in integers.
type view struct {
	page          pdflayout.Box
	width, height int
}

// viewAt returns the view with so many pixels to the inch, or as many as mostPixels allows.
func viewAt(page pdflayout.Box, dpi, mostPixels int) view {
	const inch = 72 * pdflayout.Point
	v := view{page, max(1, scaled(page.Width(), dpi, inch)), max(1, scaled(page.Height(), dpi, inch))}
	for int64(v.width)*int64(v.height) > int64(mostPixels) {
		v.width, v.height = max(1, v.width*7/8), max(1, v.height*7/8)
	}
	return v
}

func scaled(n, times, over int) int { return int(int64(n) * int64(times) / int64(max(over, 1))) }

func (v view) bounds() image.Rectangle { return image.Rect(0, 0, v.width, v.height) }

// pixels returns the pixels that b touches. They may lie off the page.
func (v view) pixels(b pdflayout.Box) image.Rectangle {
	x := func(at int) int { return scaled(at-v.page.Left, v.width, v.page.Width()) }
	y := func(at int) int { return scaled(at-v.page.Top, v.height, v.page.Height()) }
	return image.Rect(x(b.Left), y(b.Top), x(b.Right)+1, y(b.Bottom)+1)
}

// render draws a part of the page, on white, as it is with its active objects.
func (p *Page) render(v view, part image.Rectangle, rotation int) *image.RGBA {
	const opaqueWhite, redFirst, freeImageCache = -1, 0x10, 0x200
	f, picture := p.file, image.NewRGBA(part)
	if part.Empty() {
		return picture
	}
	bitmap := f.call("FPDFBitmap_Create", part.Dx(), part.Dy(), 0)
	if bitmap == 0 {
		f.fail(errMemory)
	}
	f.call("FPDFBitmap_FillRect", bitmap, 0, 0, part.Dx(), part.Dy(), opaqueWhite)
	f.call("FPDF_RenderPageBitmap", bitmap, f.loaded, -part.Min.X, -part.Min.Y, v.width, v.height, rotation, redFirst|freeImageCache)
	copy(picture.Pix, f.bytes(f.call("FPDFBitmap_GetBuffer", bitmap), len(picture.Pix)))
	f.call("FPDFBitmap_Destroy", bitmap)
	return picture
}

// show makes the text objects active for which is holds, and no others but bars, which may cover something.
func (p *Page) show(is func(*textObject) bool) {
	for i := range p.texts {
		active := 0
		if t := &p.texts[i]; t.isBar || is(t) {
			active = 1
		}
		p.file.call("FPDFPageObj_SetIsActive", p.texts[i].handle, active)
	}
}

func noText(*textObject) bool { return false }

// seenText leaves out what is too faint for a reader, and need not be for OCR or a model.
func seenText(t *textObject) bool { return !t.isUnseen }

func colourAt(picture *image.RGBA, x, y int) colour {
	pixel := picture.Pix[picture.PixOffset(x, y):]
	return colour{int(pixel[0]), int(pixel[1]), int(pixel[2]), 255}
}

func (c colour) lightness() int { return (c.red + 2*c.green + c.blue) / 4 }

// lightShare returns how much of an area, which is not empty, may be paper, in hundredths.
func lightShare(picture *image.RGBA, area image.Rectangle) int {
	const paper = 110
	light := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if colourAt(picture, x, y).lightness() >= paper {
				light++
			}
		}
	}
	return light * 100 / (area.Dx() * area.Dy())
}

// edges counts how often a line of pixels turns from lighter to darker, or back.
// Print does at each stroke, and a box only at its two ends.
func edges(picture *image.RGBA, from, step image.Point, length int) (count int) {
	const leastStep = 12
	direction, last := 0, colourAt(picture, from.X, from.Y).lightness()
	for range length - 1 {
		from = from.Add(step)
		next := colourAt(picture, from.X, from.Y).lightness()
		if change := (next - last) / leastStep; change != 0 && change*direction <= 0 {
			direction = change
			count++
		}
		last = next
	}
	return count
}

// rowEdges returns the edges of each row of an area, and columnEdges of each column.
func rowEdges(picture *image.RGBA, area image.Rectangle) (counts []int) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		counts = append(counts, edges(picture, image.Pt(area.Min.X, y), image.Pt(1, 0), area.Dx()))
	}
	return counts
}

func columnEdges(picture *image.RGBA, area image.Rectangle) (counts []int) {
	for x := area.Min.X; x < area.Max.X; x++ {
		counts = append(counts, edges(picture, image.Pt(x, area.Min.Y), image.Pt(0, 1), area.Dy()))
	}
	return counts
}

// Draw renders the page as a viewer shows it, but without comments. The resolution
// is dpi, or less if mostPixels demands it; it is returned too.
func (p *Page) Draw(dpi, mostPixels int, withText bool) (*image.RGBA, int, error) {
	v := viewAt(p.Box, dpi, mostPixels)
	p.show(func(t *textObject) bool { return withText && seenText(t) })
	picture, err := p.draw(v)
	return picture, max(1, scaled(v.width, 72*pdflayout.Point, p.Box.Width())), err
}

// DrawWithin is Draw for a picture with so many pixels on its longer side.
func (p *Page) DrawWithin(side int) (*image.RGBA, error) {
	_, long := sides(p.Box)
	p.show(seenText)
	return p.draw(view{p.Box, max(1, scaled(p.Box.Width(), side, long)), max(1, scaled(p.Box.Height(), side, long))})
}

func (p *Page) draw(v view) (*image.RGBA, error) {
	if p.rotation%2 == 1 {
		v.width, v.height = v.height, v.width
	}
	return p.render(v, v.bounds(), p.rotation), p.file.err
}
