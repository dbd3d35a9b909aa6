package paint

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// Faces are the symbol fonts of a run, which may name one font for each range of characters.
type Faces struct {
	ASCII, Other *doc.SymbolFont
	Private      *doc.SymbolFont // for the codes that Windows moves to U+F000
}

// Add appends characters to text, each in its font.
func (f Faces) Add(text *doc.Text, characters string, look doc.Look) {
	if f == (Faces{}) {
		text.AddRun(characters, look)
		return
	}
	start := 0
	for i, r := range characters {
		if font := f.of(r); font != look.Font {
			text.AddRun(characters[start:i], look)
			start, look.Font = i, font
		}
	}
	text.AddRun(characters[start:], look)
}

func (f Faces) of(r rune) *doc.SymbolFont {
	switch {
	case r < utf8.RuneSelf:
		return f.ASCII
	case unicode.Is(unicode.Co, r):
		return cmp.Or(f.Private, f.ASCII, f.Other)
	}
	return f.Other
}

// BulletSign returns a list's bullet if it says something of its item, as a box
// or a tick does, and else "".
func BulletSign(bullet, font string) string {
	r, _ := utf8.DecodeRuneInString(bullet)
	if symbols := doc.SymbolFontNamed(font); symbols != nil {
		r, _ = symbols.Rune(r)
	}
	if strings.ContainsRune("☐☑☒✓✔✕✖✗✘", r) {
		return string(r)
	}
	return ""
}

// Level puts a paragraph on its line if all of it is raised or lowered, which is only small print.
func Level(text doc.Text) doc.Text {
	isOnLine := func(run doc.Run) bool { return !run.Raised && !run.Lowered && !doc.IsBlank(run.Text) }
	if !slices.ContainsFunc(text, isOnLine) {
		for i := range text {
			text[i].Raised, text[i].Lowered = false, false
		}
	}
	return text
}
