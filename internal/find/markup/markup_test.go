package markup

import (
	"slices"
	"strings"
	"testing"
)

// In each case the markup stands between « and », and before any ¦ what the text is within.
var cases = []string{
	"plain text, a < b > c & d",
	"a «<!-- gone\n\nall gone -->» b «<!-->» c",
	"a\n«<!-- to the chunk's end\nand on»",
	"write <!-- to open a comment",
	"<!--¦«the <b>rest</b> of a comment\n-->»\nshown -->\n",
	"<!--¦«all of the middle»",
	"````¦<b>\n```\n<b>\n````\n«<b>»",
	"1. ```sh\n   <b>\n   ```\n\n«<b>»",
	"a «{/* gone */}» {/* b\n«[//]: # (gone)»\n«[note]: <> (gone)»",
	"A --> B",
	"a «%%gone%%» b\n«%%\nall\n\ngone\n%%»\nshown, `%%code%%`, 50%% and %d%% of it %% too",
	"a\n«%% to the chunk's end\nand on»",
	"%%¦«the rest\n%%»\nshown",
	"«<b>»bold«</b>»«<br/>» «<a href=\"x>y\"\n  id=z>»link«</a>» «<Tab label='a' style={{x: 1}}>» «<details open>»",
	"List<String>, <your-token>, a<b and c>d, <https://example.com/a>, <ana@example.com>",
	"«<style>\np {}\n</style>» the «<script>» element",
	`[text]«(https://example.com/a_(b) "Title")» ![alt]«(<a b.png>)» [![badge]«(a.svg)»]«(b)»`,
	"[text]«[label]» and [one][two]«(x)» and note[^1][^2]",
	"«[label]: https://example.com \"Title\"»\n[^1]: example.com\n[Ana]: Agreed.",
	"handlers[i](request), grid[i][j], [sic](in the original), \\[a](b), a](b)",
	"![cut]«(data:image/png;base64,AAAA»",
	"`<b>` and ``a ` [b](c)`` but ` «<b>»\n\n`",
	"```html\n<b>\n~~~\n<!-- kept -->\n```\n«<b>»\n> ~~~\n> <i>",
	"text\n\n    <b>code</b>\n    [a](b)\n\n- item\n\n    «<b>»nested",
	"a«&nbsp;»b «&#38;» R&D; caf&eacute;",
	"«<p>»\r\n\r\n```\r\n<p>\r\n```\r\n«<p>»",
}

var unmarked = strings.NewReplacer("«", "", "»", "")

func TestAppend(t *testing.T) {
	for _, want := range cases {
		within, rest, cut := strings.Cut(want, "¦")
		if cut {
			want = rest
		} else {
			within = ""
		}
		text, got, from := unmarked.Replace(want), "", 0
		for _, r := range Append(nil, []byte(text), within) {
			got += text[from:r.Start] + "«" + text[r.Start:r.End] + "»"
			from = r.End
		}
		if got += text[from:]; got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestWithin(t *testing.T) {
	for _, c := range [][3]string{
		{"", "text\n<!-- open\n", "<!--"}, {"", "write <!-- so", ""}, {"<!--", "more\n```\n", "<!--"}, {"<!--", "end -->\n~~~~ sh\n", "~~~~"},
		{"", "%%\nopen", "%%"}, {"%%", "end %%\n", ""}, {"```", "<!-- code\n", "```"}, {"````", "```\n", "````"}, {"```", "```\ntext", ""}, {"", "```\ncode\n```\n", ""},
	} {
		if got := Within([]byte(c[1]), c[0]); got != c[2] {
			t.Errorf("%q within %q leaves %q open, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestKinds(t *testing.T) {
	got := Append([]Range{{}}, []byte("<!----><b>[](a)&lt;"), "")
	if want := []Range{{}, {0, 7, Comment}, {7, 10, Tag}, {12, 15, Target}, {15, 19, Entity}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestApplies(t *testing.T) {
	if In("a.html", "converted") || !In("a.eml", "markdown") || !In("a.html", "") {
		t.Error("the dialect comes first, and the extension only where there is none")
	}
	for name, want := range map[string]bool{"": true, "v1.2/README": true, "a/B.MD": true, "a.go": false, "a.txt": false, "a.docx": false, "pom.xml": false} {
		if Applies(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}

// BenchmarkUnclosed shows the same speed at both sizes for what never closes.
func BenchmarkUnclosed(b *testing.B) {
	for _, piece := range []string{"a <!--", "<a b='", "[](", "[](<", "[][", "` `` ", "&a", "[a]: /b '\n", "a-->b ", "{/*"} {
		for name, count := range map[string]int{"small": 1 << 10, "large": 1 << 16} {
			text := []byte("<b>" + strings.Repeat(piece, count) + " \n")
			b.Run(piece+name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Append(nil, text, "")
				}
			})
		}
	}
}

func FuzzAppend(f *testing.F) {
	for _, c := range cases {
		for _, within := range []string{"", OpenComment, "```"} {
			f.Add([]byte(unmarked.Replace(c)), within)
		}
	}
	f.Fuzz(func(t *testing.T, text []byte, within string) {
		ranges, from := Append(nil, text, within), 0
		for _, r := range ranges {
			if r.Start < from || r.End <= r.Start || r.End > len(text) {
				t.Fatalf("the ranges are %v", ranges)
			}
			from = r.End
		}
		s := scanner{text: text, afterBlank: true}
		if s.scan(within); !slices.Equal(s.ranges, ranges) {
			t.Errorf("the scan finds %v, and its shortcut %v", s.ranges, ranges)
		}
	})
}
