package kar

import (
	"context"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

// A Status is how an evaluation came out.
type Status string

// The statuses, in the order in which an evaluation can meet them.
const (
	PlanInvalid          Status = "PLAN_INVALID"
	GraphNotBound        Status = "GRAPH_NOT_BOUND"
	AnchorRejected       Status = "ANCHOR_REJECTED"
	ClosureBoundExceeded Status = "CLOSURE_BOUND_EXCEEDED"
	SearchBoundExceeded  Status = "SEARCH_BOUND_EXCEEDED"
	Unsatisfied          Status = "UNSATISFIED_EVIDENCE_REQUIREMENTS"
	Satisfied            Status = "SATISFIED"
)

// Code returns "" for the two statuses that decide whether the checklist is met.
func (s Status) Code() Code {
	if s == Satisfied || s == Unsatisfied {
		return ""
	}
	return Code("KAR_" + s)
}

// An Evaluation is what a plan and a proposition give on a graph.
type Evaluation struct {
	Status Status
	// Reason explains a status that has a code. No root covers it.
	Reason string
	Roots  Roots

	graph       *Graph
	plan        *plan
	proposition string
	commitment  jcs.Object // to the anchors
	closure     closure    // empty unless the search began
	choice      choice     // empty unless Satisfied
}

// Evaluate takes any JSON as a plan: a bad one has a status too. It fails only
// with ErrTooManyVisits, or when ctx ends.
func Evaluate(ctx context.Context, g *Graph, proposition string, plan jcs.Raw) (*Evaluation, error) {
	return g.evaluate(ctx, proposition, readPlan(plan), new(MaxVisits))
}

func (g *Graph) evaluate(ctx context.Context, proposition string, p *plan, visitsLeft *int) (*Evaluation, error) {
	e := &Evaluation{graph: g, plan: p, proposition: proposition}
	e.commitment = jcs.Object{"mode": jcs.Null{}, "procedure": jcs.Null{}, "witness": jcs.Null{}, "nodes": jcs.Strings(nil)}
	if e.Status, e.Reason = e.gather(ctx); e.Status == "" {
		var err error
		if e.Status, e.choice, err = choose(ctx, g.image, p, e.closure, visitsLeft); err != nil {
			return nil, err
		}
	}
	if e.Status == SearchBoundExceeded {
		e.Reason = "the search passes the plan's bounds.maxCoverVisits"
	}
	e.seal(ctx)
	// The walk and the digests stop short when ctx ends.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return e, nil
}

// gather finds the closure, or returns the status of the first step that fails.
func (e *Evaluation) gather(ctx context.Context) (_ Status, reason string) {
	g, p := e.graph, e.plan
	if p.problem != "" {
		return PlanInvalid, p.problem
	}
	if g.unbound != nil {
		return GraphNotBound, "a binding of the graph names no object of the image; tell the operator"
	}
	lexical := make([]int, len(p.lexical.ids))
	for i, id := range p.lexical.ids {
		var found bool
		if lexical[i], found = find(g.image, id); !found {
			return GraphNotBound, fmt.Sprintf("plan.lexical names %q, which is no object of the image", clip(id))
		}
	}
	var anchors []*node
	for _, id := range e.commitAnchors() {
		if g.nodes[id] == nil {
			return AnchorRejected, fmt.Sprintf("plan.anchor names %q, which is no node of the graph", clip(id))
		}
		anchors = append(anchors, g.nodes[id])
	}
	var passed string
	if e.closure, passed = g.walk(ctx, p, anchors, lexical); passed != "" {
		return ClosureBoundExceeded, "the walk passes the plan's bounds." + passed
	}
	return "", ""
}

// commitAnchors returns the anchors' ids, sorted.
func (e *Evaluation) commitAnchors() (ids []string) {
	if e.plan.recompute {
		for word := range runs(e.proposition, "_:-") {
			if e.graph.nodes[word] != nil {
				ids = append(ids, word)
			}
		}
		e.commitment["mode"], e.commitment["procedure"] = jcs.String("recompute"), jcs.String(recomputeProcedure)
	} else {
		for _, w := range e.plan.witness {
			ids = append(ids, w.nodeID)
		}
		e.commitment["mode"] = jcs.String("supplied")
		e.commitment["witness"] = jcs.ListOf(e.plan.witness, func(w anchorWitness) jcs.Value { return w.given })
	}
	ids = sortedSet(ids)
	e.commitment["nodes"] = jcs.Strings(ids)
	return ids
}

func sortedSet(names []string) []string {
	slices.SortFunc(names, jcs.Compare)
	return slices.Compact(names)
}

// Evidence returns the chosen objects, in order of id.
func (e *Evaluation) Evidence() (objects []image.Object) {
	for _, c := range e.choice.set {
		objects = append(objects, e.graph.image.Object(c.object))
	}
	return objects
}
