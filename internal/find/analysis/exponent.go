package analysis

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A power is one word, however it is spelled: 10³ and 10^3 are neither 103 nor 10.

var exponent = regexp.MustCompile(`\A\^(?:[-+−]?\d{1,9}|\([-+−]?\d{1,9}\))`)

// startsExponent reports whether a raised digit or sign at raw[at] follows a digit.
func startsExponent(raw []byte, at int) bool {
	r, _ := utf8.DecodeRune(raw[at:])
	return at > 0 && isDigit(raw[at-1]) && strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", r)
}

// exponentEnd returns the end of an exponent at text[at] that follows a digit, or zero.
func exponentEnd(text []byte, at int) int {
	if at >= len(text) || text[at] != '^' || at == 0 || !isDigit(text[at-1]) {
		return 0
	}
	if size := len(exponent.Find(text[at:])); size > 0 {
		return at + size
	}
	return 0
}

func appendExponent(word, written []byte) []byte {
	word = append(word, '^')
	if bytes.ContainsAny(written, "-−") {
		word = append(word, '-')
	}
	return append(word, bytes.Trim(written, "^()+-−")...)
}
