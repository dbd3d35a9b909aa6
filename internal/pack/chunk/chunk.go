// Package chunk cuts a document into the pieces that an image stores.
//
// The pieces tile the document: joined in order they give back every byte. Each
// section starts a chunk, so that a chunk's heading covers all of its text.
// Within a section a cut falls between blocks if it can, then at the end of a
// line, after a space, and last between two characters. A fenced code block or
// a table that fits in one chunk is never cut.
package chunk

import (
	"bytes"
	"cmp"
	"sort"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

const (
	// MaxBytes is the size of the largest chunk. It equals the server's default
	// maxExcerptBytes, so that one read returns a whole chunk.
	MaxBytes = 1600

	// minBytes is the least that a cut within a section leaves on either side.
	minBytes = 400
)

// A Chunk is the bytes [Start, End) of a document.
type Chunk struct {
	Start, End int
	// FirstLine and LastLine count from 1 and are inclusive. A newline belongs
	// to the line that it ends.
	FirstLine, LastLine int
	// Heading is the trail of the chunk's section, outermost first. It is empty
	// before the first heading.
	Heading string
	// Columns is the header row of the table in whose middle the chunk starts.
	Columns string
}

// A Splitter cuts one document, whole or a page at a time. Its zero value is ready.
type Splitter struct{ trail trail }

// Split cuts the next part, which must be UTF-8 with LF line ends. The part
// starts under the headings that the one before it left open.
func (s *Splitter) Split(part []byte, format *Format) []Chunk {
	c := cutter{doc: part, line: 1, trail: &s.trail}
	format.scan(part, c.add)
	c.finishRun(len(part))
	return c.chunks
}

// CloseSections lets the next part, such as a slide, start under no heading.
func (s *Splitter) CloseSections() { clear(s.trail.open[:]) }

// Title returns the title that the parts so far give to a file, or "".
func (s *Splitter) Title(file string) string {
	return cmp.Or(s.trail.stated, doc.TitleWithName(s.trail.outline.Title(), file))
}

// A block is the place where a structural element starts: always the start of
// a line. It runs to the next block.
type block struct {
	start int
	depth int    // how many lists, items and quotes enclose it
	whole bool   // a fence or table, not to be cut if it fits in a chunk
	front bool   // front matter, which has no text for a reader
	level int    // 1 to 6 for a heading of the document, else 0
	text  string // the heading's words
	// columns is the header row of a table, in which the block starts or, if
	// it is within, goes on.
	columns string
	within  bool
}

// A cutter turns blocks into chunks as they arrive, and so holds only the few
// blocks that are not yet in a chunk. It works on runs: a section, together
// with the headings just before it that it lies under.
type cutter struct {
	doc     []byte
	pending []block // those at or after pos, in order
	before  block   // the last one that starts before pos
	latest  block   // the last one added
	started bool    // whether there is one
	pos     int     // where the next chunk starts
	line    int     // the line at pos
	trail   *trail
	chunks  []Chunk
}

// lookahead is how far past a chunk's start the blocks must be known to choose
// its end: a fence that starts at the last byte may still fit in the next one.
const lookahead = 2 * MaxBytes

// add takes the next block. Their starts must ascend strictly.
func (c *cutter) add(b block) {
	leadsIn := !c.started || c.latest.front || c.latest.level > 0 && c.latest.level < b.level
	if b.level > 0 && !leadsIn {
		c.finishRun(b.start)
	}
	c.latest, c.started = b, true
	c.pending = append(c.pending, b)
	for b.start-c.pos > lookahead {
		c.emit(c.nextCut(b.start))
	}
}

func (c *cutter) finishRun(end int) {
	for c.pos < end {
		c.emit(c.nextCut(end))
	}
}

func (c *cutter) emit(end int) {
	inside := sort.Search(len(c.pending), func(i int) bool { return c.pending[i].start >= end })
	last := c.line + bytes.Count(c.doc[c.pos:end-1], []byte{'\n'})
	chunk := Chunk{Start: c.pos, End: end, FirstLine: c.line, LastLine: last, Heading: c.trail.across(c.pending[:inside])}
	if inside > 0 && c.pending[0].start == c.pos {
		c.before = c.pending[0]
	}
	if c.before.within || c.before.start < c.pos && c.doc[c.pos] != '\n' {
		chunk.Columns = c.before.columns
	}
	if inside > 0 {
		c.before = c.pending[inside-1]
	}
	c.chunks = append(c.chunks, chunk)
	c.pending = append(c.pending[:0], c.pending[inside:]...)
	c.pos, c.line = end, last
	if c.doc[end-1] == '\n' {
		c.line++
	}
}

// nextCut chooses where the chunk at c.pos ends, in a run that reaches end.
func (c *cutter) nextCut(end int) int {
	limit := c.pos + MaxBytes
	if end <= limit {
		return end
	}
	// A cut in [low, high] leaves neither side a scrap.
	low, high := c.pos+minBytes, min(limit, end-minBytes)
	if cut, ok := c.betweenBlocks(low, high); ok {
		return cut
	}
	if cut, ok := c.betweenBlocks(high, limit); ok {
		return cut
	}
	return c.aroundWhole(withinBlock(c.doc, low, high), end)
}

// betweenBlocks finds the last of the least nested blocks that start in
// [low, high]. It does not part a heading from what follows it.
func (c *cutter) betweenBlocks(low, high int) (cut int, ok bool) {
	var depth int
	for i, b := range c.pending {
		if b.start > high {
			break
		}
		if b.start < low || c.followsHeading(i) {
			continue
		}
		if !ok || b.depth <= depth {
			cut, depth, ok = b.start, b.depth, true
		}
	}
	return cut, ok
}

func (c *cutter) followsHeading(i int) bool {
	return i > 0 && c.pending[i-1].level > 0
}

// aroundWhole moves a cut out of a fence or table that fits in one chunk.
func (c *cutter) aroundWhole(cut, end int) int {
	i := sort.Search(len(c.pending), func(i int) bool { return c.pending[i].start >= cut }) - 1
	if i < 0 || !c.pending[i].whole {
		return cut
	}
	if i+1 < len(c.pending) {
		end = c.pending[i+1].start
	}
	start, stop := c.pending[i].start, trimBlankLines(c.doc, c.pending[i].start, end)
	switch {
	case cut >= stop || stop-start > MaxBytes:
		return cut
	case stop-c.pos <= MaxBytes:
		return stop
	}
	if c.followsHeading(i) {
		if heading := c.pending[i-1].start; stop-heading <= MaxBytes {
			return heading
		}
	}
	return start
}

// trimBlankLines returns the end of the last line in [start, end) that holds
// more than white space and quote marks.
func trimBlankLines(doc []byte, start, end int) int {
	stop := start + len(bytes.TrimRight(doc[start:end], " \t\n>"))
	if i := bytes.IndexByte(doc[stop:end], '\n'); i >= 0 {
		return stop + i + 1
	}
	return end
}

// withinBlock finds the last line end in (low, high], else the last space,
// else the last boundary between characters.
func withinBlock(doc []byte, low, high int) int {
	if i := bytes.LastIndexByte(doc[low:high], '\n'); i >= 0 {
		return low + i + 1
	}
	if i := bytes.LastIndexAny(doc[low:high], " \t"); i >= 0 {
		return low + i + 1
	}
	for high > low && !utf8.RuneStart(doc[high]) {
		high--
	}
	return high
}
