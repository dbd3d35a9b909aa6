// Package text holds Knolo's rules for text, which are JavaScript's, and the
// rule for cutting byte ranges at whole characters.
package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// IsSpace reports whether r is white space to JavaScript. Unlike
// unicode.IsSpace it takes U+FEFF and leaves out U+0085.
func IsSpace(r rune) bool {
	if r < utf8.RuneSelf {
		return r == ' ' || r >= '\t' && r <= '\r'
	}
	switch r {
	case 0x00A0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000, 0xFEFF:
		return true
	}
	return r >= 0x2000 && r <= 0x200A
}

// Squeeze turns each run of white space into one space, and trims the ends.
func Squeeze(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for word := range strings.FieldsFuncSeq(s, IsSpace) {
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return out.String()
}

// Lower applies full Unicode lower-casing, in which İ becomes two characters
// and a final Σ becomes ς.
func Lower(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return cases.Lower(language.Und).String(s)
		}
	}
	return strings.ToLower(s)
}

// Fold lower-cases and squeezes s.
func Fold(s string) string { return Squeeze(Lower(s)) }

// AppendLower appends b in lower case, decoded as browsers decode UTF-8.
func AppendLower(dst, b []byte) []byte {
	start := len(dst)
	dst = append(dst, b...)
	for i, c := range b {
		if c >= utf8.RuneSelf {
			return append(dst[:start], Lower(Decode(b))...)
		}
		if c-'A' < 26 {
			dst[start+i] = c | 0x20
		}
	}
	return dst
}

// Decode puts one U+FFFD for each maximal bad subpart of b, where Go would put
// one for each byte.
func Decode(b []byte) string {
	if utf8.Valid(b) {
		return string(b)
	}
	var out strings.Builder
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		if r == utf8.RuneError && size == 1 {
			// FullRune is false exactly for the beginnings of valid characters.
			for size < len(b) && !utf8.FullRune(b[:size+1]) {
				size++
			}
		}
		out.WriteRune(r)
		b = b[size:]
	}
	return out.String()
}

// Narrow clips a byte range to b, and moves its ends inwards where they split a
// character. Bytes that belong to no character stay, for the caller to refuse.
func Narrow(b []byte, start, end int) (int, int) {
	end = min(end, len(b))
	start = min(start, end)
	_, start = enclosing(b, start)
	end, _ = enclosing(b, end)
	return min(start, end), end
}

// enclosing returns the bounds of the character that offset at would split, or
// at itself twice.
func enclosing(b []byte, at int) (start, end int) {
	for lead := at - 1; lead >= 0 && lead > at-utf8.UTFMax; lead-- {
		if _, size := utf8.DecodeRune(b[lead:]); lead+size > at {
			return lead, lead + size
		}
	}
	return at, at
}

// Clip shortens s to at most limit bytes and an ellipsis, for quoting a caller's
// words in a message.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}
