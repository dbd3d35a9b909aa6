package configedit

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/document"
	"github.com/knolomcp/knolo-mcp/internal/textfile"
	"github.com/knolomcp/knolo-mcp/policy"
)

// PolicyPathFor returns where an image's policy is kept: NAME.policy.json
// beside NAME.knolo.
func PolicyPathFor(imagePath string) string {
	return strings.TrimSuffix(imagePath, filepath.Ext(imagePath)) + ".policy.json"
}

// ReadPolicy reads a policy file within the server's limit.
func ReadPolicy(path string) (*policy.Policy, error) {
	data, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	p, err := policy.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", path, err)
	}
	return p, nil
}

// PolicyWarnings tells of a mount that would start, but refuse every search.
func PolicyWarnings(p *policy.Policy, principal string) []string {
	if p.Allows(principal, policy.Query, document.ChunkKind) {
		return nil
	}
	return []string{fmt.Sprintf("the policy does not let the principal %q query chunks, so every search will be denied; name another with --principal", principal)}
}
