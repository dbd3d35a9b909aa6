package tools

import (
	"context"

	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
)

var karVerifyTool = &Tool{
	Name: "knolo_kar_verify", Title: "Verify a saved evidence check", Action: "Check a saved result for", NeedsGraph: true, Verbatim: true, Record: ByEvidence,
	Description: "Check that a result or dossier saved by Knolo's KAR toolchain is what this image and its graph give for the proposition and plan. " +
		"Give exactly one of result and dossier, unchanged. It does not judge what is true.",
	Input: object(properties{
		"mountId":     mountIDArgument,
		"proposition": propositionArgument,
		"plan":        anyObject("The plan that the result was made with."),
		"result":      anyObject("A saved certificate, or a whole evaluation that holds one."),
		// A property needs one type, and the other three may be of any.
		"dossier": {
			Type: "object", Description: "A saved dossier: {manifest, certificate, evaluation?, evidenceMarkdown?}.",
			Properties: properties{"evidenceMarkdown": stringOf("The dossier's text, byte for byte.")},
		},
	}, "mountId", "proposition", "plan"),
	New: func() Request { return new(KARVerify) }, result: new(KARVerifyResult),
}

// KARVerify is the request of knolo_kar_verify.
type KARVerify struct {
	Question
	Result  jcs.Raw `json:"result,omitzero"`
	Dossier jcs.Raw `json:"dossier,omitzero"`
}

// KARVerifyResult is the result of knolo_kar_verify.
type KARVerifyResult struct {
	OK        bool     `json:"ok"`
	Code      kar.Code `json:"code"`
	Reason    string   `json:"reason"`
	ReceiptID string   `json:"receiptId"`
}

type karVerifyOutcome struct {
	OK     bool       `json:"ok"`
	Code   kar.Code   `json:"code"`
	Status kar.Status `json:"status"` // of the fresh evaluation
}

func (*KARVerifyResult) isResult() {}

// Tool implements Request.
func (*KARVerify) Tool() *Tool { return karVerifyTool }

// UnmarshalJSON implements [json.Unmarshaler].
func (r *KARVerify) UnmarshalJSON(data []byte) error {
	arguments, err := readArguments(data, "result", "dossier")
	*r = KARVerify{questionIn(arguments), arguments["result"], arguments["dossier"]}
	return err
}

// Check implements Request.
func (r *KARVerify) Check(s Settings) error {
	if err := r.Question.Check(s); err != nil {
		return err
	}
	switch d := r.dossier(); {
	case r.Result.Present() == r.Dossier.Present():
		return invalid("give exactly one of result and dossier")
	case r.Result.Present():
		return checkObject("result", r.Result)
	case !d.Manifest.Present() || !d.Certificate.Present():
		return invalid("dossier must be a JSON object with a manifest and a certificate")
	case d.Markdown.Present() && !d.Markdown.IsText():
		return invalid("dossier.evidenceMarkdown must be a string")
	}
	return nil
}

func (r *KARVerify) dossier() kar.Dossier {
	parts := r.Dossier.Fields()
	return kar.Dossier{Manifest: parts["manifest"], Certificate: parts["certificate"], Evaluation: parts["evaluation"], Markdown: parts["evidenceMarkdown"]}
}

// Run implements Request.
func (r *KARVerify) Run(ctx context.Context, j *Job) (Result, error) {
	e, err := r.evaluate(ctx, j.Mounts[0])
	if err != nil {
		return nil, err
	}
	var flaw *kar.Flaw
	if r.Result.Present() {
		flaw, err = kar.VerifyResult(ctx, e, r.Result)
	} else {
		flaw, err = kar.VerifyDossier(ctx, e, r.dossier())
	}
	if err != nil {
		return nil, err
	}
	result := &KARVerifyResult{OK: true, Code: kar.Verified}
	if flaw != nil {
		result = &KARVerifyResult{Code: flaw.Code, Reason: flaw.Reason}
	}
	result.ReceiptID, err = j.addEvidence(r.Tool(), true, Encode(karVerifyOutcome{result.OK, result.Code, e.Status}))
	return result, err
}
