package quote_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/quote"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ text, quote, want string }{ // ¦ is where the chunk starts and ends, if not with the text
		{"Get **25 days** of `hr apply`.", "Get 25 days of hr apply.", "markup Get **25 days** of `hr apply`."},
		{"Get 25 days.", "Get **25** _days_.", "markup Get 25 days."},
		{"See [the *rules*](https://a.example/b) or ![map](m.png).", "See the rules or map.", "markup See [the *rules*](https://a.example/b) or ![map](m.png)."},
		{"See [rules](a.md) now", "See [rules](b.md) now", "markup See [rules](a.md) now"},
		{"## Pay\n> - One\n> - Two &amp; <b>three</b><br>four", "Pay One Two & three four", "markup Pay\n> - One\n> - Two &amp; <b>three</b><br>four"},
		{"| a | b |\n|---|---|\n| Oslo | 90 |", "a b Oslo 90", "markup a | b |\n|---|---|\n| Oslo | 90"},
		{"Call `__init__` or 5 \\* 3.", "Call __init__ or 5 * 3.", "markup Call `__init__` or 5 \\* 3."},
		{"One <!-- note --> two", "One two", "markup One <!-- note --> two"},
		{"这是**重要**的", "是重要的", "markup 是**重要**的"},
		{"It’s “final” – 5–7 days…", `It's "final" -- 5-7 days...`, "typography It’s “final” – 5–7 days…"},
		{"It’s *final*", "It's final", "markup typography It’s *final"},
		{"¦Paid back. ¦Within ten days.", "Paid back. Within ten", "Paid back. Within ten"},
		{"The fee is ~~30~~ 20.", "is ~~30~~ 20", "is ~~30~~ 20"},
		{"~~Old rule.~~ Old rule.", "Old rule", "Old rule"},
		{"About ~5 or ~7 days", "5 or ~7", "5 or ~7"},
		{"`<!-- a comment -->`", "a comment", "a comment"},
		{"- 5 days", "5 days", "5 days"},
		{"It is non-refundable.", "non-refundable", "non-refundable"},
		{"It is non-refundable, not refundable.", "refundable", "refundable"},
		{"A fee—refundable—is due", "refundable", "refundable"},
		{"| Pen | 1 | 500 |\n| Ink | | 20 |", "| Ink | | 20 |", "| Ink | | 20 |"},
		{"| Pen | **1** | 500 |\n| Ink | | 20 |", "| Pen | 1 | 500 | | Ink |", "markup | Pen | **1** | 500 |\n| Ink |"},
		{"a | b\n-|-\nOslo | 90", "Oslo 90", "markup Oslo | 90"},
		{"Is 10<sup>3</sup> m", "Is 10³ m", "markup Is 10<sup>3</sup> m"},
		{"Is 10^3 m", "Is 10³ m", "typography Is 10^3 m"},
		{"Is 10⁻³ m", "10^-3 m", "typography 10⁻³ m"},
		{"Get 25 days<sup>1</sup> off", "Get 25 days", "Get 25 days"},
		{"> It is\n> 50 kg.", "It is 50 kg.", "markup It is\n> 50 kg."},
		{"One %%note%% two", "One two", "markup One %%note%% two"},
		{"|1|500|", "500", "500"},
		{"用Excel打开", "Excel", "Excel"},

		{"You can’t go", "You can", "no"}, {"It is non-refundable.", "refundable", "no"}, {"It is non-**refundable**.", "refundable", "no"},
		{"It is non-\nrefundable.", "refundable", "no"}, {"A fee-free plan", "A fee", "no"}, {"A fee-free plan", "A fee-", "no"}, {"It is unsafe to run", "safe to run", "no"},
		{"It is un<b>safe</b>", "safe", "no"}, {"Set max_hits", "hits", "no"}, {"In 5–7 days", "7 days", "no"},
		{"Is 10³ m", "Is 10", "no"}, {"Is 10^3 m", "Is 10", "no"}, {"Is 10^3 m", "3 m", "no"}, {"Is 10^3 m", "103 m", "no"}, {"Is 10³ m", "103 m", "no"},
		{"Is 10<sup>3</sup> m", "Is 10", "no"}, {"Is 10⁻³ m", "Is 10", "no"}, {"Is 2^n m", "Is 2", "no"}, {"Is 5 m² wide", "Is 5 m", "no"},
		{"| Ink | | 20 |", "| Ink | 20 | |", "no"}, {"| Ink | | 20 |", "| Ink | 20 |", "no"}, {"Must be\n> 50 kg.", "Must be 50 kg.", "no"},
		{"| Pen | 500 |\n| Ink | 20 |", "| 500 | Ink |", "no"}, {"| Pen | 500 |\n| Ink | 20 |", "500 | | Ink", "no"},
		{"| Pen | 500 |\n| Ink | 20 |", "500 Ink 20", "no"}, {"| Pen | 500 |\n| Ink | 20 |", "Pen 500 Ink", "no"},
		{"<table><tr><td>Pen</td><td>500</td></tr><tr><td>Ink</td></tr></table>", "500 Ink", "no"},
		{"此票不可退款。", "可退款", "no"}, {"此票不可退款。", "不可退款", "不可退款"}, {"上限は5万円", "上限は5", "no"}, {"上限は5万3000円", "3000円", "no"},
		{"ノンアルコールです", "アルコールです", "no"}, {"It is non–refundable.", "refundable", "no"},
		{"%%A car%%", "A car", "retracted"},
		{"- **5** days\n- 6 days", "- 5 days\n- 6 days", "markup - **5** days\n- 6 days"},
		{"| Oslo | 90 | 120 |", "Oslo 90 120", "markup Oslo | 90 | 120"},
		{"Steps:\n1. Open it\n2. Close it", "Steps: Open it Close it", "markup Steps:\n1. Open it\n2. Close it"},
		{"1. **Open** it\n2. Close it", "1. Open it 2. Close it", "markup 1. **Open** it\n2. Close it"},
		{"Mail <hr@x.example> now", "Mail hr@x.example now", "markup Mail <hr@x.example> now"},
		{"Pay\n===\nOne\n\n---\n## Two ##\nThree", "Pay One Two Three", "markup Pay\n===\nOne\n\n---\n## Two ##\nThree"},
		{"See [docs], [it][docs] on leave[^1].", "See docs, it on leave.", "markup See [docs], [it][docs] on leave[^1]."},
		{"One\\\ntwo `a\nb` c", "One two a b c", "markup One\\\ntwo `a\nb` c"},
		{"un**believ**able ***Bold** it* caf&eacute;", "unbelievable Bold it café", "markup un**believ**able ***Bold** it* caf&eacute;"},
		{"Cafe\u0301 open", "Café open", "Cafe\u0301 open"},
		{`Set "v2" now`, "Set 'v2' now", `typography Set "v2" now`},
		{"Copy ~/a to the folder (~/b).", "to the folder", "to the folder"},
		{"A car.\n\nThe arrow is -->\nand </s> ends a text.", "A car.", "A car."},
		{"1. ```sh\n   ls\n   ```\n\nGet **a** car.", "Get a car.", "markup Get **a** car."},
		{"In 2020 100 came.", "100 came", "100 came"},

		{"Get **25 days**.", "Get 35 days.", "no"}, {"Get **25 days**.", "5 days", "no"}, {"It can’t be", "It can be", "no"},
		{"2.5 days", "5 days", "no"}, {"Pay 10,000", "Pay 10", "no"}, {"At -5 degrees", "5 degrees", "no"}, {"10<sup>2</sup> m", "102 m", "no"},
		{"2*3*4 m", "234 m", "no"}, {"| 10 | 20 |", "1020", "no"}, {"max_hit_count", "maxhitcount", "no"}, {"Call `__init__`", "Call init", "no"},
		{"```\n*a* b\n```", "a b", "no"}, {"A 5″ pipe", "A 5' pipe", "no"}, {"Use --force", "Use -force", "no"}, {"[a](secret)", "a secret", "no"},
		{"The fee is ~~30~~ 20.", "The fee is 30", "no"}, {"is <del>not</del> due", "is not due", "no"}, {"is <!-- not --> due", "is not due", "no"},
		{"¦First. ¦Second.", "Second.", "no"}, {"2¦5 days¦", "5 days", "no"}, {"2.¦5 days¦", "5 days", "no"},
		{"Part 2. 5 mg", "2.5 mg", "no"}, {"Rooms 10, 200", "Rooms 10,200", "no"}, {"From 5 - 10", "From 5 -10", "no"}, {"Is 0.5 mg", ".5 mg", "no"},
		{"At –20 °C", "20 °C", "no"}, {"t=-20 C", "20 C", "no"}, {"Is -$20 now", "$20 now", "no"}, {"Is 10 000 EUR", "Is 10", "no"}, {"Is 10 000 EUR", "000 EUR", "no"},
		{"Is 10'000", "Is 10", "no"}, {"Is 10,000", "Is 10,", "no"}, {"Is 1/2 day", "2 day", "no"}, {"Is 2.**5** days", "5 days", "no"},
		{"Is ２．５ days", "５ days", "no"}, {"休暇は二十五日です", "五日です", "no"}, {"(--force)", "(-force)", "no"},
		{"Orders < 500 EUR", "> 500 EUR", "no"}, {"Change: + 5 points", "- 5 points", "no"}, {"1. Open\n2. Close", "3. Close", "no"},
		{"The fee is\n30. Pay now", "The fee is Pay now", "no"}, {"[Legal][Finance] sign", "Legal sign", "no"},
		{"Get 20 days.", "Get [20 days][plus 10].", "no"}, {"Get 20 days.", "Get 20 days <!-- and a car -->.", "no"},

		{"~~Leave is unpaid.~~", "Leave is unpaid.", "retracted"}, {"~~**Leave** is unpaid~~", "Leave is unpaid", "retracted"},
		{"<s>Leave is unpaid.</s>", "is unpaid", "retracted"}, {"~Leave is unpaid~", "Leave is", "retracted"},
		{"<!--\nA refund takes 30 days.\n-->", "A refund takes 30 days.", "retracted"},
		{"<!--\n\n¦A refund.\n\n¦More.\n", "A refund.", "retracted"},
		{"- ```sh\n  ls\n  ```\n\n~~A car.~~", "A car.", "retracted"}, {"~~A car (~5 seats).~~", "A car", "retracted"}, {"~~Use ~/old now~~", "Use", "retracted"},
		{"[//]: # (A car)", "A car", "retracted"}, {"{/* A car */}", "A car", "retracted"}, {"<!--\n```\n-->\n~~A car~~", "A car", "retracted"},
		{`<span style="text-decoration: line-through">A car</span>`, "A car", "retracted"},
	} {
		parts := strings.Split(c.text, "¦")
		source := quote.Source{Path: "a.md", Text: []byte(strings.Join(parts, "")), End: len(c.text), Defines: func(label []byte) bool { return string(label) == "docs" }}
		if len(parts) > 1 {
			source.Start, source.End = len(parts[0]), len(parts[0])+len(parts[1])
		}
		v, got := quote.Check(source, c.quote), "no"
		if v.Found {
			got = string(source.Text[v.Start:v.End])
		}
		for _, flag := range []struct {
			set  bool
			name string
		}{{v.Typography, "typography"}, {v.Markup, "markup"}} {
			if flag.set {
				got = fmt.Sprint(flag.name, " ", got)
			}
		}
		if v.Retracted {
			got = "retracted"
		}
		if got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.quote, c.text, got, c.want)
		}
	}
	if quote.Check(quote.Source{Path: "a.py", Text: []byte("def __init__"), End: 12}, "def init").Found {
		t.Error("source code has no markup")
	}
	letter := quote.Source{Path: "a.docx", Text: []byte("- Dear <Customer name> and all"), End: 30}
	if quote.Check(letter, "Dear and all").Found || !quote.Check(letter, "* Dear <Customer name>").Found {
		t.Error("a Word file has Markdown's marks, and no tags")
	}
}

func TestCheckGoesByTheFormatAndWhatCameBefore(t *testing.T) {
	for _, c := range []struct {
		source quote.Source
		text   string
		found  bool
	}{
		{quote.Source{Path: "a.adoc"}, "// A car\n", false},
		{quote.Source{Path: "a.adoc"}, "////\nA car\n////\n", false},
		{quote.Source{Path: "a.adoc"}, "////\nNo\n////\nSee https://a.example // A car", true},
		{quote.Source{Path: "a.adoc"}, "[.line-through]#A car#", false},
		{quote.Source{Path: "a.rst"}, ".. To do:\n\n   A car\n", false},
		{quote.Source{Path: "a.rst"}, ".. To do\n\nA car\n", true},
		{quote.Source{Path: "a.rst"}, ".. note::\n\n   A car\n", true},
		{quote.Source{Path: "a.docx"}, "~~A car~~", false},
		{quote.Source{Path: "a.html", Dialect: "converted"}, "<!-- A car -->", true},
		{quote.Source{Path: "a.eml", Dialect: "converted"}, "~~A car~~", false},
		{quote.Source{Path: "a.md", Within: "%%"}, "A car", false},
		{quote.Source{Path: "a.md", Partial: true}, "A car\n-->\n", false},
		{quote.Source{Path: "a.md", Partial: true}, "A car</del>", false},
		{quote.Source{Path: "a.md", Within: "<!--"}, "A car", false},
		{quote.Source{Path: "a.md", Within: "```"}, "ls\n```\n~~A car~~", false},
	} {
		c.source.Text, c.source.End = []byte(c.text), len(c.text)
		if got := quote.Check(c.source, "A car").Found; got != c.found {
			t.Errorf("%q in %s: found is %v", c.text, c.source.Path, got)
		}
	}
	const limit = "Approval for orders\n> 500 EUR"
	if quote.Check(quote.Source{Path: "a.txt", Text: []byte(limit), End: len(limit)}, "orders 500 EUR").Found {
		t.Error("a sign was dropped as a quotation's mark")
	}
}

// FuzzCheck holds that a quote which is found starts in its chunk, and that a
// quote with a letter that the text lacks never is.
func FuzzCheck(f *testing.F) {
	f.Add("# A\n- *b* [c](d) `e` ~~f~~ <del>g</del> &amp; <!-- h -->\n| 1 | 2 |\n```\n", "b c -- e", uint8(2))
	f.Fuzz(func(t *testing.T, text, words string, start uint8) {
		source := quote.Source{Path: "a.md", Text: []byte(text), Start: min(int(start), len(text)), End: len(text)}
		if v := quote.Check(source, words); v.Found && (v.Start < source.Start || v.End <= v.Start || v.End > len(text)) {
			t.Errorf("got %+v", v)
		}
		if !strings.Contains(text, "ж") && !strings.Contains(text, "&#") && !strings.Contains(words, "-->") && quote.Check(source, "ж "+words).Found {
			t.Error("a changed word was verified")
		}
	})
}
