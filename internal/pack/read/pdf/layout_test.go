package pdf_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// A layoutCase shows one rule of pdflayout: without the rule, its pages give another text.
// In want, a form feed parts pages and a pilcrow parts blocks.
type layoutCase struct {
	pages []string
	want  string
}

func page(want string, contents ...string) layoutCase {
	return layoutCase{[]string{strings.Join(contents, "\n")}, want}
}

// pages draws each of so many pages, counted from 1.
func pages(want string, count int, draw func(n int) string) (c layoutCase) {
	for n := range count {
		c.pages = append(c.pages, draw(n+1))
	}
	c.want = want
	return c
}

func runLayoutCases(t *testing.T, cases map[string]layoutCase) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			var parts []string
			for _, part := range strings.Split(readtest.PagedText(t, "a.pdf", plainPDF(test.pages...)), "[page ")[1:] {
				_, text, _ := strings.Cut(part, "]\n")
				parts = append(parts, strings.TrimSpace(text))
			}
			brief := strings.NewReplacer("\n\n", " ¶ ", pdfSentence, "BODY", full, "FULL", "| --- ", "", "\n", " / ")
			if got := strings.ReplaceAll(brief.Replace(strings.Join(parts, "\f")), " / | / ", " / "); got != test.want {
				t.Errorf("got  %q\nwant %q", got, test.want)
			}
		})
	}
}

// full is a line that fills its column and does not end a sentence.
const full = "this line is long enough to fill the whole of its column and"

func at(x, y int, lines ...string) string { return drawn("R 10", x, y, lines...) }

// turned draws a line that runs upwards.
func turned(x, y int, text string) string {
	return fmt.Sprintf("BT /R 10 Tf 0 1 -1 0 %d %d Tm (%s) Tj ET\n", x, y, text)
}

// ruled draws a grid whose columns and rows start at these places.
func ruled(xs, ys []int) (content string) {
	for _, x := range xs {
		content += fmt.Sprintf("%d %d m %[1]d %[3]d l S\n", x, ys[0], ys[len(ys)-1])
	}
	for _, y := range ys {
		content += fmt.Sprintf("%d %d m %d %[2]d l S\n", xs[0], y, xs[len(xs)-1])
	}
	return content
}

// rowsAt draws rows 15 points apart, whose cells are parted by bars.
func rowsAt(y int, rows ...string) (content string) {
	for i, row := range rows {
		content += drawnRow("R 10", y-15*i, strings.Split(row, "|")...)
	}
	return content
}

var body = at(72, 400, pdfSentence)

func TestLayoutOfRunningLines(t *testing.T) {
	footer := func(format string, first int) func(int) string {
		return func(n int) string { return body + at(72, 30, fmt.Sprintf(format, first+n-1)) }
	}
	onPages := func(wanted func(n int) bool) func(int) string {
		return func(n int) string {
			if wanted(n) {
				return at(72, 760, "Head") + body
			}
			return body
		}
	}
	runLayoutCases(t, map[string]layoutCase{
		"a page's own number":        page("BODY", body, at(300, 30, "- 1 -")),
		"numbers that follow":        pages("BODY\fBODY\fBODY", 3, footer("%d", 7)),
		"a named number":             pages("BODY\fBODY\fBODY", 3, footer("Guide, page %d", 207)),
		"a number behind a bar":      pages("BODY\fBODY\fBODY", 3, footer("Guide | %d", 7)),
		"a number behind a word":     pages("BODY ¶ Question 1\fBODY ¶ Question 2\fBODY ¶ Question 3", 3, footer("Question %d", 1)),
		"high numbers":               pages("BODY ¶ 5510\fBODY ¶ 5511\fBODY ¶ 5512", 3, footer("%d", 5510)),
		"high numbers on both sides": pages("BODY\fBODY\fBODY", 3, func(n int) string { return body + at(72+n%2*400, 30, fmt.Sprint(5510+n)) }),
		"roman numbers":              pages("BODY\fBODY\fBODY", 3, func(n int) string { return body + at(300, 30, []string{"iii", "iv", "v"}[n-1]) }),
		"a number beyond the margin": pages("BODY\fBODY\fBODY", 3, func(n int) string { return body + at(300, 120, fmt.Sprint(n)) }),
		"a number in the body":       page("BODY ¶ 1", body, at(300, 300, "1")),
		"a number close to the text": page("BODY 1", at(72, 60, pdfSentence, "1")),
		"words beyond the margin":    pages("Yes ¶ BODY\fYes ¶ BODY\fYes ¶ BODY", 3, func(int) string { return at(72, 700, "Yes") + body }),
		"words close to the text": pages("Yes ¶ 1a ¶ BODY\fYes ¶ 2a ¶ BODY\fYes ¶ 3a ¶ BODY", 3, func(n int) string {
			return at(72, 740, "Yes", fmt.Sprint(n, "a")) + body
		}),
		"words on few pages":   pages("Head ¶ BODY\fHead ¶ BODY\fBODY\fBODY\fBODY", 5, onPages(func(n int) bool { return n < 3 })),
		"words on left pages":  pages("BODY\fBODY\fBODY\fBODY\fBODY\fBODY", 6, onPages(func(n int) bool { return n%2 == 0 })),
		"words on two pages":   pages("Head ¶ BODY\fBODY", 2, onPages(func(int) bool { return true })),
		"a title on each page": pages("# Bill ¶ BODY\f# Bill ¶ BODY\f# Bill ¶ BODY", 3, func(int) string { return drawn("B 18", 72, 750, "Bill") + body }),
		"pages with no more":   pages("Same", 3, func(int) string { return at(72, 760, "Same") }),
		"words beside the number stay once, unless a heading has them": pages("# Leave ¶ BODY\fBODY ¶ Pay\fBODY", 3, func(n int) string {
			head := at(72, 760, []string{"LEAVE", "Pay", "Pay"}[n-1]) + at(500, 760, fmt.Sprint(n))
			return head + strings.Repeat(drawn("B 18", 72, 500, "Leave"), max(0, 2-n)) + body
		}),
		"a number that is nearer to the text than words may be": pages("y\fyy\fyyy", 3, func(n int) string { return at(72, 65, strings.Repeat("y", n)) + at(72, 50, fmt.Sprint(n)) }),
		"the header of a table": pages("| A | B | / | 1 | x | / | y | z |\f| A | B | / | 2 | x | / | y | z |\f| A | B | / | 3 | x | / | y | z |", 3, func(n int) string {
			return rowsAt(750, "A|B") + rowsAt(728, fmt.Sprint(n, "|x"), "y|z")
		}),
	})
}

func TestLayoutOfLetters(t *testing.T) {
	line := func(operators string) string { return "BT /R 10 Tf 72 600 Td " + operators + " ET " }
	runLayoutCases(t, map[string]layoutCase{
		"an exponent with a sign":                 page("10^-4 m² 101_2", line("(10) Tj /R 7 Tf 4 Ts (-4) Tj /R 10 Tf 0 Ts ( m) Tj /R 7 Tf 4 Ts (2) Tj /R 10 Tf 0 Ts ( 101) Tj /R 7 Tf -2 Ts (2) Tj")),
		"an exponent of full size":                page("10^6", line("(10) Tj 4 Ts (6) Tj")),
		"a note's mark ends no sentence":          page("FULL ends.[^4] ¶ Next", "BT /R 10 Tf 72 600 Td ("+full+" ends.) Tj /R 7 Tf 4 Ts (4) Tj 0 Ts ET", at(90, 588, "Next")),
		"a note's number":                         page("2 See", line("/R 7 Tf 4 Ts (2) Tj /R 10 Tf 0 Ts (See) Tj")),
		"struck words":                            page("~~not now~~ but", at(72, 600, "not now but"), "72 603 m 107 603 l S"),
		"a word that is struck over a line's end": page("FULL ~~ware-house~~ house ware", at(72, 600, full+" ware-", "house house ware"), "325 603 m 349 603 l 72 591 m 99 591 l S"),
		"an underline":                            page("not now", at(72, 600, "not now"), "72 599 m 107 599 l S"),
		"the grid of a chart":                     page("not now", at(72, 600, "not now"), "20 603 m 400 603 l S"),
		"a white line":                            page("not now", "1 G 72 603 m 107 603 l S", at(72, 600, "not now")),
		"spaced letters":                          page("Go to Annual leave in 2024", at(72, 600, "Go to"), "BT /R 10 Tf 3.5 Tc 100 600 Td (Annual leave in 2024) Tj ET"),
		"letters placed one by one":               page("Read ¶ BODY", line("(R) Tj 11 0 Td (e) Tj 9.4 0 Td (a) Tj 9.4 0 Td (d) Tj"), body),
		"a list of letters":                       page("A B C", line("[(A)-333(B)-333(C)] TJ")),
		"a hyphen in an address":                  page("FULL docu ment document service-team@example.org", at(72, 600, full+" docu ment document service-", "team@example.org")),
		"hyphens where words are broken": page("FULL warehouse FULL out-of-hours FULL mail-box@a.org FULL Anglo-Saxon",
			at(72, 600, full+" ware-", "house "+full+" out-of-", "hours "+full+" mail-", "box@a.org "+full+" Anglo-", "Saxon")),
		"a word that is elsewhere whole":                   page("FULL document, a document FULL warehouse FULL e-mail", at(72, 600, full+" docu-", "ment, a document "+full+" ware-", "house "+full+" e-", "mail")),
		"a word that is whole elsewhere, in two parts too": page("FULL handbook, hand book hand-made handbook", at(72, 600, full+" hand-", "book, hand book hand-made handbook")),
		"breaks that are learned from whole words": page(strings.Repeat("FULL ", 41)+"handbook, hand handbook FULL warehouse", at(72, 700,
			append(slices.Repeat([]string{full}, 40), full+" hand-", "book, hand handbook "+full+" ware-", "house")...)),
		"a hyphen after a number teaches nothing": page(strings.Repeat("FULL ", 41)+"10-day, day FULL co-op", at(72, 700,
			append(slices.Repeat([]string{full}, 40), full+" 10-", "day, day "+full+" co-", "op")...)),
		"a hyphen where no words are broken":    page("FULL well-known, known well", at(72, 600, full+" well-", "known, known well")),
		"one of few hyphens in much text":       page(strings.Repeat("FULL ", 41)+"co-op", at(72, 700, append(slices.Repeat([]string{full}, 40), full+" co-", "op")...)),
		"a hyphen of a word that is also whole": page("FULL re-sign re-sign resign FULL resign", at(72, 600, full+" re-", "sign re-sign resign "+full+" resign")),
		"the dots of a table of contents":       page("One ... 1 ¶ Two ... 2", at(72, 600, "One "+strings.Repeat(".", 60)+" 1", "Two "+strings.Repeat(".", 60)+" 2")),
	})
}

func TestLayoutOfTurnedText(t *testing.T) {
	const table = "| A | B | / | 1 | 2 |"
	grid := ruled([]int{70, 190, 310}, []int{612, 596, 580}) + rowsAt(600, "A|B", "1|2")
	runLayoutCases(t, map[string]layoutCase{
		"a turned table":            page("BODY ¶ "+table, body, "0 1 -1 0 800 0 cm", grid),
		"one with no rules":         page("BODY ¶ | Town | B | / | Oslo | 2 |", body, "0 1 -1 0 800 0 cm", rowsAt(600, "Town|B", "Oslo|2")),
		"one that runs down":        page("BODY ¶ | Town | B | / | Oslo | 2 | / | Rome | 3 |", body, "0 -1 1 0 -100 790 cm", rowsAt(600, "Town|B", "Oslo|2", "Rome|3")),
		"words that run upwards":    page("BODY ¶ one two", body, turned(30, 100, "one"), turned(30, 120, "two")),
		"a watermark on every page": pages("BODY ¶ COPY\fBODY\fBODY", 3, func(int) string { return body + "BT /R 24 Tf .9 .4 -.4 .9 100 570 Tm (COPY) Tj ET" }),
		"a slanted watermark":       page(table+" ¶ OLD COPY", grid, "BT /R 24 Tf .9 .4 -.4 .9 100 570 Tm (OLD COPY) Tj ET"),
		"an upright watermark":      page(table+" ¶ BODY ¶ DRAFT", grid, body, drawn("R 70", 60, 380, "DRAFT")),
		"names turned in a grid":    page("| Role | Read all files | / | Guest | yes |", ruled([]int{70, 190, 310}, []int{660, 596, 580}), at(72, 600, "Role"), turned(200, 600, "Read all"), turned(212, 600, "files"), rowsAt(585, "Guest|yes")),
		"names turned over columns": page("| | Read | Edit all | / | Guest | yes | no | / | Owner | yes | yes |", turned(200, 612, "Read"), turned(320, 600, "Edit all"), rowsAt(585, "Guest|yes|no", "Owner|yes|yes")),
	})
}

func TestLayoutOfTables(t *testing.T) {
	runLayoutCases(t, map[string]layoutCase{
		"a printed sheet": page("| Item | Count | Price | / | Hat | 30 | 4 | / | Vest | 25 | ask | / | Cap | 11 | 7 |",
			rowsAt(600, "Item|Count|Price"), at(72, 585, "Hat"), at(298, 585, "30"), at(420, 585, "4"),
			at(72, 570, "Vest"), at(298, 570, "25"), at(312, 570, "ask"), at(72, 555, "Cap"), at(298, 555, "11"), at(420, 555, "7")),
		"the values of a flattened form": page("| Room: | Hall | / | Guests: | 40 | ¶ BODY", at(72, 600, "Room:"), at(72, 580, "Guests:"), body, at(150, 600, "Hall"), at(150, 580, "40")),
	})
}
