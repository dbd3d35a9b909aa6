package pdf_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

func TestLayoutOfAlignedTables(t *testing.T) {
	const prose, three = "words that go on and on", "| Town | Staff | / | Oslo | 12 | / | Rome | 7 |"
	table := rowsAt(600, "Town|Staff", "Oslo|12", "Rome|7")
	runLayoutCases(t, map[string]layoutCase{
		"a table with other columns below": page(three+" ¶ | A line that is as wide as two columns | x | / | And another one of the same width | y |",
			table, at(72, 545, "A line that is as wide as two columns"), at(400, 545, "x"), at(72, 530, "And another one of the same width"), at(400, 530, "y")),
		"the fullest row tells what is no cell": page("| Town | Staff | | / | Oslo | 12 | x | / | Rome | 7 | y | ¶ A remark that is under two columns",
			rowsAt(600, "Town|Staff", "Oslo|12|x", "Rome|7|y"), at(192, 558, "A remark that is under two columns")),
		"a column grows with its cells": page("| Town | Staff | / | Oslo | Staff and guests | / | Rome | 7 |",
			rowsAt(600, "Town|Staff", "Oslo|Staff and guests", "Rome"), at(255, 570, "7")),
		"a name over two columns": page("| Town | Staff in the first half of the year | | / | Oslo | 1 | 2 | / | Rome | 3 | 4 |",
			rowsAt(600, "Town|Staff in the first half of the year", "Oslo|1|2", "Rome|3|4")),
		"numbered headings": page("1.1 Scope ¶ 1.2 Terms ¶ 1.3 Fees", rowsAt(600, "1.1|Scope", "1.2|Terms", "1.3|Fees")),
		"code in columns":   page("``` / ab                  = 1 / cd                  = 2 / ``` ¶ BODY", drawnRow("M 10", 600, "ab", "= 1"), drawnRow("M 10", 588, "cd", "= 2"), body),
		"a cell that goes on": page("| Town | Note | / | Oslo | Cold and dark | / | Rome | Warm |",
			rowsAt(600, "Town|Note", "Oslo|Cold"), at(192, 573, "and dark"), rowsAt(558, "Rome|Warm")),
		"a name that stands higher than its row": page("| Town | Staff | / | Bad Homburg vor der Taunus | 12 | / | Rome | 7 |",
			rowsAt(600, "Town|Staff"), at(72, 580, "Bad Homburg"), rowsAt(568, "vor der Taunus|12"), rowsAt(550, "Rome|7")),
		"a name of two lines, with a figure at its middle": page("| Town | Staff | / | Bad Homburg | 12 | / | Rome | 7 |",
			rowsAt(600, "Town|Staff"), at(72, 580, "Bad", "Homburg"), at(192, 574, "12"), rowsAt(550, "Rome|7")),
		"rows between upright rules": page("| Town | Note | / | Oslo and Bergen | Cold and dark | / | Rome | Warm |",
			"66 540 240 74 re 66 595 m 306 595 l 186 540 m 186 614 l S ", rowsAt(600, "Town|Note"),
			at(72, 583, "Oslo and", "Bergen"), at(192, 583, "Cold and", "dark"), rowsAt(556, "Rome|Warm")),
		"a row with no name, apart": page("| Town | Note | / | Oslo | Cold | / | | and dark | / | Rome | Warm |",
			rowsAt(600, "Town|Note", "Oslo|Cold"), at(192, 565, "and dark"), rowsAt(550, "Rome|Warm")),
		"a row with no name, of figures": page("| Town | Kind | Staff | / | Oslo | shop | 1 | / | | mill | 2 |",
			rowsAt(600, "Town|Kind|Staff", "Oslo|shop|1"), at(192, 573, "mill"), at(312, 573, "2")),
		"prose in columns, drawn line by line": page(strings.Repeat(prose+" ", 5)+prose,
			at(72, 600, prose), at(300, 600, prose), at(72, 588, prose), at(300, 588, prose), at(72, 576, prose), at(300, 576, prose)),
		"long columns, drawn one by one": page("| a | 1 |"+strings.Repeat(" / | a | 1 |", 14),
			at(72, 600, strings.Fields(strings.Repeat("a ", 15))...), at(192, 600, strings.Fields(strings.Repeat("1 ", 15))...)),
		"two long tables side by side": page("| a | 1 |"+strings.Repeat(" / | a | 1 |", 14)+" ¶ | b | 2 |"+strings.Repeat(" / | b | 2 |", 14),
			rowsAt(600, strings.Fields(strings.Repeat("a|1 ", 15))...), "1 0 0 1 240 0 cm", rowsAt(600, strings.Fields(strings.Repeat("b|2 ", 15))...)),
		"a header that looks like any row": pages("| Ann | Oslo | / | Bob | Rome | / | Cy | Bern |\f| Ann | Oslo | / | Di | Riga | / | Ed | Kyiv |", 2, func(n int) string {
			return []string{rowsAt(600, "Ann|Oslo", "Bob|Rome", "Cy|Bern"), rowsAt(600, "Di|Riga", "Ed|Kyiv")}[n-1]
		}),
		"a table elsewhere on the next page": pages(three+"\f| Bern | 3 | / | Riga | 4 |", 2, func(n int) string {
			return []string{table, "1 0 0 1 300 0 cm " + rowsAt(600, "Bern|3", "Riga|4")}[n-1]
		}),
	})
}

func TestLayoutOfRuledTables(t *testing.T) {
	const two = "| Ann | Cold and dark | / | Bob | Warm |"
	cells := at(72, 600, "Ann") + at(100, 600, "Cold and", "dark") + at(72, 570, "Bob") + at(100, 570, "Warm")
	var dashes strings.Builder
	for y := 560; y < 612; y += 5 {
		fmt.Fprintf(&dashes, "95 %d m 95 %d l S\n", y, y+4)
	}
	lanes := "70 612 m 200 612 l S 70 583 m 200 583 l S 70 560 m 200 560 l S"
	columns := ruled([]int{70, 190, 310, 430}, []int{612, 596, 500})
	runLayoutCases(t, map[string]layoutCase{
		"open sides, and a rule in pieces": page(two, lanes, dashes.String(), cells),
		"records with no rules between":    page("| Town | Staff | / | Oslo | 1 | / | Rome | 2 | / | Bern | 3 |", columns, rowsAt(600, "Town|Staff", "Oslo|1", "Rome|2", "Bern|3")),
		"records of single words": page("| A | B | C | / | Ann | Oslo | Red | / | Bob | Rome | Tan | / | Cy | Bern | Blue | / | Di | Riga | Grey |",
			columns, rowsAt(600, "A|B|C", "Ann|Oslo|Red", "Bob|Rome|Tan", "Cy|Bern|Blue", "Di|Riga|Grey")),
		"a record that goes on": page("| Town | Staff | / | Oslo and around | 1 | / | Rome | 2 | / | Bern | 3 |", columns, rowsAt(600, "Town|Staff", "Oslo|1", "and around", "Rome|2", "Bern|3")),
		"a frame":               page("Only this", columns, at(72, 600, "Only this")),
		"turned lines in a cell": page("| Role | Read all files | / | Guest | yes |", ruled([]int{70, 190, 310}, []int{700, 596, 580}),
			at(72, 600, "Role"), turned(212, 640, "files"), turned(200, 675, "all"), turned(200, 640, "Read"), rowsAt(585, "Guest|yes")),
		"names that hang from one line": page("| | Go | Edit all the files | / | Guest | yes | no | / | Owner | yes | yes |",
			turned(200, 654, "Go"), turned(320, 600, "Edit all the files"), rowsAt(585, "Guest|yes|no", "Owner|yes|yes")),
		"one turned word is no name": page("Text ¶ BODY ¶ Draft", turned(80, 612, "Draft"), at(72, 600, "Text"), body),
		"turned names on every page": pages(strings.Repeat("\f| Role | Read | / | Guest | yes |", 3)[1:], 3, func(int) string {
			return ruled([]int{70, 190, 310}, []int{660, 596, 580}) + at(72, 600, "Role") + turned(200, 600, "Read") + rowsAt(585, "Guest|yes")
		}),
		"turned lines that run down": page("BODY ¶ One ¶ Two ¶ Three", body,
			"BT /R 10 Tf 0 -1 1 0 560 600 Tm (Three) Tj 0 -1 1 0 575 600 Tm (Two) Tj 0 -1 1 0 590 600 Tm (One) Tj ET"),
		"a page on its side has headings": page("# Leave ¶ BODY", "0 1 -1 0 800 0 cm", drawn("B 18", 72, 500, "Leave"), body),
	})
}

func TestLayoutOfParagraphs(t *testing.T) {
	const ended = "This line is long enough to fill the whole of its column too."
	bold := func(y int, text string) string { return drawn("B 10", 72, y, text) }
	runLayoutCases(t, map[string]layoutCase{
		"wide leading":                  page("FULL FULL Then", at(72, 600, full), at(72, 580, full), at(72, 560, "Then")),
		"a gap between paragraphs":      page(ended+" ¶ Next", at(72, 600, ended), at(72, 580, "Next")),
		"an indented first line":        page(ended+" ¶ Next", at(72, 600, ended), at(90, 588, "Next")),
		"a change of size":              page("FULL ¶ small print", at(72, 600, full), drawn("R 7", 72, 590, "small print")),
		"a sentence over a short line":  page("Short and so on", at(72, 600, "Short and", "so on")),
		"a bold line after a full one":  page("FULL ¶ Note", at(72, 600, full), bold(588, "Note")),
		"code in a sentence":            page("FULL run() ¶ BODY", at(72, 600, full), drawn("M 10", 72, 588, "run()"), body),
		"code after a sentence":         page(ended+" ¶ ``` / run() / ```", at(72, 600, ended), drawn("M 10", 72, 588, "run()")),
		"an item after a full sentence": page(ended+" ¶ 1. Go", at(72, 600, ended, "1. Go")),
		"a box after a full line":       page("FULL ¶ ☐ yes", at(72, 600, full), "72 587 8 8 re S", at(84, 588, "yes")),
		"a centred title":               page("# A Long Title Ends ¶ BODY", drawn("B 18", 200, 600, "A Long Title"), drawn("B 18", 232, 580, "Ends"), body),
		"a bullet that is drawn":        page("- One / - Two", "60 601 4 4 re f 60 589 4 4 re f", at(72, 600, "One", "Two")),
		"a number far from its item":    page("1. One / 2. Two / 3. Six", at(72, 600, "1."), at(100, 600, "One"), at(72, 588, "2."), at(100, 588, "Two"), at(72, 576, "3."), at(100, 576, "Six")),
		"Word's second level":           page("- One", drawn("M 10", 72, 600, "o"), at(90, 600, "One")),
		"small print above larger text": page("1 is small print ¶ BODY", drawn("R 7", 72, 600, "1 is small print"), body),
		"a gap in a word":               page("ab cd", "BT /R 10 Tf 72 600 Td [(ab)-600(cd)] TJ ET"),
		"the end of a word is hidden":   page("1234…", at(72, 600, "123456789012"), "94.5 595 60 16 re f"),
	})
}

func TestLayoutOfHeadings(t *testing.T) {
	text := func(y int) string { return at(72, y, pdfSentence) }
	runLayoutCases(t, map[string]layoutCase{
		"levels by number":       page("# 1 Leave ¶ ## 1.1 Sick ¶ BODY", drawn("B 12", 72, 600, "1 Leave"), drawn("B 12", 72, 570, "1.1 Sick"), body),
		"levels by weight":       page("# Leave ¶ ## Sick ¶ BODY", drawn("B 14", 72, 600, "Leave"), drawn("R 14", 72, 560, "Sick"), body),
		"a large bullet":         page("- Leave ¶ BODY", drawn("R 14", 72, 600, `\225 Leave`), body),
		"a large figure":         page("12,000 ¶ BODY", drawn("B 14", 72, 600, "12,000"), body),
		"a large sentence":       page("We grew. ¶ BODY", drawn("R 14", 72, 600, "We grew."), body),
		"the lines of a cover":   page("BODY ¶ Ann ¶ Oslo", text(700), drawn("R 14", 72, 600, "Ann"), drawn("R 14", 72, 500, "Oslo")),
		"a heading with no text": page("# One ¶ BODY ¶ # Two ¶ BODY ¶ # End", drawn("B 14", 72, 700, "One"), text(670), drawn("B 14", 72, 640, "Two"), text(610), drawn("B 14", 72, 580, "End")),
	})
}

func TestLayoutByBookmarks(t *testing.T) {
	large := func(y int, text string) string { return drawn("B 14", 72, y, text) }
	for name, test := range map[string]struct {
		titles        []string
		content, want string
	}{
		"names of merged files":      {[]string{"scan1"}, at(72, 700, "Text"), "Text"},
		"a title with a symbol":      {[]string{`Fees\r`, `\376\377\000O\000u\000r\340\001\000p\000a\000r\000t`}, at(72, 700, "Fees") + at(72, 600, "Text"), "# Fees\n\n# Our part\n\nText"},
		"a heading before a mention": {[]string{"Fees"}, at(72, 700, "Fees") + large(600, "Fees") + body, "Fees\n\n# Fees\n\n" + pdfSentence},
		"a heading that says more":   {[]string{"Fees"}, large(600, "Fees and costs") + body, "# Fees and costs\n\n" + pdfSentence},
		"a title that runs in":       {[]string{"Fees"}, at(72, 700, "Text") + at(72, 600, "Fees are due."), "Text\n\n# Fees\n\nFees are due."},
		"one title twice":            {[]string{"Fees", "Fees"}, at(72, 700, "Fees") + at(72, 600, "Fees"), "# Fees\n\n# Fees"},
		"a heading that looks like a bookmarked one": {[]string{"Fees"}, large(700, "Fees") + at(72, 670, pdfSentence) + large(600, "Costs") + body,
			"# Fees\n\n" + pdfSentence + "\n\n# Costs\n\n" + pdfSentence},
	} {
		t.Run(name, func(t *testing.T) {
			objects := []string{"<</First 4 0 R>>"}
			for i, title := range test.titles {
				next := fmt.Sprintf("/Next %d 0 R", 5+i)
				if i == len(test.titles)-1 {
					next = ""
				}
				objects = append(objects, fmt.Sprintf("<</Title(%s)/Dest[%d 0 R/Fit]%s>>", title, 4+len(test.titles), next))
			}
			readtest.WantText(t, "a.pdf", pdfOf("/Outlines 3 0 R", "", objects, test.content), "[page 1]\n"+test.want+"\n")
		})
	}
	nearest := pdfOf("/Outlines 3 0 R", "", []string{"<</First 4 0 R>>", "<</Title(Fees)/Dest[5 0 R/XYZ 0 612 0]>>"}, at(72, 700, "Fees")+at(72, 600, "Fees"))
	readtest.WantText(t, "a.pdf", nearest, "[page 1]\nFees\n\n# Fees\n")
}
