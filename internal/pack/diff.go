package pack

import (
	"crypto/sha256"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Changes are the differences between two images. Paths ascend in each list.
type Changes struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []string `json:"changed"`
	// Relabeled documents have the same text, cut or described otherwise.
	Relabeled []string `json:"relabeled"`
	Unchanged int      `json:"unchanged"`

	PolicyChanged bool `json:"policyChanged"`
	// OtherObjects counts the objects outside any document that only one of the
	// images has. Other writers store such objects; knolo-pack does not.
	OtherObjects int `json:"otherObjects"`
}

// Diff compares two images, whichever program wrote them.
func Diff(before, after *image.Image) *Changes {
	c := &Changes{
		Added: []string{}, Removed: []string{}, Changed: []string{}, Relabeled: []string{},
		PolicyChanged: before.PolicyRoot() != after.PolicyRoot(),
		OtherObjects:  strays(before, after) + strays(after, before),
	}
	was, is := document.NewCatalog(before), document.NewCatalog(after)
	sameObject := func(a, b document.Chunk) bool { return before.Object(a.Object).ID == after.Object(b.Object).ID }
	for _, doc := range is.Documents {
		switch old, found := was.Find(doc.Path); {
		case !found:
			c.Added = append(c.Added, doc.Path)
		case slices.EqualFunc(old.Chunks, doc.Chunks, sameObject):
			c.Unchanged++
		case textDigest(before, old.Chunks) == textDigest(after, doc.Chunks):
			c.Relabeled = append(c.Relabeled, doc.Path)
		default:
			c.Changed = append(c.Changed, doc.Path)
		}
	}
	for _, doc := range was.Documents {
		if _, found := is.Find(doc.Path); !found {
			c.Removed = append(c.Removed, doc.Path)
		}
	}
	return c
}

func textDigest(img *image.Image, chunks []document.Chunk) image.Digest {
	hash := sha256.New()
	for _, c := range chunks {
		hash.Write(img.Object(c.Object).Bytes)
	}
	return image.Digest(hash.Sum(nil))
}

// strays counts the objects of img that are in no document and not in other.
func strays(img, other *image.Image) (n int) {
	for i := range img.Len() {
		o := img.Object(i)
		if _, shared := other.Find(o.ID); !shared && (o.Kind != document.ChunkKind || document.Describe(o).Path == "") {
			n++
		}
	}
	return n
}
