package convert

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

var htmlCases = map[string]struct{ page, want string }{
	"blocks": {
		"<h1>Leave <a href=#leave>¶</a></h1><p>Ask\n<b>HR</b> for <a href=/x>max_days</a> &lt; 10<sup>2</sup>.<br>Soon.<blockquote>Rest.</blockquote>" +
			"<div role=heading aria-level=3>Code</div><pre><code class=language-go>if x {\n\ty()\n}</code></pre><p># not a heading",
		"# Leave\n\nAsk HR for max_days < 10^2.\nSoon.\n\n> Rest.\n\n### Code\n\n```go\nif x {\n\ty()\n}\n```\n\n\\# not a heading\n",
	},
	"lists": {
		"<ol start=3><li><p>Pack<p>well<ul><li>socks</ul><li value=7>Go</ol>",
		"3. Pack\n   well\n   - socks\n7. Go\n",
	},
	"a table with spans and lists": {
		"<table><caption>Rates</caption><tr><th>Grade<th>City<th>Notes<tr><td rowspan=2>A<td>Oslo<td><ul><li>x<li>y|z</ul><tr><td colspan=2>None</table>",
		"Rates\n\n| Grade | City | Notes |\n| --- | --- | --- |\n| A | Oslo | x; y\\|z |\n| A | None | |\n",
	},
	"a table for layout": {
		"<table><tr><td><h2>News</h2><p>One.<td><p>Two.</table>",
		"## News\n\nOne.\n\nTwo.\n",
	},
	"hidden text": {
		"<style>.old, #x {display:none} .tab{display:none} .on{display:block} @media print{.web{display:none}}</style><script>no</script>" +
			"<p hidden>no<p style='color:red; DISPLAY: none'>no<p class=old>no<p id=x>no<p aria-hidden=true>no<p><del>no</del><!-- no -->" +
			"<p class='tab on'>One<p class=web>Two<div role=tabpanel hidden>Three</div><details><summary>Four</summary>Five</details>",
		"One\n\nTwo\n\nThree\n\nFour\n\nFive\n",
	},
	"main content": {
		"<header><h1>Leave</h1><p>Sign in</header><main><nav>Home</nav><p>Text.<footer>By HR</footer></main><aside>More</aside>",
		"# Leave\n\nText.\n\nBy HR\n",
	},
	"navigation that is known by its name and its links": {
		"<div class=sidebar><a href=a>A</a> <a href=b>B</a></div><div class=menu>Soup and <a href=c>tea</a> at noon</div><footer>Legal</footer>",
		"Soup and tea at noon\n",
	},
	"XHTML": {
		`<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body><p><a id="x"/>One <![CDATA[a < b]]></p></body></html>`,
		"One a < b\n",
	},
	"pictures": {
		`<p><img alt="A red door" src="data:image/png;base64,AAAA"><img alt="a.png" src="x/a.png">`,
		"A red door\n",
	},
	"a late declaration": {
		"<!-- <meta charset=koi8-r>" + strings.Repeat(" ", 5000) + "--><meta http-equiv=Content-Type content='text/html; charset=windows-1251'><p>\xc4\xe0",
		"Да\n",
	},
	"a byte order mark over a declaration": {"\ufeff<meta charset=windows-1251><p>Да", "Да\n"},
	"late UTF-8 with no declaration":       {strings.Repeat(" ", 5000) + "<p>café", "café\n"},
	"a declaration that may be stale": {
		"<meta charset=iso-8859-1><p>café",
		"[warning: it was read as iso-8859-1, which it declares, but it is also valid UTF-8; if its letters come out wrong, correct the declaration]\ncafÃ©\n",
	},
}

func TestHTML(t *testing.T) {
	for name, test := range htmlCases {
		t.Run(name, func(t *testing.T) { wantText(t, "a.html", []byte(test.page), test.want) })
	}
}

func TestHTMLTitleAndGivenEncoding(t *testing.T) {
	doc, err := Convert("a.htm", []byte("<title>Caf\xe9</title><p>Th\xe9"), charmap.Windows1252)
	if err != nil || doc.Title != "Café" || string(doc.Parts[0].Markdown) != "Thé\n" {
		t.Errorf("got %+v, %v", doc, err)
	}
}

func TestHTMLIsSkipped(t *testing.T) {
	wantSkipped(t, "a.html", []byte("<p>caf\xe9"), Encoding, "--encoding")
	wantSkipped(t, "a.html", []byte("<meta charset=utf-8><p>caf\xe9"), Encoding, "that it declares")
	wantSkipped(t, "a.html", []byte("<meta charset=klingon><p>caf\xe9"), Encoding, "klingon")
	wantSkipped(t, "a.html", []byte("<\x00p\x00>\x00a\x00"), Encoding, "UTF-16")
	wantSkipped(t, "a.html", []byte("<div id=app></div><script>draw()</script>"), NoText, "browser")
	wantSkipped(t, "a.html", []byte(strings.Repeat("<div>", maxHTMLNesting+1)), TooLarge, "nesting")

	// The parser would copy each open <b> into each paragraph.
	page := []byte("<p>")
	for i := range 400 {
		page = fmt.Appendf(page, "<b id=%d>", i)
	}
	wantSkipped(t, "a.html", append(page, strings.Repeat("<p>x", 10_000)...), TooLarge, "HTML elements")
}

// checkCleanOrSkipped fails if a reader panics, or writes what no Part may hold.
func checkCleanOrSkipped(t *testing.T, name string, data []byte) {
	doc, err := Convert(name, data, encoding.Nop)
	if err != nil {
		if skip, ok := errors.AsType[*SkipError](err); !ok || strings.Contains(skip.Detail, "its reader failed") {
			t.Fatal(err)
		}
		return
	}
	for _, part := range doc.Parts {
		text := string(part.Markdown)
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Fatalf("unclean text %q", text)
		}
	}
}

func FuzzHTML(f *testing.F) {
	for _, test := range htmlCases {
		if len(test.page) < 1000 {
			f.Add([]byte(test.page))
		}
	}
	f.Fuzz(func(t *testing.T, page []byte) { checkCleanOrSkipped(t, "a.html", page) })
}
