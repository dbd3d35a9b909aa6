package kar_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestEvaluate(t *testing.T) {
	f := newFerry(t)
	const redundancy, greatest = `profile="minimum-cover-redundancy-v1"`, `profile="exp1-lexicographic"`
	for _, c := range []struct {
		changes  string
		status   kar.Status
		evidence string
	}{
		{`depth=1.0`, kar.Satisfied, "@free @storm"},
		{`asOf="2024-01-01"`, kar.Satisfied, "@free @storm"},
		{`asOf="2023-12-31"`, kar.Satisfied, "@old @storm"},
		{`minAuthority=5`, kar.Satisfied, "@free @storm"},
		{`minAuthority=6`, kar.Unsatisfied, ""},
		{`minAuthority=-1 asOf="2023-12-31"`, kar.Unsatisfied, ""},
		{`cardinalityBound=1`, kar.Unsatisfied, ""},
		{`depth=0`, kar.Unsatisfied, ""},
		{`requirements.F_S=["place"]`, kar.Unsatisfied, ""},
		{`requirements.F_S=["place"] depth=9`, kar.Satisfied, "@deck @storm"},
		{`requirements.F_S=["price","x","y"] floors.F_S="0.333333"`, kar.Satisfied, "@free @storm"},
		{`requirements.F_S=["price","x","y"] floors.F_S="0.333334"`, kar.Unsatisfied, ""},
		{`floors.F_S="000" floors.F_O="0" floors.F_A="9007199254740991"`, kar.Satisfied, ""},
		{`floors.F_S="0" floors.F_O="0" cardinalityBound=1 ` + greatest, kar.Satisfied, "@storm"},
		{`requirements.F_S=["price","echo"] depth=2 ` + redundancy, kar.Satisfied, "@deck @free @storm"},
		{`anchor={"mode":"recompute","procedure":"member-id-v1"}`, kar.Satisfied, "@free @storm"},
		{`coverageMode="nonempty" floors={"F_S":"0","F_O":"1","F_Q":"1","F_T":"0","F_A":"0"}`, kar.Unsatisfied, ""},
		{`coverageMode="nonempty" floors={"F_S":"0","F_O":"1","F_Q":"1","F_T":"0","F_A":"0"} lexical={"frontier":"F_Q","evidenceIds":["@cafe","@cafe"]}`,
			kar.Satisfied, "@cafe @storm"},
		{`requirements.F_Q=["place"] lexical={"frontier":"F_Q","evidenceIds":["@deck"]}`, kar.Satisfied, "@deck @free @storm"},

		// The empty set, two sets of one, and the pair.
		{`bounds.maxCoverVisits=4`, kar.Satisfied, "@free @storm"},
		{`bounds.maxCoverVisits=3`, kar.SearchBoundExceeded, ""},
		{`bounds.maxCoverVisits=3 floors.F_S="0" floors.F_O="0" ` + greatest, kar.SearchBoundExceeded, ""},
		{`bounds.maxClosureNodes=3 bounds.maxClosureEdges=2 bounds.maxFrontierEvidence=3 bounds.maxEvidenceBindings=6`, kar.Satisfied, "@free @storm"},
		{`bounds.maxAnchorNodes=0`, kar.ClosureBoundExceeded, ""},
		{`bounds.maxClosureNodes=2`, kar.ClosureBoundExceeded, ""},
		{`bounds.maxClosureEdges=1`, kar.ClosureBoundExceeded, ""},
		{`bounds.maxFrontierEvidence=2`, kar.ClosureBoundExceeded, ""},
		{`bounds.maxEvidenceBindings=5`, kar.ClosureBoundExceeded, ""},
		{`anchor.witness.0.nodeId="Bike" bounds.maxAnchorNodes=0`, kar.AnchorRejected, ""},
		{`anchor.witness.0.nodeId="Bike" lexical={"frontier":"F_Q","evidenceIds":["none"]}`, kar.GraphNotBound, ""},
	} {
		e := f.evaluate(strings.Fields(c.changes)...)
		var names []string
		for _, o := range e.Evidence() {
			names = append(names, f.names.Replace(o.ID.String()))
		}
		if slices.Sort(names); e.Status != c.status || strings.Join(names, " ") != c.evidence || (e.Reason == "") != (e.Status.Code() == "") {
			t.Errorf("%s: got %s (%s) with %v, want %s with %s", c.changes, e.Status, e.Reason, names, c.status, c.evidence)
		}
	}
}

func TestOnlyMinimumCoverMergesSignaturesThatCollide(t *testing.T) {
	f := newFerry(t)
	f.graph = openGraph(t, f.image, f.edit(f.file(), `graph.bindings.0.requirements=["a","b"]`, `graph.bindings.1.requirements=["a+b"]`))
	for profile, want := range map[string]kar.Status{"minimum-cover": kar.Unsatisfied, "exp1-lexicographic": kar.Satisfied} {
		if got := f.evaluate(`requirements.F_S=["a","b","a+b"]`, `profile="`+profile+`"`).Status; got != want {
			t.Errorf("%s: got %s, want %s", profile, got, want)
		}
	}
}

func TestAnInvalidPlanIsExplained(t *testing.T) {
	f := newFerry(t)
	for change, want := range map[string]string{
		`Depth=1`: `unknown key "Depth"`, `lexical`: "plan.lexical is missing", `minAuthority`: "plan.minAuthority is missing",
		`version="1"`: "plan.version must be 1", `depth=-1`: "plan.depth", `depth=1.5`: "plan.depth", `depth=9007199254740992`: "plan.depth",
		`minAuthority=1e999`: "plan.minAuthority", `asOf="2025-6-30"`: "plan.asOf", `profile="best"`: "plan.profile",
		`floors.F_S=1`: "floors.F_S", `floors.F_S="1."`: "floors.F_S", `floors.F_S="+1"`: "floors.F_S", `floors.F_S="0.1234567"`: "floors.F_S",
		`requirements.F_T=["a","a"]`: `"a" twice`, `requirements.F_T=["a","b","c","d"]`: "maxRequirementsPerFrontier",
		`frontierMap={"":"F_S"}`: "empty key", `frontierMap.permits="F_X"`: "frontierMap.permits",
		`anchor.witness.0.queryTerm=null`: "witness[0].queryTerm", `anchor.procedure="member-id-v1"`: `unknown key "procedure"`,
	} {
		if e := f.evaluate(change); e.Status != kar.PlanInvalid || e.Status.Code() != "KAR_PLAN_INVALID" || !strings.Contains(e.Reason, want) {
			t.Errorf("%s: got %s: %s", change, e.Status, e.Reason)
		}
	}
}

func TestRootsAreTheDigestsOfTheCertificatesParts(t *testing.T) {
	f := newFerry(t)
	e := f.evaluate(`depth=2`, `requirements.F_S=["place"]`, `anchor.witness=[{"nodeId":"bike","queryTerm":"x"},{"nodeId":"bike"}]`)
	saved := kar.Saved(e)
	digest := func(text []byte) image.Digest { return testenv.JSONDigest(t, testenv.Decode[any](t, string(text))) }
	for root, text := range map[image.Digest][]byte{
		e.Roots.Query: encode(t, proposition), e.Roots.Plan: member(t, saved, "plan"),
		e.Roots.Anchor:   []byte(`{"mode":"supplied","procedure":null,"nodes":["bike"],"witness":[{"nodeId":"bike"},{"nodeId":"bike","queryTerm":"x"}]}`),
		e.Roots.Frontier: member(t, saved, "frontiers"), e.Roots.FrontierWitness: member(t, saved, "witnesses"),
		e.Roots.EvidenceSet: member(t, saved, "certificate", "choices"), e.Roots.Decision: member(t, saved, "certificate", "decision"),
		e.Roots.KAR: f.edit(encode(t, e.Roots), "karRoot", "frontierWitnessRoot"),
	} {
		if digest(text) != root {
			t.Errorf("no root is the digest of %s", text)
		}
	}
	const witness = `{"anchorId":"bike","evidenceId":"@deck","frontier":"F_S","path":[{"node":"bike"},{"node":"fare","relation":"r1"},{"node":"hold","relation":"r3"}]}`
	if got := f.names.Replace(string(saved)); !strings.Contains(got, witness) {
		t.Errorf("the witness of the second layer is not in %s", got)
	}
}

// TestLeastRedundantSet checks the search, which rounds where it can, against exact sums of every set.
func TestLeastRedundantSet(t *testing.T) {
	f := newFerry(t)
	img, g := crowd(t, 18, false)
	score := func(a, b int) *big.Rat {
		words := func(objects ...int) int64 {
			var all []string
			for _, i := range objects {
				all = append(all, strings.Fields(string(img.Object(i).Bytes))...)
			}
			return int64(len(slices.Compact(slices.Sorted(slices.Values(all)))))
		}
		return big.NewRat(words(a)+words(b)-words(a, b), 3*words(a, b))
	}
	var least *big.Rat
	var want []image.Object
	for a := range img.Len() {
		for b := a + 1; b < img.Len(); b++ {
			for c := b + 1; c < img.Len(); c++ {
				mean := score(a, b)
				mean.Add(mean, score(a, c)).Add(mean, score(b, c))
				if a%3 != b%3 && b%3 != c%3 && a%3 != c%3 && (least == nil || mean.Cmp(least) < 0) {
					least, want = mean, []image.Object{img.Object(a), img.Object(b), img.Object(c)}
				}
			}
		}
	}
	plan := f.plan(append(unbounded, `requirements.F_S=["p0","p1","p2"]`, `floors.F_O="0"`, `profile="minimum-cover-redundancy-v1"`)...)
	e, err := kar.Evaluate(t.Context(), g, proposition, plan)
	if err != nil || !slices.EqualFunc(e.Evidence(), want, func(a, b image.Object) bool { return a.ID == b.ID }) {
		t.Fatalf("got %+v, %v", e, err)
	}
	got := member(t, kar.Saved(e), "certificate", "decision", "redundancy")
	if want := fmt.Sprintf(`{"denominator":%d,"numerator":%d}`, least.Denom(), least.Num()); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnEndlessSearchIsStopped(t *testing.T) {
	f := newFerry(t)
	_, g := crowd(t, 40, false)
	endless := append(slices.Clone(unbounded), `profile="exp1-lexicographic"`)
	e, err := kar.Evaluate(t.Context(), g, proposition, f.plan(append(endless, "bounds.maxCoverVisits=1000000")...))
	if err != nil || e.Status != kar.SearchBoundExceeded {
		t.Errorf("at the limit: got %+v, %v", e, err)
	}
	if _, err := kar.Evaluate(t.Context(), g, proposition, f.plan(append(endless, "bounds.maxCoverVisits=1000001")...)); !errors.Is(err, kar.ErrTooManyVisits) {
		t.Errorf("past the limit: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, plan := range []jcs.Raw{f.plan(endless...), f.plan("bounds.maxAnchorNodes=0")} {
		if _, err := kar.Evaluate(ctx, g, proposition, plan); !errors.Is(err, context.Canceled) {
			t.Errorf("once cancelled: got %v", err)
		}
	}
}

// FuzzPlan checks that any plan has a status that does not depend on its
// spelling, and that what it gives verifies.
func FuzzPlan(f *testing.F) {
	ferry := newFerry(f)
	f.Add([]byte(ferryPlan))
	f.Add(ferry.edit([]byte(ferryPlan), `profile="minimum-cover-redundancy-v1"`, `depth=3`, `minAuthority=0`, `floors.F_S="0.5"`))
	f.Add(ferry.edit([]byte(ferryPlan), `profile="exp1-lexicographic"`, `coverageMode="nonempty"`,
		`anchor={"mode":"recompute","procedure":"member-id-v1"}`, `lexical={"frontier":"F_Q","evidenceIds":["@cafe","@old"]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		plan, err := jcs.Parse(data)
		if err != nil {
			return
		}
		e, err := kar.Evaluate(t.Context(), ferry.graph, proposition, plan)
		if err != nil {
			t.Fatal(err)
		}
		if flaw, err := kar.VerifyResult(t.Context(), e, parse(t, kar.Saved(e))); flaw != nil || err != nil {
			t.Fatalf("its own result gives %v, %v", flaw, err)
		}
		again, err := kar.Evaluate(t.Context(), ferry.graph, proposition, parse(t, jcs.Encode(plan)))
		// An overflow is written as null, which some keys allow.
		if err != nil || e.Status != kar.PlanInvalid && !bytes.Equal(kar.Saved(again), kar.Saved(e)) {
			t.Fatalf("in canonical form it gives %+v, %v", again, err)
		}
	})
}

func BenchmarkEvaluate(b *testing.B) {
	f := newFerry(b)
	const redundancy = `profile="minimum-cover-redundancy-v1" floors.F_O="0" `
	for _, c := range []struct {
		name    string
		objects int
		chained bool
		changes string
	}{
		{"small", 20, false, `floors.F_O="0"`},
		{"walk of 50,000 nodes", 50_000, false, `floors.F_O="0"`},
		{"chain of 1,000 nodes", 1000, true, `floors.F_O="0"`},
		{"a million visits", 40, false, `profile="exp1-lexicographic" bounds.maxCoverVisits=1e6`},
		{"redundancy of a million pairs", 1400, false, redundancy + `requirements.F_S=["p0","p1"]`},
		{"redundancy of a million triples", 180, false, redundancy + `requirements.F_S=["p0","p1","p2"]`},
	} {
		b.Run(c.name, func(b *testing.B) {
			_, g := crowd(b, c.objects, c.chained)
			plan := f.plan(append(unbounded, strings.Fields(c.changes)...)...)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := kar.Evaluate(b.Context(), g, proposition, plan); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
