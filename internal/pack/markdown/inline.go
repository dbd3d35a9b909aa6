package markdown

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

const strikeMark = "~~"

// Inline implements [doc.Sink]. A run that is struck through is marked, or a
// rule that was crossed out would read as in force.
func (*Writer) Inline(t doc.Text) string {
	if len(t) == 1 && !t[0].Struck && t[0].Role == doc.Words {
		return t[0].Text
	}
	var text []byte
	for i, run := range t {
		lead, words, trail := splitSpace(run.Text)
		switch {
		case run.Role == doc.NoteMark:
			text = append(text, "[^"+strings.ReplaceAll(words, " ", "")+"]"+trail...)
		case run.Role == doc.Box && i+1 < len(t) && !strings.HasPrefix(t[i+1].Text, " "):
			text = append(text, run.Text+" "...)
		case run.Struck && !doc.IsBlank(words):
			text = append(openStrike(append(text, lead...)), words+strikeMark+trail...)
		default:
			text = append(text, run.Text...)
		}
	}
	return string(text)
}

// openStrike lets the runs of a phrase share one pair of marks.
func openStrike(text []byte) []byte {
	if before := bytes.TrimRight(text, " "); bytes.HasSuffix(before, []byte(strikeMark)) {
		return append(before[:len(before)-len(strikeMark)], text[len(before):]...)
	}
	return append(text, strikeMark...)
}

func splitSpace(text string) (lead, words, trail string) {
	start := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	words = strings.TrimSpace(text)
	return text[:start], words, text[start+len(words):]
}
