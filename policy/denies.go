package policy

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// Denies reports whether a rule, and not only the default, keeps principal from
// taking action on objects of the given kind.
func (p *Policy) Denies(principal string, action Action, kind string) bool {
	kind = text.Lower(kind)
	return slices.ContainsFunc(p.content.Rules, func(r rule) bool {
		return r.Effect != allow && r.covers(principal, action, kind)
	})
}

func (r rule) covers(principal string, action Action, kind string) bool {
	namesPrincipal := r.Principal == "" || r.Principal == principal
	namesKind := r.Kind == "" || r.Kind == kind
	return r.Action == action && namesPrincipal && namesKind
}
