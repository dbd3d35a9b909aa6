package prose

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/markup"
)

// A Kind says what a block is.
type Kind uint8

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	Item // of a list with bullets
	Step // of a list with numbers
	Header
	Row
	Line // of code or front matter, whose wrapping counts
)

// A Block is some whole lines with their marks, less the white space at its ends.
type Block struct {
	Span
	Kind Kind
	// Level is a heading's, and for any other block its indent.
	Level int
	// Apart says that a blank line or a rule comes before it.
	Apart bool
}

// IsRow is true of a table's header too.
func (b Block) IsRow() bool { return b.Kind == Row || b.Kind == Header }

var (
	linePrefix = regexp.MustCompile(`\A[ \t]*(?:(>)|(#{1,6})[ \t]|([-*+•])[ \t]|(\d{1,3})[.)][ \t])`)
	// ruleLine matches a table's rule, a heading's underline and a break.
	ruleLine     = regexp.MustCompile(`\A(?:[-:| \t]*(?:-[ \t:]*\||\|[ \t:]*-)[-:| \t]*|[ \t]*(?:[-=*_][ \t]*){3,})\r?\z`)
	closingMarks = regexp.MustCompile(`[ \t]#+[ \t\r]*\z`)
	figure       = regexp.MustCompile(`\A[ \t*_]*=?[ \t]*\p{Sc}?\.?\pN`)
	frontMatter  = regexp.MustCompile(`\A---[ \t]*\r?\n((?:[\w-]+:.*\n)(?:.+\n)*?)---[ \t\r]*(?:\n|\z)`)
)

// A layout is what the lines so far say of the next one.
type layout struct {
	apart   bool // no line can go on with the last block
	inTable bool
	quoted  bool
	// numbers are the columns at which the open list's numbers start and end.
	numbers []Span
}

// read finds the marks of Markdown, and in a text with tags also what package markup does.
func (s *scanner) read() {
	if s.tags {
		s.ranges = markup.Append(nil, s.Bytes, s.Within)
	}
	s.apart = true
	at := s.fence(0, markup.OpenFence(s.Bytes, s.Within))
	if m := frontMatter.FindSubmatchIndex(s.Bytes); m != nil && s.tags && s.Within == "" {
		at = s.fence(0, markup.Fence{Code: m[2], CodeEnd: m[3], End: m[1]})
	}
	for at < len(s.Bytes) {
		at = s.line(at)
	}
	if s.struck.name != "" {
		s.retracted = append(s.retracted, Span{s.struck.from, len(s.Bytes)})
	}
	slices.SortFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.Start, b.Start) })
}

// line reads the line at an offset, and returns the start of the next one that is unread.
func (s *scanner) line(at int) (next int) {
	line, _, _ := bytes.Cut(s.Bytes[at:], []byte("\n"))
	next = at + len(line) + 1
	switch fence := markup.FenceAt(s.Bytes, at); {
	case s.hiddenAt(at) && s.ranges[0].Kind == markup.Comment:
		commentEnd := s.ranges[0].End
		end := s.inline(at, len(s.Bytes), false)
		s.addBlock(Block{Span: Span{commentEnd, end}})
		return end + 1
	case fence.End > 0:
		return s.fence(at, fence)
	case len(bytes.TrimSpace(line)) == 0:
		s.open = nil // no emphasis outlasts its paragraph
		s.layout = layout{apart: true, numbers: s.numbers}
	case s.isRule(line):
		s.put(at, at+len(line), " ")
		s.rule(bytes.TrimSpace(line))
	default:
		block, inner := s.prefixes(at, line)
		if block.Kind == Paragraph && s.isRow(inner.Start, next) {
			block.Kind = Row
		}
		block.End = max(next-1, s.inline(inner.Start, inner.End, block.Kind == Row))
		s.addBlock(block)
		return block.End + 1
	}
	return next
}

// isRule is false of a row whose cells hold only dashes.
func (s *scanner) isRule(line []byte) bool {
	last := len(s.Blocks) - 1
	isBelowSecondRow := s.inTable && !s.Blocks[last].Apart && last > 0 && s.Blocks[last-1].IsRow()
	if s.inTable && (isBelowSecondRow || s.Blocks[last].Kind == Header) && bytes.Contains(line, []byte("|")) {
		return false
	}
	return ruleLine.Match(line)
}

// rule lets a rule say what the block above it is.
func (s *scanner) rule(line []byte) {
	last := len(s.Blocks) - 1
	isUnderline := len(bytes.Trim(line, "=")) == 0 || len(bytes.Trim(line, "-")) == 0
	switch {
	case s.inTable && bytes.Contains(line, []byte("|")):
		s.Blocks[last].Kind = Header
		return
	case !s.apart && isUnderline && s.Blocks[last].Kind == Paragraph:
		s.Blocks[last].Kind, s.Blocks[last].Level = Heading, 1+bytes.IndexByte([]byte("=-"), line[0])
	}
	s.layout = layout{apart: true}
}

// isRow reports whether the text from start to the next line is a table's row.
func (s *scanner) isRow(start, next int) bool {
	line := bytes.TrimSpace(s.Bytes[start : next-1])
	isCut := s.Partial && start == 0 && bytes.HasSuffix(line, []byte(" |"))
	switch {
	case !bytes.Contains(line, []byte("|")):
		return false
	case line[0] == '|' || s.inTable || isCut:
		return true
	}
	below, _, _ := bytes.Cut(s.Bytes[min(next, len(s.Bytes)):], []byte("\n"))
	return bytes.Contains(below, []byte("|")) && ruleLine.Match(below)
}

// addBlock adds a line, which goes on with the last block if it was only wrapped.
func (s *scanner) addBlock(b Block) {
	if b.Span = s.trimmed(b.Span); b.Start >= b.End {
		return
	}
	last := len(s.Blocks) - 1
	if b.Kind == Paragraph && !s.apart && s.Blocks[last].wraps() {
		s.Blocks[last].End = b.End
		return
	}
	if b.Kind == Row {
		s.rows = append(s.rows, b.Span)
	}
	if b.Kind == Heading || b.Kind == Paragraph && b.Level == 0 {
		s.numbers = nil
	}
	b.Apart, s.apart, s.inTable = s.apart, false, b.Kind == Row
	s.Blocks = append(s.Blocks, b)
}

func (b Block) wraps() bool { return b.Kind == Paragraph || b.Kind == Item || b.Kind == Step }

func (t *Text) trimmed(s Span) Span {
	s.Start = s.End - len(bytes.TrimLeftFunc(t.Bytes[min(s.Start, s.End):s.End], text.IsSpace))
	s.End = s.Start + len(bytes.TrimRightFunc(t.Bytes[s.Start:s.End], text.IsSpace))
	return s
}

func (s *scanner) addLines(start, end int) {
	s.layout = layout{apart: true}
	for line := range bytes.Lines(s.Bytes[start:end]) {
		s.apart = s.apart || len(bytes.TrimSpace(line)) == 0
		s.addBlock(Block{Span: Span{start, start + len(line)}, Kind: Line})
		start += len(line)
	}
	s.apart = true
}

// fence drops the lines that open and close a block of code at start, and returns its end.
func (s *scanner) fence(start int, f markup.Fence) int {
	s.put(start, f.Code, " ")
	s.put(f.CodeEnd, f.End, " ")
	s.addLines(f.Code, f.CodeEnd)
	return f.End
}

// prefixes notes the marks that start the line at lineStart, and those that end a
// heading. It returns what they make of the line, and where its text is. That has
// no end of its own unless marks follow.
func (s *scanner) prefixes(lineStart int, line []byte) (b Block, inner Span) {
	b = Block{Span: Span{Start: lineStart}, Level: len(line) - len(bytes.TrimLeft(line, " \t"))}
	inner = Span{lineStart, len(s.Bytes)}
	wasQuoted := s.quoted
	s.quoted = false
	for m := linePrefix.FindSubmatchIndex(line); m != nil; m = linePrefix.FindSubmatchIndex(line) {
		e, rest := edit{Span{inner.Start, inner.Start + m[1]}, " ", LineMarks}, line[m[1]:]
		column := inner.Start - lineStart
		switch quotation, heading, bullet := m[2] >= 0, m[4] >= 0, m[6] >= 0; {
		case heading:
			b.Kind, b.Level, inner.Start = Heading, m[5]-m[4], e.End
			if closing := closingMarks.FindIndex(rest); closing != nil {
				inner.End = e.End + closing[0]
				s.edits = append(s.edits, edit{Span{inner.End, e.End + len(rest)}, " ", LineMarks})
			}
			s.edits = append(s.edits, e)
			return b, inner
		case quotation:
			// Before a figure it may be a sign, as in > 500 EUR, unless a quotation was only wrapped there.
			if isWrapped := wasQuoted && s.tags; !isWrapped && figure.Match(rest) && !linePrefix.Match(rest) {
				e.kind = Signs
			}
			s.quoted = e.kind != Signs
			s.apart = s.apart || len(bytes.Trim(rest, " \t\r>")) == 0
		case bullet:
			if s.typed && line[m[6]] != '*' && line[m[6]] < 0x80 && figure.Match(rest) {
				e.kind = Signs // - 5 points
			}
			b.Kind, b.Level = Item, column+m[6]
		case s.numbersAnItem(Span{column + m[8], column + m[9]}, line[m[8]:m[9]], b.Kind):
			e.kind, b.Kind, b.Level = ListNumbers, Step, column+m[8]
		default:
			return b, inner
		}
		s.edits = append(s.edits, e)
		line, inner.Start = rest, e.End
	}
	if len(bytes.TrimSpace(line)) == 0 {
		b.Start = len(s.Bytes) // marks alone are no block
	}
	return b, inner
}

// numbersAnItem tells an item's number from the end of a sentence that was wrapped before
// its last figure. An item starts a block or a list, or lines up with an earlier one.
func (s *scanner) numbersAnItem(columns Span, digits []byte, soFar Kind) bool {
	linesUp := slices.ContainsFunc(s.numbers, func(n Span) bool { return n.Start == columns.Start || n.End == columns.End })
	if linesUp {
		return true
	}
	if last := len(s.Blocks) - 1; !s.apart && soFar == Paragraph && s.Blocks[last].wraps() {
		if above := s.Blocks[last]; string(digits) != "1" && s.Bytes[above.End-1] != ':' {
			return false
		}
	}
	const deepestList = 16
	s.numbers = append(s.numbers[:min(len(s.numbers), deepestList)], columns)
	return true
}

// Cells returns the spans of a row's cells, without their bars and padding.
func (t *Text) Cells(row Block) (cells []Span) {
	start := row.Start
	for _, e := range t.editsIn(row.Span) {
		if e.kind != Bars {
			continue
		}
		if e.Start > row.Start {
			cells = append(cells, t.trimmed(Span{start, e.Start}))
		}
		start = e.End
	}
	if start < row.End {
		cells = append(cells, t.trimmed(Span{start, row.End}))
	}
	return cells
}
