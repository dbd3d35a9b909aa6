package quote

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A view is a text in the form that it is compared in. It knows where in the
// source each of its bytes came from.
type view struct {
	text   []byte
	origin [][2]int32
}

func viewOf(source []byte, from int) view {
	v := view{source[from:], make([][2]int32, len(source)-from)}
	for i := range v.origin {
		v.origin[i] = [2]int32{int32(from + i), int32(from + i + 1)}
	}
	return v
}

// put adds seen in the place of in.text[start:end].
func (v *view) put(in view, start, end int, seen []byte) {
	v.text = append(v.text, seen...)
	for range seen {
		v.origin = append(v.origin, [2]int32{in.origin[start][0], in.origin[end-1][1]})
	}
}

// withEdits applies those that fall in a view of the source as it is.
func (v view) withEdits(edits []edit) (out view) {
	if len(v.text) == 0 {
		return v
	}
	at, from := 0, int(v.origin[0][0])
	copyTo := func(end int) {
		if at > 0 && at < end && isDigit(v.text[at]) && len(out.text) > 0 && isDigit(out.text[len(out.text)-1]) {
			out.put(v, at-1, at, []byte{0}) // 10<sup>2</sup> is not 102
		}
		out.text, out.origin = append(out.text, v.text[at:end]...), append(out.origin, v.origin[at:end]...)
	}
	for _, e := range edits {
		if start, end := max(e.start-from, at), e.end-from; start < end {
			copyTo(start)
			out.put(v, start, end, []byte(e.seen))
			at = end
		}
	}
	copyTo(len(v.text))
	return out
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// withPlainTypography writes every quote mark, dash and ellipsis one way. After
// a digit, feet stay apart from inches.
func (v view) withPlainTypography() (out view) {
	for at := 0; at < len(v.text); {
		r, size := utf8.DecodeRune(v.text[at:])
		seen := v.text[at : at+size]
		switch {
		case strings.ContainsRune(`"“”„‟″«»`, r) && at > 0 && isDigit(v.text[at-1]):
			seen = []byte(`"`)
		case strings.ContainsRune(`"“”„‟″«»‘’‚‛′ʼ‹›´`, r):
			seen = []byte("'")
		case r == '…':
			seen = []byte("...")
		case r == '-':
			// Two or three stand for a dash between words or between spaces, but not in --flag.
			run := len(v.text[at:]) - len(bytes.TrimLeft(v.text[at:min(len(v.text), at+4)], "-")) - max(0, len(v.text)-at-4)
			before, _ := utf8.DecodeLastRune(v.text[:at])
			after, _ := utf8.DecodeRune(v.text[at+run:])
			if run <= 3 && before != '-' && unicode.IsSpace(before) == unicode.IsSpace(after) {
				size = run
			}
		case strings.ContainsRune("‐‑‒–—―−", r):
			seen = []byte("-")
		}
		out.put(v, at, at+size, seen)
		at += size
	}
	return out
}

// squeezed is the view without the white space that does not count.
func (v view) squeezed() (out view) {
	for at, kept := range significant(v.text) {
		out.put(v, at, at+len(kept), kept)
	}
	return out
}
