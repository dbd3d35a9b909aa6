package prose

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A Phrase is words that a person looks for. They may be copied from the source
// or from a page that renders it, or typed again, so they match far more loosely
// than a quote does. Only part of a number never matches.
type Phrase struct{ forms [][]byte }

// NewPhrase returns the phrase of some typed words.
func NewPhrase(words string) Phrase {
	typed := (&Text{Source: Source{Dialect: document.Markdown}}).ReadTyped(words)
	return Phrase{typed.looseForms(typed.All(), Markup)}
}

// In reports whether a span of a text holds the phrase.
func (p Phrase) In(t *Text, s Span) bool {
	for _, have := range t.looseForms(s, Inline|Bars|LineMarks, Markup|Signs) {
		for _, wanted := range p.forms {
			if len(wanted) > 0 && bytes.Contains(have, wanted) {
				return true
			}
		}
	}
	return false
}

// looseForms returns a span exactly but for white space, then loosely as it is
// written, and then loosely without each set of marks.
func (t *Text) looseForms(s Span, drops ...Marks) [][]byte {
	written := t.View(s, 0)
	forms := [][]byte{written.Compared(false).Text, written.loose()}
	for _, drop := range drops {
		if len(t.editsIn(s)) > 0 {
			forms = append(forms, t.View(s, drop).loose())
		}
	}
	return forms
}

// loose is the compared text without regard to case, ligatures or typography. It
// also lacks the marks that a cut leaves unpaired, and those that strike out.
func (v View) loose() []byte {
	v = v.composed().withPlainTypography()
	out, folder := v.empty(), cases.Fold()
	for at := 0; at < len(v.Text); {
		r, size := utf8.DecodeRune(v.Text[at:])
		seen := v.Text[at : at+size]
		switch {
		case r == '|':
			seen = []byte(" ")
		case r == '"':
			seen = []byte("'")
		case r == '*' || r == '`' || r == '~' || r == '\u00ad':
			seen = nil
			if len(out.Text) > 0 && isDigit(out.Text[len(out.Text)-1]) && at+size < len(v.Text) && isDigit(v.Text[at+size]) {
				seen = []byte(" ") // 2*3 is not 23
			}
		case r < utf8.RuneSelf:
			seen = text.AppendLower(nil, seen)
		default:
			seen = norm.NFKC.Bytes(folder.Bytes(norm.NFKC.Bytes(seen)))
		}
		out.put(v, at, at+size, seen)
		at += size
	}
	return out.Compared(false).Text
}
