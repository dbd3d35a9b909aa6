package receipt

import (
	"errors"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

// check tests a decoded receipt against record, the CBOR of its text.
func (r *Receipt) check(record cbor.Value) error {
	q, a := &r.QueryResult, &r.Authorization
	plan := record.Get("queryResult").Get("plan")
	switch {
	case !ValidID(r.ReceiptID):
		return fmt.Errorf("not a receipt: its receiptId is %.40q, expected qr_ and 24 hex digits", r.ReceiptID)
	case !plan.IsMap():
		return errors.New("not a receipt: it has no plan")
	}
	for _, digest := range [...]struct {
		key           string
		stated, found image.Digest
	}{
		{"planRoot", q.PlanRoot, planRoot(plan)},
		{"resultRoot", q.ResultRoot, q.root(plan)},
		{"authorizationRoot", a.AuthorizationRoot, a.root()},
		{"recordDigest", r.RecordDigest, recordDigest(record)},
	} {
		if digest.stated != digest.found {
			return fmt.Errorf("%s is %s, but the receipt's contents give %s", digest.key, digest.stated, digest.found)
		}
	}
	switch {
	case q.StateRoot != r.StateRoot || a.StateRoot != r.StateRoot:
		return errors.New("the receipt's parts name different state roots")
	case a.PlanRoot != q.PlanRoot:
		return errors.New("the authorization is for another plan")
	case !splits(q.Hits, a.AllowedHits, a.DeniedHits):
		return errors.New("the allowed and denied hits are not the result's hits")
	case a.Decision != a.decide():
		return fmt.Errorf("the decision is %.20q, but its hits make it %q", a.Decision, a.decide())
	}
	return r.checkReturned()
}

// splits reports whether allowed and denied share out hits, keeping their order.
func splits(hits, allowed, denied []Hit) bool {
	for _, hit := range hits {
		switch {
		case len(allowed) > 0 && allowed[0].equal(hit):
			allowed = allowed[1:]
		case len(denied) > 0 && denied[0].equal(hit):
			denied = denied[1:]
		default:
			return false
		}
	}
	return len(allowed)+len(denied) == 0
}

func (h Hit) equal(other Hit) bool {
	return h.ObjectID == other.ObjectID && h.Kind == other.Kind && slices.Equal(h.JoinedObjectIDs, other.JoinedObjectIDs)
}

func (r *Receipt) checkReturned() error {
	allowed := make(map[image.Digest]bool, len(r.Authorization.AllowedHits))
	for _, hit := range r.Authorization.AllowedHits {
		allowed[hit.ObjectID] = true
	}
	for _, span := range r.Returned {
		if !allowed[span.ObjectID] {
			return fmt.Errorf("%s was returned, but is no allowed hit", span.ObjectID)
		}
		if span.Start < 0 || span.End < span.Start {
			return fmt.Errorf("%d to %d is no range of bytes", span.Start, span.End)
		}
	}
	return nil
}
