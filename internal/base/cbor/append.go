// Package cbor reads and writes the CBOR subset of Knolo's formats.
//
// The subset has null, booleans, integers from -2^64 to 2^64-1, byte strings,
// UTF-8 text, arrays, and maps with distinct text keys. Heads are as short as
// they can be, and keys ascend by their UTF-8 content, which is not the order
// of RFC 8949. So a value has exactly one encoding, and its digest can be taken
// over the stored bytes.
package cbor

import (
	"encoding/binary"
	"math"
)

// The major types, in their place in a head's first byte.
const (
	majorUint   = 0 << 5
	majorNeg    = 1 << 5
	majorBytes  = 2 << 5
	majorText   = 3 << 5
	majorArray  = 4 << 5
	majorMap    = 5 << 5
	majorSimple = 7 << 5
	majorMask   = 7 << 5

	simpleFalse = majorSimple | 20
	simpleTrue  = majorSimple | 21
	simpleNull  = majorSimple | 22
)

// MaxDepth is how deeply arrays and maps may nest.
const MaxDepth = 128

func appendHead(dst []byte, major byte, n uint64) []byte {
	switch {
	case n < 24:
		return append(dst, major|byte(n))
	case n <= math.MaxUint8:
		return append(dst, major|24, byte(n))
	case n <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(dst, major|25), uint16(n))
	case n <= math.MaxUint32:
		return binary.BigEndian.AppendUint32(append(dst, major|26), uint32(n))
	default:
		return binary.BigEndian.AppendUint64(append(dst, major|27), n)
	}
}

// HeadSize returns the size of the head of a string, array or map of length n.
func HeadSize(n int) int {
	var head [9]byte
	return len(appendHead(head[:0], majorUint, uint64(n)))
}

// AppendUint appends an unsigned integer.
func AppendUint(dst []byte, n uint64) []byte { return appendHead(dst, majorUint, n) }

// AppendInt appends an integer.
func AppendInt(dst []byte, n int64) []byte {
	if n < 0 {
		return appendHead(dst, majorNeg, uint64(^n))
	}
	return appendHead(dst, majorUint, uint64(n))
}

// AppendText appends text, which must be valid UTF-8.
func AppendText[T string | []byte](dst []byte, text T) []byte {
	return append(AppendTextHead(dst, len(text)), text...)
}

// AppendTextHead appends the head of a text of n bytes.
func AppendTextHead(dst []byte, n int) []byte { return appendHead(dst, majorText, uint64(n)) }

// AppendBytes appends a byte string.
func AppendBytes(dst, data []byte) []byte { return append(AppendBytesHead(dst, len(data)), data...) }

// AppendBytesHead appends the head of a byte string of n bytes.
func AppendBytesHead(dst []byte, n int) []byte { return appendHead(dst, majorBytes, uint64(n)) }

// AppendArray appends the head of an array of n items.
func AppendArray(dst []byte, n int) []byte { return appendHead(dst, majorArray, uint64(n)) }

// AppendMap appends the head of a map of n pairs. The caller appends the pairs,
// with their keys ascending.
func AppendMap(dst []byte, n int) []byte { return appendHead(dst, majorMap, uint64(n)) }

// AppendTrue appends the value true.
func AppendTrue(dst []byte) []byte { return append(dst, simpleTrue) }
