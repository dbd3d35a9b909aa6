// Package typeset estimates where the words of an office document fall, to find
// those that lie under a shape. A file holds no layout, and not the fonts for one.
package typeset

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
)

// A Column is a run of paragraphs, and the shapes that lie in front of them.
type Column struct {
	// Width is 0 if it is not known.
	Width int64

	lids     []lid
	passed   int64 // the height of the paragraphs that were set under shapes
	isBroken bool
}

type lid struct {
	paint.Box // from the top of the next paragraph
	isMask    bool
}

// These bound the work on one paragraph.
const mostLids, mostBytes = 100, 64 << 10

// Cover takes a shape in front of the text, placed from the column's left edge and the top of the next paragraph.
func (c *Column) Cover(shape paint.Shape, hasText bool) {
	if shape.Hides() && c.Width > 0 && len(c.lids) < mostLids {
		c.lids = append(c.lids, lid{shape.Box, shape.IsMask(hasText)})
	}
}

// IsCovered reports whether any shape may lie on the next paragraph.
func (c *Column) IsCovered() bool { return len(c.lids) > 0 }

// Break ends the reach of the shapes, at something whose height is not known.
func (c *Column) Break() { c.lids, c.isBroken = nil, true }

// Cell returns the column of a table's cell, whose text starts at a place in this one.
func (c *Column) Cell(left, top, width int64) Column {
	cell := Column{Width: width, lids: slices.Clone(c.lids), passed: top}
	for i := range cell.lids {
		cell.lids[i].Box = cell.lids[i].Moved(-left, -top)
	}
	return cell
}

// Passed returns how far down a cell's text reaches, as far as shapes lie on it, and whether that is known.
func (c *Column) Passed() (height int64, isKnown bool) { return c.passed, !c.isBroken }

// Pass goes down by a height.
func (c *Column) Pass(height int64) {
	c.passed += height
	for i := range c.lids {
		l := &c.lids[i]
		l.Box = l.Moved(0, -height)
		if !l.isMask { // errors add up, and the text after a text box must not be lost
			l.Bottom -= height / 10
		}
	}
	c.lids = slices.DeleteFunc(c.lids, func(l lid) bool { return l.Bottom <= 0 })
}

// Height returns that of a paragraph, with the space around it.
func (c *Column) Height(text doc.Text, faces []Face, s Setting) int64 {
	_, height := s.place(wordsOf(text, faces), c.Width, whole)
	return s.Before + height + s.After
}

// Set takes the next paragraph, with a face for each run, and returns it with the words under shapes hidden.
func (c *Column) Set(text doc.Text, faces []Face, s Setting) doc.Text {
	if text.Len() > mostBytes {
		c.Break()
	}
	if !c.IsCovered() {
		return text
	}
	words := wordsOf(text, faces)
	// A mask hides what is under it by any close estimate, and another shape only what is by all.
	estimate := func(scales ...int64) (all [][]paint.Box) {
		for _, scale := range scales {
			boxes, _ := s.place(words, c.Width, scale)
			all = append(all, boxes)
		}
		return all
	}
	near, far := estimate(990, whole, 1010), estimate(950, whole, 1050)
	_, height := s.place(words, c.Width, whole)
	isHidden := make([]bool, len(words))
	for i := range c.lids {
		l := &c.lids[i]
		l.Top, l.Bottom = l.Top-s.Before, l.Bottom-s.Before
		for w := range words {
			isUnder := func(boxes []paint.Box) bool { return l.hidesSome(boxes[w]) }
			sticksOut := func(boxes []paint.Box) bool { return !l.hidesAll(boxes[w]) }
			if l.isMask && slices.ContainsFunc(near, isUnder) || !slices.ContainsFunc(far, sticksOut) {
				isHidden[w] = true
			}
		}
	}
	c.passed += s.Before
	c.Pass(height + s.After)
	return hide(text, words, isHidden)
}

// hidesSome reports a word of which half, or about two letters, lie under the lid.
func (l lid) hidesSome(word paint.Box) bool {
	middle := word.Top + (word.Bottom-word.Top)*11/20
	under := min(l.Right, word.Right) - max(l.Left, word.Left)
	least := min((word.Right-word.Left)/2, (l.Right-l.Left)/2, word.Bottom-word.Top)
	return l.Top <= middle && middle <= l.Bottom && under > least
}

func (l lid) hidesAll(word paint.Box) bool {
	margin := (word.Bottom - word.Top) / 5 // letters do not reach the edges of their line
	return l.Contains(paint.Box{Left: word.Left, Top: word.Top + margin, Right: word.Right, Bottom: word.Bottom - margin})
}

// hide cuts the runs where words start or cease to be hidden.
func hide(text doc.Text, words []word, isHidden []bool) (cut doc.Text) {
	if !slices.Contains(isHidden, true) {
		return text
	}
	offset, w := 0, 0
	for _, run := range text {
		for rest := run.Text; rest != ""; {
			for words[w].end <= offset {
				w++
			}
			length, look := min(words[w].end-offset, len(rest)), run.Look
			if look.Role != doc.Words {
				length = len(rest)
			}
			if isHidden[w] && look.Hidden == nil {
				look.Hidden = doc.Covered
			}
			cut.AddRun(rest[:length], look)
			rest, offset = rest[length:], offset+length
		}
	}
	return cut
}

// Extend returns faces with one more added until each run of a text has one.
func Extend(faces []Face, text doc.Text, face Face) []Face {
	for len(faces) < len(text) {
		faces = append(faces, face)
	}
	return faces
}
