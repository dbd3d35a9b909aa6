package replay_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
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
	e.Disclosed = slices.DeleteFunc(e.Disclosed, func(d trail.Disclosure) bool {
		paths[d.ObjectID] = d.Path
		return d.ImageID == r.ImageID
	})
	for _, span := range r.Returned {
		e.Disclosed = append(e.Disclosed, trail.Disclosure{ImageID: r.ImageID, ObjectID: span.ObjectID, Path: paths[span.ObjectID], Start: span.Start, End: span.End})
	}
}

func TestForgedReceiptsFail(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*receipt.Receipt)
		reason string
	}{
		"hit dropped":  {func(r *receipt.Receipt) { r.QueryResult.Hits, r.Returned = r.QueryResult.Hits[:3], r.Returned[:3] }, "has 3 hits"},
		"hits swapped": {func(r *receipt.Receipt) { slices.Reverse(r.QueryResult.Hits) }, "hit 1 is"},
		"hit replaced": {func(r *receipt.Receipt) { r.QueryResult.Hits[1].ObjectID[0]++; r.Returned[1].ObjectID[0]++ }, "hit 2 is"},
		"kind changed": {func(r *receipt.Receipt) { r.QueryResult.Hits[2].Kind = "source" }, "hit 3 is source"},
		"range cut":    {func(r *receipt.Receipt) { r.Returned[1].End -= 5 }, "ranges"},
		"range moved":  {func(r *receipt.Receipt) { r.Returned[0].Start++ }, "ranges"},
		"range huge":   {func(r *receipt.Receipt) { r.Returned[0].End = 1 << 30 }, "ranges"},
		"range hidden": {func(r *receipt.Receipt) { r.Returned = r.Returned[:3] }, "ranges"},
		"all hidden":   {func(r *receipt.Receipt) { r.Returned = nil }, "ranges"},
		"query":        {func(r *receipt.Receipt) { r.Query = "annual" }, "query"},
		"action":       {func(r *receipt.Receipt) { r.Authorization.Action = policy.Read }, "authorization"},
		"state root":   {func(r *receipt.Receipt) { r.StateRoot[0]++ }, "image"},
		"plan's kind": {func(r *receipt.Receipt) {
			r.QueryResult.Plan = bytes.Replace(r.QueryResult.Plan, []byte(`"chunk"`), []byte("null"), 1)
		}, "plan"},
	} {
		for _, kind := range []string{"eql", "ranked"} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				o := newOffice(t, kind)
				e, _ := o.call("search", `{"query":"leave","imageIds":["hr"]}`)
				forge(t, e, c.change)
				want(t, o.shelf(), e, c.reason, mismatch)
				must(o.shelf().Show(t.Context(), e))
				verdict := mismatch
				if kind == "ranked" && c.reason == "ranges" {
					verdict = unavailable // its maxExcerptBytes is not known
				}
				want(t, o.shelf(), imported(t, e.Receipts...)[0], c.reason, verdict)
			})
		}
	}
}

func TestForgedEntriesFail(t *testing.T) {
	o := newOffice(t, "ranked")
	for reason, change := range map[string]func(*trail.Entry){
		"discloses other":  func(e *trail.Entry) { e.Disclosed = e.Disclosed[1:] },
		"under the path":   func(e *trail.Entry) { e.Disclosed[0].Path = "harmless.md" },
		"was not searched": func(e *trail.Entry) { e.Disclosed[0].ImageID = "wiki" },
		"arguments":        func(e *trail.Entry) { e.Arguments = []byte(`{"query":"harmless"}`) },
		"caller":           func(e *trail.Entry) { e.Caller.AgentID = "another" },
		"one receipt for":  func(e *trail.Entry) { e.Pins = append(e.Pins, trail.Pin{ImageID: "wiki"}) },
		"its outcome":      func(e *trail.Entry) { e.Outcome = "ACCESS_DENIED" },
		"0 receipt ids":    func(e *trail.Entry) { e.Receipts = nil },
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

func TestCountsAndMergeAreCheckedAgainstEveryImageAtHand(t *testing.T) {
	o := newOffice(t, "ranked")
	pooled, _ := o.call("search", `{"query":"leave"}`)
	forge(t, pooled, changeRanked(t, func(p *search.Plan) { p.Pool.Counts[0]-- }))
	want(t, o.shelf(), pooled, "of different searches", mismatch, mismatch)

	// The second mount's count is lowered, and both receipts pool it so.
	counted, _ := o.call("search", `{"query":"leave"}`)
	for _, own := range []int{0, 1} {
		forge(t, counted, changeRanked(t, func(p *search.Plan) { p.Pool.Counts[0]--; p.Mounts[0].Counts[0] -= own }))
		slices.Reverse(counted.Receipts)
		slices.Reverse(counted.Pins)
	}
	want(t, o.shelf(), counted, `of mount "wiki"`, mismatch, mismatch)

	merged, _ := o.call("search", `{"query":"leave"}`)
	forge(t, merged, func(r *receipt.Receipt) { r.Returned = r.Returned[:len(r.Returned)-1] })
	want(t, o.shelf(), merged, "the merge keeps", mismatch, mismatch)

	// Without the other image neither can be told, and that image's receipt says so.
	if err := os.Remove(o.Mounts[1].Path); err != nil {
		t.Fatal(err)
	}
	want(t, o.shelf(), counted, "", match, unavailable)
	want(t, o.shelf(), merged, "", match, unavailable)
	forge(t, merged, func(r *receipt.Receipt) { r.Returned[0].End-- })
	want(t, o.shelf(), merged, "", mismatch, unavailable)
}

func TestWhatThisReleaseCannotRunIsUnavailable(t *testing.T) {
	o := newOffice(t, "ranked")
	searchWith := func(changes ...func(*receipt.Receipt)) *trail.Entry {
		e, _ := o.call("search", `{"query":"leave","imageIds":["hr"]}`)
		for _, change := range changes {
			forge(t, e, change)
		}
		return e
	}
	otherTables := changeRanked(t, func(p *search.Plan) { p.Unicode = "99.0.0" })
	want(t, o.shelf(), searchWith(otherTables), "", match)
	want(t, o.shelf(), searchWith(otherTables, func(r *receipt.Receipt) { slices.Reverse(r.QueryResult.Hits) }), "Unicode", unavailable)
	want(t, o.shelf(), searchWith(otherTables, changeRanked(t, func(p *search.Plan) { p.Mounts[0].Counts[0]-- })), "99.0.0", unavailable)
	want(t, o.shelf(), searchWith(changeRanked(t, func(p *search.Plan) { p.Version++ })), "ranker version", unavailable)
	later := searchWith(func(r *receipt.Receipt) {
		r.QueryResult.Plan = []byte(strings.Replace(string(tools.Encode(eql.ChunkPlan(4))), "}", `,"textQuery":"leave"}`, 1))
	})
	want(t, o.shelf(), imported(t, later.Receipts...)[0], "whole-word search (textQuery)", unavailable)
}
