package tools

import (
	"reflect"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
)

func TestSchemaOfDescribesWhatJSONWrites(t *testing.T) {
	type result struct {
		Count  uint64          `json:"count"`
		Share  float64         `json:"share,omitempty"`
		Roots  []*image.Digest `json:"roots"`
		Pair   [2]int32        `json:"pair"`
		Totals map[string]int  `json:"totals"`
		Code   *string         `json:"code"`
		Hidden bool            `json:"-"`
	}
	const want = `{"type":"object","properties":{"count":{"type":"integer"},"pair":{"type":"array","items":{"type":"integer"}},` +
		`"roots":{"type":"array","items":{"type":"string"}},"share":{"type":"number"},"totals":{"type":"object","properties":{}}},` +
		`"required":["count","roots","pair","totals"]}`
	if got := string(Encode(schemaOf(reflect.TypeFor[result](), nil))); got != want {
		t.Errorf("got %s", got)
	}
}
