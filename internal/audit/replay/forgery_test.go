package replay_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// forge changes an entry's first receipt, then makes every digest and the
// entry's disclosures agree with it, so that only a replay can tell.
func forge(t *testing.T, e *trail.Entry, change func(*receipt.Receipt)) {
	t.Helper()
	r := e.Receipts[0]
	change(r)
	r.QueryResult = must(receipt.NewQueryResult(r.StateRoot, r.QueryResult.Plan, r.QueryResult.Hits))
	r.Authorization = receipt.Authorize(r.QueryResult, e.Pins[0].Policy, r.Authorization.Principal, r.Authorization.Action)
	if err := r.Seal(); err != nil {
		t.Fatal(err)
	}
	e.Receipts[0] = must(receipt.Parse(r.JSON()))
	paths := map[image.Digest]string{}
	e.Disclosed = slices.DeleteFunc(e.Disclosed, func(d entry.Disclosure) bool {
		paths[d.ObjectID] = d.Path
		return d.ImageID == r.ImageID
	})
	for _, span := range r.Returned {
		e.Disclosed = append(e.Disclosed, entry.Disclosure{ImageID: r.ImageID, ObjectID: span.ObjectID, Path: paths[span.ObjectID], Start: span.Start, End: span.End})
	}
}

func TestForgedReceiptsFail(t *testing.T) {
	// A forgery that is false on its face shows in any version. The others need a rerun.
	for name, c := range map[string]struct {
		change     func(*receipt.Receipt)
		falseFacts bool
	}{
		"hit dropped":  {func(r *receipt.Receipt) { r.QueryResult.Hits, r.Returned = r.QueryResult.Hits[:3], r.Returned[:3] }, false},
		"hits swapped": {func(r *receipt.Receipt) { slices.Reverse(r.QueryResult.Hits) }, false},
		"hit replaced": {func(r *receipt.Receipt) { r.QueryResult.Hits[1].ObjectID[0]++; r.Returned[1].ObjectID[0]++ }, true},
		"kind changed": {func(r *receipt.Receipt) { r.QueryResult.Hits[2].Kind = "source" }, true},
		"range cut":    {func(r *receipt.Receipt) { r.Returned[1].End -= 5 }, false},
		"range moved":  {func(r *receipt.Receipt) { r.Returned[0].Start++ }, false},
		"range huge":   {func(r *receipt.Receipt) { r.Returned[0].End = 1 << 30 }, true},
		"range hidden": {func(r *receipt.Receipt) { r.Returned = r.Returned[:3] }, false},
		"all hidden":   {func(r *receipt.Receipt) { r.Returned = nil }, false},
		"query":        {func(r *receipt.Receipt) { r.Query = "annual" }, true},
		"action":       {func(r *receipt.Receipt) { r.Authorization.Action = policy.Read }, true},
		"state root":   {func(r *receipt.Receipt) { r.StateRoot[0]++ }, true},
		"plan's kind": {func(r *receipt.Receipt) {
			r.QueryResult.Plan = bytes.Replace(r.QueryResult.Plan, []byte(`"chunk"`), []byte("null"), 1)
		}, false},
	} {
		for _, kind := range []string{"eql", "ranked"} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				o := newOffice(t, kind)
				e, _ := o.call("search", `{"query":"leave","imageIds":["hr"]}`)
				forge(t, e, c.change)
				want(t, o.shelf(), e, "", mismatch)
				must(replay.Show(t.Context(), o.shelf(), e))
				e.ReplyVersion = 99
				if c.falseFacts || kind == "eql" {
					want(t, o.shelf(), e, "", mismatch)
				} else {
					want(t, o.shelf(), e, "facts", match)
				}
				if kind == "eql" {
					want(t, o.shelf(), imported(t, e.Receipts...)[0], "", mismatch)
				}
			})
		}
	}
}

func TestForgedEntriesFail(t *testing.T) {
	o := newOffice(t, "ranked")
	for reason, change := range map[string]func(*trail.Entry){
		"discloses other": func(e *trail.Entry) { e.Disclosed = e.Disclosed[1:] },
		"under the path":  func(e *trail.Entry) { e.Disclosed[0].Path = "harmless.md" },
		"does not pin":    func(e *trail.Entry) { e.Disclosed = append(e.Disclosed, entry.Disclosure{ImageID: "wiki"}) },
		"arguments":       func(e *trail.Entry) { e.Arguments = []byte(`{"query":"harmless"}`) },
		"caller":          func(e *trail.Entry) { e.Caller.AgentID = "another" },
		"one receipt for": func(e *trail.Entry) { e.Pins = append(e.Pins, entry.Pin{ImageID: "wiki"}) },
		"its outcome":     func(e *trail.Entry) { e.Outcome = "ACCESS_DENIED" },
		"0 receipt ids":   func(e *trail.Entry) { e.Receipts = nil },
		"commits to": func(e *trail.Entry) {
			other := must(policy.Parse([]byte(testenv.QueryOnly)))
			e.Pins[0].Policy, e.Pins[0].PolicyRoot = other, other.Root()
			forge(t, e, func(*receipt.Receipt) {})
		},
	} {
		e, _ := o.call("search", `{"query":"leave","imageIds":["hr"]}`)
		change(e)
		want(t, o.shelf(), e, reason, mismatch)
	}
	e, _ := o.call("query", `{"imageId":"hr","eql":"FROM chunk JOIN chunk ON kind = kind"}`)
	e.Receipts[0].QueryResult.Hits[0].JoinedObjectIDs[0][0]++
	want(t, o.shelf(), e, "joined with other", mismatch)

	e, _ = o.call("query", `{"imageId":"hr","eql":"FROM chunk"}`)
	harmless, _ := o.call("query", `{"imageId":"hr","eql":"FROM chunk LIMIT 1"}`)
	forge(t, harmless, func(r *receipt.Receipt) { r.ReceiptID = e.Receipts[0].ReceiptID })
	e.Receipts = harmless.Receipts
	e.Disclosed = harmless.Disclosed
	want(t, o.shelf(), e, "not of the query", mismatch)
}

func changeRanked(t *testing.T, change func(*search.Plan)) func(*receipt.Receipt) {
	return func(r *receipt.Receipt) {
		var outer eql.Plan
		var plan search.Plan
		if json.Unmarshal(r.QueryResult.Plan, &outer) != nil || json.Unmarshal(outer.Ranked, &plan) != nil {
			t.Fatalf("the plan is %s", r.QueryResult.Plan)
		}
		change(&plan)
		outer.Ranked = tools.Encode(plan)
		r.QueryResult.Plan = tools.Encode(outer)
	}
}

func TestASearchWithoutOneOfItsImagesIsCheckedByItsFacts(t *testing.T) {
	o := newOffice(t, "ranked")
	e, _ := o.call("search", `{"query":"leave"}`)
	forge(t, e, changeRanked(t, func(p *search.Plan) { p.Pool.Counts[0]-- }))
	want(t, o.shelf(), e, "another plan", mismatch, mismatch)
	check(t, os.Remove(o.Mounts[1].Path))
	want(t, o.shelf(), e, "match facts", match, unavailable)
}

func TestFalseFactsAreAMismatchInAnyVersion(t *testing.T) {
	o := newOffice(t, "ranked")
	queryOnly := o.Mount("closed", testenv.QueryOnly, chunks("hr", 5)...)
	for reason, change := range map[string]func(*trail.Entry){
		"":                func(*trail.Entry) {},
		"lies outside":    func(e *trail.Entry) { e.Disclosed[0].End = 9000 },
		"under the path":  func(e *trail.Entry) { e.Disclosed[0].Path = "hr/2.md" },
		"has no object":   func(e *trail.Entry) { e.Disclosed[0].ObjectID[0]++ },
		"of no object":    func(e *trail.Entry) { e.Disclosed[0].ObjectID = image.Digest{} },
		"bytes of a head": func(e *trail.Entry) { e.Disclosed[0].Labels.Heading = 5 },
		"names the path":  func(e *trail.Entry) { e.Disclosed[0] = entry.Disclosure{ImageID: "hr", Path: "hr/9.md"} },
		"the state root":  func(e *trail.Entry) { e.Pins[0].StateRoot[0]++ },
		"commits to":      func(e *trail.Entry) { e.Pins[0].PolicyRoot = image.Digest{} },
		"does not let": func(e *trail.Entry) {
			rules := must(policy.Parse([]byte(testenv.QueryOnly)))
			e.Pins[0] = entry.Pin{ImageID: "hr", ByteSHA256: queryOnly.SHA256, StateRoot: queryOnly.StateRoot, PolicyRoot: rules.Root(), Policy: rules}
		},
	} {
		for _, other := range []func(*trail.Entry){
			func(e *trail.Entry) { e.ReplyVersion = 0 },
			func(e *trail.Entry) { e.ReplyVersion, e.Tool = 99, "knolo_later" },
			func(e *trail.Entry) { e.Unicode = "99.0.0" },
		} {
			e, _ := o.call("read", `{"requests":[{"imageId":"hr","path":"hr/1.md"}]}`)
			other(e)
			change(e)
			if reason == "" {
				want(t, o.shelf(), e, "match facts", match)
			} else {
				want(t, o.shelf(), e, reason, mismatch)
			}
		}
	}
}

func TestKnolosEQLIsAlwaysRunAgain(t *testing.T) {
	o := newOffice(t, "eql")
	for tool, arguments := range map[string]string{"search": `{"query":"leave","imageIds":["hr"]}`, "query": `{"imageId":"hr","eql":"FROM chunk"}`} {
		e, _ := o.call(tool, arguments)
		e.ReplyVersion = 0
		want(t, o.shelf(), e, "match rerun", match)
	}
	later, _ := o.call("search", `{"query":"leave","imageIds":["hr"]}`)
	forge(t, later, func(r *receipt.Receipt) {
		r.QueryResult.Plan = []byte(strings.Replace(string(tools.Encode(eql.ChunkPlan(4))), "}", `,"textQuery":"leave"}`, 1))
	})
	want(t, o.shelf(), imported(t, later.Receipts...)[0], "match facts", match)
}

func TestARefusalHasAResultOnlyIfItsFactsAreFalse(t *testing.T) {
	o := newOffice(t, "ranked")
	e, _ := o.call("list", `{"imageId":"hr","path":"hr/9.md"}`)
	want(t, o.shelf(), e, "")
	e.Disclosed[0].Path = "elsewhere.md"
	want(t, o.shelf(), e, "names the path", mismatch)
}
