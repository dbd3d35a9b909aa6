package replay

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
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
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
// to look: a file is used if its bytes have the digest that an entry recorded.
// It is not safe for concurrent use.
type Shelf struct {
	mounts       []pin.Mount
	images       []*imageFile
	policyPaths  []string // not yet read
	policies     map[image.Digest]*policy.Policy
	excerptBytes int // the config's, which is a fair guess for an imported receipt
	clock        int // counts entries
}

// imageFile is a file that starts as an image does.
type imageFile struct {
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
}

// NewShelf looks at the config's mounts, at the files beside them, and at all
// files under dirs. It reads no more than the start of any.
func NewShelf(config *pin.Config, dirs []string) (*Shelf, error) {
	s := &Shelf{mounts: config.Mounts, policies: map[image.Digest]*policy.Policy{}, excerptBytes: config.MaxExcerptBytes}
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
	return s, nil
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
	if _, err := io.ReadFull(file, head); err == nil && bytes.HasPrefix(head, []byte(imageMagic)) {
		s.images = append(s.images, &imageFile{path: path, head: head})
	}
}

// pinned returns the image with a pin's sha256, once it has the pin's roots too.
func (s *Shelf) pinned(p trail.Pin) (*loaded, error) {
	img, err := s.withSHA256(p)
	if err == nil && img.PolicyRoot() != p.PolicyRoot {
		return nil, mismatchf("the image commits to the policy %s, not %s", img.PolicyRoot(), p.PolicyRoot)
	}
	return img, err
}

// withSHA256 returns the image with a pin's sha256 and state root.
func (s *Shelf) withSHA256(p trail.Pin) (*loaded, error) {
	// Files that claim the state root come first, so that few are hashed.
	for _, claims := range []bool{true, false} {
		for _, file := range s.images {
			if file.claims(p.StateRoot) != claims || file.sha256 != "" && file.sha256 != p.ByteSHA256 {
				continue
			}
			img := s.load(file, func(sha256 string) bool { return sha256 == p.ByteSHA256 })
			switch {
			case file.sha256 != p.ByteSHA256:
			case errors.Is(file.invalid, image.ErrTooLarge):
				return nil, file.invalid
			case file.invalid != nil:
				return nil, mismatchf("the file with the recorded sha256 is no valid image: %v", file.invalid)
			case img.StateRoot() != p.StateRoot:
				return nil, mismatchf("the image with the recorded sha256 has the state root %s, not %s", img.StateRoot(), p.StateRoot)
			default:
				return img, nil
			}
		}
	}
	return nil, notFound(p)
}

func notFound(p trail.Pin) error {
	return fmt.Errorf("the image of %q with sha256 %s was not found; name its folder with --images", p.ImageID, p.ByteSHA256)
}

// withStateRoot returns any image that has the state root, or nil.
func (s *Shelf) withStateRoot(root image.Digest) *loaded {
	for _, file := range s.images {
		if file.claims(root) {
			if img := s.load(file, func(string) bool { return true }); img != nil && img.StateRoot() == root {
				return img
			}
		}
	}
	return nil
}

func (f *imageFile) claims(stateRoot image.Digest) bool { return bytes.Contains(f.head, stateRoot[:]) }

// load reads and hashes a file, and opens it if it is wanted.
func (s *Shelf) load(file *imageFile, wanted func(sha256 string) bool) *loaded {
	file.used = s.clock
	if file.loaded != nil || file.invalid != nil {
		return file.loaded
	}
	found, err := imagefile.Load(file.path, image.MaxBytes, func(sum image.Digest) bool { return wanted(sum.Hex()) })
	if err != nil {
		file.sha256, file.invalid = "unreadable", err
		return nil
	}
	file.sha256, file.invalid = found.SHA256.Hex(), found.Invalid
	img := found.Image
	if img == nil {
		return nil
	}
	file.loaded = &loaded{img, tools.NewIndexes(img), sync.OnceValue(func() *Documents { return documentsOf(img) })}
	s.dropOld()
	return file.loaded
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

// policyOf returns a pin's policy: the journal's copy or, as for an imported
// receipt, a file that has its root.
func (s *Shelf) policyOf(p trail.Pin) (*policy.Policy, error) {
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
