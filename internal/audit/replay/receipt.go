package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// imageOf returns a receipt's image, and the entry's pin for it.
func (s *Shelf) imageOf(e *trail.Entry, r *receipt.Receipt) (*loaded, trail.Pin, error) {
	p, named := e.Pin(r.ImageID), trail.PinOf(r)
	if named.Policy = p.Policy; named != p || r.Caller != e.Caller {
		return nil, p, mismatchf("the receipt names another image, principal or caller than its entry")
	}
	img, err := s.pinned(p)
	return img, p, err
}

// planOf refuses a plan that says more than this release can act on.
func planOf(r *receipt.Receipt) (plan eql.Plan, err error) {
	var newer struct {
		TextQuery json.RawMessage `json:"textQuery"`
	}
	if json.Unmarshal(r.QueryResult.Plan, &newer) == nil && newer.TextQuery != nil {
		return plan, errors.New("it is from Knolo's whole-word search (textQuery), which this release cannot run; its digests hold")
	}
	decoder := json.NewDecoder(bytes.NewReader(r.QueryResult.Plan))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&plan); err != nil {
		return plan, fmt.Errorf("its plan is unsupported: %w", err)
	}
	if known := eql.ChunkPlan(1); plan.Version != known.Version || plan.Source != known.Source {
		return plan, fmt.Errorf("its plan is unsupported: it is version %d, for %.40q", plan.Version, plan.Source)
	}
	return plan, nil
}

// isPlan reports whether plan is the receipt's, by its root.
func isPlan(r *receipt.Receipt, plan eql.Plan) bool {
	result, err := receipt.NewQueryResult(r.StateRoot, tools.Encode(plan), nil)
	return err == nil && result.PlanRoot == r.QueryResult.PlanRoot
}

// query replays the receipt of an EQL query.
func (s *Shelf) query(ctx context.Context, e *trail.Entry, r *receipt.Receipt) error {
	img, p, err := s.imageOf(e, r)
	if err != nil {
		return err
	}
	plan, err := eql.Parse(r.Query)
	if err != nil || !isPlan(r, plan) {
		return mismatchf("its plan is not that of its query")
	}
	if len(r.Returned) > 0 {
		return mismatchf("it returns text, which an EQL query never does")
	}
	hits, err := eql.Run(ctx, img.Image, plan)
	if err != nil {
		return err
	}
	if err := sameHits(r, img, hits); err != nil {
		return err
	}
	_, err = s.authorize(r, p)
	return err
}

// sameHits compares hit by hit, since the result's root leaves out their kinds.
func sameHits(r *receipt.Receipt, img *loaded, hits []eql.Hit) error {
	recorded := r.QueryResult.Hits
	for i, hit := range hits[:min(len(hits), len(recorded))] {
		o, claim := img.Object(hit.Object), recorded[i]
		if claim.ObjectID != o.ID || claim.Kind != o.Kind {
			return mismatchf("hit %d is %.40s %s, but the image gives %.40s %s", i+1, claim.Kind, claim.ObjectID, o.Kind, o.ID)
		}
		if !slices.EqualFunc(claim.JoinedObjectIDs, hit.Joined, func(id image.Digest, joined int) bool { return id == img.Object(joined).ID }) {
			return mismatchf("hit %d is joined with other objects than the image gives", i+1)
		}
	}
	if len(hits) != len(recorded) {
		return mismatchf("it has %d hits, but the image gives %d", len(recorded), len(hits))
	}
	return nil
}

// authorize checks the receipt's decisions, and returns the policy that made them.
func (s *Shelf) authorize(r *receipt.Receipt, p trail.Pin) (*policy.Policy, error) {
	rules, err := s.policyOf(p)
	if err != nil {
		return nil, err
	}
	if again := receipt.Authorize(r.QueryResult, rules, p.Principal, policy.Query); again.AuthorizationRoot != r.Authorization.AuthorizationRoot {
		return nil, mismatchf("its authorization is not the policy's, which allows %q to query %d of its %d hits",
			p.Principal, len(again.AllowedHits), len(r.QueryResult.Hits))
	}
	return rules, nil
}
