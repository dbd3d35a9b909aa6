package doc

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// visible maps each kind of line break to LF, and drops the characters that a
// person cannot see, and so would not type in a search.
func visible(r rune) rune {
	switch r {
	case '\t', '\n':
		return r
	case '\r', '\v', '\f', '\u0085', '\u2028', '\u2029':
		return '\n'
	case '\u00ad', '\u200b', '\u2060', '\ufeff', '\ufffe', '\uffff':
		return -1
	}
	if unicode.IsControl(r) {
		return -1
	}
	return r
}

var terminalCode = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

// WithoutColours drops the codes of a terminal, whose tails would stick to words.
func WithoutColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCode.ReplaceAllString(text, "")
}

// Printable returns text as valid UTF-8 with no control characters but LF and tab.
func Printable(text string) string {
	text = WithoutColours(text)
	return strings.Map(visible, strings.ReplaceAll(text, "\r\n", "\n"))
}

// OneLine returns the words of text with one space between them.
func OneLine(text string) string {
	text = strings.TrimSpace(Printable(text))
	var line strings.Builder
	for word := range strings.FieldsSeq(text) {
		if len(word) == len(text) {
			return text
		}
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

// Brief makes a short line of text from a file, for a message or a title.
func Brief(text string) string {
	const most = 300
	text = OneLine(text)
	if len(text) <= most {
		return text
	}
	end := most
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// IsBlank reports text that shows nothing but white space.
func IsBlank(text string) bool {
	if text != "" && '!' <= text[0] && text[0] <= '~' {
		return false
	}
	return strings.TrimSpace(Printable(text)) == ""
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
