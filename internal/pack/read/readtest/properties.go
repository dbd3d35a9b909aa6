package readtest

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/find/quote"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// WantAccounted checks the two properties of every reader. Each visible word is
// packed, is a word of its own to the search, and can be cited. Each other word
// that the file holds is not packed, and is counted under a reason. A word is
// letters and digits, and must stand in only one of the lists.
func WantAccounted(t testing.TB, name string, data []byte, visible, unseen []string) {
	t.Helper()
	got, err := Read(name, data, doc.Options{Explain: true})
	if err != nil {
		t.Fatal(err)
	}
	var text []byte
	for _, part := range got.Parts {
		text = append(text, part.Text...)
	}
	searchable := map[string]bool{}
	new(analysis.Lexer).Tokens(text, func(token analysis.Token) { searchable[string(text[token.Start:token.End])] = true })
	for _, word := range visible {
		if !searchable[word] {
			t.Errorf("%s: no search finds %q in %q", name, word, text)
		} else if _, found := quote.Find(text, word); !found {
			t.Errorf("%s: %q cannot be cited in %q", name, word, text)
		}
	}
	var counted []string
	for _, piece := range got.Pieces {
		if got.LeftOut[piece.Reason.Name] > 0 {
			counted = append(counted, strings.FieldsFunc(piece.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
		}
	}
	for _, word := range unseen {
		if strings.Contains(string(text)+got.Title+strings.Join(got.Warnings, " "), word) {
			t.Errorf("%s: %q is packed", name, word)
		} else if !slices.Contains(counted, word) {
			t.Errorf("%s: %q is lost without being counted", name, word)
		}
	}
}
