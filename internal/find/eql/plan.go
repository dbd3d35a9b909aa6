// Package eql parses and runs EQL, Knolo's query language:
//
//	FROM kind|*  [JOIN kind|* ON field = field]…  [WHERE field = literal [AND …]]
//	[SEARCH "text"]  [ORDER BY field [ASC|DESC]]  [LIMIT n]
//
// Plans and results are hashed into receipts that Knolo's verifier replays, so
// the package keeps Knolo's behaviour to the letter, its quirks included.
package eql

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

const (
	planSource   = "knowledge-image-v5"
	defaultLimit = 100
	maxLimit     = 1000
	maxJoins     = 4
)

// A Plan is a parsed query. It marshals with Knolo's keys, in Knolo's order.
type Plan struct {
	Version int      `json:"version"`
	Source  string   `json:"source"`
	Kind    *string  `json:"kind"` // nil for every kind
	Filters []Filter `json:"filters"`
	Search  *string  `json:"search"`
	Limit   int      `json:"limit"`
	OrderBy *Order   `json:"orderBy,omitempty"`
	Joins   []Join   `json:"joins,omitempty"`
	// Ranked describes a ranked search, which this package does not run.
	Ranked json.RawMessage `json:"ranked,omitempty"`
}

// A Filter keeps the objects whose field equals a value.
type Filter struct {
	Field string  `json:"field"`
	Op    string  `json:"op"`
	Value Literal `json:"value"`
}

// An Order sorts hits by a field, in the direction "asc" or "desc".
type Order struct {
	Field     string `json:"field"`
	Direction string `json:"direction"`
}

// A Join keeps the objects whose left field equals the right field of some
// object of its kind.
type Join struct {
	Kind       *string `json:"kind"` // nil for every kind
	LeftField  string  `json:"leftField"`
	RightField string  `json:"rightField"`
}

// ChunkPlan returns the plan of FROM chunk LIMIT limit.
func ChunkPlan(limit int) Plan {
	return Plan{Version: 1, Source: planSource, Kind: new(document.ChunkKind), Filters: []Filter{}, Limit: limit}
}

// SearchPlan returns the plan of Knolo's search: FROM chunk SEARCH "query" LIMIT limit.
func SearchPlan(query string, limit int) Plan {
	plan := ChunkPlan(limit)
	plan.Search = new(text.Fold(query))
	return plan
}

// Kinds returns the kinds that the plan reads, and whether it reads every kind.
func (p Plan) Kinds() (named []string, all bool) {
	add := func(kind *string) {
		if kind == nil {
			all = true
		} else {
			named = append(named, *kind)
		}
	}
	add(p.Kind)
	for _, join := range p.Joins {
		add(join.Kind)
	}
	return named, all
}

// A Literal is a folded string, an integer, a boolean or null.
type Literal struct{ value cbor.Value }

// typed returns the literal's JavaScript type and its text, by which filters sort.
func (l Literal) typed() (kind, spelling string) {
	if s, ok := l.value.Text(); ok {
		return "string", s
	}
	if n, ok := l.value.Int(); ok {
		return "number", strconv.FormatInt(n, 10)
	}
	if b, ok := l.value.Bool(); ok {
		return "boolean", strconv.FormatBool(b)
	}
	return "null", "null"
}

// MarshalJSON implements [json.Marshaler].
func (l Literal) MarshalJSON() ([]byte, error) {
	kind, spelling := l.typed()
	if kind == "string" {
		return json.Marshal(spelling)
	}
	return []byte(spelling), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Literal) UnmarshalJSON(data []byte) (err error) {
	if l.value, err = cbor.FromJSON(nil, data); err == nil && typeRank(l.value) == rankMissing {
		return errors.New("a filter's value is not a string, an integer, a boolean or null")
	}
	return err
}
