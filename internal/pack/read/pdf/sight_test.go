package pdf_test

import (
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// inlinePicture draws a grey picture over a rectangle of the page.
func inlinePicture(rectangle [4]int, width, height int, shade func(x, y int) byte) string {
	var pixels []byte
	for y := range height {
		for x := range width {
			pixels = append(pixels, shade(x, y))
		}
	}
	return fmt.Sprintf("q %d 0 0 %d %d %d cm BI /W %d/H %d/CS/G/BPC 8/F/AHx ID %s> EI Q\n",
		rectangle[2], rectangle[3], rectangle[0], rectangle[1], width, height, hex.EncodeToString(pixels))
}

var (
	wholePage = [4]int{0, 0, 612, 792}
	// printedPage is a picture with a band of strokes, as of a line of print, from 696 to 712 points up.
	printedPage = inlinePicture(wholePage, 306, 99, func(x, y int) byte {
		if (y == 10 || y == 11) && x%2 == 0 {
			return 0
		}
		return 255
	})
	photograph = inlinePicture(wholePage, 51, 66, func(x, y int) byte { return byte(x*y*37) / 2 })
)

// withResources builds a page that has the layer /Off, the see-through state /Thin and the form /X.
func withResources(form, content string) []byte {
	const font = "/Font<</R<</Subtype/Type1/BaseFont/Helvetica>>/M<</Subtype/Type1/BaseFont/Courier>>/Z<</Subtype/Type1/BaseFont/ZapfDingbats>>" +
		"/C<</Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Subtype/CIDFontType0/BaseFont/STSong-Light" +
		"/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 0>>>>]>>>>"
	return pdfOf("/OCProperties<</OCGs[3 0 R]/D<</OFF[3 0 R]>>>>",
		"/Resources<<"+font+"/Properties<</Off 3 0 R>>/ExtGState<</Thin<</ca .3>>/None<</ca 0>>>>/XObject<</X 4 0 R>>>>",
		[]string{"<</Type/OCG/Name(Internal)>>", pdfStream("/Subtype/Form/BBox[0 0 612 792]"+form, drawn("R 10", 72, 700, "secret"))}, content)
}

// wantSeen compares the words that are packed, and those left out with their reasons.
func wantSeen(t *testing.T, data []byte, want, wantLeftOut string) {
	t.Helper()
	got, err := readtest.Read("a.pdf", data, doc.Options{Explain: true})
	if err != nil {
		t.Fatal(err)
	}
	var text, leftOut []string
	for _, part := range got.Parts {
		text = append(text, strings.Fields(string(part.Text))...)
	}
	for _, piece := range got.Pieces {
		leftOut = append(leftOut, piece.Reason.Name+": "+piece.Text)
	}
	if text, leftOut := strings.Join(text, " "), strings.Join(leftOut, "; "); text != want || leftOut != wantLeftOut {
		t.Errorf("got %q without %q\nwant %q without %q", text, leftOut, want, wantLeftOut)
	}
}

func TestTextThatAReaderCannotSee(t *testing.T) {
	const bar, chinese = " 70 695 200 16 re f ", "BT /C 10 Tf 72 700 Td <4ED3> Tj 10 0 Td <5E93> Tj ET "
	const longChinese = "BT /C 10 Tf 72 700 Td <4ED35E934ED35E934ED35E934ED35E93> Tj ET "
	secret := drawn("R 10", 72, 700, "secret")
	letters := func(x int, word string) (content string) {
		for i, letter := range word {
			content += drawn("M 10", x+6*i, 700, string(letter))
		}
		return content
	}
	for name, test := range map[string]struct{ form, content, seen, leftOut string }{
		"under a black box":               {"", secret + bar, "", "covered: secret"},
		"on a black box":                  {"", bar + secret, "", "no-contrast: secret"},
		"under a marker pen":              {"", secret + "14 w 70 703 m 200 703 l S", "", "covered: secret"},
		"under a picture":                 {"", secret + inlinePicture([4]int{60, 690, 90, 30}, 45, 1, func(x, _ int) byte { return byte(x % 2 * 255) }), "", "covered: secret"},
		"white":                           {"", "1 g " + secret, "", "no-contrast: secret"},
		"white, and crossed by a rule":    {"", "70 702 m 200 702 l S 1 g " + secret, "", "no-contrast: secret"},
		"unpainted":                       {"", "3 Tr " + secret, "", "unpainted: secret"},
		"transparent":                     {"", "/None gs " + secret, "", "unpainted: secret"},
		"clipped":                         {"", "0 0 9 9 re W n " + secret, "", "clipped: secret"},
		"in a layer that is off":          {"", "/OC/Off BDC " + secret + "EMC", "", "hidden-layer: secret"},
		"in a form whose layer is off":    {"/OC 3 0 R", "/X Do", "", "hidden: secret"},
		"tiny":                            {"", "BT /R .4 Tf 72 700 Td (secret) Tj ET", "", "tiny: secret"},
		"squeezed":                        {"", "1 Tz " + secret, "", "tiny: secret"},
		"off the page":                    {"", drawn("R 10", 700, 700, "secret"), "", "off-page: secret"},
		"in part":                         {"", drawn("R 10", 72, 700, "123456789012") + "70 695 46 16 re f", "…9012", "covered: 12345678"},
		"typed over, in a form":           {"", drawn("R 10", 73, 700, "former") + "1 g" + bar + "0 g /X Do", "secret", "covered: former"},
		"blacked out of a scan":           {"", printedPage + "3 Tr " + secret + "70 695 36 16 re f", "", "unpainted: secret"},
		"a digit blacked out of a scan":   {"", printedPage + "3 Tr " + drawn("R 10", 72, 700, "12") + "72 696 11 16 re f", "", "unpainted: 12"},
		"blacked out, in a missing font":  {"", chinese + bar, "", "covered: 仓库"},
		"whited out, in a missing font":   {"", chinese + "1 g" + bar, "", "covered: 仓库"},
		"clipped, in a missing font":      {"", "0 0 9 9 re W n " + chinese, "", "clipped: 仓库"},
		"in a layer and a missing font":   {"", "/OC/Off BDC " + chinese + "EMC", "", "hidden-layer: 仓库"},
		"in part, in a missing font":      {"", longChinese + "1 g 111 695 90 16 re f", "仓库仓库…", "covered: 仓库仓库"},
		"blacked out of a scan in part":   {"", printedPage + "3 Tr " + drawn("R 10", 72, 700, "123456789012") + "70 695 48 16 re f", "…9012", "unpainted: 12345678"},
		"under a box lower than its line": {"", printedPage + "3 Tr " + secret + "70 699 40 7.5 re f", "", "unpainted: secret"},
		"under typed blocks":              {"", secret + "BT /Z 20 Tf -3 Tc 70 696 Td (nnnn) Tj ET", "■■■■", "covered: secret"},

		"under a label, letter by letter": {"", bar + letters(72, "secret") + "1 g " + letters(75, "HELD"), "``` HELD ```", "no-contrast: s; no-contrast: e; no-contrast: c; no-contrast: r; no-contrast: et"},

		"drawn twice, letter by letter": {"", letters(72, "abcdeffghij") + "1 Tr " + letters(72, "abcdeffghij"), "abcdeffghij", ""},
		"white on black":                {"", bar + "1 g " + drawn("R 10", 72, 700, "a - 5 ."), "a - 5 .", ""},
		"under a see-through fill":      {"", secret + "/Thin gs" + bar, "secret", ""},
		"pale":                          {"", ".9 g " + secret, "secret", ""},
		"small":                         {"", "BT /R 1.5 Tf 72 700 Td (secret) Tj ET", "secret", ""},
		"white with an outline":         {"", "1 g 2 Tr " + secret, "secret", ""},
		"drawn twice, once clipped":     {"", "q 0 0 9 9 re W n " + secret + "Q " + secret, "secret", ""},
		"recognised in a scan":          {"", printedPage + "3 Tr " + secret, "secret", ""},
		"recognised, under its scan":    {"", secret + printedPage, "secret", ""},
		"on a fill, in a missing font":  {"", "/Thin gs" + bar + chinese, "仓库", ""},
		"marked, in a missing font":     {"", longChinese + "/Thin gs 1 1 0 rg" + bar, "仓库仓库仓库仓库", ""},
		"white, in a missing font":      {"", bar + "1 g " + longChinese, "仓库仓库仓库仓库", ""},
		"marked in a scan":              {"", printedPage + "3 Tr " + secret + "/Thin gs 1 1 0 rg" + bar, "secret", ""},
	} {
		t.Run(name, func(t *testing.T) {
			data := withResources(test.form, "q "+test.content+" Q "+drawn("R 10", 72, 500, "Shown."))
			wantSeen(t, data, strings.TrimSpace(test.seen+" Shown."), test.leftOut)
		})
	}
}

func TestATurnedAndCroppedPageIsJudgedInPlace(t *testing.T) {
	content := drawn("R 10", 72, 700, "secret") + "70 695 200 16 re f 70 595 200 16 re f 1 g " + drawn("R 10", 72, 600, "Shown.")
	wantSeen(t, pdfOf("", "/Rotate 90/CropBox[50 300 400 750]", nil, content), "Shown.", "covered: secret")
}

// Each line of each page is drawn in one of these ways.
func TestEveryWordIsPackedOrCounted(t *testing.T) {
	isSeenIf := map[string]bool{
		"WORDS": true, ".5 g WORDS": true, "BAR 1 g WORDS": true, "1 1 0 rg BAR 0 g WORDS": true, "2 Tr WORDS": true,
		"WORDS BAR": false, "WORDS 1 g BAR": false, "1 g WORDS": false, "3 Tr WORDS": false, "0 0 1 1 re W n WORDS": false, "1 0 0 1 900 0 cm WORDS": false,
	}
	ways := slices.Sorted(maps.Keys(isSeenIf))
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		visible, unseen, pages := []string(nil), []string{"Letterhead"}, make([]string, 3)
		for i := range pages {
			pages[i] = drawn("R 8", 72, 765, "Letterhead")
			for y := 700; y > 100; y -= 14 + random.IntN(30) {
				way, words := ways[random.IntN(len(ways))], ""
				for x := 72; x < 500; x += 58 + random.IntN(3)*random.IntN(90) {
					word := fmt.Sprintf("w%06dq", len(visible)+len(unseen))
					if words += drawn([]string{"R 10", "B 10", "M 9"}[random.IntN(3)], x, y, word); isSeenIf[way] {
						visible = append(visible, word)
					} else {
						unseen = append(unseen, word)
					}
				}
				pages[i] += "q " + strings.NewReplacer("WORDS", words, "BAR", fmt.Sprintf("60 %d 520 13 re f", y-4)).Replace(way) + " Q\n"
			}
		}
		readtest.WantAccounted(t, "a.pdf", plainPDF(pages...), visible, unseen)
	}
}

func TestRepeatedWatermarksAreCounted(t *testing.T) {
	content := drawn("R 10", 72, 500, "Shown.") + "BT /R 24 Tf .9 .4 -.4 .9 100 570 Tm (COPY) Tj ET"
	wantSeen(t, plainPDF(content, content, content), "Shown. COPY Shown. Shown.", "watermark: COPY; watermark: COPY")
}
