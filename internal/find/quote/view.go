package quote

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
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

// withEdits applies those down to a depth that fall in a view of the source as it is.
func (v view) withEdits(edits []edit, deepest depth) (out view) {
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
		if start, end := max(e.start-from, at), e.end-from; start < end && e.depth <= deepest {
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
// a digit, and outside a quotation, inches stay apart from feet.
func (v view) withPlainTypography() (out view) {
	quoting := false
	for at := 0; at < len(v.text); {
		r, size := utf8.DecodeRune(v.text[at:])
		seen := v.text[at : at+size]
		before, _ := utf8.DecodeLastRune(v.text[:at])
		switch double := strings.ContainsRune(`"“”„‟″«»`, r); {
		case double && !quoting && unicode.IsDigit(before):
			seen = []byte(`"`)
		case double:
			seen, quoting = []byte("'"), at == 0 || unicode.IsSpace(before) || strings.ContainsRune("([=:", before)
		case strings.ContainsRune(`‘’‚‛′ʼ‹›´`, r):
			seen = []byte("'")
		case r == '…':
			seen = []byte("...")
		case r == '-':
			// Two or three stand for a dash between words or between spaces, but not in --flag.
			run := len(v.text[at:]) - len(bytes.TrimLeft(v.text[at:min(len(v.text), at+4)], "-")) - max(0, len(v.text)-at-4)
			after, _ := utf8.DecodeRune(v.text[at+run:])
			if run <= 3 && (unicode.IsSpace(before) && unicode.IsSpace(after) || endsWord(before) && !unicode.IsSpace(after)) {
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

func endsWord(r rune) bool { return isWordPart(r) || strings.ContainsRune(`)]"'”’.!?%`, r) }

// composed is the view in Unicode's form NFC.
func (v view) composed() (out view) {
	if norm.NFC.IsNormal(v.text) {
		return v
	}
	for at := 0; at < len(v.text); {
		end := at + norm.NFC.NextBoundary(v.text[at:], true)
		out.put(v, at, end, norm.NFC.Bytes(v.text[at:end]))
		at = end
	}
	return out
}

// No valid text has these bytes, which stand around each number. So a quote
// matches whole numbers or none, and "2. 5" is not "2.5" once its space is gone.
const numberStart, numberEnd = "\xfe", "\xff"

// compared is the view without the white space that does not count, and with its numbers marked.
func (v view) compared(plainTypography bool) (out view) {
	if v = v.composed(); plainTypography {
		v = v.withPlainTypography()
	}
	ahead := numbers(v.text)
	for at, kept := range significant(v.text) {
		end, isGap := at+len(kept), kept[0] == ' '
		if len(ahead) > 0 && ahead[0][0] == at && !isGap {
			out.put(v, at, end, []byte(numberStart))
		}
		out.put(v, at, end, kept)
		if len(ahead) > 0 && ahead[0][1] == end && !isGap {
			out.put(v, at, end, []byte(numberEnd))
			ahead = ahead[1:]
		}
	}
	return out
}

// inWord reports whether an offset of a compared view lies within a word.
func (v view) inWord(at int) bool {
	before, _ := utf8.DecodeLastRune(bytes.TrimSuffix(v.text[:at], []byte(numberEnd)))
	after, _ := utf8.DecodeRune(bytes.TrimPrefix(v.text[at:], []byte(numberStart)))
	return spaced(before) && spaced(after)
}
