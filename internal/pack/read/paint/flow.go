package paint

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A Floating tells whether a drawing floats free of the lines of text.
type Floating uint8

// The ways of floating.
const (
	Inline Floating = iota
	Backdrop
	Wrapped // the text, and the pictures in it, flow around it
	InFront
)

const (
	// pageBlocks is about the most paragraphs on a page, and nearBlocks how far from
	// a picture the anchor of a shape on it may be.
	pageBlocks, nearBlocks = 60, 10
	mostHeldNodes          = 200_000
)

// A Flow holds back the blocks of a text document by about a page. Only a layout
// could say where a floating drawing lies, but it is near its anchor, which may
// come after the text that it is under.
type Flow struct {
	// Classify tells how an element floats.
	Classify func(*xmltree.Node) Floating
	// Read is given each block in turn.
	Read func(*xmltree.Node)

	held      []heldBlock
	heldNodes int
	position  int                // of the block that is being read
	anchors   [InFront + 1][]int // the positions of the floating drawings, ascending
}

type heldBlock struct {
	*xmltree.Node
	size int
}

// Add takes the next block.
func (f *Flow) Add(n *xmltree.Node) {
	size := f.survey(n, f.position+len(f.held))
	f.held, f.heldNodes = append(f.held, heldBlock{n, size}), f.heldNodes+size
	for len(f.held) > pageBlocks || len(f.held) > 1 && f.heldNodes > mostHeldNodes {
		f.readNext()
	}
}

// End reads the blocks that are still held.
func (f *Flow) End() {
	for len(f.held) > 0 {
		f.readNext()
	}
}

func (f *Flow) readNext() {
	next := f.held[0]
	f.held[0] = heldBlock{}
	f.held, f.heldNodes = f.held[1:], f.heldNodes-next.size
	f.Read(next.Node)
	f.position++
}

func (f *Flow) survey(n *xmltree.Node, position int) (size int) {
	if how := f.Classify(n); how != Inline {
		f.anchors[how] = append(f.anchors[how], position)
	}
	for _, c := range n.Nodes() {
		if c.Name != "Fallback" { // a copy for old programs
			size += f.survey(c, position)
		}
	}
	return size + 1
}

func (f *Flow) within(blocks int, how Floating) int {
	first, _ := slices.BinarySearch(f.anchors[how], f.position-blocks)
	end, _ := slices.BinarySearch(f.anchors[how], f.position+blocks+1)
	return end - first
}

// Page returns what is under the present block, on a page of a colour.
func (f *Flow) Page(colour Paint) Paint {
	if f.within(pageBlocks, Backdrop) > 0 {
		return Doubtful
	}
	return colour
}

// HasShapesNear reports whether a drawing floats in front of the text near the present block.
func (f *Flow) HasShapesNear() bool { return f.within(1, InFront) > 0 }

// MayBeDrawnOver reports whether another drawing floats near a picture of the present block.
func (f *Flow) MayBeDrawnOver(own Floating) bool {
	switch own {
	case Inline:
		return f.within(nearBlocks, InFront) > 0
	case Backdrop:
		return true // by the text itself
	}
	return f.within(nearBlocks, InFront)+f.within(nearBlocks, Wrapped) > 1
}
