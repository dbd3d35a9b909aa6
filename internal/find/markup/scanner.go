package markup

import "bytes"

// A scanner reads a text once, from left to right.
type scanner struct {
	text   []byte
	ranges []Range
	open   string // the mark of the comment or the fence that the text ends in

	afterBlank bool  // whether the last line was blank, or indented code
	nested     bool  // whether indented lines continue a list or an element
	lineText   int   // where the current line's text begins
	brackets   []int // the paragraph's open [

	// Searches that failed are not made again, which keeps the time linear.
	noCommentEnd bool
	noMDXEnd     bool
	noCodeEnd    [maxTicks + 1]int // by the number of backticks: there is none before this offset
	noTargetEnd  int               // likewise
}

// maxTicks is the most backticks that open a code span.
const maxTicks = 8

var notable = [256]bool{'\n': true, '\\': true, '`': true, '<': true, '{': true, '%': true, '&': true, '[': true, ']': true}

func (s *scanner) scan(within string) {
	var i int
	if IsComment(within) && len(s.text) > 0 {
		_, after, closed := bytes.Cut(s.text, []byte(commentEnds[within]))
		if !closed {
			s.open = within
		}
		i = s.add(0, len(s.text)-len(after), Comment)
	} else {
		fence := OpenFence(s.text, within)
		s.open = fence.unclosed
		i = s.line(fence.End)
	}
	for i < len(s.text) {
		if !notable[s.text[i]] {
			i++
			continue
		}
		i = s.step(i)
	}
}

// step reads what begins at a notable byte, and returns where to go on.
func (s *scanner) step(i int) int {
	switch s.text[i] {
	case '\n':
		return s.line(i + 1)
	case '\\':
		if at(s.text, i+1) != '\n' {
			return i + 2
		}
	case '`':
		return s.codeSpan(i)
	case '<':
		return s.angle(i)
	case '{':
		return s.mdxComment(i)
	case '%':
		return s.obsidianComment(i)
	case '&':
		if end := entityEnd(s.text, i); end > 0 {
			return s.add(i, end, Entity)
		}
	case '[':
		s.brackets = append(s.brackets, i)
	case ']':
		return s.link(i)
	}
	return i + 1
}

func (s *scanner) add(start, end int, kind Kind) int {
	s.ranges = append(s.ranges, Range{start, end, kind})
	return end
}

// line passes over the blank lines, code blocks and link definitions at i, the
// start of a line, and returns where running text begins.
func (s *scanner) line(i int) int {
	for i < len(s.text) {
		start := skip(s.text, i, isBlank)
		indented := start-i >= 4 || s.text[i] == '\t'
		if endsLine(s.text, start) {
			s.afterBlank, s.brackets = true, s.brackets[:0]
			i = lineEnd(s.text, start)
			continue
		}
		if fence := FenceAt(s.text, start); fence.End > 0 {
			s.brackets, s.open, i = s.brackets[:0], fence.unclosed, fence.End
			continue
		}
		// A chunk that starts indented may as well start inside a list.
		if indented && s.afterBlank && !s.nested && i > 0 {
			i = lineEnd(s.text, start)
			continue
		}
		s.afterBlank, s.lineText = false, start
		if start == i || i == 0 {
			s.nested = start > i || opensNesting(s.text, start)
		}
		if end, kind := definitionEnd(s.text, start); end > 0 {
			return s.add(start, end, kind)
		}
		return start
	}
	return i
}

// opensNesting reports whether a line begins with a list's marker, a tag, or
// the !!! or ::: of a note.
func opensNesting(text []byte, i int) bool {
	switch text[i] {
	case '<', '!', ':':
		return true
	case '-', '*', '+':
		return isBlank(at(text, i+1))
	}
	end := skip(text, i, isDigit)
	return end > i && (at(text, end) == '.' || at(text, end) == ')')
}

// codeSpan returns the end of the code span that opens at i, or of its
// backticks if the paragraph does not close it.
func (s *scanner) codeSpan(i int) int {
	isTick := func(b byte) bool { return b == '`' }
	opened := skip(s.text, i, isTick)
	ticks := opened - i
	if ticks > maxTicks || i < s.noCodeEnd[ticks] {
		return opened
	}
	for i = opened; i < len(s.text) && (s.text[i] != '\n' || !endsLine(s.text, i+1)); {
		end := skip(s.text, i, isTick)
		if end-i == ticks {
			return end
		}
		i = max(end, i+1)
	}
	s.noCodeEnd[ticks] = i
	return opened
}
