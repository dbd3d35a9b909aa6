package scanned

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// column sets lines as Tesseract reports a block, on a page with a slope in
// thousandths. A word is as high as its letters, and a line with "#" is large.
func column(block, left, top, slope int, texts ...string) (lines []ocr.Line) {
	for i, text := range texts {
		line, x, scale := ocr.Line{Block: block}, left, 1+strings.Count(text, "#")
		for _, word := range strings.Fields(strings.TrimPrefix(text, "#")) {
			foot := top + 40*i + x*slope/1000
			box := image.Rect(x, foot-22*scale, x+14*scale*len(word), foot)
			if strings.ContainsAny(word, "gpy") {
				box.Max.Y += 6 * scale
			}
			line.Words, line.Box, x = append(line.Words, ocr.Word{Text: word, Box: box}), line.Box.Union(box), box.Max.X+10*scale
		}
		lines = append(lines, line)
	}
	return lines
}

func laidOut(lines ...[]ocr.Line) (got []string) {
	layout := pdflayout.NewDocument(1, func(doc.Place, *doc.Reason, string) {})
	layout.Set(0, Layout(ocr.Page{Size: image.Pt(1700, 2200), Lines: slices.Concat(lines...)}))
	for _, block := range layout.Blocks(nil)[0] {
		switch block.Kind {
		case pdflayout.Table:
			got = append(got, fmt.Sprint(block.Rows))
		case pdflayout.Heading:
			got = append(got, "# "+block.Text)
		default:
			got = append(got, block.Text)
		}
	}
	return got
}

func TestOnlyLargePrintIsAHeading(t *testing.T) {
	got := laidOut(column(1, 200, 400, 0, "#House rules"), column(2, 200, 500, 0, "Tenants must leave the stairs and the main en-", "trance clear at all times, and shut the front door", "on leaving."))
	if want := []string{"# House rules", "Tenants must leave the stairs and the main entrance clear at all times, and shut the front door on leaving."}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFigureStaysBesideItsLabel(t *testing.T) {
	var labels, figures []string
	var rows [][]string
	for i := range 20 {
		labels, figures = append(labels, "Rent of the flat on the floor above the shop "+string(rune('A'+i))), append(figures, fmt.Sprint(1200+i))
		rows = append(rows, []string{labels[i], figures[i]})
	}
	for _, slope := range []int{0, 20, -35} {
		if got := laidOut(column(1, 200, 400, slope, labels...), column(2, 1400, 400, slope, figures...)); !slices.Equal(got, []string{fmt.Sprint(rows)}) {
			t.Errorf("at a slope of %d: got %q", slope, got)
		}
	}
}

func TestProseBesideATableIsNoPartOfIt(t *testing.T) {
	prose := column(1, 200, 400, 0, "The board met in the spring", "and went through all the rents", "that the tenants now owe us.")
	lines := inRows(slices.Concat(prose, column(2, 900, 400, 0, "Attic", "First", "Cellar"), column(3, 1300, 400, 0, "515", "640", "90")), 22)
	var got []string
	for _, line := range lines {
		got = append(got, line.Words[0].Text)
	}
	if want := strings.Fields("The and that Attic 515 First 640 Cellar 90"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
