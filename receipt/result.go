package receipt

import (
	"encoding/json"
	"fmt"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/policy"
)

// A Hit is an object that a plan matched.
type Hit struct {
	ObjectID        image.Digest   `json:"objectId"`
	Kind            string         `json:"kind"`
	JoinedObjectIDs []image.Digest `json:"joinedObjectIds,omitempty"`
}

// A QueryResult is a plan and its hits in one image, before any policy.
type QueryResult struct {
	Version    int             `json:"version"`
	StateRoot  image.Digest    `json:"stateRoot"`
	Plan       json.RawMessage `json:"plan"`
	PlanRoot   image.Digest    `json:"planRoot"`
	Hits       []Hit           `json:"hits"`
	ResultRoot image.Digest    `json:"resultRoot"`
}

// NewQueryResult computes the roots of a plan and its hits. It fails if the
// plan holds what Knolo's CBOR cannot, such as a fraction.
func NewQueryResult(stateRoot image.Digest, plan json.RawMessage, hits []Hit) (QueryResult, error) {
	encoded, err := cbor.FromJSON(make([]byte, 0, len(plan)), plan)
	if err == nil {
		plan, err = oneLine(plan)
	}
	if err != nil {
		return QueryResult{}, fmt.Errorf("encode plan: %w", err)
	}
	if hits == nil {
		hits = []Hit{}
	}
	q := QueryResult{Version: 1, StateRoot: stateRoot, Plan: plan, PlanRoot: planRoot(encoded), Hits: hits}
	q.ResultRoot = q.root(encoded)
	return q, nil
}

// An Authorization is a policy's decision on each hit of a result.
type Authorization struct {
	Version           int           `json:"version"`
	StateRoot         image.Digest  `json:"stateRoot"`
	PolicyRoot        image.Digest  `json:"policyRoot"`
	PlanRoot          image.Digest  `json:"planRoot"`
	Principal         string        `json:"principal"`
	Action            policy.Action `json:"action"`
	Decision          string        `json:"decision"` // "allow", "partial" or "deny"
	AllowedHits       []Hit         `json:"allowedHits"`
	DeniedHits        []Hit         `json:"deniedHits"`
	AuthorizationRoot image.Digest  `json:"authorizationRoot"`
}

// Authorize applies a policy to each hit of a result.
func Authorize(result QueryResult, p *policy.Policy, principal string, action policy.Action) Authorization {
	a := Authorization{
		Version: 1, StateRoot: result.StateRoot, PolicyRoot: p.Root(), PlanRoot: result.PlanRoot,
		Principal: principal, Action: action,
		AllowedHits: make([]Hit, 0, len(result.Hits)), DeniedHits: []Hit{},
	}
	for _, hit := range result.Hits {
		if p.Allows(principal, action, hit.Kind) {
			a.AllowedHits = append(a.AllowedHits, hit)
		} else {
			a.DeniedHits = append(a.DeniedHits, hit)
		}
	}
	a.Decision = a.decide()
	a.AuthorizationRoot = a.root()
	return a
}

func (a *Authorization) decide() string {
	switch {
	case len(a.DeniedHits) == 0:
		return "allow"
	case len(a.AllowedHits) == 0:
		return "deny"
	default:
		return "partial"
	}
}
