package kar

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// A state is a node as reached in one frontier, with the first way there.
type state struct {
	node     *node
	frontier frontier
	// from and by are nil at an anchor.
	from *state
	by   *relation
}

// A member is an object in one frontier.
type member struct {
	// witness is the state that first admitted it, or nil if the plan's lexical did.
	witness *state
	// applying holds those of its admitted bindings that apply.
	applying []*binding
}

// A closure holds each frontier's members, by their positions in the image.
type closure [frontierCount]map[int]*member

// walk returns the closure of the anchors, or the name of a bound that it passes.
// Its work is in proportion to the part of the graph that it reaches.
func (g *Graph) walk(ctx context.Context, p *plan, anchors []*node, lexical []int) (c closure, passed string) {
	for f := range c {
		c[f] = map[int]*member{}
	}
	reached := map[*node][frontierCount]bool{}
	var layer []*state
	for _, n := range anchors {
		layer, reached[n] = append(layer, &state{node: n}), [frontierCount]bool{}
	}
	edges := 0
	for depth := 0; depth < p.depth && len(layer) > 0 && edges <= p.bounds.edges && ctx.Err() == nil; depth++ {
		var next []*state
		for _, from := range layer {
			for _, r := range from.node.out {
				f, mapped := p.frontierMap[r.name]
				if !mapped {
					continue
				}
				edges++
				if in := reached[r.to]; !in[f] {
					in[f] = true
					next, reached[r.to] = append(next, &state{r.to, f, from, r}), in
				}
			}
		}
		slices.SortFunc(next, func(a, b *state) int { return cmp.Or(cmp.Compare(a.frontier, b.frontier), a.node.rank-b.node.rank) })
		for _, s := range next {
			c.admit(p, s.frontier, s, s.node.bindings)
		}
		layer = next
	}
	for _, object := range lexical {
		switch f, bindings := p.lexical.frontier, g.byObject[object]; {
		case c[f][object] != nil:
		case len(bindings) > 0:
			c.admit(p, f, nil, bindings)
		default:
			c[f][object] = &member{applying: []*binding{{object: object}}}
		}
	}
	switch {
	case g.bindings > p.bounds.bindings:
		return closure{}, "maxEvidenceBindings"
	case len(anchors) > p.bounds.anchors:
		return closure{}, "maxAnchorNodes"
	case len(reached) > p.bounds.nodes:
		return closure{}, "maxClosureNodes"
	case edges > p.bounds.edges:
		return closure{}, "maxClosureEdges"
	case slices.ContainsFunc(c[:], func(members map[int]*member) bool { return len(members) > p.bounds.members }):
		return closure{}, "maxFrontierEvidence"
	}
	return c, ""
}

func (c closure) admit(p *plan, f frontier, witness *state, bindings []*binding) {
	for _, b := range bindings {
		m := c[f][b.object]
		if m == nil {
			m = &member{witness: witness}
			c[f][b.object] = m
		}
		if p.applies(b) {
			m.applying = append(m.applying, b)
		}
	}
}

func (c closure) members(f frontier) []int { return slices.Sorted(maps.Keys(c[f])) }

// objects returns the members of all frontiers, ascending.
func (c closure) objects() (all []int) {
	for _, members := range c {
		all = slices.AppendSeq(all, maps.Keys(members))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (c closure) serves(object int, f frontier) bool {
	return c[f][object] != nil && len(c[f][object].applying) > 0
}

// served returns the names of the frontiers that an object serves, sorted.
func (c closure) served(object int) (names []string) {
	for f := range frontierCount {
		if c.serves(object, f) {
			names = append(names, f.String())
		}
	}
	return names
}

// offers returns the requirements that an object offers a frontier, asked for or not, sorted.
func (c closure) offers(object int, f frontier) (names []string) {
	if m := c[f][object]; m != nil {
		for _, b := range m.applying {
			names = append(names, b.requirements...)
		}
	}
	return sortedSet(names)
}
