package legacy_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/program/programtest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
	"github.com/knolomcp/knolo-mcp/internal/pack/soffice"
)

const compound = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

func TestTheWarningNamesTheFlag(t *testing.T) {
	for name, current := range map[string]string{"a.doc": ".docx", "a.RTF": ".docx", "a.xls": ".xlsx", "a.ppt": ".pptx", "a.odp": ".pptx"} {
		readtest.WantSkipped(t, name, []byte(compound), doc.OldFormat, "pass --libreoffice, or save it as "+current)
	}
}

func TestAWebPageUnderAnOldNameNeedsNoProgram(t *testing.T) {
	readtest.WantText(t, "a.doc", []byte("<!DOCTYPE html>\n<!-- export -->\n<html><p>Hello.</p>"), "Hello.\n")
	readtest.WantText(t, "a.xls", []byte("<table><tr><th>a<th>b<tr><td>1<td>2</table>"), "| a | b |\n| --- | --- |\n| 1 | 2 |\n")
}

func TestLibreOfficeIsNotGivenWhatItWouldTakeForText(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, file := range []string{"\x01\x02 junk", compound + strings.Repeat("\xff", 2000), `{\rtf1 cut sh`, string(readtest.Zip(t, readtest.Parts{"a": "b"}))} {
		_, err := readtest.Read("a.xls", []byte(file), doc.Options{LibreOffice: soffice.New()})
		if skip, ok := errors.AsType[*doc.SkipError](err); !ok || skip.Cause != doc.Damaged {
			t.Errorf("%.20q gives %v", file, err)
		}
	}
}

func TestLibreOfficeGivesWhatTheFileShows(t *testing.T) {
	converter := soffice.New()
	release, err := converter.Release(t.Context())
	programtest.Need(t, err)

	noise := func(width int) []byte {
		bitmap := image.NewGray(image.Rect(0, 0, width, 80))
		_, _ = rand.NewChaCha8([32]byte{byte(width)}).Read(bitmap.Pix)
		var file bytes.Buffer
		if err := png.Encode(&file, bitmap); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	private := filepath.Join(t.TempDir(), "private.png")
	if err := os.WriteFile(private, noise(100), 0o600); err != nil {
		t.Fatal(err)
	}
	file := fmt.Sprintf(`{\rtf1 Dogs stay on a lead.{\v  marmalade}\par{\pict\pngblip\picwgoal1800\pichgoal1600 %X}\par`+
		`{\field{\*\fldinst INCLUDEPICTURE "file:///%s" \\d}{\fldrslt }}\par}`, noise(90), strings.TrimPrefix(filepath.ToSlash(private), "/"))
	got, err := readtest.Read("--version; $(x).xls", []byte(file), doc.Options{LibreOffice: converter, Pictures: doc.FigurePictures})
	if err != nil {
		t.Fatal(err)
	}
	if text := string(got.Parts[0].Text); text != "Dogs stay on a lead.\n" || got.Programs[0] != release {
		t.Errorf("got %q from %q", text, got.Programs)
	}
	if len(got.Pictures) != 1 || got.Pictures[0].Width != 90 {
		t.Errorf("got %d pictures, want only the one that the file holds", len(got.Pictures))
	}
}

func TestWhatOpenDocumentHidesStaysHidden(t *testing.T) {
	converter := soffice.New()
	_, err := converter.Release(t.Context())
	programtest.Need(t, err)

	const names = ` office:version="1.2" xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"` +
		` xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"`
	const mediaType = "application/vnd.oasis.opendocument."
	root := func(name, attributes, content string) string {
		return `<?xml version="1.0"?><office:` + name + names + attributes + ">" + content + "</office:" + name + ">"
	}
	frame := func(y int, attribute, text string) string {
		return fmt.Sprintf(`<draw:frame %s svg:x="1cm" svg:y="%dcm" svg:width="9cm" svg:height="2cm"><draw:text-box><text:p>%s</text:p></draw:text-box></draw:frame>`, attribute, y, text)
	}
	layers := `<office:master-styles><draw:layer-set><draw:layer draw:name="on"/><draw:layer draw:name="off" draw:display="none"/></draw:layer-set></office:master-styles>`
	slides := "<office:body><office:presentation><draw:page>" + frame(1, `draw:layer="off"`, "marmalade") + frame(4, `draw:layer="on"`, "Shown.") +
		frame(7, `draw:display="none"`, "quince") + "</draw:page></office:presentation></office:body>"
	const entry = `<m:file-entry m:full-path="%s" m:media-type="%s"/>`
	for name, file := range map[string][]byte{
		"a.fodp": []byte(root("document", ` office:mimetype="`+mediaType+`presentation"`, layers+slides)),
		"a.odp": readtest.Zip(t, readtest.Parts{
			"mimetype": mediaType + "presentation", "styles.xml": root("document-styles", "", layers), "content.xml": root("document-content", "", slides),
			"META-INF/manifest.xml": fmt.Sprintf(`<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">`+strings.Repeat(strings.ReplaceAll(entry, "m:", "manifest:"), 3)+"</manifest:manifest>",
				"/", mediaType+"presentation", "content.xml", "text/xml", "styles.xml", "text/xml"),
		}),
		"a.fodt": []byte(root("document", ` office:mimetype="`+mediaType+`text"`,
			`<office:body><office:text><text:section text:name="s" text:display="none"><text:p>marmalade quince</text:p></text:section><text:p>Shown.</text:p></office:text></office:body>`)),
	} {
		got, err := readtest.Read(name, file, doc.Options{LibreOffice: converter})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if text := string(got.Parts[0].Text); strings.TrimPrefix(text, "# Slide 1\n\n") != "Shown.\n" || got.LeftOut["hidden"]+got.LeftOut["hidden-layer"] != 2 {
			t.Errorf("%s gives %q without %v", name, text, got.LeftOut)
		}
	}
}
