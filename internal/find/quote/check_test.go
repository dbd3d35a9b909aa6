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
		{"You can’t go", "You can", "midword You can"},

		{"Get **25 days**.", "Get 35 days.", "no"}, {"Get **25 days**.", "5 days", "no"}, {"It can’t be", "It can be", "no"},
		{"2.5 days", "5 days", "no"}, {"Pay 10,000", "Pay 10", "no"}, {"At -5 degrees", "5 degrees", "no"}, {"10<sup>2</sup> m", "102 m", "no"},
		{"2*3*4 m", "234 m", "no"}, {"| 10 | 20 |", "1020", "no"}, {"max_hit_count", "maxhitcount", "no"}, {"Call `__init__`", "Call init", "no"},
		{"```\n*a* b\n```", "a b", "no"}, {"A 5″ pipe", "A 5' pipe", "no"}, {"Use --force", "Use -force", "no"}, {"[a](secret)", "a secret", "no"},
		{"The fee is ~~30~~ 20.", "The fee is 30", "no"}, {"is <del>not</del> due", "is not due", "no"}, {"is <!-- not --> due", "is not due", "no"},
		{"¦First. ¦Second.", "Second.", "no"}, {"2¦5 days¦", "5 days", "no"},

		{"~~Leave is unpaid.~~", "Leave is unpaid.", "retracted"}, {"~~**Leave** is unpaid~~", "Leave is unpaid", "retracted"},
		{"<s>Leave is unpaid.</s>", "is unpaid", "retracted"}, {"~Leave is unpaid~", "Leave is", "retracted"},
		{"<!--\nA refund takes 30 days.\n-->", "A refund takes 30 days.", "retracted"},
		{"<!--\n\n¦A refund.\n\n¦More.\n", "A refund.", "retracted"}, {"A refund.\n-->\n", "A refund.", "retracted"},
	} {
		parts := strings.Split(c.text, "¦")
		source := quote.Source{Path: "a.md", Text: []byte(strings.Join(parts, "")), End: len(c.text)}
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
		}{{v.Typography, "typography"}, {v.Markup, "markup"}, {v.MidWord, "midword"}} {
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
