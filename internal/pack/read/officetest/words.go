package officetest

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/readtest"
)

// WantAccounted checks the properties of a reader on seeded files. Each is made
// of patterns in a random order, in which SEEN stands for a word that a person
// sees and UNSEEN for one that they do not.
func WantAccounted(t *testing.T, name string, patterns []string, file func(content string) []byte) {
	t.Helper()
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		var seen, unseen []string
		var content strings.Builder
		for _, i := range slices.Concat(random.Perm(len(patterns)), random.Perm(len(patterns))[:random.IntN(len(patterns))]) {
			content.WriteString(blank.ReplaceAllStringFunc(patterns[i], func(kind string) string {
				word := fmt.Sprintf("w%dx%dz", len(seen)+len(unseen), random.IntN(1000))
				if kind == "SEEN" {
					seen = append(seen, word)
				} else {
					unseen = append(unseen, word)
				}
				return word
			}))
		}
		readtest.WantAccounted(t, name, file(content.String()), seen, unseen)
		if t.Failed() {
			t.Fatalf("seed %d: %s", seed, content.String())
		}
	}
}

var blank = regexp.MustCompile(`(UN)?SEEN`)

// Picture returns a PNG of 200 by 100 pixels.
func Picture(t testing.TB) string {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 200, 100))); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// WantFigures compares the widths of the pictures that a file gives, and wants them counted without the option.
func WantFigures(t *testing.T, name string, data []byte, widths ...int) {
	t.Helper()
	stored, err := readtest.Read(name, data, doc.Options{Pictures: doc.FigurePictures})
	if err != nil {
		t.Fatal(err)
	}
	var got []int
	for _, p := range stored.Pictures {
		got = append(got, p.Width)
	}
	counted, err := readtest.Read(name, data, doc.Options{})
	if err != nil || !slices.Equal(got, widths) || counted.Figures != len(widths) || len(counted.Pictures) > 0 {
		t.Errorf("got the widths %v and %d figures counted (%v), want %v", got, counted.Figures, err, widths)
	}
}
