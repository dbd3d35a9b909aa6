package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape spells out the characters that could steer a terminal or reorder what
// it shows. Line ends and tabs stay.
func Escape(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t") }

// EscapeLine is Escape for text that must stay on one line.
func EscapeLine(s string) string { return escape(s, "") }

func escape(s, keep string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 || Steers(r) && !strings.ContainsRune(keep, r) {
			quoted := fmt.Sprintf("%+q", s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// Steers is true of controls, line separators, and bidirectional overrides and isolates.
func Steers(r rune) bool {
	return unicode.IsControl(r) || r >= 0x2028 && r <= 0x202E || r >= 0x2066 && r <= 0x2069
}
