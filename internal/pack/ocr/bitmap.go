package ocr

import (
	"image"
	"image/draw"
)

// grayOf returns a copy whose rows have no gaps between them.
func grayOf(bitmap image.Image) *image.Gray {
	bounds := bitmap.Bounds()
	gray := image.NewGray(image.Rectangle{Max: bounds.Size()})
	rgba, ok := bitmap.(*image.RGBA)
	if !ok {
		draw.Draw(gray, gray.Rect, bitmap, bounds.Min, draw.Src)
		return gray
	}
	for y := range bounds.Dy() {
		from, to := rgba.Pix[y*rgba.Stride:], gray.Pix[y*gray.Stride:][:bounds.Dx()]
		for x := range to {
			to[x] = uint8((77*int(from[4*x]) + 150*int(from[4*x+1]) + 29*int(from[4*x+2])) >> 8)
		}
	}
	return gray
}

// turnedRight turns a bitmap clockwise by quarter turns.
func turnedRight(from *image.Gray, quarters int) *image.Gray {
	for range quarters {
		width, height := from.Rect.Dx(), from.Rect.Dy()
		to := image.NewGray(image.Rect(0, 0, height, width))
		for y := range height {
			for x, value := range from.Pix[y*width:][:width] {
				to.Pix[x*height+height-1-y] = value
			}
		}
		from = to
	}
	return from
}
