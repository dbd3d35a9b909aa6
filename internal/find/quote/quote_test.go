package quote_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/quote"
)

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
