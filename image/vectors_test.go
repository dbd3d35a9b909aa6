package image_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

type facts struct {
	Name, File                          string
	StateRoot, CommitDigest, PolicyRoot image.Digest
	ObjectCount                         int
}

func openShared(t *testing.T, name string) (*image.Image, error) {
	t.Helper()
	return image.Open(testenv.ReadShared(t, "vectors/"+name), 250<<20)
}

func checkFacts(t *testing.T, name string, want facts) *image.Image {
	t.Helper()
	img, err := openShared(t, name)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if img.StateRoot() != want.StateRoot || img.CommitDigest() != want.CommitDigest || img.Len() != want.ObjectCount ||
		want.PolicyRoot != (image.Digest{}) && img.PolicyRoot() != want.PolicyRoot {
		t.Errorf("%s: state root %s with %d objects; want %+v", name, img.StateRoot(), img.Len(), want)
	}
	return img
}

func TestKnolosImages(t *testing.T) {
	for _, folder := range []string{"public/", "v5/images/"} {
		for name, want := range testenv.SharedJSON[map[string]facts](t, "vectors/"+folder+"index.json") {
			checkFacts(t, folder+name+".knolo", want)
		}
	}
	for _, want := range testenv.SharedJSON[struct{ Fixtures []facts }](t, "vectors/public/vqf/index.json").Fixtures {
		checkFacts(t, "public/vqf/"+want.File, want)
	}
}

func TestKnolosDefects(t *testing.T) {
	for _, c := range testenv.SharedJSON[[]struct{ Name, Expect string }](t, "vectors/v5/invalid/index.json") {
		if _, err := openShared(t, "v5/invalid/"+c.Name+".knolo"); (err == nil) != (c.Expect == "accept") {
			t.Errorf("%s: got %v, want to %s", c.Name, err, c.Expect)
		}
	}
	if img, _ := openShared(t, "v5/invalid/lenient-duplicate-object.knolo"); img.Len() != 2 {
		t.Errorf("a repeated object must count once, but there are %d objects", img.Len())
	}
}

func objects(img *image.Image) (all []image.Object) {
	for i := range img.Len() {
		all = append(all, img.Object(i))
	}
	return all
}

func TestKnolosCompressedImages(t *testing.T) {
	index := testenv.SharedJSON[struct {
		Valid   []facts
		Invalid []struct{ Name, Class string }
	}](t, "vectors/v5/vqf/index.json")
	for _, want := range index.Valid {
		plain, compressed := checkFacts(t, "v5/vqf/"+want.Name+".knolo", want), checkFacts(t, "v5/vqf/"+want.Name+".vqf.knolo", want)
		if !reflect.DeepEqual(objects(plain), objects(compressed)) {
			t.Errorf("%s: compression changed the objects", want.Name)
		}
	}
	for _, c := range index.Invalid {
		if _, err := openShared(t, "v5/vqf/invalid/"+c.Name+".knolo"); err == nil && c.Class == "malformed" {
			t.Errorf("%s was accepted", c.Name)
		}
	}
	if _, err := openShared(t, "v5/vqf/invalid/declares-huge.knolo"); !errors.Is(err, image.ErrTooLarge) {
		t.Errorf("declares-huge: got %v, want ErrTooLarge", err)
	}
}
