package pdflayout

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A composer turns the spans of a page into blocks.
type composer struct {
	vocabulary
	body Font
}

func (c composer) page(page sheet) []Block {
	spans, asides := c.takeAsides(page)
	ruled := map[int]*Block{}
	for _, g := range page.grids {
		if table, inside := c.ruledTable(g, spans); table != nil {
			ruled[spans[inside[0]].order] = table
			for _, i := range inside {
				spans[i].words = nil
			}
		}
	}
	spans = slices.DeleteFunc(spans, func(s span) bool { return len(s.words) == 0 && ruled[s.order] == nil })

	var blocks []Block
	var lines []span
	addTable := func(table *Block) {
		if table != nil {
			blocks, lines = append(append(blocks, c.paragraphs(lines)...), *table), nil
		}
	}
	for _, f := range findFlows(footnotesLast(spans, c.body), ruled) {
		addTable(f.table)
		aligned := c.alignedTables(f.spans)
		for _, s := range f.spans {
			addTable(aligned[s.order])
			switch n := len(lines) - 1; {
			case len(s.words) == 0:
			case n >= 0 && s.levelWith(lines[n].Box) && s.Height() < 2*lines[n].Height():
				lines[n].extend(s)
			default:
				lines = append(lines, span{})
				lines[n+1].extend(s)
			}
		}
	}
	return slices.Concat(blocks, c.paragraphs(lines), asides)
}

func (c composer) paragraphs(lines []span) []Block {
	leading := usualLeading(lines)
	var blocks []Block
	var indents []int // of the open list items
	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && c.continues(lines, start, end, leading) {
			end++
		}
		b := c.block(lines[start:end])
		if b.Kind == Item {
			left, em := lines[start].Left, b.font.Size
			for len(indents) > 0 && (indents[len(indents)-1] > left-em*3/4 || indents[len(indents)-1] < left-8*em) {
				indents = indents[:len(indents)-1]
			}
			indents = append(indents, left)
			b.Level = len(indents)
		} else {
			indents = nil
		}
		blocks, start = append(blocks, b), end
	}
	return blocks
}

// usualLeading returns the most frequent distance between two baselines of a
// sentence, in hundredths of the font's size.
func usualLeading(lines []span) int {
	var leadings tally[int]
	for i := 1; i < len(lines); i++ {
		leading := (lines[i].Bottom - lines[i-1].Bottom) * 100 / max(lines[i].Height(), 1)
		if leading > 80 && leading < 280 && len(lines[i-1].text()) > 30 && !endsSentence(lines[i-1].last().text) {
			leadings.add(leading/5*5, 1)
		}
	}
	return max(leadings.best, 120)
}

func (c composer) isCode(line span) bool {
	return !c.body.Mono && line.font().Mono && !isBullet(line.words[0].text)
}

// continues reports whether lines[i] belongs to the paragraph that starts at lines[start].
func (c composer) continues(lines []span, start, i, leading int) bool {
	above, line := lines[i-1], lines[i]
	aboveFont, font := above.font(), line.font()
	em, step := font.Size, line.Bottom-above.Bottom
	first, last := line.words[0].text, above.last().text
	_, broken := cutHyphen(last)
	inSentence := broken || startsLower(first) && !endsSentence(last) && !isItemNumber(first)
	switch {
	case c.isCode(lines[start]):
		return c.isCode(line) && step > 0 && step < 4*em
	case isBullet(first) || isBox(first) || !sameSize(above.last().font.Size, line.words[0].font.Size) && !sameSize(aboveFont.Size, em) && !broken:
		return false
	case step <= 0 || line.gapX(above.Box) > 0: // the next column
		return inSentence && len(above.words) > 2
	case step*100 > em*(leading+25):
		return inSentence && step < 3*em && isFull(lines, i-1) && !c.isCode(line)
	case c.isCode(line):
		return !endsSentence(last) && isFull(lines, i-1)
	case inSentence:
		return aboveFont.Bold == font.Bold || isFull(lines, i-1) || i-1 > start
	case aboveFont.Bold != font.Bold && (font.Bold || !isFull(lines, i-1)):
		return false
	case startsItem(line) && (endsSentence(last) || startsItem(lines[start]) && line.Left < lines[start].Left+em):
		return false
	case em*10 >= c.body.Size*12 && abs(line.centreX()-above.centreX()) < em && !sectionNumber.MatchString(first):
		return true // a centred title
	case strings.Contains(above.text(), ". . . .") || strings.Contains(above.text(), "....."):
		return false // an entry of a table of contents
	case endsSentence(last) && abs(line.Left-above.Left) > em*2/3 && !isRightToLeft(firstRune(first)) &&
		(i-1 > start || line.Left > above.Left && !startsItem(above)):
		return false
	}
	return isFull(lines, i-1)
}

// isFull reports whether lines[i] ended because the next word had no room.
func isFull(lines []span, i int) bool {
	const neighbours = 8
	line, next, em := lines[i], lines[i+1].words[0], lines[i].Height()
	column := line.Box
	for _, o := range lines[max(0, i-neighbours):min(len(lines), i+neighbours)] {
		if abs(o.Left-line.Left) < 3*em && o.Height() <= em*5/4 || abs(o.Right-line.Right) < em {
			column = column.Union(o.Box)
		}
	}
	room, needed := column.Right-line.Right, next.Width()
	if isRightToLeft(firstRune(next.text)) {
		room = line.Left - column.Left
	}
	if isUnspaced(firstRune(next.text)) {
		needed = 2 * em
	}
	return room < needed+em && line.Width() > 8*em
}

func startsItem(line span) bool {
	first := line.words[0].text
	return len(line.words) > 1 && (isBullet(first) || isDash(first) || isItemNumber(first))
}

func (c composer) block(lines []span) Block {
	b := Block{box: lines[0].Box, font: lines[0].font(), lines: len(lines)}
	for _, line := range lines {
		b.box, b.font.Bold = b.box.Union(line.Box), b.font.Bold && line.font().Bold
	}
	switch {
	case c.isCode(lines[0]):
		b.Kind, b.Text = Code, codeText(lines)
		return b
	case startsItem(lines[0]):
		b.Kind = Item
		if first := lines[0].words[0].text; isItemNumber(first) {
			b.Marker = first
		}
		lines[0].words = lines[0].words[1:]
	}
	b.Text = shortenLeaders(c.join(lines))
	return b
}

// codeText gives lines of a fixed-width font their indentation back.
func codeText(lines []span) string {
	const maxSpaces = 80
	left := math.MaxInt
	for _, line := range lines {
		left = min(left, line.Left)
	}
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteByte('\n')
			if line.gapY(lines[i-1].Box) > line.Height() {
				text.WriteByte('\n')
			}
		}
		x := left
		for k, w := range line.words {
			pitch := max(w.Width()/utf8.RuneCountInString(Plain(w.text)), 1)
			text.WriteString(strings.Repeat(" ", min(max((w.Left-x+pitch/2)/pitch, min(k, 1)), maxSpaces)))
			text.WriteString(w.text)
			x = w.Right
		}
	}
	return plainHyphens.Replace(text.String())
}

var leader = regexp.MustCompile(`( ?\.){5,}`)

// shortenLeaders cuts the rows of dots in a table of contents.
func shortenLeaders(text string) string {
	if !strings.Contains(text, "...") && !strings.Contains(text, ". . .") {
		return text
	}
	return leader.ReplaceAllString(text, " ...")
}
