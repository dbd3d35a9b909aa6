package picture

import (
	"image"
	"image/draw"
)

// resize returns an opaque bitmap in which each pixel is the mean of the area
// that it covers. It holds one row of the source at a time.
func resize(from image.Image, size image.Point) *image.RGBA {
	bounds := from.Bounds()
	to := image.NewRGBA(image.Rectangle{Max: size})
	row := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	across, down := overlaps(bounds.Dx(), size.X), overlaps(bounds.Dy(), size.Y)
	narrowed, sums := make([]uint64, 3*size.X), make([]uint64, 3*size.X)
	area := uint64(bounds.Dx()) * uint64(bounds.Dy())

	for i, y := range down {
		if i == 0 || down[i-1].from != y.from {
			draw.Draw(row, row.Rect, from, bounds.Min.Add(image.Pt(0, y.from)), draw.Src)
			narrow(narrowed, row.Pix, across)
		}
		for n, value := range narrowed {
			sums[n] += value * y.length
		}
		if i+1 == len(down) || down[i+1].to != y.to {
			out := to.Pix[y.to*to.Stride:]
			for x := range size.X {
				for channel := range 3 {
					out[4*x+channel] = uint8((sums[3*x+channel] + area/2) / area)
				}
				out[4*x+3] = 0xff
			}
			clear(sums)
		}
	}
	return to
}

// narrow sums a row of premultiplied pixels, laid on white, into fewer.
func narrow(sums []uint64, pixels []byte, across []overlap) {
	clear(sums)
	for _, x := range across {
		pixel, sum := pixels[4*x.from:][:4], sums[3*x.to:][:3]
		white := 0xff - pixel[3]
		sum[0] += uint64(pixel[0]+white) * x.length
		sum[1] += uint64(pixel[1]+white) * x.length
		sum[2] += uint64(pixel[2]+white) * x.length
	}
}

// An overlap is the stretch that a source pixel shares with a target pixel.
// The lengths for one target pixel add up to the source's size.
type overlap struct {
	from, to int
	length   uint64
}

func overlaps(fromSize, toSize int) (all []overlap) {
	for at := 0; at < fromSize*toSize; {
		from, to := at/toSize, at/fromSize
		end := min((from+1)*toSize, (to+1)*fromSize)
		all = append(all, overlap{from, to, uint64(end - at)})
		at = end
	}
	return all
}

// upright applies an orientation as TIFF and EXIF number them, from 1 to 8.
func upright(from *image.RGBA, orientation int) *image.RGBA {
	if orientation < 2 || orientation > 8 {
		return from
	}
	flip := [...]struct{ x, y bool }{2: {x: true}, 3: {true, true}, 4: {y: true}, 6: {y: true}, 7: {true, true}, 8: {x: true}}[orientation]
	transposed := orientation >= 5
	size := from.Rect.Size()
	to := image.NewRGBA(from.Rect)
	if transposed {
		to = image.NewRGBA(image.Rect(0, 0, size.Y, size.X))
	}
	for y := range size.Y {
		for x := range size.X {
			at := image.Pt(x, y)
			if flip.x {
				at.X = size.X - 1 - x
			}
			if flip.y {
				at.Y = size.Y - 1 - y
			}
			if transposed {
				at.X, at.Y = at.Y, at.X
			}
			to.SetRGBA(at.X, at.Y, from.RGBAAt(x, y))
		}
	}
	return to
}
