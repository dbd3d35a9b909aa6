package ocr

import "image"

// ink is the lightest value that counts as part of a rule.
const ink = 0xb0

// eraseRules paints over the long, thin lines of tables and forms. Tesseract
// reads those that stand close to a figure as "|", "}" or a digit of it.
func eraseRules(bitmap *image.Gray) {
	size := bitmap.Rect.Size()
	length := max(200, max(size.X, size.Y)/10) // over an inch of a page, and so more than the bar over a Hindi word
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

func (e eraser) isInk(position, track int) bool {
	return 0 <= track && track < e.across && *e.at(position, track) <= ink
}

func (e eraser) erase() {
	var path []int
	// Going along in the outer loop meets each rule at its start, whichever way it slopes.
	followedTo := make([]int, e.across)
	for position := range e.along {
		for track := range e.across {
			if position < followedTo[track] || !e.isInk(position, track) {
				continue
			}
			path = e.follow(path[:0], position, track, followedTo)
			for i, on := range path {
				if on == track {
					followedTo[track] = position + i + 1
				}
				if len(path) >= e.length {
					e.eraseIfThin(position+i, on)
				}
			}
		}
	}
}

// follow appends the track of each pixel of a line. On a skewed page it steps
// to the next track now and then, but only after it has run straight.
func (e eraser) follow(path []int, position, track int, followedTo []int) []int {
	const leastStraight = 12
	for straight := leastStraight - 1; position < e.along; position++ {
		switch mayStep := straight >= leastStraight; {
		case e.isInk(position, track):
			straight++
		case mayStep && e.isInk(position, track+1):
			track, straight = track+1, 0
		case mayStep && e.isInk(position, track-1):
			track, straight = track-1, 0
		default:
			return path
		}
		if position < followedTo[track] { // it joins a line that was followed already
			return path
		}
		path = append(path, track)
	}
	return path
}

// eraseIfThin spares a filled area, and a letter or a rule that crosses here.
func (e eraser) eraseIfThin(position, track int) {
	thickness := e.length / 40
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
