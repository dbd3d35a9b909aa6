// Package picture decodes picture files, and makes the small PNGs that go into
// an image.
//
// A PNG is a function of the pixels alone. All arithmetic is on integers, and
// the file is written here, over a compressor that go.mod pins, because
// image/png gives other bytes from one Go release to the next. Nothing but
// pixels is copied, so neither EXIF nor a cropped margin survives.
package picture

import (
	"image"
)

// Version counts the changes that give some bitmap other bytes. It is on cards.
const Version = 1

// Side is the most pixels on a picture's longer side. Small print on a page is
// legible at that size.
const Side = 1100

// MaxBytes is the most that a picture takes.
const MaxBytes = 140_000

// A Picture is a paletted PNG.
type Picture struct {
	PNG           []byte
	Width, Height int
}

// Encode makes a picture of a bitmap that is not empty, with white behind what
// is transparent. To stay within [MaxBytes] it gives up colours first and size
// next, since size is what keeps print legible.
func Encode(bitmap image.Image) Picture {
	for side := Side; ; side = side * 4 / 5 {
		pixels := resize(bitmap, fit(bitmap.Bounds().Size(), side))
		colours := countColours(pixels)
		for _, most := range colours.paletteSizes() {
			if file := writePNG(colours.reduce(pixels, most)); len(file) <= MaxBytes {
				return Picture{file, pixels.Rect.Dx(), pixels.Rect.Dy()}
			}
		}
	}
}

// fit shrinks a size until its longer side is at most side.
func fit(size image.Point, side int) image.Point {
	longer := max(size.X, size.Y)
	if longer <= side {
		return size
	}
	return image.Pt(max(1, size.X*side/longer), max(1, size.Y*side/longer))
}
