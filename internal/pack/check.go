package pack

import (
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/pin"
)

// Stale says why a target does not serve a folder's present content.
type Stale struct {
	Reason string `json:"reason"`
	// Changes lead from the pinned image to the new one, if the former loads.
	Changes *Changes `json:"changes,omitempty"`
}

// Check returns nil if a server started on the target would serve p. It loads
// the mount as a server does, so a pin to a lost or damaged file is stale too.
func Check(p *Packed, target Target) (*Stale, error) {
	draft, err := configedit.Read(target.Config())
	if err != nil {
		return nil, err
	}
	if _, pinned := draft.Mount(target.ID); !pinned {
		return &Stale{Reason: fmt.Sprintf("no image is pinned as %q", target.ID)}, nil
	}
	set, err := pin.Open(target.Config())
	if err != nil {
		return nil, err
	}
	snapshot, err := set.Snapshot()
	if err != nil {
		return nil, err
	}
	switch served, failure := snapshot.Load(target.ID); {
	case failure != nil:
		return &Stale{Reason: "the pinned image does not load: " + failure.Error()}, nil //nolint:nilerr // it is the finding
	case served.SHA256 != p.SHA256.Hex():
		return &Stale{
			Reason:  fmt.Sprintf("the documents pack to %.12s, but %.12s is pinned", p.SHA256.Hex(), served.SHA256),
			Changes: Diff(served.Image, p.Image),
		}, nil
	case len(target.Agents) > 0 && !slices.Equal(served.Agents, target.Agents):
		return &Stale{Reason: fmt.Sprintf("it is open to the agents %q, not %q", served.Agents, target.Agents)}, nil
	}
	return nil, nil
}
