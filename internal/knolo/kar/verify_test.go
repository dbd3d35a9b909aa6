package kar_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestVerifyResult(t *testing.T) {
	f := newFerry(t)
	e := f.evaluate()
	saved := kar.Saved(e)
	verify := func(result []byte) kar.Code {
		flaw, err := kar.VerifyResult(t.Context(), e, parse(t, result))
		if err != nil {
			t.Fatal(err)
		}
		return codeOf(flaw)
	}
	if got := verify(member(t, saved, "certificate")); got != kar.Verified {
		t.Errorf("the certificate alone gives %s", got)
	}
	if got := verify(fmt.Appendf(nil, `{"certificate": %s}`, f.edit(saved, `status="unchecked"`))); got != kar.Verified {
		t.Errorf("two wrappers give %s", got)
	}
	if got := verify(kar.Saved(f.evaluate("depth=2"))); got != kar.ResultMismatch {
		t.Errorf("another plan's result gives %s", got)
	}
	for want, cases := range map[kar.Code][]string{
		kar.Verified: {`api="other" version=2 plan witnesses`, `proposition=7`, `certificate.decision.cardinality=2.0`},
		kar.ResultInvalid: {
			`certificate=[]`, `certificate.version="2"`, `certificate.status="PLAN_INVALID"`, `certificate.evidenceIds=[1]`,
			`certificate.frontiers.F_A`, `certificate.choices={}`, `certificate.witnesses`, `certificate.roots.karRoot="x"`,
		},
		kar.ResultMismatch: {
			`certificate.status="GRAPH_INVALID" certificate.decision.status="GRAPH_INVALID"`, `certificate.note=1`, `certificate.roots.more=1`,
			`certificate.witnesses.0.path=[]`, `certificate.evidenceIds=["@free"]`, `experimental=false`, `plan=null`, `image.more=1`,
			`selectedEvidence.0.text="x"`, `code=""`, `status=null`, `frontiers.F_S=[]`, `witnesses=[]`, `proposition="x"`,
		},
	} {
		for _, changes := range cases {
			if got := verify(f.edit(saved, strings.Fields(changes)...)); got != want {
				t.Errorf("%s: got %s, want %s", changes, got, want)
			}
		}
	}
}

// markdown returns the dossier of the ferry's own plan.
func (f *ferry) markdown(e *kar.Evaluation) string {
	items := func(frontiers map[string]string) (lines string) {
		for i := range f.image.Len() {
			o := f.image.Object(i)
			if name, _ := o.Meta.Text("source"); frontiers[name] != "" {
				lines += fmt.Sprintf("%s  source %s  frontiers %s\n%s\n", o.ID, name, frontiers[name], o.Bytes)
			}
		}
		return lines
	}
	r := e.Roots
	return f.ids.Replace("PROPOSITION\n" + proposition + "\n\nSTATUS\nSATISFIED\nEvidence requirements satisfied\n" +
		"\nSELECTED EVIDENCE\n" + items(map[string]string{"free": "F_S", "storm": "F_O"}) +
		"\nSUPPORT\n" + items(map[string]string{"free": "F_S", "echo": "F_S", "old": "F_S"}) +
		"\nOPPOSITION\n" + items(map[string]string{"storm": "F_O", "old": "F_O"}) +
		"\nQUALIFICATIONS\n(none)\n\nTEMPORAL/APPLICABILITY\n(none)\n\nAUTHORITY\n(none)\n\nWHY THESE ITEMS WERE SELECTED\n" +
		"@storm F_O required for this set; contributes ban\n@free F_S required for this set; contributes extra,price\n" +
		fmt.Sprintf("\nCERTIFICATE ROOTS\nKnowledgeRoot %s\nSemanticRoot %s\nPlanRoot %s\nAnchorRoot %s\nFrontierRoot %s\nEvidenceSetRoot %s\n"+
			"DecisionRoot %s\nKARRoot %s\nQueryRoot %s\nFrontierWitnessRoot %s\nV5StateRoot %s\n",
			r.Knowledge, r.Semantic, r.Plan, r.Anchor, r.Frontier, r.EvidenceSet, r.Decision, r.KAR, r.Query, r.FrontierWitness, f.image.StateRoot()) +
		"\nHOW TO VERIFY\nAsk the purser.\n")
}

func TestVerifyDossier(t *testing.T) {
	kar.SetClosing(t, "Ask the purser.\n")
	f := newFerry(t)
	e := f.evaluate()
	saved, markdown := kar.Saved(e), f.markdown(e)
	certificate := member(t, saved, "certificate")
	whole := fmt.Appendf(nil, `{"certificate": %s, "evaluation": %s, "text": %s, "manifest": {"format": "kar-evidence-dossier-1",
		"queryDigest": %q, "image": %s, "semanticRoot": %q, "planRoot": %q, "karRoot": %q, "resultDigest": %q}}`,
		certificate, saved, encode(t, markdown), e.Roots.Query, member(t, saved, "image"), e.Roots.Semantic, e.Roots.Plan, e.Roots.KAR,
		testenv.JSONDigest(t, testenv.Decode[any](t, string(certificate))))

	cases := map[string]kar.Code{
		`other=1`: kar.Verified, `text`: kar.Verified, `evaluation`: kar.Verified, `certificate=null`: kar.ResultInvalid,
		`certificate=` + string(saved): "", `evaluation=null`: "", `evaluation.api="x"`: "", `manifest=7`: "", `text=""`: "",
		`manifest.resultDigest="` + image.Digest{}.String() + `"`: "", `text=` + string(encode(t, markdown+"\n")): "",
	}
	lines := slices.Collect(strings.Lines(markdown))
	for i := range lines {
		cases["text="+string(encode(t, strings.Join(slices.Delete(slices.Clone(lines), i, i+1), "")))] = ""
	}
	for change, want := range cases {
		parts := parse(t, f.edit(whole, change)).Fields()
		flaw, err := kar.VerifyDossier(t.Context(), e, kar.Dossier{
			Manifest: parts["manifest"], Certificate: parts["certificate"], Evaluation: parts["evaluation"], Markdown: parts["text"],
		})
		if want = cmp.Or(want, kar.ResultMismatch); err != nil || codeOf(flaw) != want {
			t.Errorf("%s: got %v, %v; want %s", change, flaw, err, want)
		}
	}
}
