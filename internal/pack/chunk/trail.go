package chunk

import (
	"slices"
	"strings"
)

// A trail follows the headings of a document from top to bottom.
type trail struct {
	open       [6]string // the heading in force at each level
	title      string    // the first level 1 heading, else the first of any level
	titleLevel int
}

// across moves the trail over the blocks of the chunk [start, end), and returns
// it as it stood over the largest part of the chunk.
func (t *trail) across(start, end int, blocks []block) string {
	best, bestSize := t.open, 0
	closeSection := func(at int) {
		if at-start > bestSize {
			best, bestSize = t.open, at-start
		}
		start = at
	}
	for _, b := range blocks {
		if b.level > 0 {
			closeSection(b.start)
			t.enter(b.level, b.text)
		}
	}
	closeSection(end)
	return strings.Join(slices.DeleteFunc(best[:], func(s string) bool { return s == "" }), " > ")
}

func (t *trail) enter(level int, text string) {
	t.open[level-1] = text
	clear(t.open[level:])
	if text != "" && (t.title == "" || level == 1 && t.titleLevel > 1) {
		t.title, t.titleLevel = text, level
	}
}
