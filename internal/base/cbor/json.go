package cbor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"
)

// FromJSON appends to dst the CBOR of one JSON value. It refuses what the subset
// cannot hold, such as fractions and repeated keys. Receipts are JSON but are
// hashed as CBOR, unknown keys included, so this works on text, not on types.
func FromJSON(dst, text []byte) ([]byte, error) {
	t := transcoders.Get().(*transcoder)
	defer transcoders.Put(t)
	*t = transcoder{in: text, out: dst, pairs: t.pairs[:0], scratch: t.scratch}
	t.value(0)
	if t.peek(); t.at < len(t.in) {
		t.fail("text follows the value")
	}
	out := t.out
	t.in, t.out = nil, nil
	if t.err != nil {
		return nil, t.err
	}
	return out, nil
}

var transcoders = sync.Pool{New: func() any { return new(transcoder) }}

type transcoder struct {
	in      []byte
	at      int
	out     []byte
	pairs   []pair // of the objects that are open, innermost last
	scratch []byte
	err     error
}

// A pair is where a key and its value stand in the output.
type pair struct{ start, keyStart, keyEnd, end int }

func (t *transcoder) fail(reason string) {
	if t.err == nil {
		t.err = fmt.Errorf("invalid JSON near byte %d: %s", t.at, reason)
	}
	t.at = len(t.in)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (t *transcoder) peek() byte {
	for ; t.at < len(t.in); t.at++ {
		if c := t.in[t.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (t *transcoder) accept(c byte) bool {
	if t.peek() != c {
		return false
	}
	t.at++
	return true
}

// more reports whether a list that has had count members has another.
func (t *transcoder) more(count int, closer byte) bool {
	if t.accept(closer) {
		return false
	}
	if count > 0 && !t.accept(',') {
		t.fail("expected , or " + string(closer))
	}
	return t.err == nil
}

func (t *transcoder) value(depth int) {
	switch c := t.peek(); {
	case c == '"':
		t.text()
	case (c == '[' || c == '{') && depth == MaxDepth:
		t.fail("nesting is deeper than 128")
	case t.accept('['):
		t.array(depth)
	case t.accept('{'):
		t.object(depth)
	case c == 't':
		t.word("true", simpleTrue)
	case c == 'f':
		t.word("false", simpleFalse)
	case c == 'n':
		t.word("null", simpleNull)
	default:
		t.integer()
	}
}

func (t *transcoder) word(word string, encoded byte) {
	if !bytes.HasPrefix(t.in[t.at:], []byte(word)) {
		t.fail("expected " + word)
		return
	}
	t.at += len(word)
	t.out = append(t.out, encoded)
}

func (t *transcoder) integer() {
	negative := t.accept('-')
	start := t.at
	for t.at < len(t.in) && t.in[t.at]-'0' < 10 {
		t.at++
	}
	digits := t.in[start:t.at]
	n, err := strconv.ParseUint(string(digits), 10, 64)
	switch {
	case err != nil || len(digits) > 1 && digits[0] == '0':
		t.fail("expected a value, and as numbers only 64-bit integers")
	case negative && n > 0:
		t.out = appendHead(t.out, majorNeg, n-1)
	default:
		t.out = appendHead(t.out, majorUint, n)
	}
}

// plain marks the bytes that stand for themselves in a string and are ASCII.
var plain = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// text transcodes the string at t.at and returns its length in bytes.
func (t *transcoder) text() int {
	in, start := t.in, t.at
	end := start + 1
	for end < len(in) && plain[in[end]] {
		end++
	}
	if end < len(in) && in[end] == '"' {
		t.at, t.out = end+1, AppendText(t.out, in[start+1:end])
		return end - start - 1
	}
	for ; end < len(in) && in[end] != '"'; end++ {
		if in[end] == '\\' {
			end++
		}
	}
	var text string
	if end >= len(in) || !utf8.Valid(in[start:end]) || json.Unmarshal(in[start:end+1], &text) != nil {
		t.fail("malformed string")
		return 0
	}
	t.at, t.out = end+1, AppendText(t.out, text)
	return len(text)
}

func (t *transcoder) array(depth int) {
	start, count := len(t.out), 0
	t.out = append(t.out, 0)
	for ; t.more(count, ']'); count++ {
		t.value(depth + 1)
	}
	var head [9]byte
	t.out = slices.Replace(t.out, start, start+1, AppendArray(head[:0], count)...)
}

func (t *transcoder) object(depth int) {
	start, base := len(t.out), len(t.pairs)
	for t.more(len(t.pairs)-base, '}') {
		if t.peek() != '"' {
			t.fail("expected a key")
			return
		}
		p := pair{start: len(t.out)}
		size := t.text()
		p.keyStart, p.keyEnd = len(t.out)-size, len(t.out)
		if !t.accept(':') {
			t.fail("expected :")
		}
		t.value(depth + 1)
		p.end = len(t.out)
		t.pairs = append(t.pairs, p)
	}
	if t.err != nil {
		return
	}
	pairs := t.pairs[base:]
	byKey := func(a, b pair) int { return bytes.Compare(t.out[a.keyStart:a.keyEnd], t.out[b.keyStart:b.keyEnd]) }
	slices.SortFunc(pairs, byKey)
	sorted := AppendMap(t.scratch[:0], len(pairs))
	for i, p := range pairs {
		if i > 0 && byKey(pairs[i-1], p) == 0 {
			t.fail(fmt.Sprintf("the key %q is repeated", t.out[p.keyStart:p.keyEnd]))
		}
		sorted = append(sorted, t.out[p.start:p.end]...)
	}
	t.out, t.pairs, t.scratch = append(t.out[:start], sorted...), t.pairs[:base], sorted
}
