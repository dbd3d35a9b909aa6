package chunk

import (
	"slices"
	"strings"
)

// A trail follows the headings of a document from top to bottom.
type trail struct {
	open       [maxLevel]string // the heading in force at each level
	title      string           // the first level 1 heading, else the first of any level
	titleLevel int
}

// across moves the trail over the blocks of a chunk, whose headings all come
// before its text, and returns it.
func (t *trail) across(blocks []block) string {
	for _, b := range blocks {
		if b.level > 0 {
			t.enter(b.level, b.text)
		}
	}
	open := t.open
	return strings.Join(slices.DeleteFunc(open[:], func(s string) bool { return s == "" }), " > ")
}

func (t *trail) enter(level int, text string) {
	t.open[level-1] = text
	clear(t.open[level:])
	if text != "" && (t.title == "" || level == 1 && t.titleLevel > 1) {
		t.title, t.titleLevel = text, level
	}
}
