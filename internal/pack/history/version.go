package history

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A version is a document as one image has it: the objects, of any kind, whose
// metadata names its path. Those that name none make up a version with no path.
type version struct {
	path    string
	objects []image.Object // by id
}

func versionsIn(img *image.Image) map[string]*version {
	versions := map[string]*version{}
	for o := range objectsOf(img) {
		path := document.Describe(o).Path
		if versions[path] == nil {
			versions[path] = &version{path: path}
		}
		versions[path].objects = append(versions[path].objects, o)
	}
	return versions
}

func (v *version) ids() []image.Digest {
	ids := make([]image.Digest, len(v.objects))
	for i, o := range v.objects {
		ids[i] = o.ID
	}
	return ids
}

// key is the same for each image that has the document unchanged.
func (v *version) key() image.Digest {
	hash := sha256.New()
	for _, o := range v.objects {
		hash.Write(o.ID[:])
	}
	return image.Digest(hash.Sum(nil))
}

// An identity tells a document under any name. Each part is in hex, or empty.
type identity struct {
	text string // the sha256 of its text, however that was cut
	file string // that of its file, as a card has it
}

func (v *version) identity() (id identity) {
	var chunks []image.Object
	for _, o := range v.objects {
		if file, found := o.Meta.Text("sourceSha256"); found {
			id.file = file
		}
		if o.Kind == document.ChunkKind && len(o.Bytes) > 0 {
			chunks = append(chunks, o)
		}
	}
	if len(chunks) == 0 {
		return id
	}
	slices.SortStableFunc(chunks, func(a, b image.Object) int {
		first, _ := a.Meta.Int("offset")
		second, _ := b.Meta.Int("offset")
		return cmp.Compare(first, second)
	})
	hash := sha256.New()
	for _, o := range chunks {
		hash.Write(o.Bytes)
	}
	id.text = hex.EncodeToString(hash.Sum(nil))
	// Where an image has no cards, only converted files have their digest. That
	// of any other is the digest of its text.
	id.file = cmp.Or(id.file, id.text)
	return id
}
