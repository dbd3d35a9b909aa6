package css

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

const (
	// maxSteps bounds the work of matching rules to the elements of one file.
	// A step tests one element once, or applies one declaration.
	maxSteps = 200_000_000
	// bytesPerStep is how much of an element's attributes one step reads.
	bytesPerStep = 32
)

// A Budget counts the work of styling one file, over all its pages. The zero value is ready.
type Budget struct{ steps int }

// Spend counts steps, and ends the reading of the file if they are too many.
func (b *Budget) Spend(steps int) {
	if b.steps += steps; b.steps > maxSteps {
		doc.Enforce(b.steps, maxSteps, "steps of matching style rules to elements")
	}
}

// A mood tells how to answer a test of state.
type mood int8

const (
	must mood = iota - 1 // in every state
	now
	may // in some state
)

type matcher struct {
	*Budget
	// Both caches keep a long row of siblings from costing its square.
	places   map[*html.Node]place
	searches map[searchKey]search
}

// A place is an element's rank among its siblings, and among those of its type, from 1.
type place struct{ index, count, typeIndex, typeCount int }

type searchKey struct {
	*compound
	mood
}

// A search tells whether an element or an earlier sibling matched.
type search struct {
	from  *html.Node
	found bool
}

func (m *matcher) judge(s *selector, n *html.Node) verdict {
	switch {
	case !s.hasState:
		return certainly(m.matches(s.compounds, n, now))
	case !m.matches(s.compounds, n, may):
		return never
	}
	return verdict{m.matches(s.compounds, n, now), true, m.matches(s.compounds, n, must)}
}

func (m *matcher) matches(chain []compound, n *html.Node, md mood) bool {
	return n != nil && m.passes(&chain[len(chain)-1], n, md) && m.follows(chain, n, md)
}

// follows reports whether all but the last of a chain match, around n.
func (m *matcher) follows(chain []compound, n *html.Node, md mood) bool {
	rest := chain[:len(chain)-1]
	if len(rest) == 0 {
		return true
	}
	next := &rest[len(rest)-1]
	switch chain[len(rest)].combinator {
	case '>':
		return m.matches(rest, n.Parent, md)
	case '+':
		return m.matches(rest, m.previous(n), md)
	case '~':
		key, found := searchKey{next, md}, false
		last := m.searches[key]
		for sibling := m.previous(n); sibling != nil && !found; sibling = m.previous(sibling) {
			if sibling == last.from {
				found = last.found
				break
			}
			found = m.matches(rest, sibling, md)
		}
		m.searches[key] = search{m.previous(n), found}
		return found
	}
	for ancestor := n.Parent; ancestor != nil; ancestor = ancestor.Parent {
		if !m.passes(next, ancestor, md) {
			continue
		}
		// What no ancestor of this one matches, none of a higher one does.
		if found := m.follows(rest, ancestor, md); found || next.combinator == ' ' {
			return found
		}
	}
	return false
}

func (m *matcher) previous(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; n = n.PrevSibling {
		m.Spend(1)
	}
	return n
}

func (m *matcher) passes(c *compound, n *html.Node, md mood) bool {
	m.Spend(1 + len(n.Attr)/4)
	isOther := c.tag != "" && !strings.EqualFold(c.tag, n.Data) || c.id != "" && c.id != attr(n, "id")
	if n.Type != html.ElementNode || isOther {
		return false
	}
	if c.class != "" {
		classes := attr(n, "class")
		if m.Spend(len(classes) / bytesPerStep); !hasWord(classes, c.class) {
			return false
		}
	}
	if tests := len(c.fixed) + len(c.states); tests > 0 {
		m.Spend(tests * weight(n))
	}
	for _, test := range c.fixed {
		if !test.Match(n) {
			return false
		}
	}
	for _, state := range c.states {
		if holds := md == may || md == now && state != nil && state.Match(n); !holds {
			return false
		}
	}
	for _, r := range c.ranks {
		if !m.hasRank(n, r) {
			return false
		}
	}
	for _, g := range c.groups {
		if !m.inGroup(g, n, md) {
			return false
		}
	}
	return true
}

// weight returns the steps that a test of n's attributes may take.
func weight(n *html.Node) int {
	steps := 1
	for _, a := range n.Attr {
		if a.Key != "src" { // which may be a whole picture, and is tested at its ends
			steps += len(a.Val) / bytesPerStep
		}
	}
	return steps
}

func (m *matcher) inGroup(g group, n *html.Node, md mood) bool {
	anyMatches := func(n *html.Node, md mood) bool {
		for _, s := range g.selectors {
			if m.matches(s.compounds, n, md) {
				return true
			}
		}
		return false
	}
	switch g.name {
	case "not":
		return !anyMatches(n, -md)
	case "has":
		for inner := range n.Descendants() {
			if anyMatches(inner, md) {
				return true
			}
		}
		return false
	}
	return anyMatches(n, md)
}

func (m *matcher) hasRank(n *html.Node, r rank) bool {
	if m.Spend(1); r.step != 0 || r.offset != 1 {
		return r.includes(m.placeOf(n))
	}
	// The first and the last are the common ranks, and need no count.
	for sibling := n; ; m.Spend(1) {
		if r.fromEnd {
			sibling = sibling.NextSibling
		} else {
			sibling = sibling.PrevSibling
		}
		if sibling == nil {
			return true
		}
		if sibling.Type == html.ElementNode && (!r.ofType || sibling.Data == n.Data) {
			return false
		}
	}
}

func (m *matcher) placeOf(n *html.Node) place {
	if p, known := m.places[n]; known {
		return p
	}
	var siblings []*html.Node
	for sibling := range n.Parent.ChildNodes() {
		if sibling.Type == html.ElementNode {
			siblings = append(siblings, sibling)
		}
	}
	all, seen := map[string]int{}, map[string]int{}
	for _, sibling := range siblings {
		all[sibling.Data]++
	}
	for i, sibling := range siblings {
		seen[sibling.Data]++
		m.places[sibling] = place{i + 1, len(siblings), seen[sibling.Data], all[sibling.Data]}
	}
	return m.places[n]
}

func (r rank) includes(p place) bool {
	index, count := p.index, p.count
	if r.ofType {
		index, count = p.typeIndex, p.typeCount
	}
	if r.fromEnd {
		index = count + 1 - index
	}
	if index -= r.offset; r.step == 0 {
		return index == 0
	}
	return index%r.step == 0 && index/r.step >= 0
}

func attr(n *html.Node, key string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == key {
			return n.Attr[i].Val
		}
	}
	return ""
}

func hasWord(words, word string) bool {
	if !strings.Contains(words, word) {
		return false
	}
	for one := range strings.FieldsSeq(words) {
		if one == word {
			return true
		}
	}
	return false
}
