package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	if checked, ok := w.(*checkedFile); ok {
		w = checked.file
	}
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Escape spells out the characters that could steer a terminal or reorder what
// it shows. Line ends and tabs stay.
func Escape(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t") }

// EscapeLine is Escape for text that must stay on one line.
func EscapeLine(s string) string { return escape(s, "") }

func escape(s, keep string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 || steers(r) && !strings.ContainsRune(keep, r) {
			quoted := fmt.Sprintf("%+q", s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// steers is true of controls, line separators, and bidirectional overrides and isolates.
func steers(r rune) bool {
	return unicode.IsControl(r) || r >= 0x2028 && r <= 0x202E || r >= 0x2066 && r <= 0x2069
}

// PrintJSON prints v as one line of JSON that is safe on a terminal.
func PrintJSON(w io.Writer, v any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	safe := make([]byte, 0, line.Len())
	for _, r := range line.String() {
		if r != '\n' && steers(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	_, err := w.Write(safe)
	return err
}
