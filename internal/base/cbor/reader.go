package cbor

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// A Reader walks untrusted CBOR and refuses all that is outside the subset. Its
// first error sticks: later reads return zero values, and Err reports it.
type Reader struct {
	data []byte
	at   int
	err  error
}

// NewReader returns a Reader at the start of data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Parse checks that data is exactly one item.
func Parse(data []byte) (Value, error) {
	r := Reader{data: data}
	v := r.Value()
	return v, r.End()
}

// Offset returns how many bytes have been read.
func (r *Reader) Offset() int { return r.at }

// Err returns the first error met.
func (r *Reader) Err() error { return r.err }

// End returns the first error met, counting unread bytes as one.
func (r *Reader) End() error {
	if r.at < len(r.data) {
		r.fail("bytes follow the value")
	}
	return r.err
}

func (r *Reader) fail(reason string) {
	if r.err == nil {
		r.err = fmt.Errorf("invalid CBOR near byte %d: %s", r.at, reason)
	}
	r.at = len(r.data)
}

// Array reads the head of an array and returns its length.
func (r *Reader) Array() int { return r.expect(majorArray, "expected an array") }

// Map reads the head of a map and returns its number of pairs.
func (r *Reader) Map() int { return r.expect(majorMap, "expected a map") }

// Key reads a map's next key, which must sort after previous. For the first
// key, previous is nil.
func (r *Reader) Key(previous []byte) []byte {
	key := r.text(r.expect(majorText, "a map key is not text"))
	if previous != nil && bytes.Compare(previous, key) >= 0 {
		r.fail("map keys repeat or are out of order")
	}
	return key
}

// Accept passes over item if that is what comes next. It is a short cut for
// callers that know what to expect, and item must be a whole, valid encoding.
func (r *Reader) Accept(item Value) bool {
	if !bytes.HasPrefix(r.data[r.at:], item) {
		return false
	}
	r.at += len(item)
	return true
}

// Value reads and checks one whole item.
func (r *Reader) Value() Value {
	start := r.at
	r.skip(0)
	if r.err != nil {
		return nil
	}
	return Value(r.data[start:r.at:r.at])
}

func (r *Reader) skip(depth int) {
	major, n := r.head()
	switch major {
	case majorBytes:
		r.at += int(n)
	case majorText:
		r.text(int(n))
	case majorArray, majorMap:
		if depth == MaxDepth {
			r.fail("nesting is deeper than 128")
		}
		var key []byte
		for ; n > 0 && r.err == nil; n-- {
			if major == majorMap {
				key = r.Key(key)
			}
			r.skip(depth + 1)
		}
	}
}

func (r *Reader) expect(want byte, reason string) int {
	major, n := r.head()
	if major != want {
		r.fail(reason)
		return 0
	}
	return int(n)
}

func (r *Reader) text(n int) []byte {
	content := r.data[r.at : r.at+n]
	r.at += n
	// The first test is the quicker on the short texts that fill an image.
	if !text.IsASCII(content) && !utf8.Valid(content) {
		r.fail("text is not UTF-8")
	}
	return content
}

// shortest is the least argument that needs 1, 2, 4 and 8 bytes.
var shortest = [4]uint64{24, 1 << 8, 1 << 16, 1 << 32}

// head reads a head. A length that it returns never exceeds the unread bytes,
// so no count can make a caller loop or allocate beyond the input's size.
func (r *Reader) head() (major byte, n uint64) {
	if r.at >= len(r.data) {
		return r.refuse("the data ends early")
	}
	first := r.data[r.at]
	r.at++
	major, n = first&majorMask, uint64(first&^majorMask)
	switch {
	case n == 24 && major <= majorMap && r.at < len(r.data) && r.data[r.at] >= 24:
		// The head of every digest.
		n = uint64(r.data[r.at])
		r.at++
	case major > majorMap:
		if first < simpleFalse || first > simpleNull {
			return r.refuse("floats, tags and undefined are not allowed")
		}
		return major, n
	case n > 27:
		return r.refuse("indefinite lengths are not allowed")
	case n >= 24:
		size, least := 1<<(n-24), shortest[n-24]
		if size > len(r.data)-r.at {
			return r.refuse("the data ends early")
		}
		n = bigEndian(r.data[r.at : r.at+size])
		r.at += size
		if n < least {
			return r.refuse("a head is longer than it needs to be")
		}
	}
	if major >= majorBytes && n > uint64(len(r.data)-r.at) {
		return r.refuse("a length runs past the end of the data")
	}
	return major, n
}

func (r *Reader) refuse(reason string) (major byte, n uint64) {
	r.fail(reason)
	return majorSimple, 0
}

func bigEndian(b []byte) (n uint64) {
	for _, c := range b {
		n = n<<8 | uint64(c)
	}
	return n
}
