package history

import (
	"crypto/sha256"
	"errors"
	"iter"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
)

var errOtherBytes = errors.New("it cannot be rebuilt byte for byte, as when another program wrote or compressed it")

// rebuild returns the file with a sha256, from the image that it held.
func rebuild(img *image.Image, want image.Digest) ([]byte, error) {
	data, err := buildWithout(img, nil)
	if err != nil || sha256.Sum256(data) != want {
		return nil, errOtherBytes
	}
	return data, nil
}

func rebuildFrom(h *historyfile.History, r *historyfile.Record) ([]byte, error) {
	img, err := h.Image(r)
	if err != nil {
		return nil, err
	}
	return rebuild(img, r.SHA256)
}

// buildWithout returns what a pack of img's other objects would.
func buildWithout(img *image.Image, dropped idSet) ([]byte, error) {
	objects := make([]imagewriter.Object, 0, img.Len())
	for o := range objectsOf(img) {
		if !dropped[o.ID] {
			objects = append(objects, imagewriter.Object{Kind: o.Kind, Bytes: o.Bytes, Meta: o.Meta.CBOR()})
		}
	}
	actor, _ := cbor.Value(img.Commit()).Get("actor").Text()
	return imagewriter.Build(actor, img.PolicyRoot(), objects)
}

type idSet map[image.Digest]bool

func objectsOf(img *image.Image) iter.Seq[image.Object] {
	return func(yield func(image.Object) bool) {
		for i := range img.Len() {
			if !yield(img.Object(i)) {
				return
			}
		}
	}
}

func holdsAny(img *image.Image, wanted func(image.Digest) bool) bool {
	for o := range objectsOf(img) {
		if wanted(o.ID) {
			return true
		}
	}
	return false
}

// openFile verifies the image in a file, whatever its digest.
func openFile(path string) (*image.Image, image.Digest, error) {
	file, err := imagefile.Load(path, image.MaxBytes, func(image.Digest) bool { return true })
	if err == nil {
		err = file.Invalid
	}
	return file.Image, file.SHA256, err
}

func openPinned(m configedit.Present) (*image.Image, error) {
	img, sum, err := openFile(m.Path)
	if err == nil && !strings.EqualFold(sum.Hex(), m.SHA256) {
		return nil, errors.New("its sha256 is not the pinned one")
	}
	return img, err
}
