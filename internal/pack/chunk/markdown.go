package chunk

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// windowBytes is how much Markdown is parsed at a time. A syntax tree can be
	// a hundred times the size of its text, so none is built for a whole file.
	windowBytes = 128 << 10

	// maxNesting bounds the open lists, items and quotes: goldmark's time on a
	// line grows with the square of their number.
	maxNesting = 24

	// maxOpenerBytes is enough of a block's first line to tell what it opens.
	maxOpenerBytes = 256
)

var (
	markdownParser = newBlockParser(util.Prioritized(parser.NewHTMLBlockParser(), 900))
	mdxParser      = newBlockParser()
)

// newBlockParser knows no inline syntax, which has no bearing on where blocks
// start and is where most of a Markdown parser's slow cases lie.
func newBlockParser(extra ...util.PrioritizedValue) parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(extra...), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(shallow{parser.NewListParser()}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
}

// shallow leaves a container past maxNesting to be read as a paragraph.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxNesting {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, r, pc)
}

// scanMarkdown reports the blocks of doc in order, parsing about window bytes
// at a time.
func scanMarkdown(blockParser parser.Parser, doc []byte, window int, add func(block)) {
	pos, title := frontMatter(doc)
	if title != "" {
		add(block{level: 1, text: title}) // site generators show it as the first heading
	}
	var opener []byte
	for pos < len(doc) {
		end := lineEnd(doc, min(pos+window, len(doc)))
		src := doc[pos:end]
		if end < len(doc) {
			src = slices.Concat(opener, src, []byte(probe))
		} else if opener != nil {
			src = slices.Concat(opener, src)
		}
		root := blockParser.Parse(text.NewReader(src))
		w := walker{src: src, next: len(opener), shift: pos - len(opener)}
		for n := root.FirstChild(); n != nil; n = n.NextSibling() {
			w.visit(n, 0)
		}
		if pos = end; end < len(doc) {
			pos, opener = resumeAt(root, src, len(opener))
			pos += w.shift
		}
		for _, b := range w.blocks {
			if b.start < pos {
				add(b)
			}
		}
	}
}

// probe is a line put after a window. It starts a block of its own only if the
// block before it has ended.
const probe = "probe\n"

// resumeAt returns where in src the next window starts. The last top-level
// block or list item may be unfinished, so that is at its start. If it fills the
// window, the next one goes on from the end, behind a copy of the block's first
// line (the opener), which puts the parser back inside it. Only what is nested
// in a block of that size can be misread.
func resumeAt(root ast.Node, src []byte, openerLen int) (pos int, opener []byte) {
	end := len(src) - len(probe)
	last := root.LastChild()
	if last.Pos() >= end {
		// A list outlives blank lines, which the probe does not show.
		if last = last.PreviousSibling(); last == nil || last.Kind() != ast.KindList {
			return end, nil
		}
	}
	if last.Kind() == ast.KindList && last.HasChildren() {
		last = last.LastChild()
	}
	start := lineStart(src, last.Pos())
	if start > 0 && start >= openerLen {
		return start, nil
	}
	return end, firstLine(src[start:])
}

// A walker collects the blocks of one window's syntax tree.
type walker struct {
	src    []byte
	next   int // no block may start before this offset in src
	shift  int // from an offset in src to one in the document
	blocks []block
}

func (w *walker) visit(n ast.Node, depth int) {
	b := block{depth: depth, whole: n.Kind() == ast.KindFencedCodeBlock}
	table := w.tableStart(n)
	// A heading in a list or a quote does not start a section of the document.
	// Nor does a table with a rule under it, which CommonMark takes for one.
	if h, ok := n.(*ast.Heading); ok && depth == 0 && table < 0 {
		b.level, b.text = h.Level, headingText(h.Lines(), w.src)
	}
	w.mark(n.Pos(), b)
	if table >= 0 {
		w.mark(table, block{depth: depth, whole: true})
	}
	for c := n.FirstChild(); c != nil && c.Type() == ast.TypeBlock; c = c.NextSibling() {
		w.visit(c, depth+1)
	}
}

// mark records b at the start of the line that holds pos. Of the blocks that
// start on one line the outermost stands for all.
func (w *walker) mark(pos int, b block) {
	if pos < 0 {
		return
	}
	start := lineStart(w.src, pos)
	b.start = start + w.shift
	if start >= w.next {
		w.blocks = append(w.blocks, b)
		w.next = start + 1
	} else if n := len(w.blocks); n > 0 && w.blocks[n-1].start == b.start && b.whole {
		w.blocks[n-1].whole = true
	}
}

// tableStart returns the offset of the header row of a table among n's lines,
// or -1. goldmark's table extension is not used because it builds every cell:
// a wide header over many short rows costs it their product.
func (w *walker) tableStart(n ast.Node) int {
	if k := n.Kind(); k != ast.KindParagraph && k != ast.KindTextBlock && k != ast.KindHeading {
		return -1
	}
	lines := n.Lines()
	for i := 1; i < lines.Len(); i++ {
		line := lines.At(i)
		if isDelimiterRow(w.src[line.Start:line.Stop]) {
			return lines.At(i - 1).Start
		}
	}
	return -1
}

func isDelimiterRow(line []byte) bool {
	return len(bytes.TrimLeft(line, "|-: \t\n")) == 0 &&
		bytes.IndexByte(line, '|') >= 0 && bytes.IndexByte(line, '-') >= 0
}

func lineStart(src []byte, pos int) int {
	return bytes.LastIndexByte(src[:min(max(pos, 0), len(src))], '\n') + 1
}

// lineEnd returns the offset just past the line that holds pos.
func lineEnd(src []byte, pos int) int {
	if i := bytes.IndexByte(src[pos:], '\n'); i >= 0 {
		return pos + i + 1
	}
	return len(src)
}

func firstLine(src []byte) []byte {
	line, _, _ := bytes.Cut(src[:min(len(src), maxOpenerBytes)], []byte{'\n'})
	return append(slices.Clone(line), '\n')
}
