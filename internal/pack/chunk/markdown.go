package chunk

import (
	"bytes"
	"cmp"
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

// A dialect is a kind of Markdown.
type dialect struct {
	parser.Parser
	// tagsIn is the kind of block in which headings and tables may be written in HTML.
	tagsIn ast.NodeKind
}

var (
	markdownParser = dialect{newBlockParser(parser.NewATXHeadingParser(), parser.NewParagraphParser(),
		parser.NewCodeBlockParser(), parser.NewFencedCodeBlockParser(), verbatim(templateCode), commentBlock{}, parser.NewHTMLBlockParser()), ast.KindHTMLBlock}
	mdxParser = dialect{newBlockParser(indented{parser.NewATXHeadingParser()}, indented{parser.NewParagraphParser()},
		indented{verbatim(indentedFence)}), ast.KindParagraph}
	convertedParser = dialect{Parser: newBlockParser(parser.NewATXHeadingParser(), parser.NewParagraphParser(), parser.NewFencedCodeBlockParser())}
)

// newBlockParser knows no inline syntax, which has no bearing on where blocks
// start and is where most of a Markdown parser's slow cases lie.
func newBlockParser(heading, paragraph parser.BlockParser, others ...parser.BlockParser) parser.Parser {
	inOrder := slices.Concat([]parser.BlockParser{
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), shallow{parser.NewListParser()}, parser.NewListItemParser(),
		heading, shallow{parser.NewBlockquoteParser()},
	}, others, []parser.BlockParser{paragraph})
	var prioritized []util.PrioritizedValue
	for priority, p := range inOrder {
		prioritized = append(prioritized, util.Prioritized(p, priority))
	}
	return parser.NewParser(parser.WithBlockParsers(prioritized...), parser.WithInlineParsers(util.Prioritized(skipInlines{}, 0)))
}

// skipInlines takes all of a block's text as one node. Even with no inline
// syntax, goldmark would look at each character.
type skipInlines struct{}

func (skipInlines) Trigger() []byte { return []byte{' '} } // which stands for the start of a line too

func (skipInlines) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	for line, _ := block.PeekLine(); line != nil; line, _ = block.PeekLine() {
		block.AdvanceLine()
	}
	return ast.NewText()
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

// scanSource reports the blocks of a file that a person wrote.
func scanSource(d dialect, doc []byte, add func(block)) {
	pos, title := frontMatter(doc)
	if pos > 0 {
		// Site generators show the title as the first heading.
		add(block{front: true, level: min(1, len(title)), text: title})
	}
	scanMarkdown(d, doc, pos, windowBytes, add)
}

// scanMarkdown reports the blocks of doc from pos on, parsing about window bytes
// at a time.
func scanMarkdown(d dialect, doc []byte, pos, window int, add func(block)) {
	var opener []byte
	for pos < len(doc) {
		end := lineEnd(doc, min(pos+window, len(doc)))
		src := doc[pos:end]
		if end < len(doc) {
			src = slices.Concat(opener, src, []byte(probe))
		} else if opener != nil {
			src = slices.Concat(opener, src)
		}
		root := d.Parse(text.NewReader(src))
		w := walker{src: src, tagsIn: d.tagsIn, next: len(opener), shift: pos - len(opener)}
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
	tagsIn ast.NodeKind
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
		w.mark(table, block{depth: depth, whole: true, columns: columnsOf(w.src[table:lineEnd(w.src, table)])})
	}
	if lines := n.Lines(); n.Kind() == w.tagsIn && depth == 0 && lines.Len() > 0 && !isScript(n) {
		w.markTags(lineStart(w.src, lines.At(0).Start), lines.At(lines.Len()-1).Stop)
	}
	for c := n.FirstChild(); c != nil && c.Type() == ast.TypeBlock; c = c.NextSibling() {
		w.visit(c, depth+1)
	}
}

// isScript reports whether n is a script, a style or the like, whose content is no markup.
func isScript(n ast.Node) bool {
	html, ok := n.(*ast.HTMLBlock)
	return ok && html.HTMLBlockType == ast.HTMLBlockType1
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
	} else if n := len(w.blocks); n > 0 && w.blocks[n-1].start == b.start {
		outer := &w.blocks[n-1]
		outer.whole, outer.columns = outer.whole || b.whole, cmp.Or(outer.columns, b.columns)
		outer.level, outer.text = cmp.Or(outer.level, b.level), cmp.Or(outer.text, b.text)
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
