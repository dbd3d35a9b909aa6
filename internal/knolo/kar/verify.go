package kar

import (
	"context"
	"maps"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

// The codes of a saved result.
const (
	Verified       Code = "VERIFIED"
	ResultInvalid  Code = "KAR_RESULT_INVALID"
	ResultMismatch Code = "KAR_RESULT_MISMATCH"
)

const beFresh = "be what the image, the graph, the proposition and the plan give"

// A Dossier is the files in which Knolo saves a result for people to read.
type Dossier struct {
	Manifest    jcs.Raw
	Certificate jcs.Raw
	// These two may be absent. Markdown is a string.
	Evaluation jcs.Raw
	Markdown   jcs.Raw
}

// VerifyResult compares e with a saved certificate, or with an evaluation that
// holds one. It returns nil if they agree, and fails only when ctx ends.
func VerifyResult(ctx context.Context, e *Evaluation, result jcs.Raw) (*Flaw, error) {
	r := new(reader)
	e.checkResult(ctx, r.input(result, "result"))
	return r.flaw, ctx.Err()
}

// VerifyDossier is VerifyResult for a dossier.
func VerifyDossier(ctx context.Context, e *Evaluation, d Dossier) (*Flaw, error) {
	r := new(reader)
	saved := r.input(d.Certificate, "dossier.certificate")
	e.checkResult(ctx, saved)
	saved.must(!saved.Fields()["certificate"].IsObject(), "be the certificate itself, with nothing around it")
	if r.flaw != nil {
		return r.flaw, ctx.Err()
	}
	if d.Evaluation.Present() {
		r.input(d.Evaluation, "dossier.evaluation").sameObject(e.full(ctx))
	}
	r.input(d.Manifest, "dossier.manifest").sameObject(jcs.Object{
		"format": jcs.String("kar-evidence-dossier-1"), "queryDigest": digestValue(e.Roots.Query), "image": e.graph.imageValue(),
		"semanticRoot": digestValue(e.Roots.Semantic), "planRoot": digestValue(e.Roots.Plan), "karRoot": digestValue(e.Roots.KAR),
		"resultDigest": digestValue(digestOf(d.Certificate)),
	})
	if markdown, given := d.Markdown.Text(); given {
		e.checkMarkdown(r, markdown)
	}
	return r.flaw, ctx.Err()
}

func (e *Evaluation) checkResult(ctx context.Context, result input) {
	r := result.reader
	r.code = ResultInvalid
	outer := result.object()
	claim := outer
	for claim.get("certificate").IsObject() {
		claim = claim.get("certificate").object()
	}
	checkCertificateShape(claim)

	r.code = ResultMismatch
	// Another input changes much of a certificate, so it is named first.
	roots := claim.get("roots").members()
	roots.get("semanticRoot").equal(digestValue(e.Roots.Semantic), "be that of the pinned image and graph")
	roots.get("queryRoot").equal(digestValue(e.Roots.Query), "be that of the proposition, exactly as it is given")
	roots.get("planRoot").equal(digestValue(e.Roots.Plan), "be that of the plan")
	claim.sameObject(e.certificate(ctx))
	if !outer.get("certificate").IsObject() {
		return
	}
	full := e.full(ctx)
	for _, key := range []string{"experimental", "plan", "image", "selectedEvidence", "code", "status", "frontiers", "witnesses", "proposition"} {
		if saved := outer.get(key); saved.Present() && (key != "proposition" || saved.IsText()) {
			saved.equal(full[key], beFresh)
		}
	}
}

func checkCertificateShape(claim record) {
	claim.get("version").oneOf(certificateVersion)
	// Knolo also has GRAPH_INVALID, which a server that has started never meets.
	status := claim.get("status").oneOf(string(Satisfied), string(Unsatisfied), string(SearchBoundExceeded),
		string(ClosureBoundExceeded), string(AnchorRejected), string(GraphNotBound), string(PlanInvalid), "GRAPH_INVALID")
	listOf(claim.get("evidenceIds"), input.text)
	frontiers := claim.get("frontiers").object()
	for _, name := range frontierNames {
		listOf(frontiers.get(name), input.text)
	}
	claim.get("choices").list()
	claim.get("witnesses").list()
	claim.get("decision").object().get("status").oneOf(status)
	roots := claim.get("roots").object()
	for _, root := range (Roots{}).named() {
		roots.get(root.key).digest()
	}
}

// sameObject requires the input to equal want, and names the first member that differs.
func (in input) sameObject(want jcs.Object) {
	keys := slices.Sorted(maps.Keys(want))
	saved := in.only(keys...)
	for _, key := range keys {
		if inner, nested := want[key].(jcs.Object); nested {
			saved.get(key).sameObject(inner)
		} else {
			saved.get(key).equal(want[key], beFresh)
		}
	}
}
