package tools

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

var queryTool = &Tool{
	Name: "knolo_query", Title: "Query by metadata", Action: "Query", OptIn: "query",
	Description: "Select objects by kind and metadata with Knolo's EQL, and get their ids: " +
		`FROM kind|* [JOIN kind|* ON field = field] [WHERE field = literal [AND ...]] [SEARCH "words"] [ORDER BY field [ASC|DESC]] [LIMIT n]. ` +
		"A field is id, kind or meta.KEY. For questions, use knolo_search.",
	Input: inputOf[Query](),
	New:   func() Request { return new(Query) }, result: new(QueryResult),
}

// Query is the request of knolo_query.
type Query struct {
	ImageID string `json:"imageId,omitempty"`
	EQL     string `json:"eql" help:"For example: FROM chunk WHERE meta.path = \"leave.md\" ORDER BY meta.offset LIMIT 10"`
	Cursor  string `json:"cursor,omitempty"`

	plan eql.Plan
}

// QueryResult is the result of knolo_query. Its roots cover the hits of all pages.
type QueryResult struct {
	Hits       []QueryHit   `json:"hits"`
	PlanRoot   image.Digest `json:"planRoot"`
	ResultRoot image.Digest `json:"resultRoot"`
	Page
}

// A QueryHit is an object that the query selected.
type QueryHit struct {
	receipt.Hit
	// JoinedCount stands in for joinedObjectIds where they would not fit in a reply.
	JoinedCount int `json:"joinedCount,omitempty"`
}

// Tool implements Request.
func (*Query) Tool() *Tool { return queryTool }

// Subject implements Request.
func (r *Query) Subject() string { return r.EQL }

// Images implements Request.
func (r *Query) Images() []string { return []string{r.ImageID} }

func (r *Query) imageIDs() []*string { return []*string{&r.ImageID} }

// Check implements Request.
func (r *Query) Check(s Settings) error {
	err := cmp.Or(checkImageID("imageId", r.ImageID), checkText("eql", r.EQL, s.MaxQueryBytes), checkOptionalName("cursor", r.Cursor))
	if err != nil {
		return err
	}
	if r.plan, err = eql.Parse(r.EQL); err != nil {
		return invalid("the EQL is not valid: %v", err)
	}
	return nil
}

// Permit implements Request. A join or a count would reveal a denied kind as
// surely as a hit, so every kind that the plan reads must be allowed.
func (r *Query) Permit(m *Mount) error {
	kinds, all := r.plan.Kinds()
	if all {
		kinds = slices.Concat(kinds, m.kinds())
	}
	for _, kind := range kinds {
		if err := m.require(policy.Query, kind); err != nil {
			return err
		}
	}
	return nil
}

// Run implements Request.
func (r *Query) Run(ctx context.Context, j *Job) (Result, error) {
	m := j.Mounts[0]
	pages, from, err := j.newPager(r.Cursor, Encode(r.plan))
	if err != nil {
		return nil, err
	}
	hits, err := eql.Run(ctx, m.Image, r.plan)
	if errors.Is(err, eql.ErrTooBroad) {
		return nil, invalid("%v", err)
	} else if err != nil {
		return nil, err
	}
	sealed, err := j.addReceipt(m, r.EQL, Encode(r.plan), hits, nil)
	if err != nil {
		return nil, err
	}
	result := &QueryResult{Hits: []QueryHit{}, PlanRoot: sealed.QueryResult.PlanRoot, ResultRoot: sealed.QueryResult.ResultRoot}
	pages.begin(result, &result.Page, sealed.ReceiptID)
	for i := from.item; i < len(hits); i++ {
		hit := QueryHit{Hit: sealed.QueryResult.Hits[i]}
		if pages.empty() && !pages.fits(sizeOf(hit)) {
			hit.JoinedCount, hit.JoinedObjectIDs = len(hit.JoinedObjectIDs), nil
		}
		if !pages.take(sizeOf(hit)) {
			return result, pages.stopAt(position{item: i})
		}
		result.Hits = append(result.Hits, hit)
		j.disclose(m, m.Image.Object(hits[i].Object), 0, 0, noLabels)
	}
	return result, pages.finish()
}

// addReceipt seals the receipt of one plan's hits in one mount.
func (j *Job) addReceipt(m *Mount, query string, plan []byte, hits []eql.Hit, returned []receipt.Range) (*receipt.Receipt, error) {
	recorded := make([]receipt.Hit, len(hits))
	for i, hit := range hits {
		o := m.Image.Object(hit.Object)
		recorded[i] = receipt.Hit{ObjectID: o.ID, Kind: o.Kind}
		for _, partner := range hit.Joined {
			recorded[i].JoinedObjectIDs = append(recorded[i].JoinedObjectIDs, m.Image.Object(partner).ID)
		}
	}
	result, err := receipt.NewQueryResult(m.Image.StateRoot(), plan, recorded)
	if err != nil {
		return nil, err
	}
	sealed := &receipt.Receipt{
		ImageID: m.ID, ByteSHA256: m.SHA256, StateRoot: result.StateRoot, Caller: j.Caller, Query: query,
		QueryResult: result, Authorization: receipt.Authorize(result, m.Policy, m.Principal, policy.Query), Returned: returned,
	}
	if n := len(j.Receipts); n < len(j.ReceiptIDs) {
		sealed.ReceiptID = j.ReceiptIDs[n]
	}
	j.Receipts = append(j.Receipts, sealed)
	return sealed, sealed.Seal()
}
