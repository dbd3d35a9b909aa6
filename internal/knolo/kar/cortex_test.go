package kar_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/receipt"
)

const question = "Bikes, free?"

// trace returns an honest trace without its receipt. Its one round finds @free and @echo, and selects @free.
func (f *ferry) trace() []byte {
	var hits []receipt.Hit
	ids := []string{}
	for i := range f.image.Len() {
		if o := f.image.Object(i); strings.Contains(string(o.Bytes), "ride free") {
			hits, ids = append(hits, receipt.Hit{ObjectID: o.ID, Kind: o.Kind}), append(ids, f.names.Replace(o.ID.String()))
		}
	}
	result, err := receipt.NewQueryResult(f.image.StateRoot(), encode(f.t, eql.SearchPlan("ride free", 5)), hits)
	if err != nil {
		f.t.Fatal(err)
	}
	return []byte(f.ids.Replace(fmt.Sprintf(`{"format": "knolo-cortex-trace-1", "question": %q, "questionDigest": %q,
"image": {"kind": "v5-image", "stateRoot": %[3]q, "commitDigest": %[4]q},
"policy": {"maxRounds": 2, "maxCandidatesPerRound": 5, "maxEvidenceInAnswer": 1, "requireCitations": true, "allowSemanticRerank": false, "allowAbstain": true},
"rounds": [{"round": 1, "query": "Ride  FREE", "normalizedQuery": "ride free", "reason": "first", "lexicalHitIds": %[5]s,
	"selectedIds": ["@free"], "rejected": [{"id": "@echo", "reason": "same"}],
	"queryReceipt": {"kind": "v5-result", "planRoot": %[6]q, "resultRoot": %[7]q, "stateRoot": %[3]q, "normalizedQuery": "ride free"}}],
"selectedEvidence": [{"id": "@free", "excerpt": %[8]q, "sourceDigest": %[9]q, "source": "free", "score": %[10]d}],
"answer": {"status": "ANSWERED", "text": "Yes.", "claims": [{"text": "Yes.", "evidenceIds": ["@free"]}],
	"citations": [{"evidenceId": "@free", "excerpt": %[8]q}], "gaps": []}}`,
		question, testenv.JSONDigest(f.t, question), f.image.StateRoot(), f.image.CommitDigest(), encode(f.t, ids), result.PlanRoot, result.ResultRoot,
		rules["free"], image.Digest(sha256.Sum256([]byte(rules["free"]))), 2-slices.Index(ids, "@free"))))
}

// seal gives a trace that has no keys of its own the receipt that anyone can compute.
func (f *ferry) seal(trace []byte) []byte {
	t := testenv.Decode[map[string]any](f.t, string(trace))
	roots := testenv.Args{"evidenceRoot": testenv.JSONDigest(f.t, t["selectedEvidence"]), "answerRoot": testenv.JSONDigest(f.t, t["answer"])}
	t["evidenceRoot"], t["answerRoot"], t["selectedIds"] = roots["evidenceRoot"], roots["answerRoot"], []string{}
	if len(t["selectedEvidence"].([]any)) > 0 {
		t["selectedIds"] = []string{f.ids.Replace("@free")}
	}
	if t["karEvaluations"] == nil {
		t["karEvaluations"] = []string{}
	}
	delete(t, "question")
	delete(t, "answer")
	delete(t, "selectedEvidence")
	roots["traceRoot"] = testenv.JSONDigest(f.t, t)
	return f.edit(trace, "receipt="+string(encode(f.t, roots)))
}

// withEvaluations adds the same evaluation to the trace n times.
func (f *ferry) withEvaluations(n int, plan jcs.Raw) []byte {
	e, err := kar.Evaluate(f.t.Context(), f.graph, proposition, plan)
	if err != nil {
		f.t.Fatal(err)
	}
	saved := testenv.Args{"proposition": proposition, "status": e.Status, "karRoot": e.Roots.KAR, "evidenceSetRoot": e.Roots.EvidenceSet, "planDigest": e.Roots.Plan}
	return f.edit(f.trace(), "karPlan="+string(jcs.Encode(plan)), "karEvaluations="+string(encode(f.t, slices.Repeat([]testenv.Args{saved}, n))),
		fmt.Sprintf("image.knowledgeRoot=%q", e.Roots.Knowledge))
}

func (f *ferry) verifyTrace(trace []byte, asked string) kar.TraceCheck {
	f.t.Helper()
	check, err := kar.VerifyTrace(f.t.Context(), f.image, f.graph, parse(f.t, trace), asked)
	if err != nil {
		f.t.Fatal(err)
	}
	return check
}

func TestAChangeToASealedTraceShows(t *testing.T) {
	f := newFerry(t)
	sealed := f.seal(f.trace())
	check := f.verifyTrace(sealed, " Bikes,\nfree? ")
	if check.Flaw != nil || check.UsedGraph || !jcs.Equal(parse(t, encode(t, check.Roots)), parse(t, member(t, sealed, "receipt"))) {
		t.Errorf("got %+v, %v", check, check.Flaw)
	}
	if check := f.verifyTrace(sealed, "Cars, free?"); codeOf(check.Flaw) != kar.RootMismatch || check.Roots != (kar.TraceRoots{}) {
		t.Errorf("another question gives %+v", check)
	}
	for change, want := range map[string]kar.Code{
		`note=1`: kar.Verified, `answer.claims.0.note=1`: kar.Verified, `policy.note=1`: kar.Verified, `karEvaluations=[]`: kar.Verified,
		`rounds.0.note=1`: kar.RootMismatch, `answer.text="No."`: kar.RootMismatch, `selectedEvidence.0.score=9`: kar.RootMismatch,
		`karPlan=null`: kar.RootMismatch, `receipt`: kar.RootMismatch, `receipt.createdAt=""`: kar.TraceInvalid,
	} {
		if flaw := f.verifyTrace(f.edit(sealed, change), "").Flaw; codeOf(flaw) != want {
			t.Errorf("%s: got %v, want %s", change, flaw, want)
		}
	}
}

func TestAForgedTraceShowsThoughItIsSealed(t *testing.T) {
	f := newFerry(t)
	for want, cases := range map[kar.Code][]string{
		kar.Verified: {`answer.text="No."`, `answer.citations=[] policy.requireCitations=false`},
		kar.TraceInvalid: {
			`format="2"`, `question="` + strings.Repeat("😀", 2001) + `"`, `image.kind="v6"`, `policy.maxRounds=9`, `policy.allowAbstain`, `rounds=[]`,
			`rounds.0.round=2`, `rounds.0.lexicalHitIds=["@free","@free"]`, `policy.maxCandidatesPerRound=1`, `rounds.0.rejected.0.id="@cafe"`,
			`selectedEvidence.0.source=null`, `answer.status="SURE"`, `answer.gaps=[{}]`, `answer.citations=[]`, `karEvaluations=null`,
		},
		kar.RootMismatch: {`question="Cars?" image=1`},
		kar.EvidenceUnbound: {
			`rounds.0.selectedIds=["@cafe"]`, `rounds.0.selectedIds=["@echo"]`, `answer.claims.0.evidenceIds=["@echo"]`, `answer.citations.0.excerpt="Bikes"`,
			`answer.citations.0.excerpt="Bikes" selectedEvidence.0.excerpt="Bikes"`, `selectedEvidence.0.sourceDigest="x"`,
			`selectedEvidence.0.source="law"`, `selectedEvidence.0.score=3`,
		},
		kar.ReceiptMismatch: {
			`rounds.0.queryReceipt`, `rounds.0.normalizedQuery="x"`, `rounds.0.query="ride,free"`, `policy.maxCandidatesPerRound=6`,
			`rounds.0.lexicalHitIds=["@free"] rounds.0.rejected=[]`,
			`rounds.0.queryReceipt.kind="v5-result"`, // this edit sorts the keys
		},
		kar.ImageInvalid:  {`image.kind="v4-pack"`, `image.stateRoot="sha256-0"`, `image.commitDigest`, `image.knowledgeRoot="x"`},
		kar.PolicyInvalid: {`rounds.0.query="?!"`},
	} {
		for _, changes := range cases {
			if flaw := f.verifyTrace(f.seal(f.edit(f.trace(), strings.Fields(changes)...)), "").Flaw; codeOf(flaw) != want {
				t.Errorf("%.80s: got %v, want %s", changes, flaw, want)
			}
		}
	}
}

func TestATracesEvaluationsAreRunAgain(t *testing.T) {
	f := newFerry(t)
	trace := f.withEvaluations(2, f.plan())
	for change, want := range map[string]kar.Code{
		`karPlan.depth=1.0`: kar.Verified, `karPlan.depth=2`: kar.KARUnbound, `karPlan`: kar.KARUnbound, `image.knowledgeRoot`: kar.ImageInvalid,
		`karEvaluations.1.status="PLAN_INVALID"`: kar.KARUnbound, `karEvaluations.1.planDigest`: kar.TraceInvalid,
	} {
		if check := f.verifyTrace(f.seal(f.edit(trace, change)), ""); codeOf(check.Flaw) != want || !check.UsedGraph {
			t.Errorf("%s: got %+v, %v; want %s", change, check, check.Flaw, want)
		}
	}

	f.graph = nil
	if check := f.verifyTrace(f.seal(f.edit(trace, "image.knowledgeRoot")), ""); codeOf(check.Flaw) != kar.KARUnbound || check.UsedGraph {
		t.Errorf("without a graph: got %+v", check)
	}
}

func TestATracesEvaluationsShareOneLimit(t *testing.T) {
	f := newFerry(t)
	f.image, f.graph = crowd(t, 19, false) // 2^19 visits are over half of the limit
	plan := f.plan(append(unbounded, `profile="exp1-lexicographic"`)...)
	empty := func(n int) []byte {
		trace := f.edit(f.withEvaluations(n, plan), `selectedEvidence=[]`, `rounds.0.selectedIds=[]`, `rounds.0.rejected=[]`,
			`answer={"status":"INSUFFICIENT_EVIDENCE","text":"","claims":[],"citations":[],"gaps":[]}`)
		return f.seal(trace)
	}
	if check := f.verifyTrace(empty(1), ""); check.Flaw != nil {
		t.Errorf("one evaluation gives %v", check.Flaw)
	}
	if _, err := kar.VerifyTrace(t.Context(), f.image, f.graph, parse(t, empty(2)), ""); !errors.Is(err, kar.ErrTooManyVisits) {
		t.Errorf("two give %v", err)
	}
}

func TestNormalize(t *testing.T) {
	for query, want := range map[string]string{" Café—ﬁne, X-RAY ② ": "cafe fine x-ray 2", "ΟΔΟΣ. İ": "οδος i", "a\xed\xa0\xbdb\u0085c": "a b c", "?!": ""} {
		if got := kar.Normalize(query); got != want {
			t.Errorf("%q gives %q, want %q", query, got, want)
		}
	}
}

func TestHalfAPairInAQueryMatchesAsInJavaScript(t *testing.T) {
	img := testenv.Image(t, testenv.Chunk("École 😀"), testenv.Chunk("École \ufffd"))
	half, err := kar.RunSearch(t.Context(), img, "\xed\xa0\xbd ÉCOLE", 5)
	if err != nil || len(half.Hits) != 1 {
		t.Fatalf("got %+v, %v", half, err)
	}
	replaced, err := kar.RunSearch(t.Context(), img, "\ufffd ÉCOLE", 5)
	if err != nil || len(replaced.Hits) != 1 || replaced.Hits[0].ObjectID == half.Hits[0].ObjectID || replaced.PlanRoot != half.PlanRoot {
		t.Errorf("got %+v, %v", replaced, err)
	}
}

// FuzzTrace checks that any trace gets an answer, with roots only if it holds.
func FuzzTrace(f *testing.F) {
	ferry := newFerry(f)
	f.Add(ferry.seal(ferry.trace()))
	f.Add(ferry.seal(ferry.withEvaluations(1, ferry.plan())))
	f.Fuzz(func(t *testing.T, data []byte) {
		trace, err := jcs.Parse(data)
		if err != nil {
			return
		}
		check, err := kar.VerifyTrace(t.Context(), ferry.image, ferry.graph, trace, "")
		if err != nil || (check.Flaw == nil) == (check.Roots == kar.TraceRoots{}) {
			t.Fatalf("got %+v, %v", check, err)
		}
	})
}
