package ocr

import "image"

// ink is the lightest value that counts as part of a rule.
const ink = 0xb0

// eraseRules paints over the long, thin lines of tables and forms. Tesseract
// reads those that stand close to a figure as "|", "}" or a digit of it.
func eraseRules(bitmap *image.Gray) {
	size := bitmap.Rect.Size()
	length := max(100, max(size.X, size.Y)/24) // half an inch of a page, which no stroke of a letter reaches
	eraser{bitmap.Pix, size.X, size.Y, 1, size.X, length}.erase()
	eraser{bitmap.Pix, size.Y, size.X, size.X, 1, length}.erase()
}

// An eraser works on the rules of one direction.
type eraser struct {
	pixels               []byte
	along, across        int // the bitmap's size
	alongStep, crossStep int // between neighbours in pixels
	length               int // the least of a rule
}

func (e eraser) at(position, track int) *byte {
	return &e.pixels[position*e.alongStep+track*e.crossStep]
}

func (e eraser) erase() {
	for track := range e.across {
		start := 0
		for position := range e.along + 1 {
			if position < e.along && *e.at(position, track) <= ink {
				continue
			}
			if position-start >= e.length {
				for ; start < position; start++ {
					e.eraseIfThin(start, track)
				}
			}
			start = position + 1
		}
	}
}

// eraseIfThin spares a filled area, and a letter or a rule that crosses here.
func (e eraser) eraseIfThin(position, track int) {
	thickness := e.length / 20
	before, after := track, track
	for before > 0 && track-before <= thickness && *e.at(position, before) <= ink {
		before--
	}
	for after < e.across-1 && after-track <= thickness && *e.at(position, after) <= ink {
		after++
	}
	if after-before-1 > thickness {
		return
	}
	paper := max(*e.at(position, max(before-1, 0)), *e.at(position, min(after+1, e.across-1)))
	for track := before; track <= after; track++ {
		*e.at(position, track) = max(*e.at(position, track), paper)
	}
}
