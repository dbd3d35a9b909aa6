package chunk

import "bytes"

// A Mark is where the writer of a text put a block, which runs to the next mark.
type Mark struct {
	Start int32 // the start of a line
	Kind  MarkKind
	Depth uint8 // how many lists and items enclose it
}

// A MarkKind tells what a marked block is.
type MarkKind uint8

// The kinds of Mark.
const (
	TextMark MarkKind = iota
	HeadingMark
	CodeMark
	TableMark
	MarkdownMark // Markdown that a person wrote, whose blocks the writer does not know
)

// SplitMarked is [Splitter.Split] for converted text, whose blocks are known.
func (s *Splitter) SplitMarked(part []byte, marks []Mark) []Chunk {
	c := cutter{doc: part, line: 1, trail: &s.trail}
	for i, mark := range marks {
		b := block{start: int(mark.Start), depth: int(mark.Depth)}
		switch mark.Kind {
		case HeadingMark:
			line, _ := lineAt(part, b.start)
			words := bytes.TrimLeft(line, "#")
			b.level, b.text = len(line)-len(words), headingWords(clip(words, maxMarkupBytes))
		case TableMark:
			b.whole, b.columns = true, columnsOf(part[b.start:lineEnd(part, b.start)])
		case CodeMark:
			b.whole = true
		case MarkdownMark:
			end := len(part)
			if i+1 < len(marks) {
				end = int(marks[i+1].Start)
			}
			scanMarkdown(convertedParser, part[:end], b.start, windowBytes, c.add)
			continue
		case TextMark:
		}
		c.add(b)
	}
	c.finishRun(len(part))
	return c.chunks
}
