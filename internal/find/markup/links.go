package markup

import "bytes"

// Bounds on the parts of a link, other than its address.
const (
	maxLabelBytes = 100
	maxTitleBytes = 300
)

// link reads the ] at i, and the target that follows if it ends a link's text.
func (s *scanner) link(i int) int {
	last := len(s.brackets) - 1
	if last < 0 {
		return i + 1
	}
	opening := s.brackets[last]
	s.brackets = s.brackets[:last]
	if before := at(s.text, opening-1); isAlphanumeric(before) || before == ']' && at(s.text, i+1) == '[' {
		return i + 1 // an index, as in handlers[i](request)
	}
	end := 0
	switch at(s.text, i+1) {
	case '(':
		end = s.targetEnd(i + 2)
	case '[':
		end = labelEnd(s.text, i+2)
		if at(s.text, end) == '(' {
			end = 0 // the text of the next link
		}
	}
	if end == 0 {
		return i + 1
	}
	return s.add(i+1, end, Target)
}

// targetEnd returns the offset after the ) of the target that starts at i, or zero.
func (s *scanner) targetEnd(i int) int {
	if i < s.noTargetEnd {
		return 0
	}
	i = skip(s.text, i, isSpace)
	if at(s.text, i) == '<' {
		i = skip(s.text, i, func(b byte) bool { return b != '>' && b != '\n' })
	}
	for depth := 0; i < len(s.text) && !isSpace(s.text[i]); i++ {
		switch s.text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return i + 1
			}
		}
	}
	if i == len(s.text) {
		return i // the chunk ends inside the address
	}
	s.noTargetEnd = i
	if i = skip(s.text, titleEnd(s.text, skip(s.text, i, isSpace)), isBlank); at(s.text, i) == ')' {
		return i + 1
	}
	return 0
}

// titleEnd returns the end of the quoted title at i, or i if there is none.
func titleEnd(text []byte, i int) int {
	if quote := at(text, i); quote == '"' || quote == '\'' {
		if n := bytes.IndexByte(text[i+1:min(len(text), i+maxTitleBytes)], quote); n >= 0 {
			return i + n + 2
		}
	}
	return i
}

// labelEnd returns the offset after the ] of the label that starts at i, or
// zero. A footnote is no label: its text is there to be read.
func labelEnd(text []byte, i int) int {
	end := skip(text[:min(len(text), i+maxLabelBytes)], i, func(b byte) bool { return b != ']' && b != '[' && b != '\n' })
	if at(text, end) != ']' || at(text, i) == '^' {
		return 0
	}
	return end + 1
}

// definitionEnd returns the end of a line such as [label]: url "title", or zero.
// One that leads nowhere, as in [//]: # (a note), is how Markdown writes a comment.
func definitionEnd(text []byte, i int) (int, Kind) {
	if text[i] != '[' {
		return 0, 0
	}
	colon := labelEnd(text, i+1)
	if colon == 0 || at(text, colon) != ':' {
		return 0, 0
	}
	start := skip(text, colon+1, isBlank)
	end := skip(text, start, func(b byte) bool { return !isSpace(b) })
	if address := string(text[start:end]); address == "#" || address == "<>" {
		return skip(text, end, func(b byte) bool { return b != '\n' }), Comment
	}
	// One word alone is more often a speaker's or a log's line: [Ana]: Agreed.
	if !bytes.ContainsAny(bytes.TrimRight(text[start:end], ".:"), "/#.:") {
		return 0, 0
	}
	if end = titleEnd(text, skip(text, end, isBlank)); !endsLine(text, end) {
		return 0, 0
	}
	return end, Target
}
