package chunk

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// A trail follows the headings of a document from top to bottom.
type trail struct {
	open    [maxLevel]string // the heading in force at each level
	stated  string           // the title in the front matter
	outline doc.Outline
}

// across moves the trail over the blocks of a chunk, whose headings all come
// before its text, and returns it.
func (t *trail) across(blocks []block) string {
	for _, b := range blocks {
		if b.level > 0 {
			t.open[b.level-1] = b.text
			clear(t.open[b.level:])
		}
		switch {
		case b.front:
			t.stated = b.text
		case b.level > 0:
			t.outline.Heading(b.level, b.text)
		default:
			t.outline.Text()
		}
	}
	open := t.open
	return strings.Join(slices.DeleteFunc(open[:], func(s string) bool { return s == "" }), " > ")
}
