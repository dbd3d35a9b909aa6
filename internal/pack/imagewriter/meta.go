package imagewriter

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

// Meta is an object's metadata, encoded as a CBOR map. Nil is the empty map.
type Meta []byte

// A Field is one key of a Meta with its value.
type Field struct {
	key   string
	value cbor.Value
}

// Text returns a field whose value is text. Both strings must be valid UTF-8.
func Text(key, value string) Field { return Field{key, cbor.AppendText(nil, value)} }

// Int returns a field whose value is an integer.
func Int(key string, value int64) Field { return Field{key, cbor.AppendInt(nil, value)} }

// Encoded returns a field whose value is canonical CBOR.
func Encoded(key string, value cbor.Value) Field { return Field{key, value} }

// NewMeta encodes fields, whose keys must be distinct.
func NewMeta(fields ...Field) Meta {
	fields = slices.Clone(fields)
	slices.SortFunc(fields, func(a, b Field) int { return strings.Compare(a.key, b.key) })
	size := cbor.HeadSize(len(fields))
	for _, f := range fields {
		size += cbor.HeadSize(len(f.key)) + len(f.key) + len(f.value)
	}
	meta := cbor.AppendMap(make([]byte, 0, size), len(fields))
	for _, f := range fields {
		meta = append(cbor.AppendText(meta, f.key), f.value...)
	}
	return meta
}
