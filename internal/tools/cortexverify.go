package tools

import (
	"cmp"
	"context"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/policy"
)

var cortexVerifyTool = &Tool{
	Name: "knolo_cortex_verify", Title: "Verify a saved Cortex trace", Action: "Check a saved answer", NeedsGraph: true, Verbatim: true, Record: ByEvidence,
	Description: "Check that the searches and excerpts in a trace saved by Knolo's Cortex library replay on this image. " +
		"ok vouches for the excerpts, and not for the prose around them.",
	Input: object(properties{
		"mountId":  mountIDArgument,
		"answer":   anyObject("The whole trace, unchanged, with its keys in their order."),
		"question": stringOf("The question that the trace must have been asked. By default, its own."),
	}, "mountId", "answer"),
	New: func() Request { return new(CortexVerify) }, result: new(CortexVerifyResult),
}

// CortexVerify is the request of knolo_cortex_verify. Once it is listed, it
// reaches every mount, with a graph or without.
type CortexVerify struct {
	MountID  jcs.Raw `json:"mountId"`
	Answer   jcs.Raw `json:"answer"`
	Question jcs.Raw `json:"question,omitzero"`
}

// CortexVerifyResult is the result of knolo_cortex_verify. It has either roots, or a code and a message.
type CortexVerifyResult struct {
	OK bool `json:"ok"`
	kar.TraceRoots
	Code      kar.Code `json:"code,omitempty"`
	Message   string   `json:"message,omitempty"`
	Statement string   `json:"statement"`
	ReceiptID string   `json:"receiptId"`
}

type cortexVerifyOutcome struct {
	OK    bool           `json:"ok"`
	Roots kar.TraceRoots `json:"roots,omitzero"`
	Code  kar.Code       `json:"code,omitempty"`
}

func (*CortexVerifyResult) isResult() {}

// Tool implements Request.
func (*CortexVerify) Tool() *Tool { return cortexVerifyTool }

// UnmarshalJSON implements [json.Unmarshaler].
func (r *CortexVerify) UnmarshalJSON(data []byte) error {
	arguments, err := readArguments(data, "question")
	*r = CortexVerify{arguments["mountId"], arguments["answer"], arguments["question"]}
	return err
}

// Subject implements Request.
func (r *CortexVerify) Subject() string { return jcs.WellFormed(stringIn(r.Question)) }

// Images implements Request.
func (r *CortexVerify) Images() []string { return []string{jcs.WellFormed(stringIn(r.MountID))} }

// Check implements Request.
func (r *CortexVerify) Check(Settings) error {
	err := cmp.Or(checkString("mountId", r.MountID), checkObject("answer", r.Answer))
	if err == nil && r.Question.Present() {
		return checkString("question", r.Question)
	}
	return err
}

// Permit implements Request.
func (*CortexVerify) Permit(m *Mount) error { return m.require(policy.Query, document.ChunkKind) }

// Run implements Request.
func (r *CortexVerify) Run(ctx context.Context, j *Job) (Result, error) {
	m := j.Mounts[0]
	check, err := kar.VerifyTrace(ctx, m.Image, m.Graph, r.Answer, stringIn(r.Question))
	if err != nil {
		return nil, refuseLongSearch(err)
	}
	result := &CortexVerifyResult{OK: check.Flaw == nil, TraceRoots: check.Roots, Statement: evidenceStatement}
	if check.Flaw != nil {
		result.Code, result.Message = check.Flaw.Code, check.Flaw.Reason
	}
	result.ReceiptID, err = j.addEvidence(r.Tool(), check.UsedGraph, Encode(cortexVerifyOutcome{result.OK, check.Roots, result.Code}))
	return result, err
}
