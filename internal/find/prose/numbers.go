package prose

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// number matches digits with their sign and the marks that join them: -$1,250.50,
// .5, 1/2, 10:30 and 10^-3. The first group is what only belongs to it outside a word.
var number = regexp.MustCompile(`([-+−–±]\p{Sc}?\.?|\.)?\pN+(?:(?:[.,'’:/．，⁺⁻]|\^\(?[-+−]?)\pN+)*`)

// numbers returns the ranges of a text's numbers.
func numbers(text []byte) (found [][2]int) {
	if !bytes.ContainsFunc(text, unicode.IsNumber) {
		return nil
	}
	for _, m := range number.FindAllSubmatchIndex(text, -1) {
		// The dash of 5-7 is no sign, nor is the end of a sentence a decimal point.
		if before, _ := utf8.DecodeLastRune(text[:m[0]]); m[2] >= 0 && (isWordPart(before) || strings.ContainsRune(".-)%", before)) {
			m[0] = m[3]
		}
		found = append(found, [2]int{m[0], m[1]})
	}
	return found
}

// inNumber reports whether an offset of text parts a number: 2|.5, -|20, 10| 000, 二十|五 or 5|万.
func inNumber(text []byte, at int) bool {
	from := max(at-Reach, 0)
	text, at = text[from:min(at+Reach, len(text))], at-from
	for _, n := range numbers(text) {
		if n[0] < at && at < n[1] {
			return true
		}
	}
	before, after := bytes.TrimRightFunc(text[:at], isGroupSpace), bytes.TrimLeftFunc(text[at:], isGroupSpace)
	last, _ := utf8.DecodeLastRune(text[:at])
	next, _ := utf8.DecodeRune(text[at:])
	return within(text, at, isHanNumeral) || unicode.IsDigit(last) && isHanMultiple(next) || isHanMultiple(last) && unicode.IsDigit(next) ||
		utf8.RuneCount(text[len(before):len(text)-len(after)]) == 1 && firstGroup.Match(before) && nextGroup.Match(after)
}

// Where spaces part a number's thousands, they may as well part two numbers. So
// they bind only at the ends of a quote, and not within it.
var (
	firstGroup = regexp.MustCompile(`(?:\A|[^\d.,])\d{1,3}\z`)
	nextGroup  = regexp.MustCompile(`\A\d{3}(?:\D|\z)`)
)

func isGroupSpace(r rune) bool { return unicode.Is(unicode.Zs, r) }
func isHanNumeral(r rune) bool {
	return strings.ContainsRune("〇零一二三四五六七八九十", r) || isHanMultiple(r)
}
func isHanMultiple(r rune) bool { return strings.ContainsRune("百千万萬億亿", r) }

// Raised digits and signs, and the plain ones in the same order.
const raisedCharacters, plainCharacters = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-"

var raise = func() *strings.Replacer {
	pairs := []string{"−", "⁻"}
	for i, r := range []rune(raisedCharacters) {
		pairs = append(pairs, plainCharacters[i:i+1], string(r))
	}
	return strings.NewReplacer(pairs...)
}()

func isRaised(r rune) bool { return r >= '²' && strings.ContainsRune(raisedCharacters, r) }

// lowered spells a raised character plainly. After a digit it starts an exponent, so 10³ is 10^3.
func lowered(r, before rune) string {
	i := utf8.RuneCountInString(raisedCharacters[:strings.IndexRune(raisedCharacters, r)])
	if unicode.IsDigit(before) {
		return "^" + plainCharacters[i:i+1]
	}
	return plainCharacters[i : i+1]
}
