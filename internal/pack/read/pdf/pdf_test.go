package pdf_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// pdfOf builds a PDF with a page for each content stream. Its fonts are /R
// (regular), /B (bold) and /M (mono). The extra objects are numbered from 3, and
// the pages follow, each before its stream. Every page has the entries in page.
func pdfOf(catalog, page string, extra []string, contents ...string) []byte {
	const font = "<</Type/Font/Subtype/Type1/Encoding/WinAnsiEncoding/BaseFont/%s>>"
	objects := append([]string{"<</Type/Catalog/Pages 2 0 R" + catalog + ">>", ""}, extra...)
	var kids strings.Builder
	for _, content := range contents {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R%s>>", len(objects)+2, page), pdfStream("", content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 612 792]/Resources<</Font<</R"+font+"/B"+font+"/M"+font+">>>>>>",
		len(contents), kids.String(), "Helvetica", "Helvetica-Bold", "Courier")
	file := []byte("%PDF-1.7\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(file))
}

func pdfStream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

func plainPDF(contents ...string) []byte { return pdfOf("", "", nil, contents...) }

// drawn draws lines downwards from x and y, in a font such as "R 10".
func drawn(font string, x, y int, lines ...string) string {
	var content strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&content, "BT /%s Tf %d %d Td (%s) Tj ET\n", font, x, y-12*i, line)
	}
	return content.String()
}

// drawnRow draws cells 120 points apart.
func drawnRow(font string, y int, cells ...string) (content string) {
	for i, text := range cells {
		content += drawn(font, 72+120*i, y, text)
	}
	return content
}

const pdfSentence = "The text of the page is long enough to set the size of the body."

func TestPDFLayout(t *testing.T) {
	body := drawn("R 10", 72, 660, pdfSentence)
	report := func(page int, word string) string {
		return drawn("R 9", 72, 760, "Annual report 2024") + drawn("R 10", 72, 700, word) + drawn("R 9", 300, 30, fmt.Sprintf("Page %d of 9", page)) +
			"BT /B 40 Tf .7 .7 -.7 .7 200 300 Tm (DRAFT) Tj ET"
	}
	for name, test := range map[string]struct {
		pages []string
		want  string
	}{
		"headings by size and weight": {
			[]string{drawn("B 18", 72, 740, "Leave") + drawn("B 13", 72, 700, "Sick days") + body + drawn("B 10", 72, 620, "Notes") + drawn("R 10", 72, 600, "None.")},
			"[page 1]\n# Leave\n\n## Sick days\n\n" + pdfSentence + "\n\n### Notes\n\nNone.\n",
		},
		"a title that is drawn last": {
			[]string{body + drawn("B 18", 72, 740, "Leave")},
			"[page 1]\n# Leave\n\n" + pdfSentence + "\n",
		},
		"a sentence that passes a footnote into the next column": {
			[]string{drawn("R 10", 72, 700, "The first column starts a sentence that", "goes on to its last line and then on to") +
				drawn("R 7", 72, 100, "1 A note at the foot.") + drawn("R 10", 320, 700, "the second column, where it ends.")},
			"[page 1]\nThe first column starts a sentence that goes on to its last line and then on to the second column, where it ends.\n\n1 A note at the foot.\n",
		},
		"hyphens that break a word and that belong to it": {
			[]string{drawn("R 10", 72, 700, "A well-known document is a good docu-", "ment, and all will say that it is well-", "known to readers of the old Anglo-", "Saxon texts.")},
			"[page 1]\nA well-known document is a good document, and all will say that it is well-known to readers of the old Anglo-Saxon texts.\n",
		},
		"lists and code": {
			[]string{body + drawn("R 10", 72, 630, "1.  Pack") + drawn("R 10", 90, 618, `\225  socks`, `\225  shoes`) + drawn("R 10", 72, 594, "2.  Go") +
				drawn("M 10", 72, 560, "if late:") + drawn("M 10", 96, 548, "run")},
			"[page 1]\n" + pdfSentence + "\n\n1. Pack\n   - socks\n   - shoes\n2. Go\n\n```\nif late:\n    run\n```\n",
		},
		"a table that is drawn column by column": {
			[]string{drawn("R 10", 72, 700, "City", "Oslo", "Rome", "Bern") + drawn("R 10", 200, 700, "Staff", "12", "7", "31")},
			"[page 1]\n| City | Staff |\n| --- | --- |\n| Oslo | 12 |\n| Rome | 7 |\n| Bern | 31 |\n",
		},
		"a ruled table with a cell of two lines": {
			[]string{"70 650 240 62 re 70 695 m 310 695 l 190 650 m 190 712 l S\n" + drawnRow("B 10", 700, "Role", "Duty") +
				drawn("R 10", 72, 680, "Scribe") + drawn("R 10", 192, 680, "Takes notes", "Posts them")},
			"[page 1]\n| Role | Duty |\n| --- | --- |\n| Scribe | Takes notes Posts them |\n",
		},
		"a table that goes on over a page": {
			[]string{drawnRow("B 10", 200, "City", "Staff") + drawnRow("R 10", 185, "Oslo", "12"), drawnRow("R 10", 700, "Rome", "7") + drawnRow("R 10", 685, "Bern", "31")},
			"[page 1]\n| City | Staff |\n| --- | --- |\n| Oslo | 12 |\n[page 2]\n| City | Staff |\n| --- | --- |\n| Rome | 7 |\n| Bern | 31 |\n",
		},
		"headers, footers and watermarks": {
			[]string{report(4, "Income grew in all the regions this year."), report(5, "Costs fell."), report(6, "Staff stayed.")},
			"[page 1]\nIncome grew in all the regions this year.\n\nDRAFT\n[page 2]\nCosts fell.\n[page 3]\nStaff stayed.\n",
		},
		"lines that differ only in their figures are no header": {
			[]string{drawn("R 10", 72, 760, "Total 310") + body, drawn("R 10", 72, 760, "Total 95") + body, drawn("R 10", 72, 760, "Total 47") + body},
			"[page 1]\nTotal 310\n\n" + pdfSentence + "\n[page 2]\nTotal 95\n\n" + pdfSentence + "\n[page 3]\nTotal 47\n\n" + pdfSentence + "\n",
		},
		"a power": {
			[]string{"BT /R 10 Tf 72 600 Td (It holds 10) Tj /R 7 Tf 4 Ts (3) Tj /R 10 Tf 0 Ts ( litres.) Tj ET"},
			"[page 1]\nIt holds 10^3 litres.\n",
		},
		"a page on its side": {
			[]string{"0 1 -1 0 612 0 cm\n" + drawnRow("R 10", 400, "City", "Staff") + drawnRow("R 10", 385, "Oslo", "12")},
			"[page 1]\n| City | Staff |\n| --- | --- |\n| Oslo | 12 |\n",
		},
		"text off the page, and pages without text": {
			[]string{"", body + drawn("R 10", 900, 660, "Hidden"), "0 0 m 50 80 l 100 0 l f"},
			"[warning: it has pages with no text to read (page 3); if they are scans, pass --ocr eng, or the language that it is in]\n[page 2]\n" + pdfSentence + "\n",
		},
	} {
		t.Run(name, func(t *testing.T) { readtest.WantText(t, "a.pdf", plainPDF(test.pages...), test.want) })
	}
}

func TestPDFBookmarks(t *testing.T) {
	page := drawn("R 10", 72, 700, "1 Terms") + drawn("R 10", 72, 670, "You pay.") + drawn("R 10", 72, 500, "We deliver.")
	outline := func(next string) []byte {
		return pdfOf("/Outlines 3 0 R", "", []string{
			"<</First 4 0 R>>",
			"<</Title(TERMS)/First 5 0 R/Dest[6 0 R/XYZ 0 712 0]" + next + ">>",
			"<</Title(Our part)/A<</S/GoTo/D[6 0 R/XYZ 0 520 0]>>>>",
		}, page)
	}
	readtest.WantText(t, "a.pdf", outline(""), "[page 1]\n# 1 Terms\n\nYou pay.\n\n## Our part\n\nWe deliver.\n")
	circle := bytes.Replace(outline("/Next 5 0 R"), []byte("/A<</S/GoTo/D[6 0 R/XYZ 0 520 0]>>"), []byte(fmt.Sprintf("%-34s", "/Next 4 0 R")), 1)
	readtest.WantText(t, "a.pdf", circle, "[page 1]\n1 Terms\n\nYou pay.\n\nWe deliver.\n")
}

func TestFonts(t *testing.T) {
	const warning = "[warning: it has text in a font that does not say which letters it draws; pack the document that it was made from, or pass --ocr eng, or the language that it is in]\n"
	mapped := func(name string) string { return "/Subtype/Type1/ToUnicode 3 0 R/BaseFont/" + name }
	unmapped := func(name string) string {
		return "/Subtype/Type0/Encoding/Identity-H/BaseFont/" + name + "/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/" + name + ">>]"
	}
	toPrivate := pdfStream("", "begincmap 1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <20> <FF> <F020> endbfrange endcmap")
	toItself := pdfStream("", "begincmap 1 begincodespacerange <0000> <FFFF> endcodespacerange 1 beginbfrange <0000> <FFFF> <0000> endbfrange endcmap")
	for _, test := range []struct{ font, codes, want, warning string }{
		{"/Subtype/Type1/BaseFont/Symbol", `(m\264\263)`, "µ×≥", ""},
		{mapped("ABCDEF+SymbolMT"), "(-m)", "−µ", ""},
		{mapped("Wingdings-Regular"), `(\376)`, "☑", ""},
		{mapped("OpenSymbol"), `(a\374)`, "α✓", ""},
		{unmapped("CMSY10"), "<00680014>", "⟨≤", ""},
		{unmapped("Plain"), "<0061006e0064>", "and", ""},
		{unmapped("Whole") + "/ToUnicode 4 0 R", "<006120190416>", "a’Ж", ""},
		{unmapped("Shifted"), "<003700480056>", "�", warning},
	} {
		t.Run(test.font, func(t *testing.T) {
			data := pdfOf("", "/Resources<</Font<</R<</Subtype/Type1/BaseFont/Helvetica>>/S<<"+test.font+">>>>>>", []string{toPrivate, toItself},
				"BT /R 10 Tf 72 700 Td (It is said to be 5 ) Tj /S 10 Tf "+test.codes+" Tj /R 10 Tf (g.) Tj ET")
			readtest.WantText(t, "a.pdf", data, test.warning+"[page 1]\nIt is said to be 5 "+test.want+"g.\n")
		})
	}
}

func TestWhatCannotBeReadIsWarnedOf(t *testing.T) {
	const files = "/Names<</EmbeddedFiles<</Names[(a.xlsx)<</F(a.xlsx)/EF<</F 3 0 R>>>>]>>>>"
	stamp, stream := drawn("R 10", 72, 20, "Received"), []string{pdfStream("", "data")}
	for name, test := range map[string]struct {
		data []byte
		gap  *doc.Gap
	}{
		"a stamped scan":      {plainPDF(printedPage + stamp), doc.Scan},
		"an embedded file":    {pdfOf(files, "", stream, stamp), doc.EmbeddedFile},
		"a file on a page":    {annotated(stamp, "/Subtype/FileAttachment/Rect[0 0 9 9]"), doc.EmbeddedFile},
		"a portfolio":         {pdfOf(files+"/Collection<<>>", "", stream, stamp), doc.Portfolio},
		"an XFA form":         {pdfOf("/NeedsRendering true/AcroForm<</XFA 3 0 R>>", "", stream, stamp), doc.XFAForm},
		"a title on a photo":  {plainPDF(photograph + "1 g " + stamp), nil},
		"a blank page":        {plainPDF(stamp, ""), nil},
		"bytes after the end": {append(plainPDF(stamp), bytes.Repeat([]byte("junk"), 999)...), nil},
	} {
		got, err := readtest.Read("a.pdf", test.data, doc.Options{})
		switch {
		case err != nil:
			t.Errorf("%s: %v", name, err)
		case test.gap == nil && len(got.Warnings) > 0, test.gap != nil && got.Gaps[test.gap.Name] != 1:
			t.Errorf("%s has the warnings %q", name, got.Warnings)
		}
	}
}

func TestPDFIsSkipped(t *testing.T) {
	whole := plainPDF(drawn("R 10", 72, 700, pdfSentence))
	key := strings.Repeat("ab", 32)
	locked := bytes.Replace(whole, []byte("/Root"), []byte("/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+key+">/U<"+key+">>>/Root"), 1)
	readtest.WantSkipped(t, "a.pdf", locked, doc.Password, "password")
	readtest.WantSkipped(t, "a.pdf", plainPDF("0 0 m 50 80 l 100 0 l f", ""), doc.NoText, "--ocr")
	readtest.WantSkipped(t, "a.pdf", whole[:len(whole)-8], doc.Damaged, "%%EOF")
	readtest.WantSkipped(t, "a.pdf", append(slices.Clip(whole), "9 0 obj\n<</Cut"...), doc.Damaged, "%%EOF")
	readtest.WantSkipped(t, "a.pdf", nil, doc.Damaged, "empty")
	readtest.WantSkipped(t, "a.pdf", []byte("<html>Sign in</html>"), doc.Damaged, "not the PDF")
	readtest.WantSkipped(t, "a.pdf", []byte("%PDF-1.7\nnothing\n%%EOF"), doc.Damaged, "list of pages")
	readtest.WantSkipped(t, "a.pdf", bytes.Replace(whole, []byte("/Count 1"), []byte("/Count 2"), 1), doc.Damaged, "page 2")
	readtest.WantSkipped(t, "a.pdf", plainPDF(make([]string, doc.MaxPages+1)...), doc.TooLarge, "pages")
}

// TestPDFsOfRealPrograms this fails after an upgrade of PDFium or a change of layout, users' pins move.
func TestPDFsOfRealPrograms(t *testing.T) {
	for _, program := range []string{"libreoffice", "chromium"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile("testdata/" + program + ".pdf")
			want, wantErr := os.ReadFile("testdata/" + program + ".txt")
			if err := errors.Join(err, wantErr); err != nil {
				t.Fatal(err)
			}
			readtest.WantText(t, "a.pdf", data, string(want))
		})
	}
}

// BenchmarkPDF reads files on all cores, once PDFium is compiled: the public
// documents if KNOLO_TESTDATA is set, and otherwise the project's own. With
// every core busy, core-ms/page is an upper bound on the CPU time of a page.
func BenchmarkPDF(b *testing.B) {
	pattern := "testdata/*.pdf"
	if shared := os.Getenv("KNOLO_TESTDATA"); shared != "" {
		pattern = filepath.Join(shared, "corpora/documents/*.pdf")
	}
	names, err := filepath.Glob(pattern)
	var files [][]byte
	pages := 0
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		if got, err := readtest.Read(name, data, doc.Options{}); err == nil {
			files, pages = append(files, data), pages+len(got.Parts)
		}
	}
	if pages == 0 {
		b.Fatalf("no PDF with text matches %s (%v)", pattern, err)
	}
	cores := runtime.GOMAXPROCS(0)
	for b.Loop() {
		err := parallel.For(cores, func(int) error {
			for _, data := range files {
				if _, err := readtest.Read("a.pdf", data, doc.Options{}); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*pages), "core-ms/page")
}
