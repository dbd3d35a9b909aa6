package text_test

import (
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

func TestFold(t *testing.T) {
	for input, want := range map[string]string{
		" A\t\u00a0B\ufeff": "a b",
		"a\u0085b":          "a\u0085b",
		"İ ΟΔΟΣ ΣΑ":         "i̇ οδος σα",
	} {
		if got := text.Fold(input); got != want {
			t.Errorf("Fold(%q) = %q, want %q", input, got, want)
		}
	}
}

func TestAppendLowerDecodesAsBrowsersDo(t *testing.T) {
	for input, want := range map[string]string{
		"AZ@[É":         ">az@[é",
		"X\xe2\x82Y":    ">x\ufffdy",
		"\xed\xa0\x80":  ">\ufffd\ufffd\ufffd",
		"\xf0\x9f\x98":  ">\ufffd",
		"\xff\xf0\x9fA": ">\ufffd\ufffda",
	} {
		if got := string(text.AppendLower([]byte(">"), []byte(input))); got != want {
			t.Errorf("%q gave %q, want %q", input, got, want)
		}
	}
}

func TestNarrow(t *testing.T) {
	const content = "a€b\x80\x80"
	for _, c := range [][4]int{{0, 99, 0, 7}, {0, 3, 0, 1}, {2, 5, 4, 5}, {2, 3, 1, 1}, {1, 4, 1, 4}, {6, 7, 6, 7}} {
		if start, end := text.Narrow([]byte(content), c[0], c[1]); start != c[2] || end != c[3] {
			t.Errorf("%d-%d gave %d-%d, want %d-%d", c[0], c[1], start, end, c[2], c[3])
		}
	}
}

func TestClipAndDistance(t *testing.T) {
	if got := text.Clip("a€b", 3); got != "a…" {
		t.Errorf("Clip gave %q", got)
	}
	if got := text.Distance("Kitten", "sittiNg"); got != 3 {
		t.Errorf("Distance gave %d", got)
	}
}
