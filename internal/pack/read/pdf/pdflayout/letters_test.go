package pdflayout

import (
	"strings"
	"testing"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// placed returns glyphs of 10 points, each at so many half ems from the left.
func placed(text string, columns ...int) (p Page) {
	for i, r := range []rune(text) {
		p.draw((100+5*columns[i])*Point, 300*Point, Font{Size: 10 * Point}, 0, string(r))
		p.Glyphs = p.Glyphs[:len(p.Glyphs)-1]
	}
	p.Box = letter
	return p
}

func TestGlyphsThatShareAPlace(t *testing.T) {
	for want, page := range map[string]Page{
		"خلال":           placed("خالل", 2, 1, 1, 0), // PDFium turns the ligature round
		"بلا":            placed("لاب", 0, 0, 1),     // a browser draws from the left
		"a ≠ b":          placed("a \u0338= b", 0, 1, 2, 2, 3, 4),
		"names אב גד":    placed("names דג בא", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10),
		"names אב in it": placed("in it אב names", 9, 10, 11, 12, 13, 8, 7, 6, 5, 0, 1, 2, 3, 4),
		"א name":         placed("אname", 6, 0, 1, 2, 3),
		"ab אבג":         placed("abאבג", 3, 4, 2, 1, 0),
		"سم":             placed("\ufeb3\ufee2", 1, 0),
		"é":              placed("e´", 0, 0),
		"í":              placed("´ı", 0, 0),
		"ab":             placed("a\u200bb", 0, 1, 1),
		"5\ufffdg":       placed("5\ue000\ue001g", 0, 1, 2, 3),
	} {
		if got := blocksOf(page)[0]; len(got) != 1 || got[0].Text != want {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestVerticalWriting(t *testing.T) {
	page := Page{Box: letter}
	for i, r := range []rune("仓库开门") {
		page.draw(100*Point, (300+10*i)*Point, Font{Size: 10 * Point}, 0, string(r))
		page.Glyphs = page.Glyphs[:len(page.Glyphs)-1]
	}
	if got := blocksOf(page)[0]; len(got) != 1 || got[0].Text != "仓库开门" {
		t.Errorf("got %+v", got)
	}
}

func TestGlyphsWithNoCharacter(t *testing.T) {
	page, font := Page{Box: letter}, Font{Size: 10 * Point}
	page.draw(100*Point, 300*Point, font, 0, "\uf07d Item")
	page.draw(100*Point, 400*Point, font, 0, "\ue000\ue001 \ue002")
	if known, unknown := page.Legibility(); known != 4 || unknown != 3 {
		t.Errorf("%d glyphs are known and %d are not", known, unknown)
	}
	blocks, leftOut := layOut([]Page{page}, nil)
	if len(blocks[0]) != 1 || blocks[0][0].Kind != Item || strings.Count(leftOut, "\ufffd") != 2 {
		t.Errorf("got %+v without %q", blocks, leftOut)
	}
}

func TestWhatOCRMissesOfAPagesOwnTextStays(t *testing.T) {
	own, read, font := Page{Box: letter}, Page{Box: letter}, Font{Size: 10 * Point}
	for i, line := range []string{"Received", "Paid 1.35", "o\ufffdce"} {
		own.draw(100*Point, (300+100*i)*Point, font, 0, line)
	}
	read.draw(100*Point, 300*Point, font, 0, "Received Paid 135 office")
	var leftOut []string
	d := NewDocument(1, func(_ doc.Place, _ *doc.Reason, text string) { leftOut = append(leftOut, text) })
	d.Set(0, own)
	d.Reread(0, read)
	if got := d.Blocks(nil)[0]; len(got) != 2 || got[1].Text != "Paid 1.35" || len(leftOut) != 1 {
		t.Errorf("got %+v without %q", got, leftOut)
	}
}

func TestHiddenGlyphsAmongOthers(t *testing.T) {
	for want, page := range map[[2]string]Page{
		{"ab", ""}:     placed("AaBb", 0, 0, 1, 1), // each over its shadow
		{"ab…", "cd "}: placed("abCD", 0, 1, 2, 3),
		{"ax", "ab "}:  placed("ABax", 0, 1, 0, 1), // typed over
		{"a", "b "}:    placed("a B", 0, 1, 2),
	} {
		for i := range page.Glyphs {
			if g := &page.Glyphs[i]; unicode.IsUpper(g.Rune) {
				g.Rune, g.Hidden = unicode.ToLower(g.Rune), doc.Covered
			}
		}
		if blocks, leftOut := layOut([]Page{page}, nil); [2]string{blocks[0][0].Text, leftOut} != want {
			t.Errorf("got %+v without %q, want %q", blocks, leftOut, want)
		}
	}
}
