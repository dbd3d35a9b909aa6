package cbor

import (
	"bytes"
	"cmp"
	"iter"
	"math"
)

// A Value is the encoding of one item that a Reader has checked, or that this
// package wrote. It is decoded on demand, and nothing is copied. The nil Value
// stands for an absent item, and is of no type.
type Value []byte

// split returns the head's parts, and what follows the head.
func (v Value) split() (major byte, n uint64, rest []byte) {
	if len(v) == 0 {
		return majorSimple, 0, nil
	}
	major, n = v[0]&majorMask, uint64(v[0]&^majorMask)
	if n < 24 {
		return major, n, v[1:]
	}
	end := 1 + 1<<(n-24)
	return major, bigEndian(v[1:end]), v[end:]
}

func (v Value) is(major byte) bool { return len(v) > 0 && v[0]&majorMask == major }

// IsMap reports whether v is a map.
func (v Value) IsMap() bool { return v.is(majorMap) }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.is(majorArray) }

// IsInt reports whether v is an integer of any size.
func (v Value) IsInt() bool { return v.is(majorUint) || v.is(majorNeg) }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return len(v) > 0 && v[0] == simpleNull }

// Bool returns v if it is a boolean.
func (v Value) Bool() (value, ok bool) {
	value = len(v) > 0 && v[0] == simpleTrue
	return value, value || len(v) > 0 && v[0] == simpleFalse
}

// Uint returns v if it is an integer that is not negative.
func (v Value) Uint() (uint64, bool) {
	if major, n, _ := v.split(); major == majorUint {
		return n, true
	}
	return 0, false
}

// Int returns v if it is an integer that fits 64 signed bits.
func (v Value) Int() (int64, bool) {
	major, n, _ := v.split()
	switch {
	case major > majorNeg || n > math.MaxInt64:
		return 0, false
	case major == majorNeg:
		return ^int64(n), true
	default:
		return int64(n), true
	}
}

// CompareInts orders two integers of any size.
func CompareInts(a, b Value) int {
	if a.is(majorUint) && b.is(majorUint) {
		return bytes.Compare(a, b)
	}
	// Negative integers encode after the others, and the lowest last.
	return cmp.Compare(0, bytes.Compare(a, b))
}

// Text returns v if it is text.
func (v Value) Text() (string, bool) {
	text, ok := v.TextBytes()
	return string(text), ok
}

// TextBytes is Text without the copy.
func (v Value) TextBytes() ([]byte, bool) { return v.content(majorText) }

// Bytes returns v if it is a byte string.
func (v Value) Bytes() ([]byte, bool) { return v.content(majorBytes) }

func (v Value) content(want byte) ([]byte, bool) {
	if major, _, rest := v.split(); major == want {
		return rest[:len(rest):len(rest)], true
	}
	return nil, false
}

// Len returns the number of items of an array or pairs of a map, else 0.
func (v Value) Len() int {
	if major, n, _ := v.split(); major == majorArray || major == majorMap {
		return int(n)
	}
	return 0
}

// Items yields the items of an array, and nothing for another type.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		major, _, rest := v.split()
		for major == majorArray && len(rest) > 0 {
			var item Value
			if item, rest = cut(rest); !yield(item) {
				return
			}
		}
	}
}

// Pairs yields the keys and values of a map in order, and nothing for another type.
func (v Value) Pairs() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		major, _, rest := v.split()
		for major == majorMap && len(rest) > 0 {
			_, n, afterHead := Value(rest).split()
			var value Value
			if value, rest = cut(afterHead[n:]); !yield(afterHead[:n], value) {
				return
			}
		}
	}
}

// Get returns a map's value for key, or nil.
func (v Value) Get(key string) Value {
	for k, value := range v.Pairs() {
		if string(k) == key {
			return value
		}
	}
	return nil
}

// cut splits the first item off a run of items.
func cut(items []byte) (first Value, rest []byte) {
	rest = items
	for pending := uint64(1); pending > 0; pending-- {
		major, n, after := Value(rest).split()
		rest = after
		switch major {
		case majorBytes, majorText:
			rest = rest[n:]
		case majorArray:
			pending += n
		case majorMap:
			pending += 2 * n
		}
	}
	size := len(items) - len(rest)
	return items[:size:size], rest
}
