package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	if checked, ok := w.(*checkedFile); ok {
		w = checked.file
	}
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Escape is [text.Escape].
func Escape(s string) string { return text.Escape(s) }

// EscapeLine is [text.EscapeLine].
func EscapeLine(s string) string { return text.EscapeLine(s) }

// PrintJSON prints v as one line of JSON that is safe on a terminal.
func PrintJSON(w io.Writer, v any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	if !slices.ContainsFunc(line.Bytes(), func(b byte) bool { return b > '~' }) { // the encoder has escaped the other controls
		_, err := w.Write(line.Bytes())
		return err
	}
	safe := make([]byte, 0, line.Len())
	for _, r := range line.String() {
		if r != '\n' && text.Steers(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	_, err := w.Write(safe)
	return err
}
