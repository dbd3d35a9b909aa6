package pin

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/policy"
)

// A slot remembers what was last found in the files of a mount with one sha256.
type slot struct {
	sha256 string
	mu     sync.Mutex

	// The outcome of checking the image file, which holds while the file matches
	// stamp and the limit stays. A failure is kept too, so that a bad file is not
	// hashed anew for every call.
	stamp   imagefile.Stamp
	limit   int64
	image   *image.Image
	failure error

	policyText []byte
	policy     *policy.Policy

	graph graphSlot
}

const moveThePin = "; if the change is meant, run knolo-mcp pin"

func (s *slot) load(m Mount, config *Config, fromDisk bool) (*Verified, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit := config.MaxImageBytes; fromDisk || limit != s.limit || !s.stamp.Matches(m.Path) {
		s.limit = limit
		if s.failure = s.checkImage(m); s.failure != nil {
			s.image, s.graph = nil, graphSlot{}
		}
	}
	if s.failure != nil {
		return nil, s.failure
	}
	if found := s.image.StateRoot(); found != m.StateRoot {
		return nil, invalid(m, "does not match its pin", "state root is %s, pinned %s"+moveThePin, found, m.StateRoot)
	}
	committed := s.image.PolicyRoot()
	if m.PolicyRoot != nil && *m.PolicyRoot != committed {
		return nil, invalid(m, "does not match its pin", "policy root is %s, pinned %s"+moveThePin, committed, m.PolicyRoot)
	}
	if err := s.readPolicy(m.PolicyPath); err != nil {
		return nil, invalid(m, "has no usable policy", "%w", err)
	}
	if found := s.policy.Root(); found != committed {
		return nil, invalid(m, "does not match its policy",
			"policy root of %s is %s, but the image was built with %s; use the policy that it was built with", m.PolicyPath, found, committed)
	}
	verified := &Verified{Mount: m, Image: s.image, Policy: s.policy}
	var err error
	if verified.Graph, err = s.graph.load(verified, config, fromDisk); err != nil {
		return nil, err
	}
	return verified, nil
}

// checkImage hashes the file against the pin, and parses it unless s already
// holds those very bytes.
func (s *slot) checkImage(m Mount) (err error) {
	file := imagefile.File{Image: s.image}
	if s.image != nil && s.image.Size() <= s.limit {
		file.SHA256, file.Stamp, err = imagefile.Hash(m.Path, s.limit)
	} else {
		file, err = imagefile.Load(m.Path, s.limit, func(sum image.Digest) bool { return sum.Hex() == m.SHA256 })
	}
	if err != nil {
		s.stamp = imagefile.Stamp{}
		return unavailable(m, err)
	}
	s.stamp, s.image, err = file.Stamp, file.Image, file.Invalid
	switch {
	case file.SHA256.Hex() != m.SHA256:
		return invalid(m, "does not match its pin", "sha256 of %s is %s, pinned %s"+moveThePin, m.Path, file.SHA256.Hex(), m.SHA256)
	case errors.Is(err, image.ErrTooLarge):
		return unavailable(m, err)
	case err != nil:
		return invalid(m, "is not a valid V5 image", "%s: %w", m.Path, err)
	}
	return nil
}

func (s *slot) readPolicy(path string) error {
	text, err := textfile.Read(path, textfile.MaxSettingsBytes)
	if err != nil {
		return fmt.Errorf("cannot read the policy: %w", err)
	}
	if s.policy != nil && bytes.Equal(text, s.policyText) {
		return nil
	}
	s.policyText = text
	if s.policy, err = policy.Parse(text); err != nil {
		return fmt.Errorf("policy %s: %w", path, err)
	}
	return nil
}

// invalid tells the agent the symptom alone, and the operator the cause.
func invalid(m Mount, symptom, cause string, args ...any) error {
	return fault.New(fault.ImageInvalid, "the image %q %s, so it is not served; tell the operator", m.ID, symptom).
		Detail("mount %q: %w", m.ID, fmt.Errorf(cause, args...))
}

func unavailable(m Mount, cause error) error {
	advice := ""
	if errors.Is(cause, image.ErrTooLarge) {
		advice = " (see maxImageBytes)"
	}
	return fault.New(fault.ImageUnavailable, "the image %q cannot be loaded; tell the operator", m.ID).
		Detail("mount %q: %w%s", m.ID, cause, advice)
}
