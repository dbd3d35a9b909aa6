package convert

import (
	"slices"
	"strings"
)

type blockKind int

const (
	paragraphBlock blockKind = iota
	headingBlock
	itemBlock
	quoteBlock
	codeBlock
	noteBlock
	tableBlock
)

// A block is a piece of an office document that is not yet written, because it
// may turn out to be part of a table's cell or of a note.
type block struct {
	kind  blockKind
	level int    // of a heading, from 1, or of an item, from 0
	label string // the number of a heading, an item or a note
	text  string
	table grid
}

// styleKind tells quotes and code by the names that Word, LibreOffice and
// pandoc give their styles. Files hold these names in English in every locale.
func styleKind(name string) blockKind {
	switch strings.ToLower(name) {
	case "quote", "intense quote", "block text", "quotations":
		return quoteBlock
	case "source code", "html preformatted", "preformatted text", "code":
		return codeBlock
	}
	return paragraphBlock
}

// A blockWriter joins the paragraphs of a run of code, which come one a line.
type blockWriter struct {
	*writer
	lines []string
	bytes int
}

func (w *blockWriter) blocks(blocks []block) {
	for _, b := range blocks {
		if b.kind == codeBlock {
			w.lines, w.bytes = append(w.lines, b.text), w.bytes+len(b.text)+1
			enforceOutput(w.bytes)
			enforce(len(w.lines), maxNodes, "lines in one block of code")
			continue
		}
		w.flush()
		switch b.kind {
		case headingBlock:
			if !isBlank(b.text) {
				w.heading(b.level, b.label+" "+b.text)
			}
		case itemBlock:
			w.item(b.level, b.label, b.text)
		case quoteBlock:
			w.quote(b.text)
		case noteBlock:
			w.footnote(b.label, b.text)
		case tableBlock:
			w.mergedTable(b.table)
		default:
			w.paragraph(b.text)
		}
	}
}

// flush must follow the last call of blocks.
func (w *blockWriter) flush() {
	w.code("", strings.Join(w.lines, "\n"))
	w.lines, w.bytes = nil, 0
}

// boxed makes paragraphs of the headings of a text box. The body goes on after a
// box, and would otherwise be served under its heading.
func boxed(blocks []block) []block {
	for i, b := range blocks {
		if b.kind == headingBlock {
			blocks[i] = block{text: strings.TrimSpace(b.label + " " + b.text)}
		}
	}
	return blocks
}

// flatten returns blocks as one line, for a cell or a note.
func flatten(blocks []block) string {
	var texts []string
	for _, b := range blocks {
		switch {
		case b.kind == tableBlock:
			for _, r := range b.table {
				texts = append(texts, r.line())
			}
		case isBlank(b.text):
		case b.kind == noteBlock:
			texts = append(texts, "[^"+b.label+"]:", b.text)
		case b.kind == itemBlock && b.label == "" && len(blocks) > 1:
			texts = append(texts, "•", b.text)
		default:
			texts = append(texts, b.label, b.text)
		}
	}
	return oneLine(joinWithin(texts, " "))
}

// A tableBuilder collects a table whose cells hold blocks.
type tableBuilder struct {
	grid     grid
	content  []block // of all the cells, in order
	notes    []block
	bytes    int
	sections bool // whether a cell has a heading with text under it
}

// add takes cells in the order of their rows and columns.
func (t *tableBuilder) add(index int, c cell, content []block) {
	t.content = append(t.content, content...)
	enforce(len(t.content), maxNodes, "paragraphs in one table")
	var own []block
	for _, b := range content {
		if b.kind == noteBlock {
			t.notes = append(t.notes, b)
		} else if b.kind == tableBlock || !isBlank(b.text) {
			own = append(own, b)
		}
	}
	heading := slices.IndexFunc(own, func(b block) bool { return b.kind == headingBlock })
	t.sections = t.sections || heading >= 0 && own[len(own)-1].kind != headingBlock
	c.text = flatten(own)
	t.bytes += len(c.text) // OpenDocument can repeat one long cell many times
	enforceOutput(t.bytes)
	if c.text == "" {
		return
	}
	if len(t.grid) == 0 || t.grid[len(t.grid)-1].index != index {
		t.grid = append(t.grid, row{index: index})
	}
	t.grid[len(t.grid)-1].add(c)
}

// blocks returns the table and then its notes. A table that only lays out the
// page, having one column or whole sections in its cells, gives its content.
func (t *tableBuilder) blocks() []block {
	if t.sections || len(t.grid.columns()) < 2 {
		return t.content
	}
	return append([]block{{kind: tableBlock, table: t.grid}}, t.notes...)
}
