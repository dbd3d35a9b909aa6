package worksheet

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// A packedRow holds a row's cells in a fifth of the room that they take as
// values. To parse a sheet makes much garbage, so the heap then grows to twice
// what is held; the cells are unpacked only once that is over.
type packedRow struct {
	index, count, hiddenBelow int
	fields                    []byte // five numbers for each cell
	text                      string // of each cell, and then its stored value
}

// A packer packs the cells of one row after another.
type packer struct {
	fields, text []byte
	count        int
}

func (p *packer) add(c doc.Cell) {
	textAndWeight := len(c.Text) << 1
	if c.Bold {
		textAndWeight |= 1
	}
	for _, field := range [...]int{c.Column, int(c.Right), int(c.Down), textAndWeight, len(c.Stored)} {
		p.fields = binary.AppendUvarint(p.fields, uint64(field))
	}
	p.text, p.count = append(append(p.text, c.Text...), c.Stored...), p.count+1
	doc.EnforceOutput(len(p.text))
}

func (p *packer) endRow(index int) packedRow {
	r := packedRow{index: index, count: p.count, fields: bytes.Clone(p.fields), text: string(p.text)}
	p.fields, p.text, p.count = p.fields[:0], p.text[:0], 0
	return r
}

func (r packedRow) unpack() doc.Row {
	number := func() int {
		value, size := binary.Uvarint(r.fields)
		r.fields = r.fields[size:]
		return int(value)
	}
	cells := make([]doc.Cell, r.count)
	for i := range cells {
		c := &cells[i]
		c.Column, c.Right, c.Down = number(), int32(number()), int32(number())
		textAndWeight, stored := number(), number()
		text := textAndWeight >> 1
		c.Bold, c.Text, c.Stored, r.text = textAndWeight&1 != 0, r.text[:text], r.text[text:text+stored], r.text[text+stored:]
	}
	return doc.Row{Index: r.index, Cells: cells, HiddenBelow: r.hiddenBelow}
}

// unpack makes the grid of the rows so far.
func (s *Sheet) unpack() {
	s.grid = slices.Grow(s.grid, len(s.rows))
	for _, r := range s.rows {
		s.grid.Add(r.unpack())
	}
	s.rows = nil
}

// release frees the cells of a large sheet at once. The collector would first
// let the heap grow by as much again.
func (s *Sheet) release() {
	const manyCells = 1_000_000
	s.grid = nil
	if s.cells > manyCells {
		runtime.GC()
	}
}
