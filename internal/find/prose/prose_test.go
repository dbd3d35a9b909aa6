package prose_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

func read(text string) *prose.Text {
	return prose.Read(prose.Source{Path: "a.md", Bytes: []byte(text)})
}

func changes(then, now string) []prose.Change {
	old := read(then)
	return prose.NewIndex(read(now)).Compare(old).In(old.All())
}

func TestCompare(t *testing.T) {
	const table = "| Grade | Pay |\n|---|---|\n| One | 500 |\n| Two | 500 |"
	for _, c := range []struct{ then, now, want string }{
		{"# UK\n\nLeave is 25 days.\n\n# France\n\nLeave is 25 days.", "# UK\n\nLeave is 28 days.\n\n# France\n\nLeave is 25 days.", "Leave is 25 days."},
		{"# A\n## Leave\nIt is long.\n# B\n## Leave\nIt is short.", "# A\n## Leave\nIt is short.\n# B\n## Leave\nIt is long.", "It is long.¦It is short."},
		{"Allowed:\n- Laptops\n- Phones\n\nForbidden:\n- Sticks", "Allowed:\n- Phones\n\nForbidden:\n- Sticks\n- Laptops", "- Laptops"},
		{"- Allowed\n  - Laptops\n- Forbidden", "- Allowed\n- Forbidden\n  - Laptops", "- Laptops"},
		{"**Allowed**\n\nPhones.\n\nLaptops.\n\n**Forbidden**", "**Allowed**\n\nPhones.\n\n**Forbidden**\n\nLaptops.", "Laptops."},
		{"UK\n===\n\nIt is long.\n\nFrance\n===", "UK\n===\n\nFrance\n===\n\nIt is long.", "It is long."},
		{"It is long.\n\nIt is long.", "It is long.\n\nIt is short.", "It is long.¦It is long."},
		{"Leave is 25 days.", "~~Leave is 25 days.~~ Leave is 20 days.", "Leave is 25 days."},
		{"Leave is 25 days.", "<del>\n\nLeave is 25 days.\n\n</del>", "Leave is 25 days."},
		{"Leave is 25 days.", "<!-- Leave is 25 days. -->\nIt is 20.", "Leave is 25 days."},
		{"Leave is 25 days.", "%%\n\nLeave is 25 days.\n\n%%", "Leave is 25 days."},
		{"- The limit is 5", "- The limit is 5 million", "- The limit is 5"},
		{"It is 10³ m.", "It is 103 m.", "It is 10³ m."},
		{"1. Cut it.\n2. Open it.\n3. Go.", "1. Open it.\n2. Cut it.\n3. Go.", "1. Cut it.¦2. Open it."},
		{"Cut the power. Open the cover.", "Open the cover. Cut the power.", "Cut the power.¦Open the cover."},
		{"Use [the form](a.pdf).", "Use [the form](b.pdf).", "Use [the form](a.pdf)."},
		{"- Cut it\n- Open it\n- Go", "- Open it\n- Cut it\n- Go", "- Cut it¦- Open it"},
		{"One.\n\nTwo.\n\nThree.", "Two.\n\nThree.\n\nOne.", "One.¦Two."},
		{"# 1. Cut\n\n# 2. Open", "# 1. Open\n\n# 2. Cut", "# 1. Cut¦# 2. Open"},
		{"3.1 Cut the power.\n\n3.2 Open the cover.", "3.1 Open the cover.\n\n3.2 Cut the power.", "3.1 Cut the power.¦3.2 Open the cover."},
		{"2.5 mg for children\n\n2.6 EUR for each day", "2.6 mg for children\n\n2.7 EUR for each day", "2.5 mg for children¦2.6 EUR for each day"},
		{"# 2 weeks\n\n# 3 months", "# 3 weeks\n\n# 4 months", "# 2 weeks¦# 3 months"},
		{"<table><tr><td>Ink</td><td></td><td>20</td></tr></table>", "<table><tr><td>Ink</td><td>20</td><td></td></tr></table>", "<table><tr><td>Ink</td><td></td><td>20</td></tr></table>"},
		{"| Yes | |\n| Pen | 1 |\n| Ink | 2 |\n| No | |", "| Yes | |\n| Ink | 2 |\n| No | |\n| Pen | 1 |", "| Pen | 1 |"},
		{"Yes\n\nPens.\n\nInks.\n\nMaps.\n\nNo", "Yes\n\nMaps.\n\nNo\n\nPens.\n\nInks.", "Pens.¦Inks.¦Maps."},
		{"# 25 days", "# 28 days", "# 25 days"},
		{"年假是二十五天。请先问经理。", "年假是二十八天。请先问经理。", "年假是二十五天。"},
		{table, strings.Replace(table, "Two | 500", "Two | 650", 1), "| Two | 500 |"},
		{table, strings.Replace(table, "Pay", "Tax", 1), "| Grade | Pay |¦| One | 500 |¦| Two | 500 |"},
		{"| Ink | | 20 |", "| Ink | 20 | |", "| Ink | | 20 |"},
		{"| Ink | 1 |\n| Pen | 2 |\n| - | - |", "| Ink | 1 |\n| Pen | 2 |", "| - | - |"},

		{"Leave is 25 days a year. Ask your manager.", "Leave is **25\ndays** a year.\nAsk [your manager](m.md).", ""},
		{"It's \"final\".", "> It’s\n> “final”.", ""},
		{"# 3. UK\n\nIt is long.", "Preface.\n\n## 4. UK\n\nIt is long.", ""},
		{"# 3.1 UK\n\nLong.\n\n# 3.2 France", "# 4.1 UK\n\nLong.\n\n# 4.2 France", ""},
		{"1. Cut it.\n2. Open it.", "1. Look.\n2. Cut it.\n3. Open it.", ""},
		{"- Laptops\n- Phones", "* Laptops\n* Phones", ""},
		{"3.1 Leave is 25 days.\n\n3.2 Ask your manager.", "3.1 This clause is new.\n\n3.2 Leave is 25 days.\n\n**3.3** Ask your manager.", ""},
		{"3.1 Leave is 25 days.\n3.2 Ask your manager.", "4.1 Leave is 25 days.\n4.2 Ask your manager.", ""},
		{"(a) by post\n\n(b) by mail", "(a) by hand\n\n(b) by post\n\n(c) by mail", ""},
		{"# UK\n\nLong.\n\n# France\n\nShort.", "# France\n\nShort.\n\n# UK\n\nLong.", ""},
		{"---\ndate: 2024\n---\n\nIt is long.", "---\ndate: 2024\ntags: a\n---\n\nIt is long. <!-- sure? -->", ""},
		{table, "Grade | Pay\n:--|--:\nTwo|500\nNew | 1\nOne   | **500**", ""},
	} {
		var got []string
		for _, change := range changes(c.then, c.now) {
			got = append(got, c.then[change.Start:change.End])
		}
		if strings.Join(got, "¦") != c.want {
			t.Errorf("from %q to %q: %q changed, want %q", c.then, c.now, got, c.want)
		}
	}
}

func TestRevisionIsTheRealChange(t *testing.T) {
	const table = "| Grade | Pay |\n|---|---|\n| Grade 1 | 500 |\n| Grade 2 | 500 |"
	for _, c := range []struct{ then, now, want string }{
		{table, strings.Replace(table, "2 | 500", "2 | 650", 1), "[] [Grade Pay] [Grade 2 650]"},
		{table, strings.TrimSuffix(table, "| Grade 2 | 500 |"), ""},
		{"# Yes\n- Laptops\n# No", "# Yes\n# No\n- Laptops", "[No] [] [Laptops]"},
		{"Leave is 25 days.", "~~Leave is 25 days.~~ Leave is 20 days.", "[] [] [Leave is 20 days.]"},
	} {
		got := ""
		if now := changes(c.then, c.now)[0].Revision().Now; now != nil {
			got = fmt.Sprint(now.Under, now.Header, now.Cells)
		}
		if got != c.want {
			t.Errorf("from %q to %q: got %s, want %s", c.then, c.now, got, c.want)
		}
	}
}

func TestPhrase(t *testing.T) {
	text := read("Severance is **six months** of [pay](p.md).\n\n> Line one\n> goes on.\n\n| Clerk | 91000 |\n\nIt is 10³ m, ~~30~~ 20, `a_b`.")
	for words, want := range map[string]bool{
		"severance is SIX months of pay": true, "**six months** of [pay](p.md)": true, "p.md": true, "one goes on": true, "Clerk 91000": true,
		"clerk|91000": true, "10^3 m": true, "m, 30 20": true, "a_b": true, "1000": false, "is 10": false, "103": false, "six weeks": false,
	} {
		if prose.NewPhrase(words).In(text, text.All()) != want {
			t.Errorf("%q: want %v", words, want)
		}
	}
}

// BenchmarkCompare takes the same time for each row at both sizes.
func BenchmarkCompare(b *testing.B) {
	for _, rows := range []int{10_000, 100_000} {
		var table strings.Builder
		table.WriteString("| Name | Pay |\n|---|---|\n")
		for n := range rows {
			fmt.Fprintf(&table, "| Person %d | %d |\n", n, n)
		}
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			b.SetBytes(int64(table.Len()))
			for b.Loop() {
				changes(table.String(), table.String()+"| New | 1 |\n")
			}
		})
	}
}

// FuzzRead holds that no text differs from itself, that changes ascend, and that any text is found in itself.
func FuzzRead(f *testing.F) {
	f.Add("# 1. A\n- *b* [c](d) `e` ~~f~~ <del>g</del> &amp; <!-- h -->\n\n| 1 | 2 |\n|-|-|\n| 10<sup>3</sup> |\n> 2. x\n```\n%%", uint8(9), true)
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("a¦b c¦ ¦\n¦\n¦\n\n¦\r\n¦# ¦ #¦- ¦1. ¦2) ¦> ¦>¦|¦ | ¦|-|¦---¦===¦**¦~~¦`¦```¦[¦](a)¦[a]: /b¦<!--¦-->¦%%¦<tr>¦</tr>¦<s>¦</s>¦<sup>2</sup>¦<a\nhref=b>¦\\¦:¦. Longer words¦。¦年¦³¦^¦\u00a0¦\xff¦&amp;", "¦")
	for range 1000 {
		var source string
		for range random.IntN(25) {
			source += pieces[random.IntN(len(pieces))]
		}
		f.Add(source, uint8(random.IntN(len(source)+1)), random.IntN(2) == 0)
	}
	f.Fuzz(func(t *testing.T, source string, at uint8, partial bool) {
		text := prose.Read(prose.Source{Path: "a.md", Bytes: []byte(source), Partial: partial})
		if found := prose.NewIndex(text).Compare(text).In(text.All()); len(found) > 0 {
			t.Errorf("%+v changed", found[0].Span)
		}
		end := 0
		for _, change := range prose.NewIndex(read("Other words.")).Compare(text).In(text.All()) {
			if change.Start < end || change.End < change.Start || change.End > len(source) {
				t.Fatalf("%+v follows %d", change.Span, end)
			}
			end = change.End
			change.Revision()
		}
		cut := min(int(at), len(source))
		text.Parts(cut)
		text.JoinsRows(prose.Span{Start: cut, End: len(source)}, partial)
		if strings.ContainsAny(source[cut:], "abc") && !prose.NewPhrase(source[cut:]).In(text, prose.Span{Start: cut, End: len(source)}) {
			t.Errorf("%q is not found", source[cut:])
		}
	})
}
