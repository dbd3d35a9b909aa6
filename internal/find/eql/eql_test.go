package eql_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// Knolo's own cases run end to end, through knolo_query, in cmd/knolo-mcp.

func ferries(t testing.TB) *image.Image {
	route := func(kind, name, port string, crew int64) imagewriter.Object {
		return imagewriter.Object{Kind: kind, Bytes: []byte(name), Meta: imagewriter.NewMeta(imagewriter.Text("port", port), imagewriter.Int("crew", crew))}
	}
	return testenv.Image(t, route("chunk", "Night Ferry", "north", 12), route("chunk", "Day ferry", "South  Quay", 4),
		route("chunk", "Barge", "north", -1), route("source", "Harbour", "NORTH", 0))
}

var answers = map[string]string{
	`from CHUNK order by meta.crew`:                                      "Barge|Day ferry|Night Ferry",
	`FROM * ORDER BY meta.crew DESC LIMIT 2`:                             "Night Ferry|Day ferry",
	`FROM chunk WHERE meta.port = "south quay" AND meta.crew=4`:          "Day ferry",
	`FROM chunk WHERE meta.crew = "4"`:                                   "",
	`FROM * SEARCH "ERR night"`:                                          "Night Ferry",
	`FROM chunk JOIN source ON meta.port = meta.port ORDER BY meta.crew`: "Barge+Harbour|Night Ferry+Harbour",
	`FROM source JOIN chunk ON meta.port = meta.port`:                    "",
}

func TestRun(t *testing.T) {
	img := ferries(t)
	for query, want := range answers {
		plan, err := eql.Parse(query)
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		hits, err := eql.Run(t.Context(), img, plan)
		var names []string
		for _, hit := range hits {
			name := string(img.Object(hit.Object).Bytes)
			for _, partner := range hit.Joined {
				name += "+" + string(img.Object(partner).Bytes)
			}
			names = append(names, name)
		}
		if got := strings.Join(names, "|"); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", query, got, err, want)
		}
	}
}

func TestErrorsSayWhatWasExpected(t *testing.T) {
	for query, want := range map[string]string{
		`SELECT *`:                                         "expected FROM, but found SELECT",
		`FROM chunk WHERE path = "a"`:                      "a field (id, kind or meta.KEY)",
		`FROM chunk WHERE id = 9007199254740992`:           "an integer",
		`FROM chunk WHERE meta.n > 1`:                      "the only operator is =",
		`FROM chunk LIMIT 5 SEARCH "x"`:                    "in the order",
		`FROM chunk LIMIT "5"`:                             "a limit from 1 to 1000",
		`FROM chunk SEARCH " "`:                            "some text",
		"FROM *" + strings.Repeat(" JOIN * ON id = id", 5): "at most 4 joins",
	} {
		if _, err := eql.Parse(query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
}

func TestLongWorkIsBounded(t *testing.T) {
	var chunks []imagewriter.Object
	for n := range 300 {
		chunks = append(chunks, testenv.Chunk(fmt.Sprint(n)))
	}
	img := testenv.Image(t, chunks...)
	plan, _ := eql.Parse("FROM * JOIN * ON kind = kind LIMIT 1000")
	if _, err := eql.Run(t.Context(), img, plan); !errors.Is(err, eql.ErrTooBroad) {
		t.Errorf("a join of all with all: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := eql.Run(ctx, img, plan); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation: %v", err)
	}
}

// FuzzParse checks that every plan runs, and gives the same hits once it has been in a receipt.
func FuzzParse(f *testing.F) {
	for query := range answers {
		f.Add(query)
	}
	f.Add(`FROM * WHERE id = null AND kind = true AND meta.a = "\"\\İ"`)
	img := ferries(f)
	f.Fuzz(func(t *testing.T, query string) {
		plan, err := eql.Parse(strings.ToValidUTF8(query, "?"))
		if err != nil {
			return
		}
		stored, _ := json.Marshal(plan)
		var loaded eql.Plan
		if err := json.Unmarshal(stored, &loaded); err != nil {
			t.Fatal(err)
		}
		again, _ := json.Marshal(loaded)
		hits, err := eql.Run(t.Context(), img, plan)
		replayed, _ := eql.Run(t.Context(), img, loaded)
		if err != nil || !bytes.Equal(stored, again) || !reflect.DeepEqual(hits, replayed) {
			t.Errorf("%s gave %v, %v; %s gave %v", stored, hits, err, again, replayed)
		}
	})
}
