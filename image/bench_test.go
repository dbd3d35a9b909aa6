package image_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func BenchmarkOpen(b *testing.B) {
	text := []byte(strings.Repeat("x", 1000))
	objects := make([]imagewriter.Object, 90_000)
	for n := range objects {
		objects[n] = imagewriter.Object{Kind: "chunk", Bytes: text, Meta: imagewriter.NewMeta(imagewriter.Int("n", int64(n)))}
	}
	data, _ := testenv.Build(b, testenv.AllowAll, objects...)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := image.Open(data, image.MaxBytes); err != nil {
			b.Fatal(err)
		}
	}
}
