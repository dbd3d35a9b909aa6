package tools

import (
	"context"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
)

var karEvaluateTool = &Tool{
	Name: "knolo_kar_evaluate", Title: "Check evidence against a plan", Action: "Weigh the evidence for", NeedsGraph: true, Verbatim: true, Record: ByEvidence,
	Description: "Walk the image's graph of concepts as a plan says, and get the ids of the few objects that meet the plan's checklist of " +
		"support (F_S), opposition (F_O), qualification (F_Q), time (F_T) and authority (F_A). It returns no text, and does not judge what is true. " +
		"The names of nodes, relations and requirements come from the operator. For questions, use knolo_search.",
	Input: object(properties{
		"mountId":     mountIDArgument,
		"proposition": propositionArgument,
		"plan": anyObject(`Exactly these keys: version (1); anchor ({mode: "supplied", witness: [{nodeId}]} or {mode: "recompute", procedure: "member-id-v1"}); ` +
			`frontierMap (relation name to frontier); depth; cardinalityBound; coverageMode ("requirements" or "nonempty"); ` +
			`requirements (a list of names for each of the five frontiers); floors (a string such as "1" or "0.5" for each); ` +
			`profile ("minimum-cover", "minimum-cover-redundancy-v1" or "exp1-lexicographic"); asOf (YYYY-MM-DD); minAuthority (an integer or null); ` +
			`bounds ({maxAnchorNodes, maxClosureNodes, maxClosureEdges, maxFrontierEvidence, maxRequirementsPerFrontier, maxEvidenceBindings, maxCoverVisits}); ` +
			`lexical (null or {frontier, evidenceIds}).`),
	}, "mountId", "proposition", "plan"),
	New: func() Request { return new(KAREvaluate) }, result: new(KAREvaluateResult),
}

// KAREvaluate is the request of knolo_kar_evaluate.
type KAREvaluate struct{ Question }

// KAREvaluateResult is the result of knolo_kar_evaluate.
type KAREvaluateResult struct {
	Status kar.Status `json:"status"`
	// Code is null, and Reason empty, if the status decides whether the checklist is met.
	Code        *kar.Code      `json:"code"`
	Reason      string         `json:"reason,omitempty"`
	EvidenceIDs []image.Digest `json:"evidenceIds"`
	Roots       kar.Roots      `json:"roots"`
	Statement   string         `json:"statement"`
	ReceiptID   string         `json:"receiptId"`
}

type karEvaluateOutcome struct {
	Status kar.Status `json:"status"`
	Code   kar.Code   `json:"code,omitempty"`
	Roots  kar.Roots  `json:"roots"`
}

func (*KAREvaluateResult) isResult() {}

// Tool implements Request.
func (*KAREvaluate) Tool() *Tool { return karEvaluateTool }

// UnmarshalJSON implements [json.Unmarshaler].
func (r *KAREvaluate) UnmarshalJSON(data []byte) error {
	arguments, err := readArguments(data)
	r.Question = questionIn(arguments)
	return err
}

// Run implements Request.
func (r *KAREvaluate) Run(ctx context.Context, j *Job) (Result, error) {
	m := j.Mounts[0]
	e, err := r.evaluate(ctx, m)
	if err != nil {
		return nil, err
	}
	result := &KAREvaluateResult{Status: e.Status, Reason: e.Reason, EvidenceIDs: []image.Digest{}, Roots: e.Roots, Statement: evidenceStatement}
	code := e.Status.Code()
	if code != "" {
		result.Code = &code
	}
	for _, o := range e.Evidence() {
		result.EvidenceIDs = append(result.EvidenceIDs, o.ID)
		j.disclose(m, o, 0, 0, noLabels)
	}
	result.ReceiptID, err = j.addEvidence(r.Tool(), true, Encode(karEvaluateOutcome{e.Status, code, e.Roots}))
	return result, err
}
