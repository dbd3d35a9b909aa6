// Package policy parses Knolo V5 policies, computes their roots and makes their
// decisions.
//
// A policy is a default and a list of rules. A rule applies when its action
// matches, and so do its principal and object kind if it names them. Any rule
// that denies wins, then any that allows, then the default. An image commits to
// its policy's root, so a policy cannot be swapped without moving the pin.
//
// The package does no I/O, and its exported API keeps working in later releases.
package policy

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
)

// An Action is what a principal asks to do with an object.
type Action string

// The two actions.
const (
	Query Action = "query"
	Read  Action = "read"
)

const allow = "allow"

// A Policy is a parsed policy. It never changes, and is safe for concurrent use.
type Policy struct {
	content content
	root    image.Digest
}

// content is what the root covers.
type content struct {
	Default string `json:"default"`
	Rules   []rule `json:"rules,omitempty"`
}

type rule struct {
	Effect    string `json:"effect"`
	Action    Action `json:"action"`
	Principal string `json:"principal,omitempty"`
	Kind      string `json:"kind,omitempty"`
}

func (r rule) sortKey() string {
	return strings.Join([]string{r.Effect, string(r.Action), r.Principal, r.Kind}, "\x00")
}

//go:embed policy.schema.json
var schemaSource string

var schema = jsondoc.NewSchema(schemaSource)

// Parse reads a policy from JSON in UTF-8 or UTF-16. Keys are case-sensitive,
// and unknown ones are ignored.
func Parse(data []byte) (*Policy, error) {
	value, err := jsondoc.Parse(data, jsondoc.Options{})
	if err != nil {
		return nil, err
	}
	if err := schema.Check(value); err != nil {
		return nil, err
	}
	// encoding/json would take "Rules" for "rules", so the keys are picked by hand.
	p := &Policy{content: content{Default: member[string](value, "default")}}
	for _, item := range member[[]any](value, "rules") {
		p.content.Rules = append(p.content.Rules, rule{
			Effect:    member[string](item, "effect"),
			Action:    Action(member[string](item, "action")),
			Principal: member[string](item, "principal"),
			Kind:      text.Lower(member[string](item, "kind")),
		})
	}
	slices.SortStableFunc(p.content.Rules, func(a, b rule) int { return strings.Compare(a.sortKey(), b.sortKey()) })

	encoded, err := json.Marshal(p.content)
	if err != nil {
		return nil, err
	}
	if encoded, err = cbor.FromJSON(nil, encoded); err != nil {
		return nil, err
	}
	p.root = hashing.Sum("policy", encoded)
	return p, nil
}

func member[T any](object any, key string) T {
	members, _ := object.(map[string]any)
	value, _ := members[key].(T)
	return value
}

// Root returns the policy's digest. Layout, unknown keys and the order of the
// rules do not move it.
func (p *Policy) Root() image.Digest { return p.root }

// Allows reports whether principal may take action on objects of the given
// kind, whatever the kind's case. An empty principal or an unknown action is never allowed.
func (p *Policy) Allows(principal string, action Action, kind string) bool {
	if principal == "" || action != Query && action != Read {
		return false
	}
	kind = text.Lower(kind) // as the rules' kinds are, or no rule could name one with a capital
	allowed := p.content.Default == allow
	for _, r := range p.content.Rules {
		if r.covers(principal, action, kind) {
			if r.Effect != allow {
				return false
			}
			allowed = true
		}
	}
	return allowed
}

// MarshalJSON returns the policy in a canonical form, which parses to the same root.
func (p *Policy) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Version int `json:"version"`
		content
	}{1, p.content})
}
