package pdflayout

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

var letter = Box{0, 0, 612 * Point, 792 * Point}

// draw adds text to a page, each glyph half as wide as the font is high.
func (p *Page) draw(x, y int, font Font, turn Turn, text string) {
	for _, r := range text {
		p.Glyphs = append(p.Glyphs, Glyph{r, turn, Box{x, y - font.Size, x + font.Size/2, y}, x, y, font})
		x += font.Size / 2
	}
	p.Glyphs = append(p.Glyphs, Glyph{Rune: '\n'})
}

func TestLetters(t *testing.T) {
	font := Font{Size: 10 * Point}
	for want, lines := range map[string][]string{
		"office work":            {"oﬃce work"},
		"a difficult first step": {"a di\x0ecult \x1crst step"},
		"这是一个很长的句子它在行尾没有结束而是继续到下一行": {"这是一个很长的句子它在行尾没有结束而是", "继续到下⼀行"},
		"on the pages 100–120":     {"on the pages 100–", "120"},
		"all the pre- and postwar": {"all the pre\x02", "and postwar"},
	} {
		page := Page{Box: letter}
		for i, line := range lines {
			page.draw(72*Point, (300+12*i)*Point, font, 0, line)
		}
		var d Document
		d.Add(page)
		if got := d.Blocks(nil)[0]; len(got) != 1 || got[0].Text != want {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestRightToLeftTextIsInTheOrderOfReading(t *testing.T) {
	page, font := Page{Box: letter}, Font{Size: 10 * Point}
	page.draw(100*Point, 300*Point, font, 0, "Our company name is رون ةكرش in Dubai")
	var d Document
	d.Add(page)
	if got, want := d.Blocks(nil)[0][0].Text, "Our company name is شركة نور in Dubai"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABrowsersHeaderGoesAndATablesHeaderGoesOn(t *testing.T) {
	var d Document
	font := Font{Size: 10 * Point}
	for n, names := range []string{"Name Ann Bob Cy", "Di Ed Flo Gus", "Hal Ida Jo Kay"} {
		page := Page{Box: letter}
		page.draw(30*Point, 22*Point, font, 0, "Printed staff list")
		for i, name := range strings.Fields(names) {
			for column, text := range []string{name, name + "ton", name + "ia"} {
				page.draw((72+120*column)*Point, (35+14*i+n)*Point, font, 0, text)
			}
		}
		d.Add(page)
	}
	for n, blocks := range d.Blocks(nil) {
		if len(blocks) != 1 || blocks[0].Kind != Table || blocks[0].Rows[0][0] != "Name" {
			t.Errorf("page %d has %+v", n+1, blocks)
		}
	}
}

func TestAccentDrawnOverItsLetter(t *testing.T) {
	page, font := Page{Box: letter}, Font{Size: 10 * Point}
	page.draw(100*Point, 300*Point, font, 0, "f¨")
	page.draw(105*Point, 300*Point, font, 0, "ur")
	var d Document
	d.Add(page)
	if got := d.Blocks(nil)[0][0].Text; got != "für" {
		t.Errorf("got %q", got)
	}
}

func TestPageOfUnmappedGlyphsHasNoText(t *testing.T) {
	page := Page{Box: letter}
	page.draw(100*Point, 300*Point, Font{Size: 10 * Point}, 0, "\x03\x04\x05 \ue001\ue002!")
	if new(Document).Add(page) {
		t.Error("the page counts as text")
	}
}

// kept is a letter that nothing but the removal of running lines may drop.
const kept = "Ж"

var fuzzWords = []string{
	kept, kept + " is a line that is long enough to fill a column", "word " + kept, kept + "en\x02", "12", "3.5", "1.", "2.1 " + kept,
	"•", "-", "o", "iv", "End.", "中文", "سلام", "¨", "\x1c", "\uf0b7", "......", "\u00ad", "and",
}

// layOut takes each five bytes for a thing to draw. It returns the blocks, and
// how often it drew kept.
func layOut(data []byte, onePage bool) (pages [][]Block, drawn int) {
	var d Document
	var bookmarks []Bookmark
	page := Page{Box: letter}
	for ; len(data) >= 5; data = data[5:] {
		x, y, a, b := int(data[1]%64)*8*Point, int(data[2])*3*Point, int(data[3]), int(data[4])
		text := fuzzWords[a%len(fuzzWords)]
		font, turn := Font{Size: []int{10, 10, 10, 10, 7, 14, 0, 30}[b%8] * Point, Bold: b&8 != 0, Mono: b&48 == 48}, Turn(0)
		switch data[0] % 16 {
		case 0:
			if !onePage {
				d.Add(page)
				page = Page{Box: letter}
			}
		case 1, 2:
			page.Rules = append(page.Rules, Box{x, y, x + a*2*Point, y})
		case 3, 4:
			page.Rules = append(page.Rules, Box{x, y, x, y + a*2*Point})
		case 5:
			page.Dots = append(page.Dots, Box{x, y, x + 3*Point, y + 3*Point})
		case 6:
			bookmarks = append(bookmarks, Bookmark{strings.ReplaceAll(text, kept, "Q"), b % 9, int(data[1])%5 - 1, y, b > 127})
		case 7:
			turn = Turn(b % 5)
			fallthrough
		default:
			page.draw(x, y, font, turn, text)
		}
	}
	hasText := d.Add(page)
	for _, g := range page.Glyphs {
		if hasText && string(g.Rune) == kept && g.Box.touches(letter, 0) {
			drawn++
		}
	}
	return d.Blocks(bookmarks), drawn
}

// FuzzLayout checks that layout is a function of its input, and that it neither
// loses nor repeats the text of a single page.
func FuzzLayout(f *testing.F) {
	for seed := range byte(40) {
		data := make([]byte, 25*int(seed))
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it never fails
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		first, _ := layOut(data, false)
		if second, _ := layOut(data, false); !reflect.DeepEqual(first, second) {
			t.Error("two runs differ")
		}
		pages, drawn := layOut(data, true)
		var text strings.Builder
		for _, b := range pages[0] {
			text.WriteString(b.Text)
			for _, row := range b.Rows {
				text.WriteString(strings.Join(row, ""))
			}
		}
		if found := strings.Count(text.String(), kept); found != drawn || !utf8.ValidString(text.String()) {
			t.Errorf("%d of %d letters are in %q", found, drawn, text.String())
		}
	})
}
