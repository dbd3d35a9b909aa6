// Package chunk cuts a document into the pieces that an image stores.
//
// The pieces tile the document: joined in order they give back every byte. A
// cut falls at a heading if it can, then between blocks, then at the end of a
// line, after a space, and last between two characters. A fenced code block or
// a table that fits in one chunk is never cut.
package chunk

import (
	"bytes"
	"path"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	// MaxBytes is the size of the largest chunk. It equals the server's default
	// maxExcerptBytes, so that one read returns a whole chunk.
	MaxBytes = 1600

	// minBytes is the size under which a section joins the next one: a heading
	// and a sentence have too few words to be found alone.
	minBytes = 400
)

// A Format says how a document marks its structure.
type Format int

const (
	// Text has no headings, and blank lines between its blocks.
	Text Format = iota
	// Markdown is CommonMark with tables and front matter.
	Markdown
	// MDX is Markdown in which a tag does not hide the Markdown that follows it.
	MDX
)

// FormatOf returns the format that a file's name marks, and whether it marks a
// document at all. Any other file is [Text].
func FormatOf(name string) (format Format, isDocument bool) {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown":
		return Markdown, true
	case ".mdx":
		return MDX, true
	case ".txt", ".text", ".rst", ".adoc", ".asciidoc":
		return Text, true
	}
	return Text, false
}

// A Chunk is the bytes [Start, End) of a document.
type Chunk struct {
	Start, End int
	// FirstLine and LastLine count from 1 and are inclusive. A newline belongs
	// to the line that it ends.
	FirstLine, LastLine int
	// Heading is the trail, outermost first, of the section that holds most of
	// the chunk. It is empty before the first heading.
	Heading string
}

// Split cuts doc, which must be UTF-8 with LF line ends. The title is empty
// when the document does not state one.
func Split(doc []byte, format Format) (title string, chunks []Chunk) {
	c := cutter{doc: doc, line: 1}
	switch format {
	case Markdown:
		scanMarkdown(markdownParser, doc, windowBytes, c.add)
	case MDX:
		scanMarkdown(mdxParser, doc, windowBytes, c.add)
	default:
		scanText(doc, c.add)
	}
	c.finishRun(len(doc))
	return c.trail.title, c.chunks
}

// A block is the place where a structural element starts: always the start of
// a line. It runs to the next block.
type block struct {
	start int
	depth int    // how many lists, items and quotes enclose it
	whole bool   // a fence or table, not to be cut if it fits in a chunk
	level int    // 1 to 6 for a heading of the document, else 0
	text  string // the heading's words
}

// A cutter turns blocks into chunks as they arrive, and so holds only the few
// blocks that are not yet in a chunk. It works on runs: a section, together
// with the short sections just before it.
type cutter struct {
	doc      []byte
	pending  []block // those at or after pos, in order
	pos      int     // where the next chunk starts
	line     int     // the line at pos
	runStart int
	trail    trail
	chunks   []Chunk
}

// lookahead is how far past a chunk's start the blocks must be known to choose
// its end: a fence that starts at the last byte may still fit in the next one.
const lookahead = 2 * MaxBytes

// add takes the next block. Their starts must ascend strictly.
func (c *cutter) add(b block) {
	if b.level > 0 && b.start-c.runStart >= minBytes {
		c.finishRun(b.start)
	}
	c.pending = append(c.pending, b)
	for b.start-c.pos > lookahead {
		c.emit(c.nextCut(b.start))
	}
}

func (c *cutter) finishRun(end int) {
	for c.pos < end {
		c.emit(c.nextCut(end))
	}
	c.runStart = end
}

func (c *cutter) emit(end int) {
	inside := sort.Search(len(c.pending), func(i int) bool { return c.pending[i].start >= end })
	last := c.line + bytes.Count(c.doc[c.pos:end-1], []byte{'\n'})
	c.chunks = append(c.chunks, Chunk{
		Start: c.pos, End: end,
		FirstLine: c.line, LastLine: last,
		Heading: c.trail.across(c.pos, end, c.pending[:inside]),
	})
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

// scanText reports each line that follows a blank one.
func scanText(doc []byte, add func(block)) {
	pos, afterBlank := 0, true
	for line := range bytes.Lines(doc) {
		blank := len(bytes.TrimLeft(line, " \t\n")) == 0
		if afterBlank && !blank {
			add(block{start: pos})
		}
		pos, afterBlank = pos+len(line), blank
	}
}
