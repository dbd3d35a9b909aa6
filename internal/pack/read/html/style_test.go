package html_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// hidingPages each hide the word at %s, for the reason that they are listed under.
var hidingPages = map[*doc.Reason][]string{
	doc.Hidden: {
		`<style>.a .b{display:none}</style><div class=a><div><p class=b>%s</div></div>`,
		`<style>#c{display:none} p.d{display:block}</style><p id=c class=d>%s</p>`,
		`<style>.e{DISPLAY:None!important}</style><p class=e style="display:block">%s</p>`,
		`<style>.f{display:block} .f{display:none}</style><p class=f>%s</p>`,
		`<style>@media screen and (min-width:1px){.g{display:none}} @media print{.g{display:block}}</style><p class=g>%s</p>`,
		`<style>@layer x{#h{display:block}} .h{display:none}</style><p id=h class=h>%s</p>`,
		`<style>.i{color:red; & > b{display:none}}</style><p class=i><b>%s</b></p>`,
		`<style>:root{--j:none} .j{display:var(--j)}</style><p class=j>%s</p>`,
		`<style>.k li:nth-child(2n):not(:last-child){display:none}</style><ul class=k><li><li>%s<li></ul>`,
		`<style>:is(.l,.m) ~ p[data-x^=y]{display:none}</style><div><i class=m></i><hr><p data-x=yes>%s</div>`,
		`<style>.fa > b:last-of-type:first-child{display:none}</style><p class=fa> <b>%s</b><i></i></p>`,
		`<style>.n:has(.o){display:none}</style><p class=n><i class=o></i>%s</p>`,
		`<style>/* } */ .broken{color:;;} ?{} .p{background:url(a;b);visibility:hidden}</style><p class=p><b>%s</b></p>`,
		`<table><col><col style="visibility:collapse"><tr><td rowspan=2>a<td><tr><td>%s<td>b</table>`,
		`<table><colgroup span=2 style="visibility:collapse"></colgroup><tr><td colspan=2>%s<td>b</table>`,
		`<p hidden>%s</p>`, `<dialog>%s</dialog>`, `<input type=password value=%s>`, `<p style="mso-hide:all">%s</p>`,
	},
	doc.Tiny: {
		`<p style="font-size:0">%s</p>`, `<p style="font:0/0 a"><b style="font-size:2em">%s</b></p>`,
		`<p style="font-size:10%%"><i style="font-size:.5em">%s</i></p>`, `<p style="transform:scale(0)">%s</p>`,
	},
	doc.NoContrast: {
		`<p style="color:#FFF">%s</p>`, `<font color=fefefe>%s</font>`, `<div style="background:rgb(0 0 0)"><p>%s</div>`,
		`<table bgcolor=navy><tr><td style="color:hsl(240,100%%,25%%)">%s</table>`, `<p style="color:rgba(0,0,0,.01)">%s</p>`,
	},
	doc.Unpainted: {
		`<p style="opacity:0">%s</p>`, `<p style="color:transparent">%s</p>`,
		`<svg><text fill=none>%s</text></svg>`, `<svg stroke=red><g style="fill:none;stroke:none"><text>%s</text></g></svg>`,
	},
	doc.Clipped: {
		`<div style="height:0;overflow:hidden">%s</div>`, `<p style="position:absolute;clip:rect(0,0,0,0)">%s</p>`, `<p style="clip-path:inset(50%%)">%s</p>`,
	},
	doc.Covered: {
		`<style>.lid::after{content:"";position:absolute;inset:0;background:#000}</style><p class=lid style="position:relative">%s</p>`,
		`<p style="position:relative">%s<i style="position:absolute;top:0;left:0;width:100%%;height:100%%;background:black"></i></p>`,
	},
	doc.OffPage: {`<p style="position:absolute;left:-9999px">%s</p>`, `<p style="text-indent:-999em">%s</p>`},
}

// showingPages each show the word at %s, at once or after a click.
var showingPages = []string{
	`<div style="visibility:hidden"><p style="visibility:visible">%s</div>`,
	`<div style="font-size:0"><span style="font-size:1rem">%s</span></div>`,
	`<p style="font-size:1pt">%s</p>`, `<p style="color:#ddd">%s</p>`,
	`<div style="background:#222"><p style="color:white">%s</div>`,
	`<div style="background:url(a.png) #fff"><p style="color:white">%s</div>`,
	`<div style="background:oklch(20%% 0 0)"><p style="color:white">%s</div>`,
	`<div><img style="position:absolute" src=a.png><p style="color:white">%s</div>`,
	`<div><img src=a.png><p style="color:white;position:absolute">%s</div>`,
	`<p style="color:white;text-shadow:0 0 2px #000">%s</p>`,
	`<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text">%s</p>`,
	`<div style="color:white"><a href=a>%s</a></div>`,
	`<style>.q{background:#000} .q:hover{background:#fff}</style><p class=q>%s</p>`,
	`<style>.r{display:none} @media (max-width:600px){.r{display:block}}</style><p class=r>%s</p>`,
	`<style>@media (min-width:700px){.s{display:none}}</style><p class=s>%s</p>`,
	`<style media=print>.t{display:none}</style><p class=t>%s</p>`,
	`<style>.u{display:none} .v.is-open .u{display:block}</style><div class=v><p class=u>%s</div>`,
	`<style>.no-js .ja{display:none}</style><div class=no-js><p class=ja>%s</div>`,
	`<style>.w:not(.show){display:none}</style><p class=w>%s</p>`,
	`<style>.x{display:none} :checked + .x{display:block}</style><input type=checkbox><p class=x>%s</p>`,
	`<style>.y::-webkit-scrollbar, .y::before{display:none}</style><p class=y>%s</p>`,
	`<button aria-controls=z></button><hr><p id=z hidden>%s</p>`,
	`<button class=accordion></button><div style="max-height:0;overflow:hidden">%s</div>`,
	`<p style="opacity:0;animation:appear 1s forwards">%s</p>`,
	`<div style="height:0;padding-bottom:56%%;overflow:hidden">%s</div>`,
	`<p><span style="height:0;overflow:hidden">%s</span></p>`,
	`<p style="position:relative">%s<i style="position:absolute;inset:0;background:yellow;z-index:-1"></i></p>`,
	`<p aria-hidden=true>%s</p>`, `<details><summary>%s</summary></details>`, `<p><button>%s</button></p>`,
	`<svg stroke=red><text fill=none>%s</text></svg>`, `<svg fill=none><text fill=red>%s</text></svg>`, `<p style="fill:none">%s</p>`,
	`<svg fill=none><foreignObject><p>%s</p></foreignObject></svg>`,
	`<table><col style="visibility:collapse"><tr><td colspan=2>%s<td>b</table>`, `<table><col style="visibility:hidden"><tr><td>%s<td>b</table>`,
	`<svg><text>%s</text></svg>`, `<input value=%s>`, `<textarea>%s</textarea>`, `<select><option><option selected>%s</select>`,
	`<div style="display:flex"><span>1</span><span>%s</span><span>2</span></div>`,
}

// setAsidePages each have the word at %s outside their text.
var setAsidePages = []string{
	`<!-- %s -->`, `<nav>%s</nav>`, `<script>%s</script>`, `<template>%s</template>`, `<noscript>%s</noscript>`, `<iframe>%s</iframe>`,
	`<input placeholder=%s>`, `<input type=hidden value=%s>`, `<select><option><option>%s</select>`, `<p class=sr-only>%s</p>`,
	`<div class=sidebar><a href=a>%s</a></div>`, `<div role=contentinfo><img src=a alt=%s></div>`,
}

func TestHiddenTextIsCountedUnderItsReason(t *testing.T) {
	for reason, pages := range hidingPages {
		for _, page := range pages {
			got, err := readtest.Read("a.html", fmt.Appendf(nil, "<p>Seen</p>"+page, "secret"), doc.Options{})
			if err != nil || strings.Contains(string(got.Parts[0].Text), "secret") || got.LeftOut[reason.Name] != 1 || len(got.Warnings) != 1 {
				t.Errorf("%s: got %+v, %v", page, got.Facts, err)
			}
		}
	}
}

func TestWhatAReaderSeesStays(t *testing.T) {
	wholePages := []string{
		`<link rel=stylesheet href=site.css><div class=dark><p style="color:white">%s</div>`,
		`<link rel=stylesheet href=site.css><div style="font-size:0"><p class=cell>%s</div>`,
		`<script></script><h3><button>Why?</button></h3><div hidden>%s</div>`,
		`<body style="opacity:0">%s`,
		`<p class=more hidden>%s</p><script>show(".more")</script>`,
		`<h3 style="cursor:pointer">Why?</h3><p hidden>%s</p>`,
	}
	for _, page := range append(wholePages, showingPages...) {
		readtest.WantAccounted(t, "a.html", fmt.Appendf(nil, page, "word"), []string{"word"}, nil)
	}
}

func TestEveryWordIsPackedOrCounted(t *testing.T) {
	unseen := setAsidePages
	for _, reason := range []*doc.Reason{doc.Hidden, doc.Tiny, doc.NoContrast, doc.Unpainted, doc.Clipped, doc.Covered, doc.OffPage} {
		unseen = append(unseen, hidingPages[reason]...)
	}
	readtest.ForMixes(showingPages, unseen, func(pieces, shown, hidden []string) {
		page := "<p>Seen</p><section>" + strings.Join(pieces, "</section><section>") + "</section>"
		readtest.WantAccounted(t, "a.html", []byte(page), shown, hidden)
	})
}

var styledCases = map[string]struct{ page, want string }{
	"struck by a class, and by del": {
		`<style>.a{text-decoration:line-through}</style><p>may <span class=a><b>not</b></span> keep <del>two</del><ins>one</ins>`, "may ~~not~~ keep ~~two~~one\n",
	},
	"raised by a style": {
		`<p>10<span style="vertical-align:super">9</span> 10<span style="position:relative;top:-.5em;font-size:75%">3</span> 1<span style="position:relative;top:-1px">2</span>`,
		"10^9 10^3 12\n",
	},
	"a symbol font": {`<p>5 <span style="font-family:Symbol">m</span>g <font face=Wingdings>ü</font>`, "5 µg ✓\n"},
	"spans that are set apart": {
		`<p><span style="margin-right:1em">5</span>20<span style="float:right">7</span><span style="display:block">8</span>`, "5 20 7\n\n8\n",
	},
	"spans that are one word": {
		`<p><span style="float:left;padding:8px">T</span>he <mark style="padding:4px">ware</mark>house (<a style="padding:4px">here</a>).`, "The warehouse (here).\n",
	},
	"a line's number in code": {`<pre><a style="margin-right:1em">3</a>20<i style="padding:4px">(x)</i></pre>`, "```\n3 20(x)\n```\n"},
	"generated text": {
		`<style>.debt::before{content:"\2212" attr(data-unit)} i::after{content:"\f00c"} li::before{content:"»"}</style><ul><li><b class=debt data-unit=€>5</b><i></i></ul>`, "- −€5\n",
	},
	"lines and letters by style": {
		"<p style='white-space:pre-wrap'>a\nb<ol style='list-style:lower-alpha inside'><li>c</ol>", "a\nb\n\n- a. c\n",
	},
	"a bold line": {`<p style="font-weight:700">Leave<p>Ask first.<details><summary><b>Why</b></summary>So.</details>`, "## Leave\n\nAsk first.\n\nWhy\n\nSo.\n"},
	"boxes": {
		`<p><input type=checkbox>Yes<input type=RADIO checked>No <label><input type=checkbox checked style="opacity:0">Own</label>`, "☐ Yes ☒ No ☒ Own\n",
	},
	"tasks": {
		`<ul><li><div class="checkbox checkbox-on"></div> <span>a</span><li data-checked=false><p>b</ul><ul class=inline-task-list><li class=checked>c<li>d</ul>`,
		"- ☒ a\n- ☐ b\n- ☒ c\n- ☐ d\n",
	},
	"a box after its label": {`<div>Dogs</div><div><input type=checkbox checked></div><div>Cats</div>`, "Dogs\n\n☒\n\nCats\n"},
	"unseen text keeps its room": {
		`<p>5<i style="visibility:hidden">x</i>20<table><tr><th>A<th>B<tr><td style="opacity:0">1<td>2<tr><td>3<td>4</table>`,
		"5 20\n\n| A | B |\n| --- | --- |\n| | 2 |\n| 3 | 4 |\n",
	},
	"a form": {
		`<p><label>Name<input value=Ann></label><label>Size<select><option>S<option selected>M</select></label>Note:<textarea>Soon</textarea><input type=submit value=Send>`,
		"Name Ann Size M Note: Soon Send\n",
	},
	"ticks drawn as icons": {
		`<table><tr><th>Plan<th>SSO<tr><td>A<td><i class="fa fa-check"></i><tr><td>B<td><i class="fa fa-times"></i><tr><td><progress value=3 max=10></progress><td><svg><title>Yes</title></svg></table>`,
		"| Plan | SSO |\n| --- | --- |\n| A | ✓ |\n| B | ✗ |\n| 3/10 | Yes |\n",
	},
	"an equation that is there twice": {
		`<p><span style="position:absolute;clip:rect(1px,1px,1px,1px)"><math><msup><mi>x</mi><mn>2</mn></msup></math></span><span aria-hidden=true>x2</span>`, "x^2\n",
	},
	"a notice beside the main content": {
		`<div><a href=a>Home</a></div><div class=cookie-bar><p>We count visits.</div><p>This policy ended in May.<main>Text.</main>`, "This policy ended in May.\n\nText.\n",
	},
	"embedded things": {
		`<p>See<iframe src=a.pdf></iframe><canvas></canvas><iframe hidden></iframe>`,
		"[warning: it embeds a page, a file or a recording that is not read; save its text as a document of its own]\n" +
			"[warning: it has a chart or picture that a script draws; give its values in a table]\nSee\n",
	},
}

func TestStylesAndControls(t *testing.T) {
	for name, test := range styledCases {
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.html", []byte(test.page), test.want) })
	}
}

func TestAClosedMenuCausesNoWarning(t *testing.T) {
	got, err := readtest.Read("a.html", []byte(`<div class=menu><a href=a>Home</a><ul hidden><li>More</ul></div><p>Text`), doc.Options{})
	if err != nil || len(got.Warnings) > 0 || got.LeftOut[doc.Navigation.Name] != 2 {
		t.Errorf("got %+v, %v", got.Facts, err)
	}
}

// Matched naively, each of these would pass the limit on steps.
func TestLongRowsAndDeepTreesStayWithinTheLimit(t *testing.T) {
	const rules = "<style>h2 ~ p, p:nth-last-of-type(0), a div div div div div div p{display:none}</style>"
	page := rules + strings.Repeat("<div>", 40) + strings.Repeat("<p>x", 25_000)
	if _, err := readtest.Read("a.html", []byte(page), doc.Options{}); err != nil {
		t.Error(err)
	}
}

func TestRulesTimesElementsIsBounded(t *testing.T) {
	page := "<style>" + strings.Repeat("[title=a]{color:red}", 2000) + "</style>" + strings.Repeat("<p title="+strings.Repeat("x", 32<<10)+">x", 100)
	readtest.WantSkipped(t, "a.html", []byte(page), doc.TooLarge, "style rules")
}

func BenchmarkStyledPage(b *testing.B) {
	var page []byte
	for i := range 1000 {
		page = fmt.Appendf(page, "<div class=c%d><p>Some <a href=a>words</a>, and <b>more</b>.</div>", i)
	}
	page = append(page, "<style>"...)
	for i := range 1000 {
		page = fmt.Appendf(page, "body .c%d > p:first-child{color:#333;margin:0 1em;border:0}", i)
	}
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		if _, err := readtest.Read("a.html", page, doc.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzStyles(f *testing.F) {
	for _, page := range append(hidingPages[doc.Hidden], showingPages...) {
		if _, rest, found := strings.Cut(page, "<style>"); found {
			rules, _, _ := strings.Cut(rest, "</style>")
			f.Add(rules, "margin:0 1px;font:bold 1em/2 a;color:hsl(1,2%,3%);content:'a' attr(id)")
		}
	}
	f.Fuzz(func(t *testing.T, rules, style string) {
		page := fmt.Sprintf(`<style>%s{%s} p,p::before{%[2]s}</style><div class="a i" id=c><p class=b style="%[2]s">x<b>y</b><p>z</div>`, rules, style)
		readtest.CheckCleanOrSkipped(t, "a.html", []byte(page))
	})
}

func TestFiltersScalesAndClipsHide(t *testing.T) {
	page := `<p style="filter:blur(1px);zoom:1;scale:.9;clip-path:inset(0 40% 0 0)">seen</p><p popover>popped</p>`
	unseen := []string{"popped"}
	for i, style := range []string{"filter:blur(8px)", "filter:opacity(0)", "scale:0", "zoom:.001", "clip-path:inset(0 100% 0 0)", "clip-path:polygon(0 0,0 0,0 0)"} {
		word := "unseen" + string(rune('a'+i))
		page, unseen = page+`<p style="`+style+`">`+word+"</p>", append(unseen, word)
	}
	readtest.WantAccounted(t, "a.html", []byte(page), []string{"seen"}, unseen)
}
