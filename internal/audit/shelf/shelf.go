// Package shelf finds the images and policies that entries name, by digest, and
// reads from them what a call was shown.
package shelf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/policy"
)

const (
	imageMagic = "KNLOV5\x00\x00"
	// headBytes covers both superblocks, which name the state root.
	headBytes = 272
	// keepBytes is how much of the images that earlier entries used stays in
	// memory. A journal runs through re-pins in order, so few are needed again.
	keepBytes = 256 << 20
)

// A Shelf finds images and policies by digest. Names and places only say where
// to look: a file is used if its bytes have the digest that an entry recorded,
// and an image in a history if it has the recorded state root.
// It is not safe for concurrent use.
type Shelf struct {
	mounts      []pin.Mount
	images      []*imageFile
	policyPaths []string // not yet read
	policies    map[image.Digest]*policy.Policy
	clock       int // counts entries
	// unreadHistory is why a history could not be listed. It may have any image.
	unreadHistory error
}

// imageFile is a file that starts as an image does, or one image of a history.
type imageFile struct {
	folded  *historyfile.Entry // nil unless path is a history
	path    string
	head    []byte
	sha256  string // empty until it is read
	invalid error
	loaded  *loaded
	used    int // by the shelf's clock
}

// loaded is a verified image, with what is derived from it on demand.
type loaded struct {
	*image.Image
	indexes   *tools.Indexes
	documents func() *Documents
	erased    map[image.Digest]bool // the ids of objects that were withdrawn
}

// New looks at the config's mounts, at the files beside them, and at all
// files under dirs. It reads no more than the start of any.
func New(config *pin.Config, dirs []string) (*Shelf, error) {
	s := &Shelf{mounts: config.Mounts, policies: map[image.Digest]*policy.Policy{}}
	seen := map[string]bool{}
	add := func(path string) {
		if !seen[path] {
			seen[path] = true
			s.add(path)
		}
	}
	var beside []string
	for _, m := range config.Mounts {
		add(m.Path)
		s.policyPaths = append(s.policyPaths, m.PolicyPath)
		beside = append(beside, filepath.Dir(m.Path), filepath.Dir(m.PolicyPath))
		if target, err := filepath.EvalSymlinks(m.Path); err == nil {
			beside = append(beside, filepath.Dir(target))
		}
	}
	slices.Sort(beside)
	for _, dir := range slices.Compact(beside) {
		files, _ := os.ReadDir(dir) // a broken mount must not stop an audit
		for _, file := range files {
			add(filepath.Join(dir, file.Name()))
		}
	}
	for _, dir := range dirs {
		root, err := filepath.EvalSymlinks(dir)
		if err == nil {
			err = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
				if path == root && err != nil {
					return err
				}
				add(path)
				return nil
			})
		}
		if err != nil {
			return nil, fmt.Errorf("cannot look for images in %s: %w", dir, err)
		}
	}
	// A file comes before a history, whose copy may lack a withdrawn document.
	slices.SortStableFunc(s.images, func(a, b *imageFile) int { return cmp.Compare(a.rank(), b.rank()) })
	return s, nil
}

func (f *imageFile) rank() int {
	if f.folded != nil {
		return 1
	}
	return 0
}

func (s *Shelf) add(path string) {
	if name := filepath.Base(path); strings.HasSuffix(name, ".json") {
		if !strings.HasPrefix(name, "qr_") && !strings.HasPrefix(name, "er_") {
			s.policyPaths = append(s.policyPaths, path)
		}
		return
	}
	file, _, err := textfile.Open(path)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, headBytes)
	switch _, err := io.ReadFull(file, head); {
	case err == nil && bytes.HasPrefix(head, []byte(imageMagic)):
		s.images = append(s.images, &imageFile{path: path, head: head})
	case bytes.HasPrefix(head, []byte(historyfile.Magic)), strings.HasSuffix(path, historyfile.Suffix):
		s.addHistory(path)
	}
}

// pinned returns the image with a pin's sha256, once it has the pin's roots too.
func (s *Shelf) pinned(p entry.Pin) (*loaded, error) {
	img, err := s.withSHA256(p)
	if err == nil && img.PolicyRoot() != p.PolicyRoot {
		return nil, Falsef("the image commits to the policy %s, not %s", img.PolicyRoot(), p.PolicyRoot)
	}
	return img, err
}

// withSHA256 returns the image with a pin's sha256 and state root.
func (s *Shelf) withSHA256(p entry.Pin) (*loaded, error) {
	unreadHistory := s.unreadHistory
	// Files that claim the state root come first, so that few are hashed.
	for _, claims := range []bool{true, false} {
		for _, file := range s.images {
			if file.claims(p.StateRoot) != claims || file.sha256 != "" && file.sha256 != p.ByteSHA256 {
				continue
			}
			img := s.load(file, p.ByteSHA256)
			switch {
			case file.sha256 != p.ByteSHA256:
			case file.folded != nil && file.invalid != nil: // which says nothing against the record
				unreadHistory = file.invalid
			case errors.Is(file.invalid, image.ErrTooLarge):
				return nil, file.invalid
			case file.invalid != nil:
				return nil, Falsef("the file with the recorded sha256 is no valid image: %v", file.invalid)
			case img.StateRoot() != p.StateRoot:
				return nil, Falsef("the image with the recorded sha256 has the state root %s, not %s", img.StateRoot(), p.StateRoot)
			default:
				return img, nil
			}
		}
	}
	if unreadHistory != nil {
		return nil, fmt.Errorf("%w; a history cannot be read: %w", notFound(p), unreadHistory)
	}
	return nil, notFound(p)
}

func notFound(p entry.Pin) error {
	return fmt.Errorf("the image of %q with sha256 %s was not found; name its folder with --images", p.ImageID, p.ByteSHA256)
}

func (f *imageFile) claims(stateRoot image.Digest) bool { return bytes.Contains(f.head, stateRoot[:]) }

// load reads and hashes a file, and opens it if it has that sha256.
func (s *Shelf) load(file *imageFile, sha256 string) *loaded {
	file.used = s.clock
	if file.loaded != nil || file.invalid != nil {
		return file.loaded
	}
	var img *image.Image
	if file.folded == nil {
		img = file.read(sha256)
	} else {
		img, file.invalid = s.unfold(file)
	}
	if img == nil {
		return nil
	}
	file.loaded = &loaded{Image: img, indexes: tools.NewIndexes(img), documents: sync.OnceValue(func() *Documents { return documentsOf(img) })}
	if file.folded != nil {
		file.loaded.erased = erasedFrom(img)
	}
	s.dropOld()
	return file.loaded
}

func (f *imageFile) read(sha256 string) *image.Image {
	found, err := imagefile.Load(f.path, image.MaxBytes, func(sum image.Digest) bool { return sum.Hex() == sha256 })
	if err != nil {
		f.sha256, f.invalid = "unreadable", err
		return nil
	}
	f.sha256, f.invalid = found.SHA256.Hex(), found.Invalid
	return found.Image
}

// dropOld lets go of the least recently used images, but of none that this
// entry or the last has used: they may be the mounts that every search needs.
func (s *Shelf) dropOld() {
	byRecency := slices.SortedFunc(slices.Values(s.images), func(a, b *imageFile) int { return cmp.Compare(b.used, a.used) })
	kept := 0
	for _, file := range byRecency {
		if file.loaded != nil && file.used < s.clock-1 {
			if kept += int(file.loaded.Size()); kept > keepBytes {
				file.loaded = nil
			}
		}
	}
}

// Policy returns a pin's policy: the journal's copy or, as for an imported
// receipt, a file that has its root.
func (s *Shelf) Policy(p entry.Pin) (*policy.Policy, error) {
	if p.Policy != nil {
		return p.Policy, nil
	}
	for s.policies[p.PolicyRoot] == nil && len(s.policyPaths) > 0 {
		data, _ := textfile.Read(s.policyPaths[0], textfile.MaxSettingsBytes) // most are no policies
		s.policyPaths = s.policyPaths[1:]
		if found, err := policy.Parse(data); err == nil {
			s.policies[found.Root()] = found
		}
	}
	if found := s.policies[p.PolicyRoot]; found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("the policy %s of %q was not found; put its .json file beside the image", p.PolicyRoot, p.ImageID)
}

// Next says that the caller goes on to another entry, so that the images of
// earlier ones can be let go.
func (s *Shelf) Next() { s.clock++ }

// Image returns the image that a pin names.
func (s *Shelf) Image(p entry.Pin) (*image.Image, error) {
	img, err := s.pinned(p)
	if err != nil {
		return nil, err
	}
	return img.Image, nil
}

// Present returns the pin that the config now has for a mount, once its image is found.
func (s *Shelf) Present(imageID string) (entry.Pin, error) {
	i := slices.IndexFunc(s.mounts, func(m pin.Mount) bool { return m.ID == imageID })
	if i < 0 {
		return entry.Pin{}, fmt.Errorf("there is no present image of %q to compare with; pass a --config that has this mount", imageID)
	}
	p := entry.Pin{ImageID: imageID, ByteSHA256: s.mounts[i].SHA256, StateRoot: s.mounts[i].StateRoot}
	img, err := s.withSHA256(p)
	if err != nil {
		return entry.Pin{}, err
	}
	p.PolicyRoot = img.PolicyRoot()
	return p, nil
}

// Object returns the object of one of a call's disclosures. It holds the
// disclosed range. For an object that was withdrawn, the error is [ErrWithdrawn].
func (s *Shelf) Object(call *entry.Call, d entry.Disclosure) (image.Object, error) {
	p := call.Pin(d.ImageID)
	if p == (entry.Pin{}) {
		return image.Object{}, Falsef("it discloses part of the image %.80q, which it does not pin", d.ImageID)
	}
	img, err := s.pinned(p)
	if err != nil {
		return image.Object{}, err
	}
	i, found := img.Find(d.ObjectID)
	if img.erased[d.ObjectID] {
		return image.Object{}, ErrWithdrawn
	} else if !found {
		return image.Object{}, Falsef("the image has no object %s", d.ObjectID)
	}
	o := img.Object(i)
	if err := d.CheckRange(len(o.Bytes)); err != nil {
		return image.Object{}, Falsef("%v", err)
	}
	return o, nil
}

// Mount returns a pin's mount as a call found it.
func (s *Shelf) Mount(p entry.Pin) (*tools.Mount, error) {
	img, err := s.pinned(p)
	if err != nil {
		return nil, err
	}
	rules, err := s.Policy(p)
	if err != nil {
		return nil, err
	}
	config := pin.Mount{ID: p.ImageID, SHA256: p.ByteSHA256, StateRoot: p.StateRoot, Principal: p.Principal}
	return &tools.Mount{Verified: &pin.Verified{Mount: config, Image: img.Image, Policy: rules}, Indexes: img.indexes}, nil
}

// A falsehood is an error that shows a record to be false. Any other error says
// only that something is not at hand.
type falsehood struct{ error }

// Falsef returns an error that shows a record to be false.
func Falsef(format string, args ...any) error { return falsehood{fmt.Errorf(format, args...)} }

// IsFalse reports whether err shows a record to be false.
func IsFalse(err error) bool {
	_, ok := errors.AsType[falsehood](err)
	return ok
}
