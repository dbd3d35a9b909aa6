package kar

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

// ErrOtherImage reports a graph that was not built for the image at hand.
var ErrOtherImage = errors.New("the graph was built for another image")

// A Graph is a checked graph file with the image that it was built for. It never
// changes. Package pin hands it out, so a method or field would be public API.
type Graph struct {
	image                       *image.Image
	knowledgeRoot, semanticRoot image.Digest

	nodes    map[string]*node
	bindings int
	byObject map[int][]*binding
	// unbound is the first binding that names no object of the image, if any does.
	unbound *binding
}

type node struct {
	id       string
	rank     int         // in order of id
	out      []*relation // in order of id
	bindings []*binding
}

type relation struct {
	id, name string
	from, to *node
}

type binding struct {
	id, evidenceID string
	node           *node
	object         int      // its position in the image
	requirements   []string // sorted
	authority      *float64
	unauthorized   bool
	// These are empty if absent.
	validFrom, validUntil, provenance string
}

// OpenGraph checks the bytes of a graph file, and that it was built for img.
func OpenGraph(data []byte, img *image.Image) (*Graph, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, errors.New("the file is in UTF-16, and a graph must be in UTF-8")
	}
	if !utf8.Valid(data) {
		data = []byte(text.Decode(data))
	}
	value, err := jcs.Parse(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	if err != nil {
		return nil, err
	}
	r := new(reader)
	file := r.input(value, "file").object()
	file.get("version").between(1, 1)
	state, objects, commit := file.get("stateRoot").digest(), file.get("objectRoot").digest(), file.get("commitDigest").digest()
	g := &Graph{image: img, knowledgeRoot: file.get("knowledgeRoot").digest(), nodes: map[string]*node{}, byObject: map[int][]*binding{}}
	switch {
	case r.flaw != nil:
		return nil, errors.New(r.flaw.Reason)
	case state != img.StateRoot():
		return nil, fmt.Errorf("%w: its stateRoot is %s, and the image's is %s", ErrOtherImage, state, img.StateRoot())
	case objects != img.ObjectRoot() || commit != img.CommitDigest() || g.knowledgeRoot != knowledgeRootOf(img):
		return nil, fmt.Errorf("%w: its objectRoot, commitDigest or knowledgeRoot is not the image's", ErrOtherImage)
	}
	if g.read(r.input(file.Fields["graph"], "graph")); r.flaw != nil {
		return nil, errors.New(r.flaw.Reason)
	}
	return g, nil
}

// CheckBound says why no plan can be evaluated on g, if none can. Knolo starts with such a graph.
func CheckBound(g *Graph) error {
	if g.unbound == nil {
		return nil
	}
	return fmt.Errorf("the graph's binding %q names %q, which is no object of the image", clip(g.unbound.id), clip(g.unbound.evidenceID))
}

func (g *Graph) read(in input) {
	graph := in.only("version", "knowledgeRoot", "provenance", "nodes", "relations", "bindings")
	graph.get("version").between(1, 1)
	graph.get("knowledgeRoot").equal(digestValue(g.knowledgeRoot), "be the file's knowledgeRoot")
	provenance := graph.get("provenance").only("producer", "note")
	provenance.get("producer").name()
	optional(provenance.get("note"), input.text)

	nodes := readSorted(graph.get("nodes"), readNode, func(n *node) string { return n.id })
	for i, n := range nodes {
		n.rank, g.nodes[n.id] = i, n
	}
	relations := readSorted(graph.get("relations"), g.readRelation, func(r *relation) string { return r.id })
	bindings := readSorted(graph.get("bindings"), g.readBinding, func(b *binding) string { return b.id })
	if in.reader.flaw != nil {
		return
	}
	for _, r := range relations {
		r.from.out = append(r.from.out, r)
	}
	g.bindings = len(bindings)
	for _, b := range bindings {
		var found bool
		if b.object, found = find(g.image, b.evidenceID); found {
			b.node.bindings, g.byObject[b.object] = append(b.node.bindings, b), append(g.byObject[b.object], b)
		} else if g.unbound == nil {
			g.unbound = b
		}
	}
	sorted := graph.Pick("version", "knowledgeRoot", "provenance")
	sorted["nodes"] = jcs.ListOf(nodes, func(n *node) jcs.Value { return jcs.Object{"id": jcs.String(n.id)} })
	sorted["relations"], sorted["bindings"] = jcs.ListOf(relations, (*relation).value), jcs.ListOf(bindings, (*binding).value)
	g.semanticRoot = digestOf(jcs.Object{"knowledgeRoot": digestValue(g.knowledgeRoot), "graph": sorted})
}

func readSorted[T any](in input, read func(input) T, id func(T) string) []T {
	return sortDistinct(in, listOf(in, read), id)
}

func readNode(in input) *node { return &node{id: in.only("id").get("id").name()} }

func (g *Graph) nodeNamed(in input) *node {
	n := g.nodes[in.name()]
	in.must(n != nil, "be the id of a node")
	return n
}

func (g *Graph) readRelation(in input) *relation {
	item := in.only("id", "from", "relation", "to")
	return &relation{id: item.get("id").name(), name: item.get("relation").name(), from: g.nodeNamed(item.get("from")), to: g.nodeNamed(item.get("to"))}
}

func (g *Graph) readBinding(in input) *binding {
	item := in.only("id", "nodeId", "evidenceId", "requirements", "authority", "unauthorized", "validFrom", "validUntil", "provenance")
	return &binding{
		id: item.get("id").name(), node: g.nodeNamed(item.get("nodeId")), evidenceID: item.get("evidenceId").name(),
		requirements: item.get("requirements").nameSet(),
		authority: optional(item.get("authority"), func(in input) *float64 {
			n, ok := in.Integer()
			in.must(ok, "be an integer")
			return &n
		}),
		unauthorized: optional(item.get("unauthorized"), input.flag),
		validFrom:    optional(item.get("validFrom"), input.date),
		validUntil:   optional(item.get("validUntil"), input.date),
		provenance:   optional(item.get("provenance"), input.name),
	}
}

func (r *relation) value() jcs.Value {
	return jcs.Object{"id": jcs.String(r.id), "from": jcs.String(r.from.id), "relation": jcs.String(r.name), "to": jcs.String(r.to.id)}
}

func (b *binding) value() jcs.Value {
	v := jcs.Object{
		"id": jcs.String(b.id), "nodeId": jcs.String(b.node.id), "evidenceId": jcs.String(b.evidenceID), "requirements": jcs.Strings(b.requirements),
		"validFrom": unlessEmpty(b.validFrom), "validUntil": unlessEmpty(b.validUntil), "provenance": unlessEmpty(b.provenance),
	}
	if b.authority != nil {
		v["authority"] = jcs.Number(*b.authority)
	}
	if b.unauthorized {
		v["unauthorized"] = jcs.Bool(true)
	}
	return v
}

func unlessEmpty(s string) jcs.Value {
	if s == "" {
		return nil
	}
	return jcs.String(s)
}
