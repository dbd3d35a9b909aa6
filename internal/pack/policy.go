package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/policy"
)

// DefaultPolicy lets the default principal query and read chunks and, if the
// image is to have pictures, read those.
func DefaultPolicy(pictures bool) *policy.Policy {
	rule := func(action policy.Action, kind string) string {
		return fmt.Sprintf(`{"effect": "allow", "action": %q, "principal": %q, "kind": %q}`, action, configedit.DefaultPrincipal, kind)
	}
	rules := rule(policy.Query, document.ChunkKind) + "," + rule(policy.Read, document.ChunkKind)
	if pictures {
		rules += "," + rule(policy.Read, document.PictureKind)
	}
	p, err := policy.Parse([]byte(`{"version": 1, "default": "deny", "rules": [` + rules + `]}`))
	if err != nil {
		panic(err) // it is made of constants
	}
	return p
}

func isDefaultRoot(root string) bool {
	return root == DefaultPolicy(false).Root().String() || root == DefaultPolicy(true).Root().String()
}

// ownPolicy returns the policy in file. Without a file it returns the one that
// the mount has, so that a forgotten flag cannot widen access, or nil if that
// is a default one.
func ownPolicy(file string, mount configedit.Present) (*policy.Policy, error) {
	if file != "" {
		return configedit.ReadPolicy(file)
	}
	if mount.PolicyRoot == "" && mount.PolicyPath == "" {
		return nil, nil
	}
	switch p, err := storedPolicy(mount); {
	case err == nil && !isDefaultRoot(p.Root().String()):
		return p, nil
	case err == nil, errors.Is(err, fs.ErrNotExist) && isDefaultRoot(mount.PolicyRoot): // lost, but known by its pin
		return nil, nil
	default:
		return nil, fmt.Errorf("cannot keep the policy of the mount %q: %w; give the policy with --policy", mount.ID, err)
	}
}

// choosePolicy never widens a policy of the user's own.
func (u *update) choosePolicy(principal string) (err error) {
	pictures := u.src.Reading.Pictures != doc.NoPictures
	switch u.src.Policy, err = ownPolicy(u.Policy, u.mount); {
	case err != nil:
		return err
	case u.src.Policy == nil:
		u.src.Policy = DefaultPolicy(pictures)
	case pictures && !u.src.Policy.Allows(principal, policy.Read, document.PictureKind):
		return fmt.Errorf("the policy of %s does not let the principal %q read objects of the kind %q, so no agent could see the pictures; "+
			"allow that in a copy and give it with --policy, or pack without them by --pictures none", u.ID, principal, document.PictureKind)
	case u.Policy == "":
		u.note("the mount keeps its own policy; --policy gives it another")
	}
	return nil
}

// storedPolicy reads a mount's policy. One that was edited since it was pinned
// is an error: the edit is neither to be trusted nor to be overwritten.
func storedPolicy(mount configedit.Present) (*policy.Policy, error) {
	if mount.PolicyPath == "" {
		return nil, fmt.Errorf("it has no policyPath: %w", fs.ErrNotExist)
	}
	if !filepath.IsAbs(mount.PolicyPath) {
		return nil, fmt.Errorf("its policyPath %q is not absolute", mount.PolicyPath)
	}
	p, err := configedit.ReadPolicy(mount.PolicyPath)
	if err == nil && mount.PolicyRoot != "" && mount.PolicyRoot != p.Root().String() {
		return nil, fmt.Errorf("%s has the root %s, but %s is pinned", mount.PolicyPath, p.Root(), mount.PolicyRoot)
	}
	return p, err
}
