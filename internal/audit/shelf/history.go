package shelf

import (
	"cmp"
	"errors"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/policy"
)

// ErrWithdrawn reports an object of which its image has only the id left. The
// record that names it is neither false nor unavailable.
var ErrWithdrawn = errors.New("the document was withdrawn, and its text erased")

// addHistory shelves each image that a history's header names.
func (s *Shelf) addHistory(path string) {
	entries, err := historyfile.List(path)
	s.unreadHistory = cmp.Or(s.unreadHistory, err)
	for _, e := range entries {
		s.images = append(s.images, &imageFile{path: path, head: e.StateRoot[:], sha256: e.SHA256.Hex(), folded: &e})
	}
}

// unfold verifies one image of a history, and takes in the policy that is kept with it.
func (s *Shelf) unfold(file *imageFile) (*image.Image, error) {
	h, err := historyfile.OpenOnly(file.path, file.folded.SHA256)
	if err != nil {
		return nil, err
	}
	record := h.Find(file.folded.SHA256)
	if record == nil {
		return nil, errors.New(file.path + " no longer has it")
	}
	if rules, err := policy.Parse(record.Policy); err == nil {
		s.policies[rules.Root()] = rules
	}
	return h.Image(record)
}

func erasedFrom(img *image.Image) map[image.Digest]bool {
	erased := map[image.Digest]bool{}
	for id := range img.StoredIDs() {
		if _, found := img.Find(id); !found {
			erased[id] = true
		}
	}
	return erased
}

// Partial reports whether a document was withdrawn from a pin's image. All that
// the image still has is verified, but no call can be run on it again.
func (s *Shelf) Partial(p entry.Pin) bool {
	img, err := s.pinned(p)
	return err == nil && len(img.erased) > 0
}

// Erased reports whether a pin's image had an object that was withdrawn.
func (s *Shelf) Erased(p entry.Pin, id image.Digest) bool {
	img, err := s.pinned(p)
	return err == nil && img.erased[id]
}
