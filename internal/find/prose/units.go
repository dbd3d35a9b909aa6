package prose

import (
	"bytes"
	"regexp"
	"strings"
)

// A Unit is the least that keeps its meaning when it is read alone under its
// heading: a sentence, a heading, a table's row or a line of code.
type Unit struct {
	Span
	text    *Text
	kind    Kind
	context *context
	// words is the same for units that differ only in wrapping, markup, typography or numbering.
	words string
	// sequence is shared by the units whose order is part of their meaning.
	sequence int
	// mayBeStep says that its order among its neighbours may be part of its meaning too.
	mayBeStep bool
}

// A context is what a unit stands under: headings, the words that lead into its
// list, the items that it is nested in, and its table's header.
type context struct {
	parent *context
	unit   *Unit
	level  int
	key    uint64
}

var (
	// sentenceEnd matches the end of a sentence, and as its group the space after it.
	sentenceEnd = regexp.MustCompile(`[.!?]["'”’)\]~]*(\s+)[^\s\p{Ll}]|[。！？][”’」』）~]*(\s*)`)
	fullStop    = regexp.MustCompile(`[.!?。！？]["'”’)\]~」』）]*\z`)
)

const (
	// minSentenceBytes keeps a sentence such as "No." with its neighbour.
	minSentenceBytes = 12
	// boldLevel is that of a bold line which serves as a heading.
	boldLevel = 7
	// deepestContext bounds the nesting that a unit's context follows.
	deepestContext = 200
)

// A cutter cuts one text into units.
type cutter struct {
	*Text
	units []*Unit
	// section is the last heading's context. list adds to it what the open list or table stands under.
	section, list *context
	previous      Block
	sequences     int
	steps         map[*context]int // the sequence of each numbered list
	numbers       numbering
}

func (t *Text) units() []*Unit {
	c := &cutter{Text: t, steps: map[*context]int{}, numbers: t.numbering(), previous: Block{Kind: Heading}}
	for _, b := range t.Blocks {
		c.block(b)
	}
	return c.units
}

func (c *cutter) block(b Block) {
	first := len(c.units)
	if c.isBoldLine(b) {
		b.Kind, b.Level = Heading, boldLevel
	}
	switch {
	case b.Kind == Heading:
		c.section = c.section.above(b.Level)
		c.add(b.Span, b.Kind, c.View(b.Span, Markup), c.section, 0)
		c.section = c.under(c.section, first, b.Level)
	case b.IsRow():
		if !c.previous.IsRow() || b.Kind == Header || b.Apart {
			c.list = c.leadIn(true)
		}
		c.add(b.Span, b.Kind, c.View(b.Span, Markup&^Bars), c.list, 0)
		if b.Kind == Header {
			c.list = c.under(c.list, first, 0)
		}
	case b.Kind == Line:
		if b.Apart {
			c.list, c.sequences = c.leadIn(false), c.sequences+1
		}
		c.add(b.Span, b.Kind, c.View(b.Span, 0), c.list, c.sequences)
	case b.Kind == Paragraph:
		c.paragraph(b)
		if b.Level > 0 && c.inList() {
			return
		}
	default:
		c.item(b)
	}
	if len(c.units) > first {
		c.previous = b
	}
}

func (c *cutter) inList() bool { return c.previous.Kind == Item || c.previous.Kind == Step }

func (c *cutter) isBoldLine(b Block) bool {
	written := bytes.TrimSuffix(c.Bytes[b.Start:b.End], []byte(":"))
	inner, opens := bytes.CutPrefix(written, []byte("**"))
	inner, closes := bytes.CutSuffix(inner, []byte("**"))
	return b.Kind == Paragraph && opens && closes && !bytes.ContainsAny(inner, "*\n") && !fullStop.Match(inner)
}

func (c *cutter) paragraph(b Block) {
	within := c.list
	if b.Level == 0 || !c.inList() {
		within = c.leadIn(false)
	}
	c.sequences++
	c.sentences(b, within, c.sequences)
}

// itemLevel puts the indents of items below the levels of all headings.
const itemLevel = boldLevel + 1

func (c *cutter) item(b Block) {
	if !c.inList() {
		c.list = c.leadIn(true)
		clear(c.steps)
	}
	// Numbers that are aligned at their right end start a column apart, and are not nested.
	c.list = c.list.above(itemLevel + max(b.Level-1, 0))
	c.sequences++
	sequence, first := c.sequences, len(c.units)
	if b.Kind == Step {
		if c.steps[c.list] == 0 {
			c.steps[c.list] = sequence
		}
		sequence = c.steps[c.list]
	}
	c.sentences(b, c.list, sequence)
	c.list = c.under(c.list, first, itemLevel+min(b.Level, deepestContext))
}

// leadIn returns the context of a block that follows the last one. Words that end in a
// colon belong to it, and for a list or a table so do any that are no whole sentence.
func (c *cutter) leadIn(isList bool) *context {
	if c.previous.Kind != Paragraph {
		return c.section
	}
	last := len(c.units) - 1
	words := c.units[last].words
	if strings.HasSuffix(words, ":") || strings.HasSuffix(words, "：") || isList && !fullStop.MatchString(words) {
		return c.under(c.section, last, 0)
	}
	return c.section
}

// under returns the context of what stands under a unit, if there is that unit.
func (c *cutter) under(parent *context, unit, level int) *context {
	if unit >= len(c.units) {
		return parent
	}
	u := c.units[unit]
	return &context{parent, u, level, u.keyOf(strings.ToLower(strings.ToValidUTF8(u.words, " ")))}
}

// above leaves the headings or items of a level, and those below them.
func (c *context) above(level int) *context {
	for c != nil && c.level >= level {
		c = c.parent
	}
	return c
}

func (c *cutter) sentences(b Block, within *context, sequence int) {
	v := c.View(b.Span, Markup)
	ends := sentenceEnd.FindAllSubmatchIndex(v.Text, -1)
	isLong := func(start, end int) bool {
		size := 0
		for word := range bytes.FieldsSeq(v.Text[start:end]) {
			if size += len(word); size >= minSentenceBytes-2 {
				return true
			}
		}
		return false
	}
	from, start := 0, b.Start
	for i, m := range ends {
		end, next, nextEnd := max(m[2], m[4]), max(m[3], m[5]), len(v.Text)
		if i+1 < len(ends) {
			nextEnd = max(ends[i+1][2], ends[i+1][4])
		}
		if isLong(from, end) && isLong(next, nextEnd) {
			cut := v.Source(end, end+1).Start
			c.add(Span{start, cut}, b.Kind, v.slice(from, end), within, sequence)
			from, start = next, c.trimmed(Span{cut, b.End}).Start
		}
	}
	c.add(Span{start, b.End}, b.Kind, v.slice(from, len(v.Text)), within, sequence)
}

func (c *cutter) add(s Span, kind Kind, seen View, within *context, sequence int) {
	number := 0
	switch kind {
	case Heading:
		number = c.numbers.length(sectionNumber, seen.Text)
	case Paragraph, Item:
		number = c.numbers.length(clauseNumber, seen.Text)
	}
	words := string(seen.slice(number, len(seen.Text)).Compared(kind != Line).Text)
	if kind == Row || kind == Header {
		words = strings.TrimSuffix(strings.TrimPrefix(words, "|"), "|")
	}
	if kind == Paragraph && len(overlapping(c.rows, s)) > 0 {
		words += c.filledCells(s)
	}
	if words == "" && len(overlapping(c.targets, s)) == 0 {
		return
	}
	// The middle of a long stretch that is struck out has no mark of its own.
	if len(seen.Text) > 0 && c.IsRetracted(seen.Source(len(seen.Text)/2, len(seen.Text)).Start) {
		words = struckMark + words
	}
	mayBeStep := Block{Kind: kind}.wraps() || number > 0
	c.units = append(c.units, &Unit{s, c.Text, kind, within, words, sequence, mayBeStep})
}

var cellTag = regexp.MustCompile(`(?i)<t[dhr][\s>]`)

// filledCells says which rows and cells of a table in HTML start with text, since its words alone do not show their columns.
func (c *cutter) filledCells(s Span) string {
	var filled []byte
	tags := cellTag.FindAllIndex(c.Bytes[s.Start:s.End], -1)
	for i, tag := range tags {
		cell := Span{s.Start + tag[0], s.End}
		if i+1 < len(tags) {
			cell.End = s.Start + tags[i+1][0]
		}
		filled = append(filled, byte(min(len(c.Seen(cell)), 1)))
	}
	return string(filled)
}
