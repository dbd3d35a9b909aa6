package pack_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/knolomcp/knolo-mcp/fixtures"
	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// TestMain fixes the property tests' seed; -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func source(dir string) pack.Source {
	return pack.Source{Dir: dir, Policy: pack.DefaultPolicy(false)}
}

func build(t rapid.TB, src pack.Source) *pack.Packed {
	t.Helper()
	packed, err := pack.Build(context.Background(), src)
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func sample(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fixtures.Handbook()); err != nil {
		t.Fatal(err)
	}
	return dir
}

// This test also holds the format still: a change to the chunker that moves
// every user's pin shows here first.
func TestSampleImageIsInStepWithItsSources(t *testing.T) {
	dir := sample(t)
	packed := build(t, source(filepath.Join(dir, "handbook")))
	stored, err := recipe.Read(filepath.Join(dir, "knowledge"), "handbook")
	if err != nil {
		t.Fatal(err)
	}
	done, err := pack.Publish(t.Context(), packed, pack.Target{Dir: filepath.Join(dir, "knowledge"), ID: "handbook"}, pack.Recipes{Was: stored, Next: stored})
	if err != nil || done.Changed {
		t.Errorf("the sample is out of date; run go generate ./fixtures (error: %v)", err)
	}
	if files, _ := fs.Glob(fixtures.Handbook(), "knowledge/handbook-*"); len(files) != 2 {
		t.Errorf("fixtures/knowledge must hold one image and its policy, but has %v", files)
	}
}

func TestSameDocumentsGiveSameBytes(t *testing.T) {
	want := build(t, source(filepath.Join(sample(t), "handbook")))

	moved := filepath.Join(t.TempDir(), "else where")
	if err := os.Rename(filepath.Join(sample(t), "handbook"), moved); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(moved, "*", "*.md"))
	for i, file := range files {
		text := strings.ReplaceAll(string(testenv.ReadFile(t, file)), "\n", []string{"\r\n", "\r", "\n"}[i%3])
		codec := unicode.UTF8BOM
		if i%2 == 0 {
			codec = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
		}
		saved, err := codec.NewEncoder().Bytes([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		testenv.WriteFile(t, file, saved)
		if err := os.Chtimes(file, time.Time{}, time.Unix(int64(i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 7} {
		runtime.GOMAXPROCS(cores)
		if got := build(t, source(moved)); len(files) == 0 || !bytes.Equal(got.Bytes, want.Bytes) {
			t.Errorf("on %d cores the image is %s, want %s", cores, got.SHA256, want.SHA256)
		}
	}
}

// checkDocument holds the stored chunks and their metadata against the text.
func checkDocument(t rapid.TB, img *image.Image, doc document.Document, want string) {
	var text string
	for _, c := range doc.Chunks {
		o := img.Object(c.Object)
		if document.IsCard(o) {
			continue
		}
		first := 1 + strings.Count(text, "\n")
		offset, _ := o.Meta.Int("offset")
		if len(o.Bytes) > 1600 || offset != int64(len(text)) {
			t.Fatalf("%s: %d bytes at offset %d, after %d", doc.Path, len(o.Bytes), offset, len(text))
		}
		text += string(o.Bytes)
		locator := fmt.Sprintf("lines %d-%d", first, 1+strings.Count(text[:len(text)-1], "\n"))
		if got := document.Describe(o).Locator; got != locator {
			t.Fatalf("%s: %s, want %s", doc.Path, got, locator)
		}
	}
	if text != want {
		t.Fatalf("%s: the chunks join to %q, want %q", doc.Path, text, want)
	}
}

func TestAnyDocumentComesBackFromTheImage(t *testing.T) {
	dir := t.TempDir()
	line := rapid.OneOf(rapid.SampledFrom([]string{"", "# H", "```", "---", "- a"}), rapid.StringMatching(`[^\x00\r\n]{0,400}`))
	rapid.Check(t, func(t *rapid.T) {
		lines := append([]string{"start"}, rapid.SliceOfN(line, 0, 30).Draw(t, "lines")...)
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
		times := rapid.IntRange(1, 40).Draw(t, "times") // equal chunks must all be kept
		if err := os.WriteFile(filepath.Join(dir, "a.md"), []byte(strings.Repeat(strings.Join(lines, lineEnd), times)), 0o600); err != nil {
			t.Fatal(err)
		}
		img := build(t, source(dir)).Image
		checkDocument(t, img, document.NewCatalog(img).Documents[0], strings.Repeat(strings.Join(lines, "\n"), times))
	})
}

func TestPlaybookComesBackFromTheImage(t *testing.T) {
	dir := testenv.Shared(t, "corpora/playbook")
	img := build(t, source(dir)).Image
	docs := document.NewCatalog(img).Documents
	if len(docs) != 243 {
		t.Errorf("%d documents", len(docs))
	}
	for _, doc := range docs {
		text := strings.TrimPrefix(string(testenv.ReadFile(t, filepath.Join(dir, doc.Path))), "\uFEFF")
		checkDocument(t, img, doc, strings.ReplaceAll(text, "\r\n", "\n"))
	}
}

func TestMetadata(t *testing.T) {
	for _, tc := range []struct {
		text, base string
		want       document.Source
	}{
		{"# Pay\n## Dates\nThe 25th.\n", "", document.Source{Path: "a.md", Title: "Pay", Heading: "Pay > Dates", Locator: "lines 1-3"}},
		{"# no heading", "https://example.com", document.Source{Path: "é #1%.txt", Title: "é #1%.txt", Locator: "lines 1-1", URL: "https://example.com/%C3%A9%20%231%25.txt"}},
		{"x\n", "https://example.com/{stem}.html", document.Source{Path: "b c.v2.md", Title: "b c.v2.md", Locator: "lines 1-1", URL: "https://example.com/b%20c.v2.html"}},
		{"x\n", "https://example.com/{path}?edit={path}", document.Source{Path: "q&a.md", Title: "q&a.md", Locator: "lines 1-1", URL: "https://example.com/q&a.md?edit=q%26a.md"}},
		{"x\n", "https://example.com/a%2Fb/?plain=1", document.Source{Path: "b.md", Title: "b.md", Locator: "lines 1-1", URL: "https://example.com/a%2Fb/b.md?plain=1"}},
	} {
		src := source(t.TempDir())
		testenv.WriteFile(t, filepath.Join(src.Dir, tc.want.Path), []byte(tc.text))
		if tc.base != "" {
			var err error
			if src.BaseURL, err = pack.ParseBaseURL(tc.base); err != nil {
				t.Fatal(err)
			}
		}
		img := build(t, src).Image
		chunk := img.Object(0)
		if document.IsCard(chunk) {
			chunk = img.Object(1)
		}
		if got := document.Describe(chunk); img.Len() != 2 || got != tc.want {
			t.Errorf("%d objects; got %+v, want %+v", img.Len(), got, tc.want)
		}
	}
}

func TestCardsAndCellsComeBackFromTheImage(t *testing.T) {
	src := source(t.TempDir())
	const rows = 400
	testenv.WriteFile(t, filepath.Join(src.Dir, "a.csv"), []byte("\uFEFFName;Sum\r\n"+strings.Repeat("Bo\U000e0041;1,5\r\n", rows)))
	testenv.WriteFile(t, filepath.Join(src.Dir, "old.doc"), []byte("abc"))
	packed, cards, lines := build(t, src), map[string]document.Card{}, 0
	for i := range packed.Image.Len() {
		o := packed.Image.Object(i)
		if card, ok := document.CardOf(o); ok {
			cards[card.Path] = card
		}
		for _, cells := range document.CellsOf(o) {
			if lines += cells.Lines; cells.Decimal != "," || cells.Lines != bytes.Count(o.Bytes, []byte("\n")) {
				t.Errorf("got %+v for %q", cells, o.Bytes)
			}
		}
	}
	if lines != rows+2 || packed.Documents != 1 || packed.Chunks != packed.Image.Len()-2 {
		t.Errorf("%d lines of tables, %d documents and %d chunks", lines, packed.Documents, packed.Chunks)
	}
	if c := cards["a.csv"]; c.LeftOut["tag-characters"] != rows || len(c.Warnings) != 1 || c.SourceBytes != 9+11*rows {
		t.Errorf("got %+v", c)
	}
	if c := cards["old.doc"]; c.Unread != "old-format" || !strings.HasPrefix(c.SourceSHA256, "ba7816bf") {
		t.Errorf("got %+v", c)
	}
}

func TestTooMuchTextIsRefusedUnread(t *testing.T) {
	src := source(t.TempDir())
	file := filepath.Join(src.Dir, "huge.txt")
	testenv.WriteFile(t, file, bytes.Repeat([]byte("text\n"), 2000))
	if err := os.Truncate(file, image.MaxBytes+1); err != nil { // a hole, which takes no disk
		t.Fatal(err)
	}
	if _, err := pack.Build(context.Background(), src); !errors.Is(err, imagewriter.ErrTooLarge) || !strings.Contains(err.Error(), "--exclude") {
		t.Errorf("got %v", err)
	}
}

func TestDiff(t *testing.T) {
	before := testenv.Image(t,
		testenv.Chunk("same", "path", "same.md"), testenv.Chunk("old", "path", "edit.md"), testenv.Chunk("x", "path", "gone.md"),
		testenv.Chunk("ab", "path", "recut.md"), testenv.Chunk("no path"), testenv.Chunk("no path, kept"))
	_, after := testenv.Build(t, testenv.QueryOnly,
		testenv.Chunk("same", "path", "same.md"), testenv.Chunk("new", "path", "edit.md"), testenv.Chunk("x", "source", "new.md"),
		testenv.Chunk("a", "path", "recut.md", "locator", "line 1"), testenv.Chunk("b", "path", "recut.md", "locator", "line 2"),
		imagewriter.Object{Kind: "claims"}, testenv.Chunk("no path, kept"))
	want := &pack.Changes{
		Added: []string{"new.md"}, Removed: []string{"gone.md"}, Changed: []string{"edit.md"}, Relabeled: []string{"recut.md"}, Unread: []string{},
		Unchanged: 1, PolicyChanged: true, OtherObjects: 2,
	}
	if got := pack.Diff(before, after); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
