package document

import (
	"slices"
	"sort"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

// CellsKey is the key of a chunk's metadata that holds its [Cells].
const CellsKey = "cells"

// Cells says of a table, or of its rows that start in one chunk, what the
// Markdown cannot. Lines count from 0 in the chunk, and columns from 0 in the row.
//
// It is stored as [line, lines, noHeader, decimal, repeats, stored], where
// noHeader is 0 or 1, repeats is [line, column, ...] and stored is
// [line, column, value, ...]. A chunk has a list of these, one for each table.
type Cells struct {
	// Line and Lines are the table's first line here and their number, with the one under the header.
	Line, Lines int
	// NoHeader says that the row which Markdown takes for the header is data.
	NoHeader bool
	// Decimal is "." or "," if the file's format settles the decimal mark.
	Decimal string
	// Repeats are the cells that only repeat a merged one above, in reading order.
	Repeats []CellAt
	// Stored are the values of the cells whose format rounds them, in reading order.
	Stored []StoredValue
}

// A CellAt is the place of a cell.
type CellAt struct{ Line, Column int }

// A StoredValue is a cell's number in full, as in -1200.505 or 1E-12.
type StoredValue struct {
	CellAt
	Value string
}

// IsEmpty reports whether c says nothing that the text does not.
func (c Cells) IsEmpty() bool {
	return !c.NoHeader && c.Decimal == "" && len(c.Repeats)+len(c.Stored) == 0
}

// Between returns what c says of the lines from first up to end, with origin as line 0.
func (c Cells) Between(first, end, origin int) Cells {
	first, end = max(first, c.Line), min(end, c.Line+c.Lines)
	if first >= end {
		return Cells{}
	}
	part := Cells{Line: first - origin, Lines: end - first, NoHeader: c.NoHeader, Decimal: c.Decimal}
	for i := sort.Search(len(c.Repeats), func(i int) bool { return c.Repeats[i].Line >= first }); i < len(c.Repeats) && c.Repeats[i].Line < end; i++ {
		part.Repeats = append(part.Repeats, CellAt{c.Repeats[i].Line - origin, c.Repeats[i].Column})
	}
	for i := sort.Search(len(c.Stored), func(i int) bool { return c.Stored[i].Line >= first }); i < len(c.Stored) && c.Stored[i].Line < end; i++ {
		part.Stored = append(part.Stored, StoredValue{CellAt{c.Stored[i].Line - origin, c.Stored[i].Column}, c.Stored[i].Value})
	}
	return part
}

const cellsFields = 6

// EncodeCells returns the value of [CellsKey].
func EncodeCells(tables []Cells) cbor.Value {
	pair := func(dst []byte, a, b int) []byte { return cbor.AppendInt(cbor.AppendInt(dst, int64(a)), int64(b)) }
	out := cbor.AppendArray(nil, len(tables))
	for _, c := range tables {
		var noHeader int64
		if c.NoHeader {
			noHeader = 1
		}
		out = pair(cbor.AppendArray(out, cellsFields), c.Line, c.Lines)
		out = cbor.AppendText(cbor.AppendInt(out, noHeader), c.Decimal)
		out = cbor.AppendArray(out, 2*len(c.Repeats))
		for _, at := range c.Repeats {
			out = pair(out, at.Line, at.Column)
		}
		out = cbor.AppendArray(out, 3*len(c.Stored))
		for _, stored := range c.Stored {
			out = cbor.AppendText(pair(out, stored.Line, stored.Column), stored.Value)
		}
	}
	return out
}

// CellsOf returns what a chunk's metadata says of its tables. Another writer
// may have made it, so a caller must check each place against the text.
func CellsOf(o image.Object) (tables []Cells) {
	for table := range cbor.Value(o.Meta.CBOR()).Get(CellsKey).Items() {
		fields := slices.Collect(table.Items())
		if len(fields) < cellsFields {
			continue
		}
		c := Cells{Line: cardInt(fields[0]), Lines: cardInt(fields[1]), NoHeader: cardInt(fields[2]) == 1, Decimal: cardText(fields[3])}
		for rest := slices.Collect(fields[4].Items()); len(rest) >= 2; rest = rest[2:] {
			c.Repeats = append(c.Repeats, CellAt{cardInt(rest[0]), cardInt(rest[1])})
		}
		for rest := slices.Collect(fields[5].Items()); len(rest) >= 3; rest = rest[3:] {
			c.Stored = append(c.Stored, StoredValue{CellAt{cardInt(rest[0]), cardInt(rest[1])}, cardText(rest[2])})
		}
		tables = append(tables, c)
	}
	return tables
}
