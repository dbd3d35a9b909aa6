package quote

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/markup"
)

const struckMark = "~~"

var (
	tagName   = regexp.MustCompile(`\A</?([A-Za-z][A-Za-z0-9-]*)`)
	inlineTag = regexp.MustCompile(`(?i)\A</?(?:a|abbr|b|code|em|i|ins|kbd|mark|small|span|strong|sub|sup|u)[\s>]`)
	autolink  = regexp.MustCompile(`\A<(?:[a-z]+://[^\s<>]+|[\w.+-]+@[\w.-]+)>`)
	entity    = regexp.MustCompile(`\A&[A-Za-z]{2,8};`)
	footnote  = regexp.MustCompile(`\A\[\^[\w-]{1,20}\]:?`)
)

// A markScanner reads the markup of one text.
type markScanner struct {
	source []byte
	tags   bool // whether it may have tags, comments and links
	// typed is set for a quote. Nothing that could add a word or a sign is dropped from one.
	typed   bool
	defines func(label []byte) bool // whether the document defines a link's label

	reading
	ranges []markup.Range    // those not yet passed
	open   map[string][]edit // the paragraph's marks that await their closing ones
	struck struct {          // the open tag that strikes out, if any
		name string
		from int
	}
}

func (s *markScanner) put(start, end int, seen string) {
	if start < end {
		s.edits = append(s.edits, edit{start: start, end: end, seen: seen})
	}
}

// hiddenAt reports whether s.ranges[0] holds an offset. Offsets must ascend.
func (s *markScanner) hiddenAt(at int) bool {
	for len(s.ranges) > 0 && s.ranges[0].End <= at {
		s.ranges = s.ranges[1:]
	}
	return len(s.ranges) > 0 && s.ranges[0].Start <= at
}

// inline reads up to the end of a line, which a tag, a comment or a span of code
// may put off, or up to end. It returns where it stopped.
func (s *markScanner) inline(at, end int, isRow bool) int {
	for at < end && (s.source[at] != '\n' || s.hiddenAt(at)) {
		next := at + 1
		switch mark := s.source[at]; {
		case s.hiddenAt(at):
			next = s.ranges[0].End
			s.hidden(at, s.ranges[0])
		case mark == '\\' && next < len(s.source) && s.source[next] == '\n':
			s.put(at, next, "")
		case mark == '\\' && next < len(s.source) && bytes.ContainsAny(s.source[next:next+1], "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"):
			s.put(at, next, "")
			next++
		case mark == '`':
			next = s.code(at)
		case mark == '*' || mark == '_' || mark == '~':
			next = s.emphasis(at)
		case mark == '[' || mark == ']':
			next = s.bracket(at)
		case mark == '|' && isRow:
			s.put(at, next, " ")
		case mark == '<' && s.tags:
			if link := autolink.Find(s.source[at:]); link != nil {
				next = at + len(link)
				s.put(at, at+1, "")
				s.put(next-1, next, "")
			}
		case mark == '&' && s.tags:
			if name := entity.Find(s.source[at:]); name != nil {
				next = at + len(name)
				s.put(at, next, html.UnescapeString(string(name)))
			}
		}
		at = next
	}
	return at
}

// bracket drops a footnote's mark, and the brackets of a link's text.
func (s *markScanner) bracket(at int) int {
	if mark := footnote.Find(s.source[at:]); mark != nil {
		s.put(at, at+len(mark), "")
		return at + len(mark)
	}
	if s.source[at] == '[' {
		s.push("[", edit{start: at - bytes.Count(s.source[max(0, at-1):at], []byte("!")), end: at + 1})
		return at + 1
	}
	opening, ok := s.pop("[")
	if !ok || !s.tags {
		return at + 1
	}
	isLink := s.defines(s.source[opening.end:at])
	if s.hiddenAt(at+1) && s.ranges[0].Kind == markup.Target {
		// [Legal][Finance] is two words, unless the second is a label.
		target := s.source[at+1 : s.ranges[0].End]
		if isLink = target[0] == '(' || len(target) == len("[]") || s.defines(bytes.Trim(target, "[]")); !isLink {
			s.ranges = s.ranges[1:]
		}
	}
	if isLink {
		s.put(opening.start, opening.end, "")
		s.put(at, at+1, "")
	}
	return at + 1
}

func (s *markScanner) hidden(start int, r markup.Range) {
	written, seen := s.source[start:r.End], ""
	switch r.Kind {
	case markup.Comment:
		if s.typed {
			return
		}
		from := r.Start
		if !bytes.ContainsAny(s.source[from:from+1], "<{[") {
			from-- // its mark lies before the text
		}
		s.retracted = append(s.retracted, retraction{from, r.End})
	case markup.Entity:
		seen = html.UnescapeString(string(written))
	case markup.Tag:
		seen = s.tag(r)
	case markup.Target:
	}
	s.put(start, r.End, seen)
}

// tag returns what stands for a tag, and follows those that strike out.
func (s *markScanner) tag(r markup.Range) (seen string) {
	written := s.source[r.Start:r.End]
	name, closes := strings.ToLower(string(tagName.FindSubmatch(written)[1])), written[1] == '/'
	switch {
	case closes && name == s.struck.name:
		s.retracted, s.struck.name = append(s.retracted, retraction{s.struck.from, r.End}), ""
		return struckMark
	case !closes && s.struck.name == "" && (name == "s" || name == "del" || name == "strike" || bytes.Contains(written, []byte("line-through"))):
		s.struck.name, s.struck.from = name, r.Start
		return struckMark
	case inlineTag.Match(written):
		return ""
	}
	return " "
}

func (s *markScanner) runEnd(at int) int {
	return len(s.source) - len(bytes.TrimLeft(s.source[at:], string(s.source[at])))
}

// maxCodeBytes bounds the search for the end of a span of code.
const maxCodeBytes = 1000

// code drops the backticks of a span within its paragraph, and returns its end.
func (s *markScanner) code(at int) int {
	opened := s.runEnd(at)
	paragraph, _, _ := bytes.Cut(s.source[opened:min(len(s.source), opened+maxCodeBytes)], []byte("\n\n"))
	size := bytes.Index(paragraph, s.source[at:opened])
	if size < 0 || bytes.Contains(paragraph[:size], []byte("\n")) && bytes.HasPrefix(paragraph[size:], []byte("```")) {
		return opened
	}
	s.put(at, opened, "")
	s.put(opened+size, opened+size+opened-at, "")
	return opened + size + opened - at
}

// emphasis pairs a run of marks with earlier ones. One inside a word is text, as
// in max_hits and 2*3, but for two stars between letters.
func (s *markScanner) emphasis(at int) int {
	end := s.runEnd(at)
	before, _ := utf8.DecodeLastRune(s.source[:at])
	after, _ := utf8.DecodeRune(s.source[end:])
	run, mark := string(s.source[at:end]), string(s.source[at])
	inWords := run == struckMark || run == "**" && unicode.IsLetter(before) && unicode.IsLetter(after)
	closes := at > 0 && !text.IsSpace(before) && (inWords || !spaced(after))
	opens := end < len(s.source) && !text.IsSpace(after) && (inWords || !spaced(before))
	if mark == "~" {
		// Struck-out text keeps its marks. ~/ starts a path.
		if opening, ok := s.popIf(closes && (inWords || after != '/'), run); ok {
			s.retracted = append(s.retracted, retraction{opening.start, end})
		} else if opens {
			s.push(run, edit{start: at, end: end})
		}
		return end
	}
	for ; at < end; at++ {
		if opening, ok := s.popIf(closes, mark); ok {
			s.edits = append(s.edits, opening, edit{start: at, end: at + 1})
		} else if closes = false; opens {
			s.push(mark, edit{start: at, end: at + 1})
		}
	}
	return end
}

func (s *markScanner) push(mark string, opening edit) {
	if s.open == nil {
		s.open = map[string][]edit{}
	}
	s.open[mark] = append(s.open[mark], opening)
}

func (s *markScanner) pop(mark string) (opening edit, ok bool) { return s.popIf(true, mark) }

func (s *markScanner) popIf(wanted bool, mark string) (opening edit, ok bool) {
	last := len(s.open[mark]) - 1
	if last < 0 || !wanted {
		return edit{}, false
	}
	opening, s.open[mark] = s.open[mark][last], s.open[mark][:last]
	return opening, true
}
