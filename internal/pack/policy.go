package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/policy"
)

const defaultPolicy = `{"version": 1, "default": "deny", "rules": [
	{"effect": "allow", "action": "query", "principal": "` + configedit.DefaultPrincipal + `", "kind": "chunk"},
	{"effect": "allow", "action": "read", "principal": "` + configedit.DefaultPrincipal + `", "kind": "chunk"}]}`

// ChoosePolicy returns the policy in file. Without a file it returns the policy
// that the mount id already has, so that a forgotten flag cannot widen
// access, and kept says if that is other than the default.
func ChoosePolicy(file string, draft *configedit.Draft, id string) (p *policy.Policy, kept bool, err error) {
	if file != "" {
		p, err = configedit.ReadPolicy(file)
		return p, false, err
	}
	standard, err := policy.Parse([]byte(defaultPolicy))
	if err != nil {
		return nil, false, err
	}
	mount, _ := draft.Mount(id)
	if mount.PolicyRoot == "" && mount.PolicyPath == "" {
		return standard, false, nil
	}
	p, err = storedPolicy(mount)
	switch {
	case err == nil:
		return p, p.Root() != standard.Root(), nil
	case errors.Is(err, fs.ErrNotExist) && mount.PolicyRoot == standard.Root().String():
		return standard, false, nil // lost, but known by its pin
	}
	return nil, false, fmt.Errorf("cannot keep the policy of the mount %q: %w; give the policy with --policy", id, err)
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
