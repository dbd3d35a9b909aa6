package doc

import (
	"strings"
	"testing"
)

func TestDataPayloadsAreCut(t *testing.T) {
	line := strings.Repeat("iVBO+/", 12)
	for text, want := range map[string]string{
		"![a](data:image/png;base64," + line + "==) b":                      "![a](data:image/png;base64,…) b",
		"[i]: <data:image/png;base64," + line + ">\nNext\n":                 "[i]: <data:image/png;base64,…>\nNext\n",
		"(data:;base64," + line + "\n  " + line + "\n  AA==)\nNext\n":       "(data:;base64,…\n\n)\nNext\n",
		"data:image/gif;base64," + line + "\nNext line\n":                   "data:image/gif;base64,…\nNext line\n",
		`<img src="data:image/svg+xml;utf8,<svg d='` + line + `'/>" alt=a>`: `<img src="data:image/svg+xml;utf8,…" alt=a>`,
		"Open data:text/plain,hello or metadata:a/b," + line:                "",
		"The data:," + line: "",
	} {
		if got := string(withoutDataPayloads([]byte(text), func([]byte) {})); got != want && (want != "" || got != text) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
