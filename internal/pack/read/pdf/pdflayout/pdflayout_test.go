package pdflayout

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

var letter = Box{0, 0, 612 * Point, 792 * Point}

// draw adds text to a page, each glyph half as wide as the font is high.
func (p *Page) draw(x, y int, font Font, turn Turn, text string) {
	for _, r := range text {
		p.Glyphs = append(p.Glyphs, Glyph{Rune: r, Turn: turn, Box: Box{x, y - font.Size, x + font.Size/2, y}, X: x, Y: y, Font: font})
		x += font.Size / 2
	}
	p.Glyphs = append(p.Glyphs, Glyph{Rune: '\n'})
}

func layOut(pages []Page, bookmarks []Bookmark) (blocks [][]Block, leftOut string) {
	d := NewDocument(len(pages), func(_ doc.Place, _ *doc.Reason, text string) { leftOut += text + " " })
	for i, page := range pages {
		d.Set(i, page)
	}
	return d.Blocks(bookmarks), leftOut
}

func blocksOf(pages ...Page) [][]Block {
	blocks, _ := layOut(pages, nil)
	return blocks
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
		if got := blocksOf(page)[0]; len(got) != 1 || got[0].Text != want {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestRightToLeftTextIsInTheOrderOfReading(t *testing.T) {
	page, font := Page{Box: letter}, Font{Size: 10 * Point}
	page.draw(100*Point, 300*Point, font, 0, "Our company name is رون ةكرش in Dubai")
	if got, want := blocksOf(page)[0][0].Text, "Our company name is شركة نور in Dubai"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABrowsersHeaderGoesAndATablesHeaderGoesOn(t *testing.T) {
	var pages []Page
	font := Font{Size: 10 * Point}
	for n, names := range []string{"Name Ann Bob Cy", "Di Ed Flo Gus", "Hal Ida Jo Kay"} {
		page := Page{Box: letter}
		page.draw(30*Point, 22*Point, font, 0, "Printed staff list")
		for i, name := range strings.Fields(names) {
			for column, text := range []string{name, name + "ton", name + "ia"} {
				page.draw((72+120*column)*Point, (35+14*i+n)*Point, font, 0, text)
			}
		}
		pages = append(pages, page)
	}
	for n, blocks := range blocksOf(pages...) {
		if len(blocks) != 1 || blocks[0].Kind != Table || blocks[0].Rows[0][0] != "Name" {
			t.Errorf("page %d has %+v", n+1, blocks)
		}
	}
}

func TestAccentDrawnOverItsLetter(t *testing.T) {
	page, font := Page{Box: letter}, Font{Size: 10 * Point}
	page.draw(100*Point, 300*Point, font, 0, "f¨")
	page.draw(105*Point, 300*Point, font, 0, "ur")
	if got := blocksOf(page)[0][0].Text; got != "für" {
		t.Errorf("got %q", got)
	}
}

// tracer is a letter that must be in the blocks or be left out by name, and only once.
const tracer = "Ф"

var fuzzWords = []string{
	tracer, tracer + " is a line that is long enough to fill a column", "word " + tracer, tracer + "en\x02", "12", "3.5", "1.", "2.1 " + tracer,
	"•", "-", "o", "iv", "End.", "中文", "سلام", "¨", "\x1c", "\uf0b7", "......", "\u00ad", "and", "☐", tracer + ":", "Page 2", "\ufffd", "\u0338=",
}

// pagesOf takes each five bytes for a thing to draw. It also returns how often it drew the tracer.
func pagesOf(data []byte) (pages []Page, bookmarks []Bookmark, drawn int) {
	page := Page{Box: letter}
	for ; len(data) >= 5; data = data[5:] {
		x, y, a, b := int(data[1]%80)*8*Point, int(data[2])*3*Point, int(data[3]), int(data[4])
		text := fuzzWords[a%len(fuzzWords)]
		font, turn := Font{Size: []int{10, 10, 10, 10, 7, 14, 0, 40}[b%8] * Point, Bold: b&8 != 0, Mono: b&48 == 48}, Turn(0)
		switch data[0] % 20 {
		case 0:
			pages, page = append(pages, page), Page{Box: letter}
		case 1, 2:
			line := Box{x, y, x + a*2*Point, y}
			page.Rules, page.Strokes = append(page.Rules, line), append(page.Strokes, line)
		case 3, 4:
			page.Rules = append(page.Rules, Box{x, y, x, y + a*2*Point})
		case 5:
			page.Dots = append(page.Dots, Box{x, y, x + 3*Point, y + 3*Point})
		case 6:
			bookmarks = append(bookmarks, Bookmark{strings.ReplaceAll(text, tracer, "Q"), b % 9, int(data[1])%5 - 1, y, b > 127})
		case 7:
			var entry Page
			entry.draw(x, y, font, 0, text)
			page.Entries, drawn = append(page.Entries, Entry{Glyphs: entry.Glyphs}), drawn+strings.Count(text, tracer)
		case 8, 9:
			turn = Turn(b % 5)
			fallthrough
		default:
			page.draw(x, y, font, turn, text)
			if drawn += strings.Count(text, tracer); data[0]%20 == 10 {
				page.Glyphs[len(page.Glyphs)-2].Hidden = doc.Covered
			}
		}
	}
	return append(pages, page), bookmarks, drawn
}

// FuzzLayout checks that layout is a function of its input, and that all of that is
// either in the blocks or left out under a reason.
func FuzzLayout(f *testing.F) {
	for seed := range byte(100) {
		data := make([]byte, 15*int(seed))
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it never fails
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		pages, bookmarks, drawn := pagesOf(data)
		blocks, text := layOut(pages, bookmarks)
		pages, _, _ = pagesOf(data)
		if again, _ := layOut(pages, bookmarks); !reflect.DeepEqual(blocks, again) {
			t.Error("two runs differ")
		}
		var header []string
		for _, b := range slices.Concat(blocks...) {
			text += Plain(b.Text)
			for i, row := range b.Rows {
				isRepeated := i == 0 && len(header) > 0 && &row[0] == &header[0]
				if !isRepeated {
					text += Plain(strings.Join(row, " "))
				}
			}
			if b.Kind == Table {
				header = b.Rows[0]
			}
		}
		if found := strings.Count(text, tracer); found != drawn || !utf8.ValidString(text) {
			t.Errorf("%d of %d letters are in %q", found, drawn, text)
		}
	})
}
