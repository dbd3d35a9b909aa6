// Package historyfile stores the old images of one mount, with each object once.
//
// An object's id covers its content, an image's commit covers its ids, and its
// state root covers the commit. So a history keeps commits, lists of objects and
// content, and no events. An object can be erased down to its id, and the rest
// of every image that had it can still be verified.
//
// The file is a stored format, which docs/storage.md specifies:
//
//	header  magic, u32 version, u32 count; each image's sha256 and state root; a checksum
//	body    one Zstandard stream: each image's record, and then the objects
package historyfile

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/imageparts"
)

const (
	// Suffix follows the mount's id in the name of its history.
	Suffix = ".history"
	// Magic is how a history starts.
	Magic = "KNLOHIST"

	version = 1

	maxImages    = 100_000
	maxBodyBytes = 8 << 30 // once it is expanded
	// maxIDs is more than fit in an image, where each takes 71 bytes as text.
	maxIDs = image.MaxBytes / 64
	// window lets a passage be coded as its earlier version, and a list of
	// objects as that of the week before.
	window = 8 << 20
)

// An Entry names one image of a history.
type Entry struct {
	// SHA256 is that of the file which was folded in. It is the history's own
	// word until the file is built again, whereas StateRoot is verified.
	SHA256, StateRoot image.Digest
}

// A Record is what a history holds of one image, besides its objects.
type Record struct {
	Entry
	// Modified is the time that the image's file had.
	Modified time.Time
	// Policy is the file that lay beside the image. It is empty if there was none.
	Policy []byte

	commit  []byte
	objects []uint32 // places in History.objects, in stored order
}

type object struct {
	id      image.Digest
	content []byte // the CBOR map {bytes, kind, meta}; nil once it is erased
}

// A History is a history in memory. The zero value is an empty one.
type History struct {
	// Records are in the order in which they were added. Only [History.Add] may change them.
	Records []*Record

	objects []object
	places  map[image.Digest]uint32
}

// Find returns the record of the image with a sha256, or nil.
func (h *History) Find(sha256 image.Digest) *Record {
	if i := slices.IndexFunc(h.Records, func(r *Record) bool { return r.SHA256 == sha256 }); i >= 0 {
		return h.Records[i]
	}
	return nil
}

// Image verifies one of the history's images against its state root. The image
// lacks the objects that were erased.
func (h *History) Image(r *Record) (*image.Image, error) {
	objects := make([]imageparts.Object, len(r.objects))
	for i, place := range r.objects {
		objects[i] = imageparts.Object{ID: h.objects[place].id, Content: h.objects[place].content}
	}
	img, err := image.Assemble(imageparts.Parts{Commit: r.commit, Objects: objects})
	if err == nil && img.StateRoot() != r.StateRoot {
		err = errors.New("its commit does not give its state root")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the image %.12s: %w", ErrDamaged, r.SHA256.Hex(), err)
	}
	return img, nil
}

// Whole reports whether none of an image's objects is erased.
func (h *History) Whole(r *Record) bool {
	return !slices.ContainsFunc(r.objects, func(place uint32) bool { return h.objects[place].content == nil })
}

// Erased reports whether the history has nothing but the id of an object.
func (h *History) Erased(id image.Digest) bool {
	place, known := h.places[id]
	return known && h.objects[place].content == nil
}

// Add takes in an image that lacks no object. What was erased stays erased. If
// the history has the image, it only gains a policy that it lacks.
func (h *History) Add(sha256 image.Digest, img *image.Image, modified time.Time, policy []byte) {
	if r := h.Find(sha256); r != nil {
		if len(r.Policy) == 0 {
			r.Policy = policy
		}
		return
	}
	r := &Record{Entry: Entry{sha256, img.StateRoot()}, Modified: modified, Policy: policy, commit: img.Commit()}
	for id := range img.StoredIDs() {
		place, known := h.places[id]
		if !known {
			i, _ := img.Find(id)
			place = h.put(object{id, contentOf(img.Object(i))})
		}
		r.objects = append(r.objects, place)
	}
	h.Records = append(h.Records, r)
}

func (h *History) put(o object) uint32 {
	if h.places == nil {
		h.places = map[image.Digest]uint32{}
	}
	place := uint32(len(h.objects))
	h.objects, h.places[o.id] = append(h.objects, o), place
	return place
}

// Erase drops all of an object but its id, and reports whether there was more.
func (h *History) Erase(id image.Digest) bool {
	place, known := h.places[id]
	if !known || h.objects[place].content == nil {
		return false
	}
	h.objects[place].content = nil
	return true
}

// Reinstate undoes the erasure of an object, if there was one.
func (h *History) Reinstate(o image.Object) {
	if h.Erased(o.ID) {
		h.objects[h.places[o.ID]].content = contentOf(o)
	}
}

func contentOf(o image.Object) []byte {
	const framing = 32
	content := make([]byte, 0, len(o.Bytes)+len(o.Kind)+len(o.Meta.CBOR())+framing)
	content = cbor.AppendBytes(cbor.AppendText(cbor.AppendMap(content, 3), "bytes"), o.Bytes)
	content = cbor.AppendText(cbor.AppendText(content, "kind"), o.Kind)
	return append(cbor.AppendText(content, "meta"), o.Meta.CBOR()...)
}
