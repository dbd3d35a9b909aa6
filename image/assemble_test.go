package image_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/imageparts"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func assemble(commit []byte, ids []image.Digest, content func(i int) []byte) (*image.Image, error) {
	parts := imageparts.Parts{Commit: commit}
	for i, id := range ids {
		parts.Objects = append(parts.Objects, imageparts.Object{ID: id, Content: content(i)})
	}
	return image.Assemble(parts)
}

func TestAssemble(t *testing.T) {
	whole := testenv.Image(t, testenv.Chunk("one", "path", "a.md"), testenv.Chunk("two", "path", "b.md"), testenv.Chunk(""))
	ids := slices.Collect(whole.StoredIDs())
	content := func(i int) []byte {
		o := whole.Object(i)
		c := cbor.AppendBytes(cbor.AppendText(cbor.AppendMap(nil, 3), "bytes"), o.Bytes)
		return append(cbor.AppendText(cbor.AppendText(cbor.AppendText(c, "kind"), o.Kind), "meta"), o.Meta.CBOR()...)
	}
	for absent := -1; absent < len(ids); absent++ {
		img, err := assemble(whole.Commit(), ids, func(i int) []byte {
			if i == absent {
				return nil
			}
			return content(i)
		})
		if err != nil {
			t.Fatal(err)
		}
		if img.StateRoot() != whole.StateRoot() || img.PolicyRoot() != whole.PolicyRoot() || !slices.Equal(slices.Collect(img.StoredIDs()), ids) {
			t.Errorf("without object %d, the roots or the ids differ", absent)
		}
		for i, id := range ids {
			at, found := img.Find(id)
			if found == (i == absent) {
				t.Fatalf("without object %d, finding object %d gives %v", absent, i, found)
			}
			if !found {
				continue
			}
			got, want := img.Object(at), whole.Object(i)
			if got.Kind != want.Kind || !bytes.Equal(got.Bytes, want.Bytes) || !bytes.Equal(got.Meta.CBOR(), want.Meta.CBOR()) {
				t.Errorf("object %d is %+v, want %+v", i, got, want)
			}
		}
	}

	for want, assemble := range map[string]func() (*image.Image, error){
		"the commit":  func() (*image.Image, error) { return assemble(whole.Commit()[1:], ids, content) },
		"object root": func() (*image.Image, error) { return assemble(whole.Commit(), ids[:2], content) },
		"its content gives": func() (*image.Image, error) {
			return assemble(whole.Commit(), ids, func(int) []byte { return content(0) })
		},
	} {
		if _, err := assemble(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
