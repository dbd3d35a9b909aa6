package analysis

import (
	"strings"
	"testing"
)

func TestAPowerIsOneWord(t *testing.T) {
	for text, want := range map[string]string{
		"10³ m": "10^3 m", "10^3 m": "10^3 m", "10⁻¹² 10^-12 10^(−12)": "10^-12 10^-12 10^-12", "1.5^2": "1.5^2", "5 m²": "5 m2", "a^b 10^": "a b 10",
	} {
		for _, spelling := range []string{text, Normalize(text)} {
			var words []string
			new(Lexer).Tokens([]byte(spelling), func(token Token) { words = append(words, string(token.Word)) })
			if got := strings.Join(words, " "); got != want {
				t.Errorf("%q has the words %q, want %q", spelling, got, want)
			}
		}
	}
}
