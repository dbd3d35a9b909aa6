package tools

import (
	"cmp"
	"context"
	"errors"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/policy"
)

// This file is what the three evidence-check tools have in common. Their
// arguments are hashed, so each is kept as the JSON that it was sent as.

const maxPlanBytes = 64 << 10

const evidenceStatement = "Neither a checklist that is met nor a trace that matches makes a claim true."

var (
	mountIDArgument     = stringOf("The image, as knolo_status names it.")
	propositionArgument = stringOf("The statement or question. It is hashed exactly as given.")
)

// readArguments forgives only null, "" or [] for an optional argument, and
// keys of the caller's own.
func readArguments(data []byte, optional ...string) (jcs.Fields, error) {
	value, err := jcs.Parse(data)
	if err != nil {
		return nil, err
	}
	if !value.IsObject() {
		return nil, errors.New("they are not an object")
	}
	arguments := value.Fields()
	for _, key := range optional {
		if a := arguments[key]; a.IsNull() || a.Is("") || a.IsList() && a.Len() == 0 {
			delete(arguments, key)
		}
	}
	return arguments, nil
}

func stringIn(argument jcs.Raw) string {
	s, _ := argument.Text()
	return s
}

func checkString(name string, argument jcs.Raw) error {
	if stringIn(argument) == "" {
		return invalid("%s must be a string that is not empty", name)
	}
	return nil
}

func checkObject(name string, argument jcs.Raw) error {
	if !argument.IsObject() {
		return invalid("%s must be a JSON object", name)
	}
	return nil
}

// A Question is what an evaluation is asked.
type Question struct {
	MountID     jcs.Raw `json:"mountId"`
	Proposition jcs.Raw `json:"proposition"`
	Plan        jcs.Raw `json:"plan"`
}

func questionIn(arguments jcs.Fields) Question {
	return Question{arguments["mountId"], arguments["proposition"], arguments["plan"]}
}

// Subject implements Request.
func (q *Question) Subject() string { return jcs.WellFormed(stringIn(q.Proposition)) }

// Images implements Request.
func (q *Question) Images() []string { return []string{jcs.WellFormed(stringIn(q.MountID))} }

// Check implements Request.
func (q *Question) Check(Settings) error {
	if err := cmp.Or(checkString("mountId", q.MountID), checkString("proposition", q.Proposition), checkObject("plan", q.Plan)); err != nil {
		return err
	}
	if size := len(jcs.Encode(q.Plan)); size > maxPlanBytes {
		return invalid("plan has %d bytes as canonical JSON, and the limit is %d; shorten it", size, maxPlanBytes)
	}
	return nil
}

// Permit implements Request. As in Knolo, it asks only about chunks, though the
// ids in an answer may be of any kind.
func (*Question) Permit(m *Mount) error {
	if err := m.require(policy.Query, document.ChunkKind); err != nil {
		return err
	}
	if m.Graph == nil {
		return fault.New(fault.ImageUnavailable, "the image %q has no graph to check evidence with; if it should, tell the operator", m.ID).
			Detail("mount %q has no kar block; knolo-mcp pin IMAGE --graph FILE adds one", m.ID)
	}
	return nil
}

func (q *Question) evaluate(ctx context.Context, m *Mount) (*kar.Evaluation, error) {
	e, err := kar.Evaluate(ctx, m.Graph, stringIn(q.Proposition), q.Plan)
	return e, refuseLongSearch(err)
}

func refuseLongSearch(err error) error {
	if errors.Is(err, kar.ErrTooManyVisits) {
		return invalid("%v", err)
	}
	return err
}

// addEvidence seals the call's evidence receipt, and returns its id.
func (j *Job) addEvidence(tool *Tool, usedGraph bool, outcome []byte) (string, error) {
	m := j.Mounts[0]
	j.Evidence = &evidence.Receipt{ImageID: m.ID, ByteSHA256: m.SHA256, StateRoot: m.StateRoot, Caller: j.Caller, Tool: tool.Name, Outcome: outcome}
	if usedGraph {
		j.Evidence.GraphSHA256 = new(m.KAR.GraphSHA256)
	}
	err := j.Evidence.Seal()
	return j.Evidence.ReceiptID, err
}
