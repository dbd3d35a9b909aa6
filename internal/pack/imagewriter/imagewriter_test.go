package imagewriter_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/policy"
)

type recipe struct {
	Image, Actor string
	Policy       json.RawMessage
	Objects      []struct {
		Kind  string
		Bytes []byte
		Meta  json.RawMessage
	}
}

func (r recipe) build(t *testing.T) []byte {
	if string(r.Policy) == "null" {
		r.Policy = json.RawMessage(testenv.DenyAll)
	}
	p, err := policy.Parse(r.Policy)
	if err != nil {
		t.Fatal(err)
	}
	var objects []imagewriter.Object
	for _, o := range r.Objects {
		meta, err := cbor.FromJSON(nil, o.Meta)
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, imagewriter.Object{Kind: o.Kind, Bytes: o.Bytes, Meta: meta})
	}
	data, err := imagewriter.Build(r.Actor, p.Root(), objects)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSameBytesAsKnolo(t *testing.T) {
	files, err := os.ReadDir(testenv.Shared(t, "vectors/v5/build"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no recipes: %v", err)
	}
	for _, file := range files {
		r := testenv.SharedJSON[recipe](t, "vectors/v5/build/"+file.Name())
		// Knolo gives a repeated object a second event, and this writer drops the repeat.
		if r.Image != "repeated-input" && !bytes.Equal(r.build(t), testenv.ReadShared(t, "vectors/v5/images/"+r.Image+".knolo")) {
			t.Errorf("%s differs from Knolo's image", r.Image)
		}
	}
}

func TestOrderAndRepeatsDoNotMatter(t *testing.T) {
	a, b := testenv.Chunk("a", "path", "a.md"), imagewriter.Object{Kind: "source", Bytes: make([]byte, 70_000)}
	one, img := testenv.Build(t, testenv.AllowAll, a, b)
	other, _ := testenv.Build(t, testenv.AllowAll, b, a, b)
	if !bytes.Equal(one, other) || img.Len() != 2 || cap(one) != len(one) {
		t.Errorf("sizes %d and %d, capacity %d, %d objects", len(one), len(other), cap(one), img.Len())
	}
}

func TestRefusals(t *testing.T) {
	repeatedKey := imagewriter.Object{Meta: imagewriter.NewMeta(imagewriter.Int("n", 1), imagewriter.Int("n", 2))}
	if _, err := imagewriter.Build("a", image.Digest{}, []imagewriter.Object{repeatedKey}); err == nil {
		t.Error("a repeated key was accepted")
	}
	large := slices.Repeat([]imagewriter.Object{{Bytes: make([]byte, 1<<20)}}, 512)
	for i := range large {
		large[i].Meta = imagewriter.NewMeta(imagewriter.Int("n", int64(i)))
	}
	if _, err := imagewriter.Build("a", image.Digest{}, large); !errors.Is(err, imagewriter.ErrTooLarge) {
		t.Errorf("512 MiB of content: %v", err)
	}
}
