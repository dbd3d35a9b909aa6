package typeset

import (
	"cmp"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
)

// A Setting is how a paragraph lies in its column. Lengths are in the unit of drawings.
type Setting struct {
	Left, Right, First int64 // its indents
	Before, After      int64
	Align              Align
	// Leading is the height of its lines in thousandths of the usual, or 0.
	Leading int64
	// LineHeight is the least height of its lines or, if IsExact, that of all.
	LineHeight int64
	IsExact    bool
	// Mark is the font of a paragraph that has no text.
	Mark Face
}

// An Align tells where the spare room of a line goes.
type Align uint8

// The alignments.
const (
	Left Align = iota
	Centre
	Right
	Justified
)

// Aligns gives the alignments by the names that the formats have for them.
var Aligns = map[string]Align{
	"center": Centre, "ctr": Centre, "right": Right, "end": Right, "r": Right, "both": Justified, "justify": Justified, "just": Justified,
}

// A word is what a line cannot break, with the white space after it.
type word struct {
	end                int // in the bytes of all the runs
	width, gap, height int64
	tabs               int64
	endsLine           bool
}

func wordsOf(text doc.Text, faces []Face) []word {
	words, offset, isOver := []word{{}}, 0, false
	for i, run := range text {
		size, font := faces[i].size(), faces[i].proportions()
		height := size * font.line / whole
		switch {
		case run.Hidden != nil && !run.Hidden.TakesRoom:
			size, height = 0, 0
		case run.Raised, run.Lowered, run.Role == doc.NoteMark:
			size = size * 2 / 3
		case run.Bold && !font.isFixed:
			size = size * 106 / 100
		}
		for at, r := range run.Text {
			isSpace := r == ' ' || r == '\t' || r == '\n'
			if isOver && !isSpace || words[len(words)-1].endsLine {
				words = append(words, word{})
			}
			w := &words[len(words)-1]
			switch r {
			case '\n':
				w.endsLine = true
			case '\t':
				w.tabs++
			case ' ':
				w.gap += size * font.advance(r) / whole
			default:
				w.width += size * font.advance(r) / whole
			}
			_, length := utf8.DecodeRuneInString(run.Text[at:])
			w.end, w.height, isOver = offset+at+length, max(w.height, height), isSpace || isWide(r)
		}
		offset += len(run.Text)
	}
	return words
}

// place returns the box of each word's line at its place, and the height of them all.
func (s Setting) place(words []word, width, scale int64) (boxes []paint.Box, height int64) {
	const tabStop = 36 * paint.PointEMU
	boxes = make([]paint.Box, len(words))
	for first, x := 0, s.Left+s.First; first < len(words); x = s.Left {
		end, letters := first, int64(0)
		for ; end < len(words) && (end == first || !words[end-1].endsLine); end++ {
			w := words[end]
			right := x + w.width*scale/whole
			if right > width-s.Right && end > first {
				break
			}
			boxes[end], letters = paint.Box{Left: x, Right: right}, max(letters, w.height)
			if x = right + w.gap*scale/whole; w.tabs > 0 {
				x = (x/tabStop + w.tabs) * tabStop
			}
		}
		letters = cmp.Or(letters, s.Mark.size()*s.Mark.proportions().line/whole)
		line, top := letters*cmp.Or(s.Leading, whole)/whole, height
		if s.IsExact || s.LineHeight > line {
			line, top = s.LineHeight, height+s.LineHeight-letters
		}
		isFull := end < len(words) && !words[end-1].endsLine
		s.align(boxes[first:end], width, isFull)
		for ; first < end; first++ {
			boxes[first].Top, boxes[first].Bottom = top, top+letters
		}
		height += line
	}
	return boxes, height
}

func (s Setting) align(line []paint.Box, width int64, isFull bool) {
	spare := width - s.Right - line[len(line)-1].Right
	for i := range line {
		var shift int64
		switch {
		case s.Align == Centre:
			shift = spare / 2
		case s.Align == Right:
			shift = spare
		case s.Align == Justified && isFull && i > 0:
			shift = spare / int64(len(line)-1) * int64(i)
		}
		line[i].Left, line[i].Right = line[i].Left+shift, line[i].Right+shift
	}
}
