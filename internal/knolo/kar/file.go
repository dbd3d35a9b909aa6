package kar

import (
	"errors"
	"fmt"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/policy"
)

// ReadGraphFile returns a graph's bytes and their sha256, as bare hex. It parses nothing.
func ReadGraphFile(path string, maxBytes int64) (data []byte, sha256 string, stamp imagefile.Stamp, err error) {
	data, sum, stamp, err := imagefile.Read(path, maxBytes)
	switch {
	case errors.Is(err, image.ErrTooLarge):
		return nil, "", stamp, fmt.Errorf("the graph %s has more than maxImageBytes, which is %d", path, maxBytes)
	case err != nil:
		return nil, "", stamp, fmt.Errorf("cannot read the graph: %w", err)
	}
	return data, sum.Hex(), stamp, nil
}

// CheckAccess says what a mount lacks in order to have a graph, as in Knolo.
func CheckAccess(agentID string, agentListed bool, rules *policy.Policy, principal string) error {
	switch {
	case !agentListed:
		return fmt.Errorf("its agents list %q", agentID)
	case !rules.Allows(principal, policy.Query, document.ChunkKind):
		return fmt.Errorf("its policy lets the principal %q query chunks", principal)
	}
	return nil
}
