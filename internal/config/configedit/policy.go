package configedit

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/policy"
)

// PolicyPathFor returns where an image's policy is kept: NAME.policy.json
// beside NAME.knolo.
func PolicyPathFor(imagePath string) string {
	return strings.TrimSuffix(imagePath, filepath.Ext(imagePath)) + ".policy.json"
}

// ReadPolicy reads a policy file within the server's limit. Unlike the server,
// it refuses one with a key that would be ignored.
func ReadPolicy(path string) (*policy.Policy, error) {
	data, err := textfile.Read(path, textfile.MaxSettingsBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	p, err := policy.Parse(data)
	if err == nil {
		err = checkPolicyKeys(data)
	}
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", path, err)
	}
	return p, nil
}

// PolicyWarnings tells of a mount that would start, but refuse every search or read.
func PolicyWarnings(p *policy.Policy, principal string) []string {
	var denied []string
	for _, action := range []policy.Action{policy.Query, policy.Read} {
		if !p.Allows(principal, action, document.ChunkKind) {
			denied = append(denied, string(action))
		}
	}
	if denied == nil {
		return nil
	}
	return []string{fmt.Sprintf("the policy does not let the principal %q %s chunks, so those calls will be denied; is that the right principal?",
		principal, strings.Join(denied, " or "))}
}
