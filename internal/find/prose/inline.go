package prose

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
	tagName      = regexp.MustCompile(`\A</?([A-Za-z][A-Za-z0-9-]*)`)
	inlineTag    = regexp.MustCompile(`(?i)\A</?(?:a|abbr|b|code|em|i|ins|kbd|mark|small|span|strong|sub|sup|u)[\s>]`)
	autolink     = regexp.MustCompile(`\A<(?:[a-z]+://[^\s<>]+|[\w.+-]+@[\w.-]+)>`)
	entity       = regexp.MustCompile(`\A&[A-Za-z]{2,8};`)
	address      = regexp.MustCompile(`(?i)\b(?:href|src)=[^\s>]+`)
	raisedNumber = regexp.MustCompile(`(?i)\A<sup>([-+−]?\d{1,9})</sup>`)
	footnote     = regexp.MustCompile(`\A\[\^[\w-]{1,20}\]:?`)
)

// A scanner reads the markup of one text.
type scanner struct {
	*Text
	tags  bool // whether it may have tags, comments and links
	typed bool // see [Text.ReadTyped]

	layout
	ranges []markup.Range    // those not yet passed
	open   map[string][]edit // the paragraph's marks that await their closing ones
	struck struct {          // the open tag that strikes out, if any
		name string
		from int
	}
	rowStart int // of the open row of HTML
}

func (s *scanner) put(start, end int, seen string) {
	if start < end {
		s.edits = append(s.edits, edit{Span{start, end}, seen, Inline})
	}
}

// hiddenAt reports whether s.ranges[0] holds an offset. Offsets must ascend.
func (s *scanner) hiddenAt(at int) bool {
	for len(s.ranges) > 0 && s.ranges[0].End <= at {
		s.ranges = s.ranges[1:]
	}
	return len(s.ranges) > 0 && s.ranges[0].Start <= at
}

// inline reads up to the end of a line, which a tag, a comment or a span of code
// may put off, or up to end. It returns where it stopped.
func (s *scanner) inline(at, end int, isRow bool) int {
	for at < end && (s.Bytes[at] != '\n' || s.hiddenAt(at)) {
		next := at + 1
		switch mark := s.Bytes[at]; {
		case s.hiddenAt(at):
			next = s.hidden(at, s.ranges[0])
		case mark == '\\' && next < len(s.Bytes) && s.Bytes[next] == '\n':
			s.put(at, next, "")
		case mark == '\\' && next < len(s.Bytes) && bytes.ContainsAny(s.Bytes[next:next+1], "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"):
			s.put(at, next, "")
			next++
		case mark == '`':
			next = s.code(at, isRow)
		case mark == '*' || mark == '_' || mark == '~':
			next = s.emphasis(at)
		case mark == '[' || mark == ']':
			next = s.bracket(at)
		case mark == '|' && isRow:
			s.edits = append(s.edits, edit{Span{at, next}, " ", Bars})
		case mark == '<' && s.tags:
			if link := autolink.Find(s.Bytes[at:]); link != nil {
				next = at + len(link)
				s.put(at, at+1, "")
				s.put(next-1, next, "")
			}
		case mark == '&' && s.tags:
			if name := entity.Find(s.Bytes[at:]); name != nil {
				next = at + len(name)
				s.put(at, next, html.UnescapeString(string(name)))
			}
		}
		at = next
	}
	return at
}

// bracket drops a footnote's mark, and the brackets of a link's text.
func (s *scanner) bracket(at int) int {
	if mark := footnote.Find(s.Bytes[at:]); mark != nil {
		s.put(at, at+len(mark), "")
		return at + len(mark)
	}
	if s.Bytes[at] == '[' {
		s.push("[", edit{Span{at - bytes.Count(s.Bytes[max(0, at-1):at], []byte("!")), at + 1}, "", Inline})
		return at + 1
	}
	opening, ok := s.pop("[")
	if !ok || !s.tags {
		return at + 1
	}
	isLink := s.Defines(s.Bytes[opening.End:at])
	if s.hiddenAt(at+1) && s.ranges[0].Kind == markup.Target {
		// [Legal][Finance] is two words, unless the second is a label.
		target := s.Bytes[at+1 : s.ranges[0].End]
		if isLink = target[0] == '(' || len(target) == len("[]") || s.Defines(bytes.Trim(target, "[]")); !isLink {
			s.ranges = s.ranges[1:]
		}
	}
	if isLink {
		s.put(opening.Start, opening.End, "")
		s.put(at, at+1, "")
	}
	return at + 1
}

// hidden notes what stands for the rest of a range, and returns where to go on.
func (s *scanner) hidden(start int, r markup.Range) int {
	written, seen := s.Bytes[start:r.End], ""
	switch r.Kind {
	case markup.Comment:
		if s.typed {
			return r.End
		}
		from := r.Start
		if from == 0 && markup.IsComment(s.Within) {
			from-- // its mark lies before the text
		}
		s.retracted = append(s.retracted, Span{from, r.End})
	case markup.Entity:
		seen = html.UnescapeString(string(written))
	case markup.Tag:
		if m := raisedNumber.FindSubmatch(s.Bytes[start:]); m != nil {
			r.End, seen = start+len(m[0]), raise.Replace(string(m[1]))
		} else {
			seen = s.tag(r)
		}
	case markup.Target:
		s.targets = append(s.targets, Span{start, r.End})
	}
	s.put(start, r.End, seen)
	return r.End
}

// tag returns what stands for a tag, and follows those that strike out.
func (s *scanner) tag(r markup.Range) (seen string) {
	written := s.Bytes[r.Start:r.End]
	name, closes := strings.ToLower(string(tagName.FindSubmatch(written)[1])), written[1] == '/'
	if m := address.FindIndex(written); m != nil {
		s.targets = append(s.targets, Span{r.Start + m[0], r.Start + m[1]})
	}
	switch {
	case name == "tr" && !closes:
		s.rowStart = r.Start
	case name == "tr" && len(overlapping(s.rows, Span{s.rowStart, r.End})) == 0 && !s.inTable:
		s.rows = append(s.rows, Span{s.rowStart, r.End})
	case closes && name == s.struck.name:
		s.retracted, s.struck.name = append(s.retracted, Span{s.struck.from, r.End}), ""
		return struckMark
	case !closes && s.struck.name == "" && (name == "s" || name == "del" || name == "strike" || bytes.Contains(written, []byte("line-through"))):
		s.struck.name, s.struck.from = name, r.Start
		return struckMark
	case inlineTag.Match(written):
		return ""
	}
	return " "
}

func (s *scanner) runEnd(at int) int {
	return len(s.Bytes) - len(bytes.TrimLeft(s.Bytes[at:], string(s.Bytes[at])))
}

// maxCodeBytes bounds the search for the end of a span of code.
const maxCodeBytes = 1000

// code drops the backticks of a span within its paragraph, and returns its end.
func (s *scanner) code(at int, isRow bool) int {
	opened := s.runEnd(at)
	paragraph, _, _ := bytes.Cut(s.Bytes[opened:min(len(s.Bytes), opened+maxCodeBytes)], []byte("\n\n"))
	if isRow {
		paragraph, _, _ = bytes.Cut(paragraph, []byte("\n"))
	}
	size := bytes.Index(paragraph, s.Bytes[at:opened])
	if size < 0 || bytes.Contains(paragraph[:size], []byte("\n")) && bytes.HasPrefix(paragraph[size:], []byte("```")) {
		return opened
	}
	s.put(at, opened, "")
	s.put(opened+size, opened+size+opened-at, "")
	return opened + size + opened - at
}

// emphasis pairs a run of marks with earlier ones. One inside a word is text, as
// in max_hits and 2*3, but for two stars between letters.
func (s *scanner) emphasis(at int) int {
	end := s.runEnd(at)
	before, _ := utf8.DecodeLastRune(s.Bytes[:at])
	after, _ := utf8.DecodeRune(s.Bytes[end:])
	run, mark := string(s.Bytes[at:end]), string(s.Bytes[at])
	inWords := run == struckMark || run == "**" && unicode.IsLetter(before) && unicode.IsLetter(after)
	closes := at > 0 && !text.IsSpace(before) && (inWords || !spaced(after))
	opens := end < len(s.Bytes) && !text.IsSpace(after) && (inWords || !spaced(before))
	if mark == "~" {
		// Struck-out text keeps its marks. ~/ starts a path.
		if opening, ok := s.popIf(closes && (inWords || after != '/'), run); ok {
			s.retracted = append(s.retracted, Span{opening.Start, end})
		} else if opens {
			s.push(run, edit{Span{at, end}, "", Inline})
		}
		return end
	}
	for ; at < end; at++ {
		if opening, ok := s.popIf(closes, mark); ok {
			s.edits = append(s.edits, opening, edit{Span{at, at + 1}, "", Inline})
		} else if closes = false; opens {
			s.push(mark, edit{Span{at, at + 1}, "", Inline})
		}
	}
	return end
}

func (s *scanner) push(mark string, opening edit) {
	if s.open == nil {
		s.open = map[string][]edit{}
	}
	s.open[mark] = append(s.open[mark], opening)
}

func (s *scanner) pop(mark string) (opening edit, ok bool) { return s.popIf(true, mark) }

func (s *scanner) popIf(wanted bool, mark string) (opening edit, ok bool) {
	last := len(s.open[mark]) - 1
	if last < 0 || !wanted {
		return edit{}, false
	}
	opening, s.open[mark] = s.open[mark][last], s.open[mark][:last]
	return opening, true
}
