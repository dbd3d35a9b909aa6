package jcs

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// halfLead is the first byte of a surrogate, and of some ordinary characters.
const halfLead = 0xED

func isHalf(s string) bool { return len(s) >= 3 && s[0] == halfLead && s[1] >= 0xA0 }

func decodeRune(s string) (r rune, size int) {
	if isHalf(s) {
		return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(s)
}

func appendRune(dst []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return append(dst, halfLead, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
	}
	return utf8.AppendRune(dst, r)
}

// runes yields the characters and lone surrogates of s, with their offsets.
func runes(s string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for at := 0; at < len(s); {
			r, size := decodeRune(s[at:])
			if !yield(at, r) {
				return
			}
			at += size
		}
	}
}

// Len returns the length of s in UTF-16 code units.
func Len(s string) (units int) {
	for _, r := range runes(s) {
		units += max(utf16.RuneLen(r), 1)
	}
	return units
}

// Prefix returns the first n code units of s, even if that splits a pair.
func Prefix(s string, n int) string {
	for at, r := range runes(s) {
		if n == 0 {
			return s[:at]
		}
		if n -= max(utf16.RuneLen(r), 1); n < 0 {
			high, _ := utf16.EncodeRune(r)
			return string(appendRune([]byte(s[:at]), high))
		}
	}
	return s
}

// Compare orders strings by their UTF-16 code units.
func Compare(a, b string) int {
	at := 0
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	if at == len(a) || at == len(b) {
		return cmp.Compare(len(a), len(b))
	}
	if min(a[at], b[at]) < utf8.RuneSelf {
		return cmp.Compare(a[at], b[at])
	}
	for at > 0 && !utf8.RuneStart(a[at]) {
		at--
	}
	// The characters here differ, and then so do the first two units from here.
	return slices.Compare(firstUnits(a[at:]), firstUnits(b[at:]))
}

func firstUnits(s string) (units []rune) {
	for _, r := range runes(s) {
		if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
			units = append(units, high, low)
		} else {
			units = append(units, r)
		}
		if len(units) >= 2 {
			break
		}
	}
	return units
}

// WellFormed returns s as UTF-8, with U+FFFD for each lone surrogate.
func WellFormed(s string) string {
	out := make([]byte, 0, len(s))
	for _, r := range runes(s) {
		out = utf8.AppendRune(out, r)
	}
	return string(out)
}

// Contains reports whether the code units of part occur in s. A lone surrogate
// at an end of part may be half of a pair in s.
func Contains(s, part string) bool {
	if utf8.ValidString(part) {
		return strings.Contains(s, part)
	}
	return strings.Contains(splitPairs(s), splitPairs(part))
}

func splitPairs(s string) string {
	out := make([]byte, 0, len(s))
	for _, r := range runes(s) {
		if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
			out, r = appendRune(out, high), low
		}
		out = appendRune(out, r)
	}
	return string(out)
}
