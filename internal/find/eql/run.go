package eql

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// maxJoined bounds the joined objects of all hits together. Every one is listed
// in the receipt, and a join on a common value would list the image a thousand times.
const maxJoined = 50_000

// ErrTooBroad reports joins that pair the hits with too many objects.
var ErrTooBroad = fmt.Errorf("the joins pair the hits with more than %d objects; join on a more specific field or lower the LIMIT", maxJoined)

// A Hit is an object that a plan selected.
type Hit struct {
	// Object is a position in the image.
	Object int
	// Joined holds the positions of the objects that the joins paired it with, ascending.
	Joined []int
}

// Run returns the plan's hits in img.
func Run(ctx context.Context, img *image.Image, plan Plan) ([]Hit, error) {
	if plan.Version != 1 || plan.Source != planSource || plan.Ranked != nil ||
		plan.Limit < 1 || plan.Limit > maxLimit || len(plan.Joins) > maxJoins {
		return nil, errors.New("the plan is not one that EQL makes")
	}
	m := matcher{plan: plan}
	if plan.Search != nil {
		for _, term := range slices.Compact(slices.Sorted(strings.SplitSeq(*plan.Search, " "))) {
			m.terms = append(m.terms, []byte(term))
		}
	}
	for _, join := range plan.Joins {
		m.joins = append(m.joins, newJoinIndex(img, join))
	}

	// Objects ascend by id, so without an order the first matches are the hits.
	var hits []Hit
	for i := 0; i < img.Len() && (plan.OrderBy != nil || len(hits) < plan.Limit); i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if m.matches(img.Object(i)) {
			hits = append(hits, Hit{Object: i})
		}
	}
	if plan.OrderBy != nil {
		sortHits(img, hits, *plan.OrderBy)
		hits = hits[:min(len(hits), plan.Limit)]
	}

	joined := 0
	for i := range hits {
		hits[i].Joined = m.partners(img.Object(hits[i].Object))
		if joined += len(hits[i].Joined); joined > maxJoined {
			return nil, ErrTooBroad
		}
	}
	return hits, nil
}

type matcher struct {
	plan    Plan
	terms   [][]byte
	joins   []joinIndex
	lowered []byte
}

func (m *matcher) matches(o image.Object) bool {
	if !hasKind(o, m.plan.Kind) {
		return false
	}
	for _, f := range m.plan.Filters {
		if v := foldedField(o, f.Field); v == nil || !bytes.Equal(v, f.Value.value) {
			return false
		}
	}
	for _, join := range m.joins {
		if len(join.partners(o)) == 0 {
			return false
		}
	}
	if len(m.terms) > 0 {
		// No term holds white space, so the text need not be squeezed.
		m.lowered = text.AppendLower(m.lowered[:0], o.Bytes)
	}
	return !slices.ContainsFunc(m.terms, func(term []byte) bool { return !bytes.Contains(m.lowered, term) })
}

func (m *matcher) partners(o image.Object) []int {
	var all []int
	for _, join := range m.joins {
		all = append(all, join.partners(o)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func hasKind(o image.Object, kind *string) bool { return kind == nil || o.Kind == *kind }

// A joinIndex finds the objects on a join's right side by value.
type joinIndex struct {
	leftField string
	byValue   map[string][]int
}

func newJoinIndex(img *image.Image, join Join) joinIndex {
	index := joinIndex{join.LeftField, map[string][]int{}}
	for i := range img.Len() {
		if o := img.Object(i); hasKind(o, join.Kind) {
			if v := foldedField(o, join.RightField); v != nil {
				index.byValue[string(v)] = append(index.byValue[string(v)], i)
			}
		}
	}
	return index
}

// partners looks the left value up as it is: Knolo folds only the right side.
func (j joinIndex) partners(o image.Object) []int { return j.byValue[string(fieldOf(o, j.leftField))] }

func sortHits(img *image.Image, hits []Hit, order Order) {
	keys := make([]cbor.Value, img.Len())
	for _, hit := range hits {
		keys[hit.Object] = foldedField(img.Object(hit.Object), order.Field)
	}
	direction := 1
	if order.Direction == "desc" {
		direction = -1
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		if c := compareValues(keys[a.Object], keys[b.Object]); c != 0 {
			return direction * c
		}
		return a.Object - b.Object
	})
}
