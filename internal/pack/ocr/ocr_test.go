package ocr

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/knolomcp/knolo-mcp/internal/pack/program"
	"github.com/knolomcp/knolo-mcp/internal/pack/program/programtest"
)

// The stand-in does what the width of its bitmap says.
const (
	legible = iota + 1
	faint
	specks
	crashes
	hangs
	babbles
)

const tsvHeader = "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext\n"

func table(confidence int, text string) string {
	rows := tsvHeader + "4\t1\t1\t1\t1\t0\t0\t0\t500\t20\t-1\t\n"
	for i, word := range strings.Fields(text) {
		rows += fmt.Sprintf("5\t1\t1\t1\t1\t%d\t%d\t10\t40\t20\t%d.5\t%s\r\n", i+1, 50*i, confidence, word)
	}
	return rows
}

func TestMain(m *testing.M) {
	programtest.Main(m, "tesseract", func(args []string) int {
		if args[0] != "stdin" {
			fmt.Print(map[string]string{"--version": "tesseract 9.9\n", "--list-langs": "List of languages (2):\neng\nscript\\Latin\n"}[args[0]])
			return 0
		}
		var magic string
		var width int
		_, _ = fmt.Scan(&magic, &width)
		switch width {
		case legible:
			fmt.Print(table(90, "Rent is due monthly"))
		case faint:
			fmt.Print(table(40, strings.Repeat("Rcnt ls duc rnonthly ", 5)))
		case specks:
			fmt.Print(table(90, "~ oe | 4"))
		case crashes:
			return 1
		case hangs:
			time.Sleep(time.Minute)
		case babbles:
			fmt.Println("Rent is due monthly")
		}
		return 0
	})
}

func engine(t *testing.T, languages string) *Engine {
	e, err := New(languages)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func readBitmap(t *testing.T, e *Engine, bitmap image.Image) (Page, error) {
	job, err := e.Start(t.Context(), bitmap, DPI)
	if err != nil {
		return Page{}, err
	}
	return job.Wait()
}

func textOf(page Page) string {
	var lines []string
	for _, line := range page.Lines {
		var words []string
		for _, word := range line.Words {
			words = append(words, word.Text)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "\n")
}

func TestLanguagesAreNamesAndNeverOptions(t *testing.T) {
	for _, languages := range []string{"", "eng+", "-c", "eng deu", "eng,deu", "../eng", "~eng"} {
		if _, err := New(languages); err == nil {
			t.Errorf("%q is accepted", languages)
		}
	}
}

func TestAMissingLanguageStopsTheRun(t *testing.T) {
	programtest.StandIn(t, "tesseract")
	if release, err := engine(t, "eng+script/Latin").Release(t.Context()); release != "tesseract 9.9" || err != nil {
		t.Errorf("got %q, %v", release, err)
	}
	_, err := readBitmap(t, engine(t, "eng+chi_sim"), image.NewGray(image.Rect(0, 0, legible, 1)))
	if _, ok := errors.AsType[*program.MissingError](err); !ok || !strings.Contains(err.Error(), "tesseract-ocr-chi-sim") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyConfidentTextIsKept(t *testing.T) {
	programtest.StandIn(t, "tesseract")
	e := engine(t, "eng")
	for width, want := range map[int]Verdict{legible: Legible, faint: Unclear, specks: NoText} {
		page, err := readBitmap(t, e, image.NewGray(image.Rect(0, 0, width, 1)))
		if err != nil || page.Verdict != want || (textOf(page) == "Rent is due monthly") != (want == Legible) {
			t.Errorf("case %d: got %+v, %v", width, page, err)
		}
	}
}

func TestACrashOrAHangCostsOnePage(t *testing.T) {
	programtest.StandIn(t, "tesseract")
	e := engine(t, "eng")
	for _, width := range []int{crashes, hangs, babbles, legible} {
		if e.limit = time.Minute; width == hangs {
			e.limit = 100 * time.Millisecond
		}
		_, err := readBitmap(t, e, image.NewGray(image.Rect(0, 0, width, 1)))
		if _, failed := errors.AsType[*program.Failure](err); failed == (width == legible) {
			t.Errorf("case %d: got %v", width, err)
		}
	}
}

func TestTesseractReadsAPageHeldAnyWayUp(t *testing.T) {
	e := engine(t, "eng")
	_, err := e.Release(t.Context())
	programtest.Need(t, err)

	const text = "The ferry leaves the north pier at seven.\nBicycles travel free on every crossing.\nTickets are sold until the gate closes."
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 11, DPI: DPI})
	if err != nil {
		t.Fatal(err)
	}
	sheet := image.NewRGBA(image.Rect(0, 0, 800, 300))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	if page, err := readBitmap(t, e, sheet); err != nil || page.Verdict != NoText {
		t.Errorf("a blank page gives %+v, %v", page, err)
	}
	for i, line := range strings.Split(text, "\n") {
		(&font.Drawer{Dst: sheet, Src: image.Black, Face: face, Dot: fixed.P(50, 80+45*i)}).DrawString(line)
	}
	for quarters := range 4 {
		page, err := readBitmap(t, e, turnedRight(grayOf(sheet), quarters))
		if err != nil || textOf(page) != text {
			t.Fatalf("turned %d times: got %q, %v", quarters, textOf(page), err)
		}
		if first := page.Lines[0].Words[0].Box; page.Size != sheet.Rect.Size() || !first.In(image.Rect(40, 45, 120, 95)) {
			t.Errorf("turned %d times: the first word is at %v of %v", quarters, first, page.Size)
		}
	}
}

func TestRulesAreErasedAndNothingElse(t *testing.T) {
	drawn := func(shapes ...image.Rectangle) *image.Gray {
		bitmap := image.NewGray(image.Rect(0, 0, 400, 400))
		draw.Draw(bitmap, bitmap.Rect, image.White, image.Point{}, draw.Src)
		for _, shape := range shapes {
			draw.Draw(bitmap, shape, image.Black, image.Point{}, draw.Src)
		}
		return bitmap
	}
	descender, dash, banner := image.Rect(50, 80, 53, 110), image.Rect(60, 50, 90, 52), image.Rect(0, 330, 400, 380)
	shapes := []image.Rectangle{descender, dash, banner, image.Rect(10, 100, 390, 102), image.Rect(200, 0, 203, 300)}
	for step := range 12 { // two rules of a skewed page
		piece := image.Rect(10+30*step, 0, 40+30*step, 2)
		shapes = append(shapes, piece.Add(image.Pt(0, 150+step)), piece.Add(image.Pt(0, 250-step)))
	}
	page := drawn(shapes...)
	if eraseRules(page); !bytes.Equal(page.Pix, drawn(descender, dash, banner).Pix) {
		t.Error("a rule is left, or something else is gone")
	}
}

func FuzzParseTSV(f *testing.F) {
	f.Add(table(90, "Rent is due"))
	f.Fuzz(func(t *testing.T, tsv string) {
		lines, _ := parseTSV(tsv)
		for _, line := range (Page{Lines: lines}).upright().judged().Lines {
			if len(line.Words) == 0 {
				t.Fatal("a line has no words")
			}
		}
	})
}
