package analysis

import (
	"bytes"
	"sort"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// A normalizer puts text in NFKC and remembers the way back, because excerpts
// and highlights are ranges of the bytes as stored.
type normalizer struct {
	buf   []byte
	edits []edit // ascending
}

// An edit says that the stored bytes [rawStart, rawEnd) became [start, end).
type edit struct{ start, end, rawStart, rawEnd int }

// normalize returns raw in NFKC. The result is valid until the next call.
func (n *normalizer) normalize(raw []byte) []byte {
	n.edits = n.edits[:0]
	if text.IsASCII(raw) || norm.NFKC.QuickSpan(raw) == len(raw) {
		return raw
	}
	n.buf = n.buf[:0]
	for at := 0; at < len(raw); {
		settled := norm.NFKC.QuickSpan(raw[at:])
		n.buf = append(n.buf, raw[at:at+settled]...)
		if at += settled; at == len(raw) {
			break
		}
		segment := raw[at : at+max(1, norm.NFKC.NextBoundary(raw[at:], true))]
		start := len(n.buf)
		if startsExponent(raw, at) {
			n.buf = append(n.buf, '^')
		}
		n.buf = append(n.buf, normalizeSegment(segment)...)
		if !bytes.Equal(n.buf[start:], segment) {
			n.edits = append(n.edits, edit{start, len(n.buf), at, at + len(segment)})
		}
		at += len(segment)
	}
	return n.buf
}

// Normalize returns text in NFKC, but that 10³ becomes 10^3 and not 103.
func Normalize(text string) string { return string(new(normalizer).normalize([]byte(text))) }

// normalizeSegment looks up the wide forms of ASCII, which punctuate all Chinese
// and Japanese, because the general way allocates.
func normalizeSegment(segment []byte) []byte {
	first := norm.NFKC.Properties(segment)
	if plain := first.Decomposition(); first.Size() == len(segment) && plain != nil && text.IsASCII(plain) {
		return plain
	}
	return norm.NFKC.Bytes(segment)
}

// source returns the smallest stored range that produced [start, end).
func (n *normalizer) source(start, end int) (rawStart, rawEnd int) {
	if len(n.edits) == 0 {
		return start, end
	}
	rawStart, _ = n.origin(start)
	_, rawEnd = n.origin(end - 1)
	return rawStart, rawEnd
}

// origin returns the stored range that produced the byte at i.
func (n *normalizer) origin(i int) (rawStart, rawEnd int) {
	after := sort.Search(len(n.edits), func(k int) bool { return n.edits[k].start > i })
	if after > 0 {
		e := n.edits[after-1]
		if i < e.end {
			return e.rawStart, e.rawEnd
		}
		i += e.rawEnd - e.end
	}
	return i, i + 1
}
