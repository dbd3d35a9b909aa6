package prose

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// within reports whether the characters on both sides of an offset are of one class.
func within(text []byte, at int, class func(rune) bool) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	return class(before) && class(after)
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

// Words yields each run of letters and digits, and each character of a script without spaces.
func Words(source []byte) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for at := 0; at < len(source); {
			r, width := utf8.DecodeRune(source[at:])
			if spaced(r) {
				if width = bytes.IndexFunc(source[at:], func(r rune) bool { return !spaced(r) }); width < 0 {
					width = len(source) - at
				}
			}
			if isWordPart(r) && !yield(Span{at, at + width}) {
				return
			}
			at += width
		}
	}
}

// Reach is more bytes than it takes to tell whether a word or a number goes on.
const Reach = 32

// longestMarkup is how much of it, such as a link's target, may lie between two parts of a word.
const longestMarkup = 1000

var (
	// joint matches what makes one whole of two parts, as in non-refundable, max_hits, 5–7 and
	// x^n, with a character of each. A hyphen may end a line.
	joint = regexp.MustCompile(`[\pL\pN\pM](?:[-‐‑\x{ad}](?:\r?\n[ \t>]*)?|_+|[\x00\x{200c}\x{200d}\x{2060}⁺⁻])[\pL\pN]|\pN–\pN|\pL–\pL|[\pL\pN)]\^\(?[-+−]?[\pL\pN]`)
	// ending matches what goes on with a word across an apostrophe: can't.
	ending = regexp.MustCompile(`\A['’]\pL`)
	// noted matches a word that is too long for a unit. A raised digit after it is a note's mark.
	noted = regexp.MustCompile(`\pL{3}\z`)
)

// Parts reports whether an offset of the source lies inside a word, a compound,
// a number or an exponent, whatever markup stands there.
func (t *Text) Parts(at int) bool {
	around := func(reach int) (before, after []byte) {
		return t.View(Span{max(at-reach, 0), at}, Inline).Text, t.View(Span{at, min(at+reach, len(t.Bytes))}, Inline).Text
	}
	before, after := around(2 * Reach)
	if min(len(before), len(after)) < Reach {
		before, after = around(longestMarkup)
	}
	before, after = before[max(len(before)-Reach, 0):], after[:min(len(after), Reach)]
	seen, at := slices.Concat(before, after), len(before)
	if next, _ := utf8.DecodeRune(after); isRaised(next) && noted.Match(before) {
		return false
	}
	last, _ := utf8.DecodeLastRune(before)
	inWord := within(seen, at, spaced) || within(seen, at, isKatakana) || spaced(last) && ending.Match(after)
	return inWord || inNumber(seen, at) || inCompound(seen, at) || isNegation(last) && within(seen, at, isHan)
}

// isNegation is true of the characters that do in Chinese and Japanese what non- and un- do: 不可退款.
func isNegation(r rune) bool { return strings.ContainsRune("不非无無未没沒勿", r) }
func isHan(r rune) bool      { return unicode.Is(unicode.Han, r) }

// isKatakana includes the mark of a long vowel. A run of these is one word.
func isKatakana(r rune) bool { return r == 'ー' || unicode.Is(unicode.Katakana, r) }

func inCompound(text []byte, at int) bool {
	for from := 0; from < at; {
		m := joint.FindIndex(text[from:])
		if m == nil {
			break
		}
		first, _ := utf8.DecodeRune(text[from+m[0]:])
		last, width := utf8.DecodeLastRune(text[:from+m[1]])
		if from+m[0] < at && at < from+m[1] && (spaced(first) || spaced(last)) {
			return true
		}
		from += m[1] - width // which may start the next joint
	}
	return false
}
