// Package pin reads the server's config and holds verified copies of the images
// that it pins.
//
// A [Set] follows a config file. Each [Set.Snapshot] reads that file again, and
// each [Snapshot.Load] reads the mount's policy again and looks for a change to
// its image, so what a call uses is what is pinned at that moment. An image is
// read once into private memory and hashed against its pin before it is parsed.
//
// A mount's graph, if it has one, is one more pin, and is watched in the same way.
//
// The text of every error starts with one of Knolo's codes: IMAGE_INVALID,
// IMAGE_UNAVAILABLE or, for a mount with a graph that the config's agent may not
// search, ACCESS_DENIED. The exported API keeps working in later releases.
package pin

import (
	"bytes"
	"sync"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/policy"
)

// A Set follows one config file. It is safe for concurrent use.
type Set struct {
	path   string
	mu     sync.Mutex
	text   []byte // of the config that latest was made from
	shared []byte // of the config that its mountsFrom names
	latest *Snapshot
}

// A Snapshot is the config as it was at one moment. It is safe for concurrent use.
type Snapshot struct {
	// Config must not be changed.
	Config *Config
	slots  map[string]*slot
}

// A Verified is a mount whose image, policy and graph matched all of its pins.
type Verified struct {
	Mount
	Image  *image.Image
	Policy *policy.Policy
	// Graph is nil unless the mount has a KAR. It is opaque outside this module.
	Graph *kar.Graph
}

// Open returns the Set for a config file, once that file has passed its checks.
// Images are read when they are first loaded.
func Open(path string) (*Set, error) {
	path, err := absolute(path)
	if err != nil {
		return nil, err
	}
	set := &Set{path: path}
	if _, err := set.Snapshot(); err != nil {
		return nil, err
	}
	return set, nil
}

// Snapshot reads the config again, and that of its mountsFrom. While their content
// stays the same, so does the Snapshot. A mount whose sha256 stays the same keeps
// its Image.
func (s *Set) Snapshot() (*Snapshot, error) {
	// Reading under the lock keeps an older text from replacing a newer one.
	s.mu.Lock()
	defer s.mu.Unlock()
	text, err := readConfigFile(s.path)
	if err != nil {
		return nil, err
	}
	if s.latest != nil && bytes.Equal(text, s.text) && s.sharedIsUnchanged() {
		return s.latest, nil
	}
	config, shared, err := resolveConfig(s.path, text)
	if err != nil {
		return nil, err
	}
	next := &Snapshot{Config: config, slots: map[string]*slot{}}
	for _, m := range config.Mounts {
		next.slots[m.ID] = &slot{sha256: m.SHA256}
		if s.latest != nil {
			if old := s.latest.slots[m.ID]; old != nil && old.sha256 == m.SHA256 {
				next.slots[m.ID] = old
			}
		}
	}
	s.text, s.shared, s.latest = text, shared, next
	return next, nil
}

func (s *Set) sharedIsUnchanged() bool {
	if s.latest.Config.MountsFrom == "" {
		return true
	}
	shared, err := readConfigFile(s.latest.Config.MountsFrom)
	return err == nil && bytes.Equal(shared, s.shared)
}

// Load returns a mount as it is now. Its image is verified again if the file's
// identity, size or times have changed.
func (s *Snapshot) Load(id string) (*Verified, error) { return s.load(id, false) }

// Verify is Load, except that the image and the graph are always hashed again.
// What it finds holds for later calls.
func (s *Snapshot) Verify(id string) (*Verified, error) { return s.load(id, true) }

func (s *Snapshot) load(id string, fromDisk bool) (*Verified, error) {
	m, found := s.Config.Mount(id)
	if !found {
		return nil, fault.New(fault.ImageUnavailable, "no image is mounted as %.80q; the status lists those that are", id)
	}
	return s.slots[id].load(m, s.Config, fromDisk)
}
