package search

import (
	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/markup"
)

// fields are the texts that a chunk is found by.
type fields [4][]byte

const (
	bodyField = iota
	headingField
	pathField
	columnsField // the header row, for a chunk from the middle of a table
)

// A viewer gives chunks as the ranker reads them. It serves one goroutine.
type viewer struct {
	ranges []markup.Range
	copies fields
}

// view returns a chunk's fields, valid until the next call, and its path. What
// is not text is overwritten with spaces, so offsets stay those of the chunk.
func (v *viewer) view(o image.Object) (f fields, path string) {
	source := document.Describe(o)
	f = fields{bodyField: o.Bytes, headingField: []byte(source.Heading), pathField: []byte(source.Path)}
	columns, _ := o.Meta.Text("columns")
	f[columnsField] = []byte(columns)
	marked := markup.In(source.Path, document.DialectOf(o))
	f[bodyField] = v.hide(bodyField, o.Bytes, document.HeaderBytes(o.Bytes), marked, source.Within)
	for _, field := range [...]int{headingField, columnsField} {
		f[field] = v.hide(field, f[field], 0, marked, "")
	}
	return f, source.Path
}

// hide returns text without its header and, if it is marked, its markup.
func (v *viewer) hide(field int, text []byte, header int, marked bool, within string) []byte {
	v.ranges = v.ranges[:0]
	if marked && len(text) > header {
		v.ranges = markup.Append(v.ranges, text[header:], within)
	}
	if header == 0 && len(v.ranges) == 0 {
		return text
	}
	v.copies[field] = append(v.copies[field][:0], text...)
	seen := v.copies[field]
	blank(seen[:header])
	for _, r := range v.ranges {
		blank(seen[header+r.Start : header+r.End])
	}
	return seen
}

func blank(text []byte) {
	for i := range text {
		text[i] = ' '
	}
}
