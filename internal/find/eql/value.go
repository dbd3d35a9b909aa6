package eql

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// Values sort by type first, in this order. What is no scalar counts as missing.
const (
	rankInteger = iota
	rankBoolean
	rankNull
	rankString
	rankMissing
)

func typeRank(v cbor.Value) int {
	_, isBool := v.Bool()
	_, isText := v.TextBytes()
	switch {
	case v.IsInt():
		return rankInteger
	case isBool:
		return rankBoolean
	case v.IsNull():
		return rankNull
	case isText:
		return rankString
	default:
		return rankMissing
	}
}

// fieldOf returns a scalar field of o, or nil. A value has one encoding, so
// equal values are equal bytes.
func fieldOf(o image.Object, field string) cbor.Value {
	switch field {
	case "id":
		return cbor.AppendText(nil, o.ID.String())
	case "kind":
		return cbor.AppendText(nil, o.Kind)
	}
	v := cbor.Value(o.Meta.CBOR()).Get(strings.TrimPrefix(field, "meta."))
	if typeRank(v) == rankMissing {
		return nil
	}
	return v
}

// foldedField is fieldOf with strings folded.
func foldedField(o image.Object, field string) cbor.Value {
	v := fieldOf(o, field)
	if s, ok := v.Text(); ok {
		return cbor.AppendText(nil, text.Fold(s))
	}
	return v
}

func compareValues(a, b cbor.Value) int {
	switch rank := typeRank(a); {
	case rank != typeRank(b):
		return cmp.Compare(rank, typeRank(b))
	case rank == rankInteger:
		return cbor.CompareInts(a, b)
	case rank == rankString:
		textA, _ := a.TextBytes()
		textB, _ := b.TextBytes()
		return bytes.Compare(textA, textB)
	default:
		return bytes.Compare(a, b) // false encodes before true
	}
}
