package pack

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/markdown"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
)

func converted(parts ...markdown.Part) *sourceDocument {
	return &sourceDocument{Document: read.Document{Parts: parts}, path: "a.pdf", format: read.FormatOf("a.pdf"), sha256: "abc"}
}

func TestChunksLeadToThePlaceInTheOriginal(t *testing.T) {
	base, err := ParseBaseURL("https://example.com")
	if err != nil {
		t.Fatal(err)
	}
	for second, want := range map[doc.Place]string{
		{Page: 3}:      "dialect=converted heading=A locator=page 3 offset=9 page=3 path=a.pdf title=A url=https://example.com/a.pdf#page=3",
		{Slide: 2}:     "dialect=converted locator=slide 2 offset=9 path=a.pdf slide=2 title=A url=https://example.com/a.pdf",
		{Sheet: "Q 1"}: "dialect=converted locator=sheet Q 1 offset=9 path=a.pdf sheet=Q 1 title=A url=https://example.com/a.pdf",
	} {
		var got []string
		d := converted(markdown.Part{Text: []byte("# A\nOne.\n"), Marks: []chunk.Mark{{Kind: chunk.HeadingMark}, {Start: 4}}}, markdown.Part{Place: second, Text: []byte("Two.\n")})
		for _, o := range (Source{BaseURL: base}).outcomeOf(d).objects {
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
		if !slices.Equal(got, []string{"dialect=converted heading=A offset=0 path=a.pdf title=A url=https://example.com/a.pdf", want,
			"card=1 converter=pdf converterVersion=" + fmt.Sprintf("%d.%d", doc.Version, d.format.Version) + " format=PDF path=a.pdf sourceBytes=0 sourceSha256=abc title=A url=https://example.com/a.pdf"}) {
			t.Errorf("got %q", got)
		}
	}
}

func TestAChunkSaysWhichBlockItStartsIn(t *testing.T) {
	lines := func(n int) string { return strings.Repeat("Some twenty letters\n", n) }
	text := "# A\n<!--\n" + lines(200) + "-->\n\n~~~~\n" + lines(150) + "~~~~\n\n" + lines(100) + "\n- ```\n  never closed\n\n# B\nText.\n"
	d := &sourceDocument{Document: read.Document{Parts: []markdown.Part{{Text: []byte(text)}}}, path: "a.md", format: read.DocumentFormat("a.md"), markup: chunk.Markdown}
	var got []string
	for _, o := range (Source{}).outcomeOf(d).objects {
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
	d := converted(markdown.Part{Place: doc.Place{Page: 7}, Text: []byte("Use ghp_" + strings.Repeat("aB3", 12) + "\n")})
	if got := d.secrets(); !slices.Equal(got, []string{"a.pdf, page 7: this looks like a GitHub token"}) {
		t.Errorf("got %q", got)
	}
}

func TestFilesOfASeriesHaveTitlesOfTheirOwn(t *testing.T) {
	for _, test := range [][3]string{
		{"board/2024-03-05.md", "# Attendance\n", "Attendance (2024-03-05)"},
		{"minutes 12.md", "# Minutes 2024\n", "Minutes 2024 (minutes 12)"},
		{"2024/minutes.md", "# Attendance\n", "Attendance"},
		{"meeting-07.md", "# Meeting 7\n", "Meeting 7"},
		{"2024.md", "---\ntitle: Stated\n---\n", "Stated"},
		{"2024.md", "", "2024.md"},
	} {
		d := converted(markdown.Part{Text: []byte(test[1] + "Text.\n")})
		d.path, d.format, d.markup = test[0], read.DocumentFormat(test[0]), chunk.Markdown
		if got := (Source{}).outcomeOf(d).card.Title; got != test[2] {
			t.Errorf("%s: got %q, want %q", test[0], got, test[2])
		}
	}
}
