package html_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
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
	"a list with letters": {"<ol type=a start=2><li>Pack<li>Go</ol>", "- b. Pack\n- c. Go\n"},
	"a table with spans and lists": {
		"<table><caption>Rates</caption><tr><th>Grade<th>City<th>Notes<tr><td rowspan=2>A<td>Oslo<td><ul><li>x<li>y|z</ul><tr><td colspan=2>None</table>",
		"Rates\n\n| Grade | City | Notes |\n| --- | --- | --- |\n| A | Oslo | x; y\\|z |\n| A | None | |\n",
	},
	"a title and a header of two rows": {
		"<table><thead><tr><th colspan=3>Costs<tr><th rowspan=2>Team<th colspan=2>2024<tr><th>Q1<th>Q2<tbody><tr><td rowspan=0>A<td>1<td>2<tr><td>3<td>4<tbody><tr><td>B<td>5</table>",
		"Costs\n\n| Team | 2024 Q1 | 2024 Q2 |\n| --- | --- | --- |\n| A | 1 | 2 |\n| A | 3 | 4 |\n| B | 5 | |\n",
	},
	"a header whose cells span data": {
		"<table><tr><th colspan=2>Name<th colspan=2>Place<tr><td>Ann<td>Lee<td>Oslo<td>NO<tr><td>Bo<td>Li<td>Rome<td>IT</table>",
		"| Name | | Place | |\n| --- | --- | --- | --- |\n| Ann | Lee | Oslo | NO |\n| Bo | Li | Rome | IT |\n",
	},
	"cells that overlap": {
		"<table><tr><th>a<th>b<th>c<tr><td>1<td rowspan=2>2<td>3<tr><td colspan=2>4<td>5</table>",
		"| a | b | c |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n| 4 | 2 | 5 |\n",
	},
	"struck text, a comment and an equation": {
		"<p>Pay <s>thirty <b>euros</b></s> <span style='text-decoration: line-through'>now</span> twenty<comment>no</comment> " +
			"<math><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></mfrac></math>",
		"Pay ~~thirty euros now~~ twenty (a+b)/2\n",
	},
	"a table for layout": {
		"<table><tr><td><h2>News</h2><p>One.<td><p>Two.</table>",
		"## News\n\nOne.\n\nTwo.\n",
	},
	"hidden text": {
		"<style>.old, #x {display:none} .tab{display:none} .on{display:block} @media print{.web{display:none}}</style><script>no</script>" +
			"<p hidden>no<p style='color:red; DISPLAY: none'>no<p class=old>no<p id=x>no<!-- no -->" +
			"<p class='tab on'>One<p class=web>Two<div role=tabpanel hidden>Three</div><details><summary>Four</summary>Five</details>",
		"One\n\nTwo\n\nThree\n\nFour\n\nFive\n",
	},
	"icons, and a button in a sentence": {
		`<p>SSO: <span aria-hidden=true>✓</span><span class=sr-only>Yes</span>, <svg aria-label=No><path/></svg>. Press <button>Save</button> now.` +
			`<p><button class=copy-button>Copy</button><a href=a>Docs<i aria-hidden=true></i><span class=sr-only>(new tab)</span></a>`,
		"SSO: ✓ Yes, No. Press Save now.\n\nDocs\n",
	},
	"a sidebar's heading":     {"<h2>Staff</h2><aside><h2>Guests</h2><p>None.</aside><p>28 days.", "## Staff\n\nGuests\n\nNone.\n\n28 days.\n"},
	"raised and lowered text": {"<p>2<sup>n</sup> 101<sub>2</sub> H<sub>2</sub>O 1<sup>st</sup>", "2^n 101_2 H2O 1st\n"},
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
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.html", []byte(test.page), test.want) })
	}
}

func TestHTMLTitleAndGivenEncoding(t *testing.T) {
	got, err := readtest.Read("a.htm", []byte("<title>Caf\xe9</title><p>Th\xe9"), readtest.Windows1252(t))
	if err != nil || got.Title != "Café" || string(got.Parts[0].Text) != "Thé\n" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestHTMLIsSkipped(t *testing.T) {
	readtest.WantSkipped(t, "a.html", []byte("<p>caf\xe9"), doc.Encoding, "--encoding")
	readtest.WantSkipped(t, "a.html", []byte("<meta charset=utf-8><p>caf\xe9"), doc.Encoding, "that it declares")
	readtest.WantSkipped(t, "a.html", []byte("<meta charset=klingon><p>caf\xe9"), doc.Encoding, "klingon")
	readtest.WantSkipped(t, "a.html", []byte("<\x00p\x00>\x00a\x00"), doc.Encoding, "UTF-16")
	readtest.WantSkipped(t, "a.html", []byte("<div id=app></div><script>draw()</script>"), doc.NoText, "browser")
	readtest.WantSkipped(t, "a.html", []byte(strings.Repeat("<div>", 512+1)), doc.TooLarge, "nesting")

	// The parser would copy each open <b> into each paragraph.
	page := []byte("<p>")
	for i := range 400 {
		page = fmt.Appendf(page, "<b id=%d>", i)
	}
	readtest.WantSkipped(t, "a.html", append(page, strings.Repeat("<p>x", 10_000)...), doc.TooLarge, "HTML elements")
}

func FuzzHTML(f *testing.F) {
	for _, test := range htmlCases {
		if len(test.page) < 1000 {
			f.Add([]byte(test.page))
		}
	}
	f.Fuzz(func(t *testing.T, page []byte) { readtest.CheckCleanOrSkipped(t, "a.html", page) })
}
