package pack

import (
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/configedit"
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
	if mount.PolicyRoot == standard.Root().String() || mount.PolicyRoot == "" && mount.PolicyPath == "" {
		return standard, false, nil
	}
	p, err = configedit.ReadPolicy(mount.PolicyPath)
	if err == nil && mount.PolicyRoot != "" && mount.PolicyRoot != p.Root().String() {
		err = fmt.Errorf("%s has the root %s, but %s is pinned", mount.PolicyPath, p.Root(), mount.PolicyRoot)
	}
	if err != nil {
		return nil, false, fmt.Errorf("cannot keep the policy of the mount %q: %w; give the policy with --policy", id, err)
	}
	return p, p.Root() != standard.Root(), nil
}
