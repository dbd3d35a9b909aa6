package table

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// A claim is how strongly a row's label says that it is a total.
type claim uint8

const (
	noClaim    claim = iota
	unlabelled       // it has numbers and no label
	derived          // "Net income", "Average"
	possible         // "Total Energies", "Total Marketing"
	certain          // "Total", "Total expenses", "North total" under rows of North
)

// A candidate is a row whose label says that it may be a total.
type candidate struct {
	claim claim
	label string
}

// labelWords holds the words that can make a claim, since every cell is looked up.
var labelWords = sync.OnceValue(func() map[string]claim {
	claims := map[string]claim{}
	for word := range strings.FieldsSeq(derivedWords) {
		claims[word] = derived
	}
	for word := range strings.FieldsSeq(totalWords) {
		claims[word] = certain
	}
	return claims
})

// findCandidates returns, by row, the labels that speak of totals. A label in a
// column of figures is marked, so that it does not keep the column from being typed.
func (g *grid) findCandidates() map[int]candidate {
	const longestLabel, mostRemembered = 80, 1 << 14
	candidates, kinds := map[int]candidate{}, g.usualKinds()
	for i, c := range g.columns {
		plain := map[string]bool{}
		for r, text := range c.cells {
			if g.dropped[r] || len(text) > longestLabel || !strings.ContainsFunc(text, unicode.IsLetter) || plain[text] {
				continue
			}
			claim, rest := claimOf(text)
			if claim == noClaim {
				if len(plain) < mostRemembered {
					plain[text] = true
				}
				continue
			}
			if kinds[i].isFigure() {
				if !slices.ContainsFunc(g.columns[i+1:], func(c *column) bool { return kindOf(c.cells[r]) == number }) {
					continue // a word in the place of an amount labels nothing
				}
				c.labels[r] = true
			}
			if claim == possible && (kinds[i].isFigure() || g.namesGroupAbove(r, rest)) {
				claim = certain
			}
			if claim > candidates[r].claim {
				candidates[r] = candidate{claim, text}
			}
		}
	}
	return candidates
}

// claimOf returns what a label says, and its words that name something else.
func claimOf(label string) (c claim, rest string) {
	var others []string
	all := wordsOf(label)
	if isSpacedOut := len(all) > 2 && !slices.ContainsFunc(all, func(word string) bool { return len(word) > 1 }); isSpacedOut {
		all = []string{strings.Join(all, "")}
	}
	if len(all) <= 3 && isListed(derivedLabels, strings.Join(all, "-")) {
		return derived, ""
	}
	for _, word := range all {
		c = max(c, labelWords()[word])
		if strings.HasPrefix(word, "gesamt") || strings.HasSuffix(word, "summe") { // German writes "total costs" as one word
			c = max(c, possible)
		}
	}
	if c == noClaim {
		return noClaim, ""
	}
	for _, word := range all {
		isPeriod := isYear(word) || cell.IsMonth(word)
		isQualifier := isListed(totalQualifiers, word) || isListed(derivedQualifiers, word) || cell.IsCurrency(strings.ToUpper(word))
		if labelWords()[word] == noClaim && !isPeriod && !isQualifier {
			others = append(others, word)
		}
	}
	switch {
	case len(others) == 0:
		return c, ""
	case c == derived:
		return noClaim, ""
	}
	return possible, strings.Join(others, " ")
}

// namesGroupAbove reports whether name is a whole cell of the row above, or the title of its section.
func (g *grid) namesGroupAbove(row int, name string) bool {
	const farthest = 50
	for r := row - 1; r >= max(0, row-farthest); r-- {
		cells := g.filled(r)
		if r < row-1 && len(cells) != 1 {
			continue
		}
		if slices.ContainsFunc(cells, func(text string) bool { return strings.Join(wordsOf(text), " ") == name }) {
			return true
		}
	}
	return false
}
