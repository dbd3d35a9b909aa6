// Package quote finds a quotation in a text, or the passage that comes closest.
package quote

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// A Match is where a quote stands.
type Match struct {
	Start, End int
	// MidWord says that the quote starts or ends inside a word, as "legal" does in "illegal".
	MidWord bool
}

// within reports whether the characters on both sides of an offset are of one class.
func within(text []byte, at int, class func(rune) bool) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	return class(before) && class(after)
}

func squeezed(source []byte) []byte {
	out := make([]byte, 0, len(source))
	for _, kept := range significant(source) {
		out = append(out, kept...)
	}
	return out
}

// significant yields each character that is not white space, with its offset,
// and one space wherever white space parts two words.
func significant(source []byte) iter.Seq2[int, []byte] {
	space := []byte{' '}
	return func(yield func(int, []byte) bool) {
		inWord, gap := false, false
		for next := 0; next < len(source); {
			r, width := utf8.DecodeRune(source[next:])
			offset := next
			if next += width; text.IsSpace(r) {
				gap = true
				continue
			}
			if gap && inWord && spaced(r) && !yield(offset, space) || !yield(offset, source[offset:next]) {
				return
			}
			inWord, gap = spaced(r), false
		}
	}
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// spaced reports whether r is part of a word in a script that puts spaces between words.
func spaced(r rune) bool {
	return isWordPart(r) && (r < 0x0E00 || !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// A word is a run of letters, or one character of a script without spaces.
type word struct {
	start, end int
	folded     string
}

func words(source []byte) iter.Seq[word] {
	return func(yield func(word) bool) {
		for at := 0; at < len(source); {
			r, width := utf8.DecodeRune(source[at:])
			if spaced(r) {
				if width = bytes.IndexFunc(source[at:], func(r rune) bool { return !spaced(r) }); width < 0 {
					width = len(source) - at
				}
			}
			if isWordPart(r) && !yield(word{at, at + width, strings.ToLower(string(source[at : at+width]))}) {
				return
			}
			at += width
		}
	}
}

// Closest returns the stretch of source, at most a little longer than the quote,
// that has the most of the quote's words; of those the shortest, and then the
// first. With no word in common, it is the start of source.
func Closest(source []byte, quote string) (start, end int) {
	// lacking counts how often the window would still need each word; below zero it has spares.
	lacking, length := map[string]int{}, 0
	for w := range words([]byte(quote)) {
		lacking[w.folded]++
		length++
	}
	length += length/4 + 1 // room for the few words that a misquotation drops

	var window []word
	shared, best := 0, 0
	for w := range words(source) {
		if lacking[w.folded]--; lacking[w.folded] >= 0 {
			shared++
		}
		// Drop from the front what adds nothing, or makes the window too long.
		for window = append(window, w); len(window) > length || len(window) > 0 && lacking[window[0].folded] < 0; window = window[1:] {
			if lacking[window[0].folded]++; lacking[window[0].folded] > 0 {
				shared--
			}
		}
		if shared > best || shared == best && shared > 0 && w.end-window[0].start < end-start {
			best, start, end = shared, window[0].start, w.end
		}
	}
	return widen(source, start, end)
}

// widen extends a range to whole lines where they are near, since the word that
// was misquoted is often just outside it.
func widen(source []byte, start, end int) (int, int) {
	const reach = 120
	if lineStart := bytes.LastIndexByte(source[:start], '\n') + 1; start-lineStart <= reach {
		start = lineStart
	}
	line, _, _ := bytes.Cut(source[end:], []byte("\n"))
	if len(line) <= reach {
		return start, end + len(line)
	}
	return start, end + max(bytes.LastIndexByte(line[:reach], ' '), 0)
}
