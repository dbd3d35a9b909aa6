package media_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/png"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	knolo "github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/media"
	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
	"github.com/knolomcp/knolo-mcp/internal/pack/program"
	"github.com/knolomcp/knolo-mcp/internal/pack/program/programtest"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
)

// The stand-in for Tesseract does what the width of its bitmap says.
const (
	notice = 100 + iota
	photograph
	crash
)

func TestMain(m *testing.M) {
	programtest.Main(m, "tesseract", func(args []string) int {
		if args[0] != "stdin" {
			fmt.Print(map[string]string{"--version": "tesseract 9.9\n", "--list-langs": "Languages:\neng\n"}[args[0]])
			return 0
		}
		var magic string
		var width int
		_, _ = fmt.Scan(&magic, &width)
		fmt.Println("level\t")
		if width == notice {
			fmt.Print("4\t1\t1\t1\t1\t0\t10\t30\t80\t10\t-1\t\n5\t1\t1\t1\t1\t1\t10\t30\t30\t10\t95\tKeys\n5\t1\t1\t1\t1\t2\t44\t30\t46\t10\t95\tupstairs.\n")
		}
		return width / crash
	})
}

func pngOf(t *testing.T, width int) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 100))); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func withOCR(t *testing.T) doc.Options {
	programtest.StandIn(t, "tesseract")
	engine, err := ocr.New("eng")
	if err != nil {
		t.Fatal(err)
	}
	return doc.Options{OCR: engine, Pictures: doc.FigurePictures}
}

func mailWith(files ...[]byte) []byte {
	text := "Subject: Keys\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee below.\n"
	for _, file := range files {
		text += "--b\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString(file) + "\n"
	}
	return []byte(text + "--b--\n")
}

// stored returns what the server reads back of a document: each chunk's marks by its last word, and the pictures.
func stored(t *testing.T, d *read.Document) (marks map[string]document.Media, pictures []document.Picture) {
	objects := media.Objects("a", d)
	for i, part := range d.Parts {
		for _, c := range new(chunk.Splitter).SplitMarked(part.Text, part.Marks) {
			objects = append(objects, imagewriter.Object{Kind: document.ChunkKind, Bytes: part.Text[c.Start:c.End], Meta: imagewriter.NewMeta(media.ChunkFields(d, i, c)...)})
		}
	}
	file, err := imagewriter.Build("test", knolo.Digest{}, objects)
	if err != nil {
		t.Fatal(err)
	}
	img, err := knolo.Open(file, knolo.MaxBytes)
	if err != nil {
		t.Fatal(err)
	}
	marks = map[string]document.Media{}
	for i := range img.Len() {
		if p, ok := document.PictureOf(img.Object(i)); ok {
			pictures = append(pictures, p)
		} else {
			words := strings.Fields(string(img.Object(i).Bytes))
			marks[words[len(words)-1]] = document.MediaOf(img.Object(i))
		}
	}
	slices.SortFunc(pictures, func(a, b document.Picture) int { return a.Width - b.Width })
	return marks, pictures
}

func wantStored(t *testing.T, d *read.Document, wantMarks map[string]document.Media, wantPictures ...document.Picture) {
	t.Helper()
	if marks, pictures := stored(t, d); !reflect.DeepEqual(marks, wantMarks) || !slices.Equal(pictures, wantPictures) {
		t.Errorf("got %+v and %+v", marks, pictures)
	}
}

func causeOf(err error) doc.Cause {
	if skip, ok := errors.AsType[*doc.SkipError](err); ok {
		return skip.Cause
	}
	return ""
}

func TestAPictureFileIsReadAndShown(t *testing.T) {
	d, err := read.File(t.Context(), read.Pictures, "a.png", pngOf(t, notice), withOCR(t))
	if err != nil {
		t.Fatal(err)
	}
	wantStored(t, d, map[string]document.Media{"upstairs.": {OCR: true, Picture: true}}, document.Picture{Path: "a", Page: 1, Locator: "page 1", Width: notice, Height: 100})
	var card document.Card
	media.Describe(&card, d)
	if want := (document.Card{Programs: []string{"tesseract 9.9"}, OCR: true, Figures: 1, Pictures: 1}); !reflect.DeepEqual(card, want) {
		t.Errorf("got %+v", card)
	}
}

func TestNoTextIsALastingFindingAndACrashIsNot(t *testing.T) {
	options := withOCR(t)
	d, err := read.File(t.Context(), read.Pictures, "a.png", pngOf(t, photograph), options)
	if cause := causeOf(err); cause != doc.PictureOnly || !cause.IsLasting() || len(d.Pictures) != 1 {
		t.Errorf("a photograph gives %v and %d pictures", err, len(d.Pictures))
	}
	for name, file := range map[string][]byte{"a.png": pngOf(t, crash), "a.eml": mailWith(pngOf(t, crash))} {
		d, err = read.File(t.Context(), read.FormatFor(name, options), name, file, options)
		if cause := causeOf(err); cause != doc.ProgramFailed || cause.IsLasting() || len(d.Pictures) != 0 {
			t.Errorf("a crash on %s gives %v and %d pictures", name, err, len(d.Pictures))
		}
	}
	options.OCR, _ = ocr.New("deu")
	_, err = read.File(t.Context(), read.Pictures, "a.png", pngOf(t, notice), options)
	if _, ok := errors.AsType[*program.MissingError](err); !ok || causeOf(err) != "" {
		t.Errorf("a missing language gives %v", err)
	}
}

func TestOnlyTheScannedPartOfAMailIsMarked(t *testing.T) {
	d, err := read.File(t.Context(), read.FormatOf("a.eml"), "a.eml", mailWith(pngOf(t, notice), pngOf(t, photograph)), withOCR(t))
	if err != nil || len(d.Warnings) > 0 {
		t.Fatal(err, d.Warnings)
	}
	wantStored(t, d, map[string]document.Media{
		"below.": {}, "upstairs.": {OCR: true, Picture: true, Figures: []int{1}}, "unnamed.png": {Picture: true, Figures: []int{2}},
	}, document.Picture{Path: "a", Figure: 1, Width: notice, Height: 100}, document.Picture{Path: "a", Figure: 2, Width: photograph, Height: 100})
}

func TestFiguresStandInTheirSectionsAndChangeNoText(t *testing.T) {
	format := &doc.Format{Read: func(_ doc.Source, out *doc.Builder) error {
		figure := func(file []byte) error {
			return out.Figure(func() ([]byte, error) { return file, nil }, picture.Crop{})
		}
		out.Heading(1, "One")
		out.Paragraph("first")
		err := figure(pngOf(t, 100))
		out.Heading(1, "Two")
		out.Paragraph("second")
		err = errors.Join(err, figure(pngOf(t, 20)), figure([]byte("a drawing")))
		out.Add(doc.Block{Text: doc.Text{{Text: "Bold", Look: doc.Look{Bold: true}}}})
		err = errors.Join(err, figure(pngOf(t, 101)), figure(pngOf(t, 100)))
		out.Paragraph("third")
		return err
	}}
	d, err := read.File(t.Context(), format, "a", nil, doc.Options{Pictures: doc.FigurePictures})
	plain, plainErr := read.File(t.Context(), format, "a", nil, doc.Options{})
	if err != nil || plainErr != nil {
		t.Fatal(err, plainErr)
	}
	wantStored(t, d, map[string]document.Media{"first": {Picture: true, Figures: []int{1}}, "second": {}, "third": {Picture: true, Figures: []int{1, 2}}},
		document.Picture{Path: "a", Figure: 1, Width: 100, Height: 100}, document.Picture{Path: "a", Figure: 2, Width: 101, Height: 100})
	if !bytes.Equal(d.Parts[0].Text, plain.Parts[0].Text) || len(plain.Pictures) > 0 || plain.Figures == 0 || d.Gaps["picture"] != 1 {
		t.Errorf("got %+v, and without pictures %+v", d.Gaps, plain)
	}
}

func TestAFilesClockStandsStillWhileAProgramWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for own, want := range map[time.Duration]error{20 * time.Second: nil, 40 * time.Second: read.ErrTooSlow} {
			format := &doc.Format{Read: func(_ doc.Source, out *doc.Builder) error {
				for range 2 {
					time.Sleep(own)
					resume := out.Pause()
					time.Sleep(time.Hour)
					resume()
				}
				out.Paragraph("done")
				return nil
			}}
			if _, err := read.File(context.Background(), format, "a", nil, doc.Options{Patience: time.Minute}); !errors.Is(err, want) {
				t.Errorf("twice %v gives %v", own, err)
			}
		}
		time.Sleep(2 * time.Hour) // for the reader that was left behind
	})
}
