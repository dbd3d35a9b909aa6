package pack

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/convert"
)

func converted(parts ...convert.Part) *sourceDocument {
	return &sourceDocument{Document: convert.Document{Parts: parts}, path: "a.pdf", markup: chunk.Converted, sourceSHA256: "abc"}
}

func TestChunksLeadToThePlaceInTheOriginal(t *testing.T) {
	base, err := ParseBaseURL("https://example.com")
	if err != nil {
		t.Fatal(err)
	}
	for second, want := range map[convert.Place]string{
		{Page: 3}:      "heading=A locator=page 3 offset=9 page=3 path=a.pdf title=A url=https://example.com/a.pdf#page=3",
		{Slide: 2}:     "locator=slide 2 offset=9 path=a.pdf slide=2 title=A url=https://example.com/a.pdf",
		{Sheet: "Q 1"}: "locator=sheet Q 1 offset=9 path=a.pdf sheet=Q 1 title=A url=https://example.com/a.pdf",
	} {
		var got []string
		doc := converted(convert.Part{Markdown: []byte("# A\nOne.\n")}, convert.Part{Place: second, Markdown: []byte("Two.\n")})
		for _, o := range (Source{BaseURL: base}).outcomeOf(doc).objects {
			var pairs []string
			for key, value := range cbor.Value(o.Meta).Pairs() {
				text, isText := value.Text()
				if n, _ := value.Int(); !isText {
					text = fmt.Sprint(n)
				}
				pairs = append(pairs, string(key)+"="+text)
			}
			got = append(got, strings.Join(pairs, " "))
		}
		if !slices.Equal(got, []string{"heading=A offset=0 path=a.pdf sourceSha256=abc title=A url=https://example.com/a.pdf", want}) {
			t.Errorf("got %q", got)
		}
	}
}

func TestAChunkSaysWhichBlockItStartsIn(t *testing.T) {
	lines := func(n int) string { return strings.Repeat("Some twenty letters\n", n) }
	text := "# A\n<!--\n" + lines(200) + "-->\n\n~~~~\n" + lines(150) + "~~~~\n\n" + lines(100) + "\n- ```\n  never closed\n\n# B\nText.\n"
	doc := &sourceDocument{Document: convert.Document{Parts: []convert.Part{{Markdown: []byte(text)}}}, path: "a.md", markup: chunk.Markdown}
	var got []string
	for _, o := range (Source{}).outcomeOf(doc).objects {
		within := ""
		for key, value := range cbor.Value(o.Meta).Pairs() {
			if string(key) == "within" {
				within, _ = value.Text()
			}
		}
		got = append(got, within)
	}
	if got = slices.Compact(got); !slices.Equal(got, []string{"", "<!--", "", "~~~~", ""}) {
		t.Errorf("got %q", got)
	}
}

func TestASecretInConvertedTextNamesItsPage(t *testing.T) {
	doc := converted(convert.Part{Place: convert.Place{Page: 7}, Markdown: []byte("Use ghp_" + strings.Repeat("aB3", 12) + "\n")})
	if got := (Source{}).outcomeOf(doc).problems; !slices.Equal(got, []string{"a.pdf, page 7: this looks like a GitHub token"}) {
		t.Errorf("got %q", got)
	}
}

func TestASlowFileStopsTheRun(t *testing.T) {
	r := newReader(Source{})
	r.patience = 0
	if _, err := r.convertInTime("big.csv", []byte(strings.Repeat("a,b\n", 100_000))); !errors.Is(err, errTooSlow) || !strings.Contains(err.Error(), "big.csv") {
		t.Errorf("got %v", err)
	}
}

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
		if got := string(withoutDataPayloads([]byte(text))); got != want && (want != "" || got != text) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
