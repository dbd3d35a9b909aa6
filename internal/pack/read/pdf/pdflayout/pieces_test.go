package pdflayout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A piece is text at a place in points. No white space follows it but its own.
type piece struct {
	x, y int
	text string
	size int // 10 if 0
	mono bool
	turn Turn
}

func pageOf(pieces []piece) Page {
	page := Page{Box: letter}
	for _, p := range pieces {
		font := Font{Size: cmp.Or(p.size, 10) * Point, Mono: p.mono}
		start := len(page.Glyphs)
		page.draw(p.x*Point, p.y*Point, font, p.turn, p.text)
		page.Glyphs = page.Glyphs[:len(page.Glyphs)-1]
		for i := range page.Glyphs[start:] {
			if g := &page.Glyphs[start+i]; g.Rune == '_' {
				g.Rune, g.Guessed = ' ', true
			}
		}
	}
	return page
}

func at(x, y int, text string) piece { return piece{x: x, y: y, text: text} }

// Each case shows one rule: without it, the pieces give other blocks. An underscore is a guessed space.
func TestRulesOfWordsAndLines(t *testing.T) {
	const long = "a line that is long enough to fill it"
	// rightToLeft is a line of Hebrew in the order of reading.
	rightToLeft := func(right, y, letters int) (line []piece) {
		for i := range letters {
			line = append(line, at(right-5*i, y, string([]rune("אבג ")[i%4])))
		}
		return line
	}
	for name, test := range map[string]struct {
		pieces []piece
		want   string
	}{
		"a gap with no space":                   {[]piece{at(100, 300, "ab"), at(117, 300, "cd")}, "ab cd"},
		"a line end where none is":              {[]piece{at(100, 300, "ab\r\n"), at(110, 300, "cd")}, "abcd"},
		"a large initial":                       {[]piece{{x: 90, y: 300, text: "T", size: 20}, at(102, 300, " "+long), at(100, 312, "Then")}, "T " + long + " Then"},
		"a word that starts small":              {[]piece{{x: 100, y: 300, text: "(", size: 6}, {x: 103, y: 300, text: "Leave", size: 16}, at(100, 340, long)}, "#(Leave|" + long},
		"a large line with small words":         {[]piece{{x: 100, y: 300, text: "Leave rules ", size: 16}, at(196, 300, "of all"), at(100, 340, long)}, "#Leave rules of all|" + long},
		"a gap in code":                         {[]piece{{x: 100, y: 300, text: "ab ", mono: true}, {x: 120, y: 300, text: "cd", mono: true}, {x: 100, y: 312, text: "ef ", mono: true}, {x: 120, y: 312, text: "gh", mono: true}, {x: 100, y: 324, text: "ij ", mono: true}, {x: 120, y: 324, text: "kl", mono: true}}, "ab cd ef gh ij kl"},
		"slanted text":                          {[]piece{at(100, 100, long), {x: 100, y: 300, text: "O", turn: Slanted}, {x: 104, y: 292, text: "K", turn: Slanted}, {x: 300, y: 200, text: "No", turn: Slanted}}, long + "|OK|No"},
		"the next column":                       {[]piece{at(100, 300, long+"\n"), at(100, 312, long+"\n"), at(350, 100, "Next")}, long + " " + long + "|Next"},
		"a full line from right to left":        {slices.Concat(rightToLeft(400, 300, 40), rightToLeft(400, 312, 23), rightToLeft(400, 324, 3)), strings.Repeat("אבג ", 15) + "אבג|אבג"},
		"a short line of Chinese":               {[]piece{at(100, 300, strings.Repeat("仓", 40)), at(100, 312, strings.Repeat("库", 20)), at(100, 324, strings.Repeat("门", 39))}, strings.Repeat("仓", 40) + strings.Repeat("库", 20) + "|" + strings.Repeat("门", 39)},
		"spaced figures":                        {[]piece{at(100, 300, "1_"), at(110, 300, "2_"), at(120, 300, "3"), at(100, 400, " x")}, "1 2 3|x"},
		"a marker with words of its own":        {[]piece{at(100, 300, "1. Ann"), at(150, 300, "12"), at(100, 312, "2. Bob"), at(150, 312, "34"), at(100, 324, "3. Cyd"), at(150, 324, "56")}, "[1. Ann 12][2. Bob 34][3. Cyd 56]"},
		"spaced signs":                          {[]piece{at(100, 300, "a_"), at(110, 300, "+_"), at(120, 300, "b_"), at(130, 300, "=_"), at(140, 300, "c"), at(100, 400, " x")}, "a + b = c|x"},
		"spaced ideographs":                     {[]piece{at(100, 300, "甲_"), at(110, 300, "乙_"), at(120, 300, "丙"), at(100, 400, " x")}, "甲 乙 丙|x"},
		"a line that starts with a raised mark": {[]piece{at(100, 288, long+"\n"), {x: 100, y: 296, text: "* ", size: 6}, at(106, 300, long+"\n"), at(100, 312, "Then")}, long + " * " + long + " Then"},
		"quoted words without a space":          {[]piece{at(100, 300, "the name"), at(152, 300, "ב"), at(147, 300, "א"), at(164, 300, "is")}, "the name בא is"},
		"quoted words on two levels":            {[]piece{at(200, 300, "name"), at(100, 320, "א"), at(110, 320, " is")}, "name|א is"},
		"justified words that cross columns": {[]piece{
			at(100, 300, "aa"), at(140, 300, "bb"), at(180, 300, "cc"), at(220, 300, "dd"), at(100, 312, "eeeeeeeeee"), at(180, 312, "ffffffffff"),
			at(100, 324, "gggggggggg"), at(180, 324, "hhhhhhhhhh"),
		}, "aa bb cc dd eeeeeeeeee ffffffffff gggggggggg hhhhhhhhhh"},
		"a column that grows": {[]piece{at(100, 300, "Ann"), at(200, 300, "x"), at(100, 312, "Bob"), at(200, 312, "a long one"), at(100, 324, "Cyd"), at(240, 324, "z"), at(100, 336, "Di"), at(200, 336, "y")}, "[Ann x][Bob a long one][Cyd z][Di y]"},
		"wide words in two lines": {[]piece{
			at(100, 300, "a_"), at(110, 300, "b_"), at(120, 300, "c "), at(140, 300, "d_"), at(150, 300, "e_"), at(160, 300, "f\n"),
			at(100, 312, "g_"), at(110, 312, "h_"), at(120, 312, "i "), at(140, 312, "j_"), at(150, 312, "k_"), at(160, 312, "l\n"),
			at(100, 324, "m_"), at(110, 324, "n_"), at(120, 324, "o "), at(140, 324, "p_"), at(150, 324, "q_"), at(160, 324, "r\n"),
		}, "abc def ghi jkl mno pqr"},
	} {
		var got []string
		for _, b := range blocksOf(pageOf(test.pieces))[0] {
			text := map[Kind]string{Heading: "#"}[b.Kind] + b.Text
			for _, row := range b.Rows {
				text += fmt.Sprint(row)
			}
			got = append(got, text)
		}
		if got := strings.Join(got, "|"); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
