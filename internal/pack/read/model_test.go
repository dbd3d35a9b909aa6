package read_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/officetest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

func built(ctx context.Context, build func(*doc.Builder) error) (*read.Document, error) {
	return read.File(ctx, &doc.Format{Read: func(_ doc.Source, out *doc.Builder) error { return build(out) }}, "a", nil, doc.Options{})
}

func TestRulesOfEveryFormat(t *testing.T) {
	around := func(before, text string, look doc.Look, after string) []doc.Block {
		return []doc.Block{{Text: doc.Text{{Text: before}, {Text: text, Look: look}, {Text: after}}}}
	}
	up, bold, body := doc.Look{Raised: true}, doc.Look{Bold: true}, doc.Block{Text: doc.Plain("Body")}
	for want, blocks := range map[string][]doc.Block{
		"10^3 m":           around("10", "3", up, " m"),
		"10^(-4)5":         around("10", "-4", up, "5"),
		"was 85.[^2] Then": around("was 85.", "2", up, " Then"),
		"R^(n+1) is":       around("R", "n+1 ", up, "is"),
		"e^(-x)":           around("e", "-x", up, ""),
		"e^x":              around("e", "x", up, ""),
		"2^m":              around("2", "m", up, ""),
		"2e":               around("2", "e", up, ""),
		"x_(n+1)":          around("x", "n+1", doc.Look{Lowered: true}, ""),
		"3 inch²":          around("3 inch", "2", up, ""),
		"1 1/2 cups":       {{Text: doc.Text{{Text: "1"}, {Text: "1", Look: up}, {Text: "⁄"}, {Text: "2", Look: doc.Look{Lowered: true}}, {Text: " cups"}}}},
		"5 m²":             around("5 m", "2", up, ""),
		"1st":              around("1", "st", up, ""),
		"5 µ ≥":            around("5 ", "m \uf0b3", doc.Look{Font: doc.SymbolFontNamed("AB+SymbolMT")}, ""),
		"done ✓✗☒☑":        around("done ", "üûýþ", doc.Look{Font: doc.SymbolFontNamed("Wingdings")}, ""),
		"pay now":          around("pay", "84", doc.Look{Hidden: doc.Covered}, "now"),
		"ab":               around("a", "\U000e0041", doc.Look{}, "b"),
		"## Leave\n\nBody": append(around("", "Leave", bold, ""), body),
		"Go now.\n\nBody":  append(around("", "Go now.", bold, ""), body),
	} {
		got, err := built(t.Context(), func(out *doc.Builder) error { out.Add(blocks...); return nil })
		if err != nil || string(got.Parts[0].Text) != want+"\n" {
			t.Errorf("got %q, %v, want %q", got.Parts[0].Text, err, want)
		}
	}
}

func TestAPanicIsOursAndAnEndedContextIsNoSkip(t *testing.T) {
	_, err := built(t.Context(), func(*doc.Builder) error { panic("oops") })
	if skip, ok := errors.AsType[*doc.SkipError](err); !ok || skip.Cause != doc.PackerFault {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := built(ctx, func(out *doc.Builder) error { out.Paragraph("a"); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnAttachmentIsReadOrWarnedOf(t *testing.T) {
	got, err := built(t.Context(), func(out *doc.Builder) error {
		blocks, err := out.Attachment("a.csv", []byte("a;b\n1;2\n"))
		out.Add(blocks...)
		_, otherErr := out.Attachment("b.docx", []byte("no zip"))
		return errors.Join(err, otherErr)
	})
	if err != nil || got.Gaps["embedded-file"] != 1 || !reflect.DeepEqual(got.Parts[0].Tables, []document.Cells{{Lines: 3, Decimal: ","}}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWordsAreAccountedFor(t *testing.T) {
	body := "<p>" + officetest.WordRun("", "Shown 10") + officetest.WordRun(`<vertAlign val="superscript"/>`, "3") + officetest.WordRun("<vanish/>", "secret") + "</p>"
	readtest.WantAccounted(t, "a.docx", officetest.Docx(t, body, nil), []string{"Shown", "10^3"}, []string{"secret"})
	readtest.WantAccounted(t, "a.md", []byte("Shown\U000e0078\U000e007a\n"), []string{"Shown"}, []string{"xz"})
}

func TestATitleThatNamesNothingIsPassedOver(t *testing.T) {
	for title, want := range map[string]string{"Untitled Document": "", "PowerPoint Presentation": "", "Document1": "", "Document control": "Document control"} {
		readtest.WantTitle(t, "a.html", []byte("<title>"+title+"</title><p>Text"), want)
	}
}

func TestOneSectionAmongEqualsIsNoTitle(t *testing.T) {
	var outline doc.Outline
	outline.Heading(1, "Attendance")
	outline.Heading(2, "Present")
	outline.Text()
	outline.Heading(1, "Votes")
	if got := outline.Title(); got != "" {
		t.Errorf("got %q", got)
	}
}
