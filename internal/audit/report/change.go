package report

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

const (
	maxChanges = 5 // for each document
	// contextBytes is how much unchanged text stands on either side of what differs.
	contextBytes = 100
	// maxRunBytes bounds text that differs.
	maxRunBytes = 600
	// maxDiffCells bounds the work of comparing two texts word by word.
	maxDiffCells = 1 << 20
)

// Changes is some of what calls were shown of one document, and that it no longer has.
type Changes struct {
	First []Change
	// More says that other text has changed too, and Removed that the whole document is gone.
	More, Removed bool
	// These say what else is gone.
	Withdrawn, Picture, Table bool

	known []string // the text of each of First, in its context
	seen  map[seenChange]bool
}

// A seenChange spares the search for what replaced some text, when another call was shown it too.
type seenChange struct {
	prose.Span
	text string
}

// A Change is a sentence or a row as it was, and what stands in its place, if anything does.
type Change struct {
	Then, Now *Side
	Reordered bool
}

// A Side has what the other lacks marked.
type Side struct {
	Under  Runs
	Struck bool
	Part
}

func (c *Changes) add(g filter.Gone) {
	c.Removed = g.Removed
	c.Withdrawn = c.Withdrawn || g.Subject == filter.GoneWithdrawn
	c.Picture = c.Picture || g.Subject == filter.GonePicture
	c.Table = c.Table || g.Subject == filter.GoneTable
	if g.Change == nil || c.More {
		return
	}
	key := seenChange{g.Change.Span, g.Text}
	if c.seen[key] {
		return
	}
	if c.seen == nil {
		c.seen = map[seenChange]bool{}
	}
	c.seen[key] = true
	// Excerpts cut one sentence at different places.
	revision := g.Change.Revision()
	switch whole := strings.Join(slices.Concat(revision.Then.Under, revision.Then.Header, revision.Then.Cells), "\n"); {
	case slices.Contains(c.known, whole):
	case len(c.First) == maxChanges:
		c.More = true
	default:
		c.known, c.First = append(c.known, whole), append(c.First, changeOf(revision))
	}
}

func changeOf(r prose.Revision) Change {
	if r.Now == nil {
		return Change{Then: sideOf(r.Then, r.Then)}
	}
	return Change{sideOf(r.Then, *r.Now), sideOf(*r.Now, r.Then), r.Reordered}
}

func sideOf(own, other prose.Reading) *Side {
	const step = " › "
	side := &Side{Under: markOwn(strings.Join(own.Under, step), strings.Join(other.Under, step)), Struck: own.Struck && !other.Struck}
	if !own.IsRow {
		side.Text = markOwn(own.Cells[0], strings.Join(other.Cells, " "))
		return side
	}
	// A cell is compared with the one in the same column: of that name, or else at that place.
	columnOf := func(i int) int {
		if i < len(own.Header) && own.Header[i] != at(other.Header, i) && slices.Contains(other.Header, own.Header[i]) {
			return slices.Index(other.Header, own.Header[i])
		}
		return i
	}
	side.Table = &Grid{Rows: make([][]Runs, 1)}
	for i, cell := range own.Header {
		side.Table.Header = append(side.Table.Header, markOwn(cell, at(other.Header, columnOf(i))))
	}
	for i, cell := range own.Cells {
		side.Table.Rows[0] = append(side.Table.Rows[0], markOwn(cell, at(other.Cells, columnOf(i))))
	}
	return side
}

func at(cells []string, i int) string {
	if i < len(cells) {
		return cells[i]
	}
	return ""
}

// tokensOf cuts a text into its words, and what lies between them.
func tokensOf(s string) (tokens []string) {
	from := 0
	for w := range prose.Words([]byte(s)) {
		if from < w.Start {
			tokens = append(tokens, s[from:w.Start])
		}
		tokens, from = append(tokens, s[w.Start:w.End]), w.End
	}
	if from < len(s) {
		tokens = append(tokens, s[from:])
	}
	return tokens
}

// markOwn marks what s has and other lacks, and leaves out what is far from any difference.
func markOwn(s, other string) (runs Runs) {
	own, theirs := tokensOf(s), tokensOf(other)
	match := align(own, theirs)
	isMarked := func(i int) bool { return i >= 0 && i < len(own) && match[i] < 0 }
	from, start, end := 0, 0, 0
	marked := false
	flush := func() {
		runs = append(runs, Run{shortened(s[start:end], marked, from > 0, end < len(s)), marked})
	}
	for i, token := range own {
		// A space between two marked words is marked too, and words that only the other has still keep their neighbours in sight.
		joinsMarked := token == " " && isMarked(i-1) && isMarked(i+1)
		marks := isMarked(i) || joinsMarked
		followsInsertion := i > 0 && match[i-1] >= 0 && match[i] > match[i-1]+1
		if i > 0 && (marks != marked || followsInsertion) {
			flush()
			from, start = i, end
		}
		marked, end = marks, end+len(token)
	}
	if len(own) > 0 {
		flush()
	}
	return runs
}

// shortened keeps the ends of a run that lie next to a difference, and its start if none does.
func shortened(s string, marked, afterOne, beforeOne bool) string {
	head, tail := contextBytes, contextBytes
	switch {
	case marked || !afterOne && !beforeOne:
		head, tail = maxRunBytes, contextBytes
	case !afterOne:
		head = 0
	case !beforeOne:
		tail = 0
	}
	if len(s) > head+tail+contextBytes {
		_, headEnd := text.Narrow([]byte(s), 0, head)
		tailStart, _ := text.Narrow([]byte(s), len(s)-tail, len(s))
		start, end := s[:headEnd], s[tailStart:]
		if space := strings.LastIndexByte(start, ' '); space > headEnd/2 {
			start = start[:space]
		}
		if space := strings.IndexByte(end, ' '); space >= 0 && space < len(end)/2 {
			end = end[space+1:]
		}
		if start != "" {
			start += " "
		}
		if end != "" {
			end = " " + end
		}
		s = start + "…" + end
	}
	return text.Escape(s)
}

// align returns for each token of a its place in b, or -1, by their longest common subsequence.
func align(a, b []string) []int {
	match := slices.Repeat([]int{-1}, len(a))
	start, n, m := 0, len(a), len(b)
	for ; start < min(n, m) && a[start] == b[start]; start++ {
		match[start] = start
	}
	for ; min(n, m) > start && a[n-1] == b[m-1]; n, m = n-1, m-1 {
		match[n-1] = m - 1
	}
	a, b = a[start:n], b[start:m]
	if len(a)*len(b) > maxDiffCells {
		return match
	}
	width := len(b) + 1
	longest := make([]int32, (len(a)+1)*width) // of a[i:] and b[j:]
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if longest[i*width+j] = max(longest[(i+1)*width+j], longest[i*width+j+1]); a[i] == b[j] {
				longest[i*width+j] = longest[(i+1)*width+j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			match[start+i] = start + j
			i, j = i+1, j+1
		case longest[(i+1)*width+j] >= longest[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return match
}
