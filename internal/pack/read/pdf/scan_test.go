package pdf_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/program/programtest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdfium"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

const smallPage = "/MediaBox[0 0 360 144]"

// scanOf returns the content of a small page that shows only a picture of another.
func scanOf(t *testing.T, content string) string {
	t.Helper()
	file, err := pdfium.Open(pdfOf("", smallPage, nil, content))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	page, err := file.Page(0)
	if err != nil {
		t.Fatal(err)
	}
	bitmap, _, err := page.Draw(ocr.DPI, 1<<20, true)
	if err != nil {
		t.Fatal(err)
	}
	return inlinePicture([4]int{0, 0, 360, 144}, bitmap.Rect.Dx(), bitmap.Rect.Dy(), func(x, y int) byte { return bitmap.RGBAAt(x, y).G })
}

func tesseract(t *testing.T) *ocr.Engine {
	t.Helper()
	engine, err := ocr.New("eng")
	if err != nil {
		t.Fatal(err)
	}
	_, err = engine.Release(t.Context())
	programtest.Need(t, err)
	return engine
}

func TestScansAreReadByOCR(t *testing.T) {
	engine := tesseract(t)
	const first, second = "The deposit is returned within thirty days of the", "end of the lease, if the rooms are left clean."
	scan := scanOf(t, drawn("R 11", 20, 100, first)+drawn("R 11", 20, 85, second))
	data := pdfOf("", smallPage, nil, drawn("R 10", 20, 70, "Typed."), scan+drawn("R 10", 20, 50, "Received in March")+"BT /R 1.5 Tf 20 35 Td (item 000123) Tj ET")
	got, err := readtest.Read("a.pdf", data, doc.Options{OCR: engine})
	if err != nil || len(got.Parts) != 2 || len(got.Warnings) > 0 {
		t.Fatalf("got %+v, %v", got, err)
	}
	text := strings.Join(strings.Fields(string(got.Parts[1].Text)), " ")
	for _, want := range []string{first + " " + second, "Received in March", "item 000123"} {
		if strings.Count(text, want) != 1 {
			t.Errorf("%q is not once in %q", want, text)
		}
	}
}

func TestTextInAPictureIsWarnedOfOrRead(t *testing.T) {
	const pictured = "The deposit is returned within thirty days of the"
	data := plainPDF(drawn("R 10", 72, 700, pdfSentence) + scanOf(t, drawn("R 11", 20, 100, pictured)+drawn("R 11", 20, 85, "end of the lease, if the rooms are left clean.")))
	got, err := readtest.Read("a.pdf", data, doc.Options{})
	if err != nil || got.Gaps["pictured-text"] != 1 {
		t.Fatalf("got %+v, %v", got, err)
	}
	got, err = readtest.Read("a.pdf", data, doc.Options{OCR: tesseract(t)})
	if err != nil || len(got.Warnings) > 0 || !strings.HasPrefix(string(got.Parts[0].Text), pdfSentence+"\n\n"+pictured) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestPicturesShowThePageAsItsReaderSeesIt(t *testing.T) {
	data := annotated(drawn("B 60", 72, 400, "IIII")+"BT /B 60 Tf .98 g 72 200 Td (IIII) Tj ET",
		"/Subtype/Square/IC[0 0 0]/Rect[0 692 100 792]", "/Subtype/Text/Contents(Sure?)/Rect[500 0 600 100]")
	data = bytes.Replace(data, []byte("/Type/Page/Parent"), []byte("/Rotate 90/Parent"), 1)
	got, err := readtest.Read("a.pdf", data, doc.Options{Pictures: doc.AllPictures})
	if err != nil || len(got.Pictures) != 1 {
		t.Fatalf("got %+v, %v", got, err)
	}
	picture, err := png.Decode(bytes.NewReader(got.Pictures[0].PNG))
	if err != nil || picture.Bounds() != image.Rect(0, 0, 1100, 850) {
		t.Fatalf("got %v, %v", picture.Bounds(), err)
	}
	for name, test := range map[string]struct {
		area    image.Rectangle
		isInked bool
	}{
		"the black box": {image.Rect(1000, 20, 1080, 100), true},
		"the text":      {image.Rect(550, 90, 620, 200), true},
		"faint text":    {image.Rect(270, 90, 350, 200), false},
		"the comment":   {image.Rect(0, 680, 150, 850), false},
	} {
		isInked := false
		for y := test.area.Min.Y; y < test.area.Max.Y; y++ {
			for x := test.area.Min.X; x < test.area.Max.X; x++ {
				shade, _ := color.GrayModel.Convert(picture.At(x, y)).(color.Gray)
				isInked = isInked || shade.Y < 254
			}
		}
		if isInked != test.isInked {
			t.Errorf("%s: ink is %t", name, isInked)
		}
	}
}

func TestPagesWithFigures(t *testing.T) {
	text, grey := drawn("R 10", 72, 700, pdfSentence), func(int, int) byte { return 99 }
	got, err := readtest.Read("a.pdf", plainPDF(
		text+inlinePicture([4]int{100, 300, 200, 200}, 1, 1, grey),
		text+strings.Repeat("100 300 m 200 400 l S ", 8),
		text+"100 300 20 50 re f 140 300 20 90 re f 180 300 20 70 re f",
		printedPage,
		text+inlinePicture([4]int{0, 730, 612, 62}, 1, 1, grey),              // a letterhead
		text+".5 g 100 300 90 20 re f 100 340 90 20 re f 100 380 90 20 re f", // the rows of a table
	), doc.Options{Pictures: doc.FigurePictures})
	if err != nil {
		t.Fatal(err)
	}
	var pages []int
	for _, picture := range got.Pictures {
		pages = append(pages, picture.Page)
	}
	if !slices.Equal(pages, []int{1, 2, 3, 4}) {
		t.Errorf("the pages %v have pictures", pages)
	}
}

func TestStandInLettersAreNotInThePicture(t *testing.T) {
	pictureOf := func(paint string) []byte {
		data := withResources("", drawn("R 10", 72, 500, "Shown.")+paint+" BT /C 10 Tf 72 700 Td <4ED35E93> Tj ET")
		got, err := readtest.Read("a.pdf", data, doc.Options{Pictures: doc.AllPictures})
		if err != nil || !bytes.Contains(got.Parts[0].Text, []byte("仓库")) {
			t.Fatalf("got %+v, %v", got, err)
		}
		return got.Pictures[0].PNG
	}
	if !bytes.Equal(pictureOf(""), pictureOf("0 0 612 792 re W n")) {
		t.Error("a clip that hides nothing changes the picture")
	}
}

func TestOCRIsNotAdvisedWhereItFoundNothing(t *testing.T) {
	grey := inlinePicture([4]int{0, 0, 360, 144}, 1, 1, func(int, int) byte { return 99 })
	_, err := readtest.Read("a.pdf", pdfOf("", smallPage, nil, grey), doc.Options{OCR: tesseract(t)})
	if err == nil || strings.Contains(err.Error(), "--ocr") {
		t.Errorf("got %v", err)
	}
}
