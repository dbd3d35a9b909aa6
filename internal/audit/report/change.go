package report

import (
	"iter"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

const (
	maxChanges     = 3 // for each document
	maxChangeBytes = 500
)

// Changes is some of the text that calls were shown of one document, and that it no longer has.
type Changes struct {
	First []Change
	// More says that other text is gone too, and Removed that the whole document is.
	More, Removed bool

	sample filter.Gone // which names the document
	gone   []string
}

// A Change is text that is gone, and what is most like it now, if anything is.
// The words in which they differ are marked.
type Change struct{ Then, Now []Run }

func (c *Changes) add(g filter.Gone) {
	c.sample = g
	then := strings.Clone(text.Clip(g.Text, maxChangeBytes))
	// Excerpts cut one sentence at different places.
	i := slices.IndexFunc(c.gone, func(known string) bool { return strings.Contains(known, then) || strings.Contains(then, known) })
	switch {
	case i >= 0 && len(then) > len(c.gone[i]):
		c.gone[i] = then
	case i >= 0:
	case len(c.gone) < maxChanges:
		c.gone = append(c.gone, then)
	default:
		c.More = true
	}
}

// compare fills in First from the blocks of the present document.
func (c *Changes) compare(blocks []string) {
	if len(blocks) == 0 {
		c.Removed, c.First = true, []Change{{Then: []Run{{Text: text.Escape(strings.Join(c.gone, " … "))}}}}
		return
	}
	for _, then := range c.gone {
		wanted := slices.Compact(slices.Sorted(grams(then)))
		now, best := "", 0.4 // less alike than this is other text, not an edit
		for _, b := range blocks {
			candidate := text.Clip(b, maxChangeBytes)
			if share := likeness(wanted, candidate); share > best {
				now, best = candidate, share
			}
		}
		if now == "" {
			c.First = append(c.First, Change{Then: []Run{{Text: text.Escape(then)}}})
		} else {
			c.First = append(c.First, Change{markOwnWords(then, now), markOwnWords(now, then)})
		}
	}
}

// grams yields each run of four bytes, which suits any script.
func grams(s string) iter.Seq[string] {
	const length = 4
	s = text.Fold(s)
	return func(yield func(string) bool) {
		for i := range len(s) - length + 1 {
			if !yield(s[i : i+length]) {
				return
			}
		}
	}
}

// likeness is Dice's coefficient of some sorted, distinct grams and a text's.
func likeness(wanted []string, s string) float64 {
	seen, shared, size := make([]bool, len(wanted)), 0, 0
	for gram := range grams(s) {
		size++
		if i, found := slices.BinarySearch(wanted, gram); found && !seen[i] {
			seen[i] = true
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(wanted)+size, 1))
}

// markOwnWords marks the words of s that other lacks.
func markOwnWords(s, other string) (runs []Run) {
	theirs := strings.Fields(other)
	for i, word := range strings.Fields(s) {
		own := !slices.Contains(theirs, word)
		if i > 0 && own && runs[len(runs)-1].Marked {
			runs[len(runs)-1].Text += " " + text.Escape(word)
			continue
		}
		if i > 0 {
			runs = append(runs, Run{Text: " "})
		}
		runs = append(runs, Run{text.Escape(word), own})
	}
	return runs
}
