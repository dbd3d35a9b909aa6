package markup

import (
	"bytes"
	"slices"
	"strings"
)

// elements are the names that make a tag by themselves. Any other name in angle
// brackets is more often a placeholder or a type: <token>, List<String>.
var elements = strings.Fields(`a abbr article aside b big blockquote body br caption center cite code col colgroup dd del details
	dfn div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 head header hr html i iframe img ins kbd li main mark nav ol p
	picture pre q s samp script section small span strike strong style sub summary sup table tbody td tfoot th thead tr tt u ul var wbr`)

// angle reads what begins with the < at i, and returns where to go on.
func (s *scanner) angle(i int) int {
	if bytes.HasPrefix(s.text[i:], []byte(OpenComment)) {
		return s.comment(i)
	}
	name, end := tagAt(s.text, i)
	switch {
	case end == 0:
		return i + 1
	case (name == "script" || name == "style") && i == s.lineText && s.text[i+1] != '/':
		closing := "</" + name + ">"
		if n := bytes.Index(s.text[end:], []byte(closing)); n >= 0 {
			return s.add(i, end+n+len(closing), Comment)
		}
		return s.add(i, len(s.text), Comment)
	}
	return s.add(i, end, Tag)
}

// comment reads the comment that opens at i. One that opens a line may end in a later chunk.
func (s *scanner) comment(i int) int {
	if !s.noCommentEnd {
		if n := bytes.Index(s.text[i+2:], []byte("-->")); n >= 0 {
			return s.add(i, i+2+n+len("-->"), Comment)
		}
		s.noCommentEnd = true
	}
	if i == s.lineText {
		s.open = OpenComment
		return s.add(i, len(s.text), Comment)
	}
	return i + 1
}

const obsidianMark = "%%"

// obsidianComment reads what begins with the % at i, and returns where to go on. After
// a figure or a letter the marks are more likely a format's per cent sign, as in %d%%.
func (s *scanner) obsidianComment(i int) int {
	opened := i + len(obsidianMark)
	if !bytes.HasPrefix(s.text[i:], []byte(obsidianMark)) {
		return i + 1
	}
	if isDigit(at(s.text, i-1)) || isLetter(at(s.text, i-1)) && at(s.text, i-2) == '%' {
		return opened
	}
	if n := bytes.Index(s.text[opened:], []byte(obsidianMark)); n >= 0 {
		return s.add(i, opened+n+len(obsidianMark), Comment)
	}
	if i == s.lineText {
		s.open = obsidianMark
		return s.add(i, len(s.text), Comment)
	}
	return opened
}

const openMDX, closeMDX = "{/*", "*/}"

// mdxComment reads what begins with the { at i, and returns where to go on.
func (s *scanner) mdxComment(i int) int {
	if s.noMDXEnd || !bytes.HasPrefix(s.text[i:], []byte(openMDX)) {
		return i + 1
	}
	if n := bytes.Index(s.text[i:], []byte(closeMDX)); n >= 0 {
		return s.add(i, i+n+len(closeMDX), Comment)
	}
	s.noMDXEnd = true
	return i + 1
}

// tagAt returns the name and the end of the tag at i, or an end of zero. No tag
// holds a <, so no byte is read for two of them.
func tagAt(text []byte, i int) (name string, end int) {
	closing := at(text, i+1) == '/'
	start := i + 1
	if closing {
		start++
	}
	if !isLetter(at(text, start)) {
		return "", 0
	}
	i = skip(text, start, func(b byte) bool { return isAlphanumeric(b) || b == '-' })
	written, valued := text[start:i], false
	for isSpace(at(text, i)) {
		i = skip(text, i, isSpace)
		attribute := skip(text, i, func(b byte) bool { return isAlphanumeric(b) || b == '-' || b == '_' || b == ':' })
		if attribute == i {
			break
		}
		if i = attribute; at(text, i) == '=' {
			i, valued = valueEnd(text, i+1), true
		}
	}
	empty := at(text, i) == '/'
	if empty {
		i++
	}
	if at(text, i) != '>' {
		return "", 0
	}
	name = strings.ToLower(string(written))
	// Words without values are prose between two signs, as in a<b and c>d.
	bare := i == start+len(written) || name == "details"
	if closing || empty || valued || bare && slices.Contains(elements, name) {
		return name, i + 1
	}
	return "", 0
}

// valueEnd returns the end of the attribute's value at i.
func valueEnd(text []byte, i int) int {
	closing := at(text, i)
	switch closing {
	case '{':
		closing = '}'
	case '"', '\'':
	default:
		return skip(text, i, func(b byte) bool { return !isSpace(b) && b != '>' && b != '<' })
	}
	end := skip(text, i+1, func(b byte) bool { return b != closing && b != '<' })
	return skip(text, end, func(b byte) bool { return b == closing })
}

// entities are those for spaces and signs. One for a letter stays text.
var entities = strings.Fields(`amp apos bull copy emsp ensp gt hellip laquo larr ldquo lsquo lt mdash middot nbsp ndash quot raquo
	rarr rdquo reg rsquo thinsp times trade`)

// entityEnd returns the end of the entity at i, or zero.
func entityEnd(text []byte, i int) int {
	start, numeric := i+1, at(text, i+1) == '#'
	if numeric {
		start++
	}
	end := skip(text, start, isAlphanumeric)
	if at(text, end) != ';' || end == start || numeric && end-start > 7 || !numeric && !slices.Contains(entities, string(text[start:end])) {
		return 0
	}
	return end + 1
}
