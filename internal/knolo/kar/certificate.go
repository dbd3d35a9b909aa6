package kar

import (
	"context"
	"math/big"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

// This file gives an evaluation the shapes in which Knolo hashes and saves it.

const certificateVersion = "kar-1-research-1"

// Roots are the digests of an evaluation's inputs and of each stage of its work.
type Roots struct {
	Knowledge       image.Digest `json:"knowledgeRoot"`
	Semantic        image.Digest `json:"semanticRoot"`
	Query           image.Digest `json:"queryRoot"`
	Plan            image.Digest `json:"planRoot"`
	Anchor          image.Digest `json:"anchorRoot"`
	Frontier        image.Digest `json:"frontierRoot"`
	FrontierWitness image.Digest `json:"frontierWitnessRoot"`
	EvidenceSet     image.Digest `json:"evidenceSetRoot"`
	Decision        image.Digest `json:"decisionRoot"`
	// KAR covers all the others but FrontierWitness.
	KAR image.Digest `json:"karRoot"`
}

type namedRoot struct {
	key, label string // in JSON, and in a dossier
	digest     image.Digest
}

// named lists the roots in a dossier's order.
func (r Roots) named() []namedRoot {
	return []namedRoot{
		{"knowledgeRoot", "KnowledgeRoot", r.Knowledge}, {"semanticRoot", "SemanticRoot", r.Semantic},
		{"planRoot", "PlanRoot", r.Plan}, {"anchorRoot", "AnchorRoot", r.Anchor}, {"frontierRoot", "FrontierRoot", r.Frontier},
		{"evidenceSetRoot", "EvidenceSetRoot", r.EvidenceSet}, {"decisionRoot", "DecisionRoot", r.Decision}, {"karRoot", "KARRoot", r.KAR},
		{"queryRoot", "QueryRoot", r.Query}, {"frontierWitnessRoot", "FrontierWitnessRoot", r.FrontierWitness},
	}
}

func (r Roots) value() jcs.Object {
	all := jcs.Object{}
	for _, root := range r.named() {
		all[root.key] = digestValue(root.digest)
	}
	return all
}

func (e *Evaluation) seal(ctx context.Context) {
	e.Roots = Roots{
		Knowledge: e.graph.knowledgeRoot, Semantic: e.graph.semanticRoot, Query: digestOf(jcs.String(e.proposition)), Plan: e.plan.root,
		Anchor: digestOf(e.commitment), Frontier: digestOf(e.frontiers()), FrontierWitness: digestOf(e.witnesses(ctx)),
		EvidenceSet: digestOf(e.choices()), Decision: digestOf(e.decision()),
	}
	covered := e.Roots.value()
	delete(covered, "karRoot")
	delete(covered, "frontierWitnessRoot")
	e.Roots.KAR = digestOf(covered)
}

func (e *Evaluation) idOf(object int) jcs.Value { return digestValue(e.graph.image.Object(object).ID) }

func (e *Evaluation) frontiers() jcs.Value {
	return byFrontier(func(f frontier) jcs.Value { return jcs.ListOf(e.closure.members(f), e.idOf) })
}

// witnesses ends early when ctx does. Each has its whole path, so on a long
// chain their size is the square of the graph's, and they are never held at once.
func (e *Evaluation) witnesses(ctx context.Context) jcs.List {
	return func(yield func(jcs.Value) bool) {
		for f := range frontierCount {
			for _, object := range e.closure.members(f) {
				if ctx.Err() != nil || !yield(e.witness(object, f)) {
					return
				}
			}
		}
	}
}

func (e *Evaluation) witness(object int, f frontier) jcs.Value {
	var path []*state
	var anchor jcs.Value = jcs.Null{}
	for s := e.closure[f][object].witness; s != nil; s = s.from {
		path = append(path, s)
	}
	if slices.Reverse(path); path != nil {
		anchor = jcs.String(path[0].node.id)
	}
	return jcs.Object{"evidenceId": e.idOf(object), "frontier": jcs.String(f.String()), "anchorId": anchor, "path": jcs.ListOf(path, (*state).value)}
}

func (s *state) value() jcs.Value {
	step := jcs.Object{"node": jcs.String(s.node.id)}
	if s.by != nil {
		step["relation"] = jcs.String(s.by.id)
	}
	return step
}

func (e *Evaluation) choices() jcs.Value {
	return jcs.ListOf(e.choice.set, func(c candidate) jcs.Value {
		return jcs.Object{"evidenceId": e.idOf(c.object), "frontiers": jcs.Strings(e.closure.served(c.object))}
	})
}

func (e *Evaluation) decision() jcs.Value {
	decision := jcs.Object{
		"status": jcs.String(e.Status), "profile": jcs.String(e.plan.profile), "cardinality": jcs.Number(len(e.choice.set)),
		"coverage": byFrontier(func(f frontier) jcs.Value {
			return jcs.Object{"covered": jcs.Number(e.choice.covered[f]), "required": jcs.Number(e.plan.required[f])}
		}),
	}
	if r := e.choice.redundancy; r != nil {
		decision["redundancy"] = jcs.Object{"numerator": nearestDouble(r.Num()), "denominator": nearestDouble(r.Denom())}
	}
	return decision
}

func nearestDouble(n *big.Int) jcs.Number {
	f, _ := n.Float64()
	return jcs.Number(f)
}

func (e *Evaluation) certificate(ctx context.Context) jcs.Object {
	return jcs.Object{
		"version": jcs.String(certificateVersion), "status": jcs.String(e.Status),
		"evidenceIds": jcs.ListOf(e.choice.set, func(c candidate) jcs.Value { return e.idOf(c.object) }),
		"choices":     e.choices(), "frontiers": e.frontiers(), "witnesses": e.witnesses(ctx), "decision": e.decision(), "roots": e.Roots.value(),
	}
}

// full returns what Knolo's own evaluation does: the certificate, with the inputs and the chosen texts.
func (e *Evaluation) full(ctx context.Context) jcs.Object {
	full := jcs.Object{
		"experimental": jcs.Bool(true), "api": jcs.String("experimental"), "version": jcs.String(certificateVersion),
		"status": jcs.String(e.Status), "code": jcs.Null{}, "proposition": jcs.String(e.proposition), "plan": jcs.Null{},
		"image": e.graph.imageValue(), "frontiers": e.frontiers(), "selectedEvidence": jcs.ListOf(e.choice.set, e.selected),
		"witnesses": e.witnesses(ctx), "certificate": e.certificate(ctx),
	}
	if code := e.Status.Code(); code != "" {
		full["code"] = jcs.String(code)
	}
	if e.Status != PlanInvalid {
		full["plan"] = e.plan.given
	}
	return full
}

func (e *Evaluation) selected(c candidate) jcs.Value {
	o := e.graph.image.Object(c.object)
	return jcs.Object{
		"id": digestValue(o.ID), "frontiers": jcs.Strings(e.closure.served(c.object)), "text": jcs.String(textOf(o)), "source": jcs.String(sourceOf(o)),
		"metadata": jcs.Object{"kind": jcs.String(o.Kind), "meta": metaValue(o.Meta.CBOR())},
	}
}

func (g *Graph) imageValue() jcs.Value {
	return jcs.Object{
		"stateRoot": digestValue(g.image.StateRoot()), "knowledgeRoot": digestValue(g.knowledgeRoot),
		"objectRoot": digestValue(g.image.ObjectRoot()), "commitDigest": digestValue(g.image.CommitDigest()),
	}
}
