package quote_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/quote"
)

func TestFind(t *testing.T) {
	const source = "It is now here,\n  within ten\u00a0days (or so).\n休暇は\n二十日です"
	for words, want := range map[string]string{
		"here, within ten days": "here,\n  within ten\u00a0days",
		"days(or  so)":          "days (or so)",
		"休暇は二十日":                "休暇は\n二十日",
		"It":                    "It",
		"nowhere":               "",
		"with in":               "",
		"it is now":             "",
		" ":                     "",
	} {
		if m, found := quote.Find([]byte(source), words); source[m.Start:m.End] != want || found != (want != "") || m.MidWord {
			t.Errorf("%q: got %q, %v; want %q", words, source[m.Start:m.End], found, want)
		}
	}
}

func TestFindPrefersWholeWords(t *testing.T) {
	const source = "25 days are illegal to sell, but legal to give."
	for words, want := range map[string]quote.Match{
		"legal to":      {Start: 33, End: 41},
		"legal to sell": {Start: 14, End: 27, MidWord: true},
		"to giv":        {Start: 39, End: 45, MidWord: true},
		"5 days":        {},
	} {
		if got, found := quote.Find([]byte(source), words); got != want || found != (want.End > 0) {
			t.Errorf("%q: got %+v, %v", words, got, found)
		}
	}
}

func TestClosest(t *testing.T) {
	source := "Tickets are sold on the quay.\n\n" + strings.Repeat("The ferry is late again today.\n", 20) +
		"\nA refund is paid within ten working days.\n\nThe office shuts at five."
	for words, want := range map[string]string{
		"A refund is paid within 14 working days": "A refund is paid within ten working days.",
		"the OFFICE closes at five":               "The office shuts at five.",
		"zeppelin":                                "Tickets are sold on the quay.",
	} {
		if start, end := quote.Closest([]byte(source), words); source[start:end] != want {
			t.Errorf("%q: got %q, want %q", words, source[start:end], want)
		}
	}
}
