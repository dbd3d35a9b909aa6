package quote

import (
	"bytes"
	"cmp"
	"html"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/markup"
)

// An edit puts what a reader sees for the bytes from start to end.
type edit struct {
	start, end int
	seen       string
}

// A reading is what the markup of a text comes to.
type reading struct {
	edits []edit // ascending
	// retracted are the stretches that are struck out or commented out, marks included.
	retracted [][2]int
}

const struckMark = "~~"

var (
	// linePrefix matches the marks of headings, quotations and bullets, and a table's rule.
	linePrefix = regexp.MustCompile(`\A(?:[ \t]*(?:>|(?:#{1,6}|[-*+])[ \t]))+|\A[-:| \t]*(?:-[ \t:]*\||\|[ \t:]*-)[-:| \t]*$`)
	fenceLine  = regexp.MustCompile("\\A[ \\t>]*(?:(```+)[^`]*$|(~~~+))")
	strikeTag  = regexp.MustCompile(`(?i)\A</?(?:s|del|strike)[\s>]`)
	inlineTag  = regexp.MustCompile(`(?i)\A</?(?:a|abbr|b|code|em|i|ins|kbd|mark|small|span|strong|sub|sup|u)[\s>]`)
)

// readMarkup finds the marks of Markdown, and with html also what package markup does.
func readMarkup(source []byte, html bool) reading {
	s := markScanner{source: source, struckAt: -1}
	if html {
		s.ranges = markup.Append(nil, source)
	}
	var fence []byte // that opened the block of code being read
	for at := 0; at < len(source); {
		line, _, _ := bytes.Cut(source[at:], []byte("\n"))
		end := at + len(line)
		marks := fenceLine.FindSubmatch(line)
		switch {
		case marks != nil && fence == nil:
			fence = bytes.Join(marks[1:], nil)
			s.put(at, end, " ")
		case marks != nil && bytes.HasPrefix(bytes.Join(marks[1:], nil), fence):
			fence = nil
			s.put(at, end, " ")
		case fence != nil:
		case len(bytes.TrimSpace(line)) == 0:
			s.open = nil // no emphasis outlasts its paragraph
		default:
			prefix := len(linePrefix.Find(line))
			s.put(at, at+prefix, " ")
			end = s.inline(at+prefix, bytes.HasPrefix(bytes.TrimSpace(line), []byte("|")))
		}
		at = end + 1
	}
	if s.struckAt >= 0 {
		s.retracted = append(s.retracted, [2]int{s.struckAt, len(source)})
	}
	slices.SortFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	return s.reading
}

type markScanner struct {
	reading
	source   []byte
	ranges   []markup.Range  // those not yet passed
	open     map[byte][]edit // the paragraph's marks that await their closing ones
	struckAt int             // where the open <del> is, or -1
}

func (s *markScanner) put(start, end int, seen string) {
	if start < end {
		s.edits = append(s.edits, edit{start, end, seen})
	}
}

// inline reads up to the end of a line, which a tag or a comment may put off, and returns it.
func (s *markScanner) inline(at int, isRow bool) int {
	for at < len(s.source) && s.source[at] != '\n' {
		for len(s.ranges) > 0 && s.ranges[0].End <= at {
			s.ranges = s.ranges[1:]
		}
		next := at + 1
		switch mark := s.source[at]; {
		case len(s.ranges) > 0 && s.ranges[0].Start <= at:
			next = s.ranges[0].End
			s.hidden(at, s.ranges[0])
		case mark == '\\' && next < len(s.source) && bytes.ContainsAny(s.source[next:next+1], "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"):
			s.put(at, next, "")
			next++
		case mark == '`':
			next = s.code(at)
		case mark == '*' || mark == '_' || mark == '~':
			next = s.emphasis(at)
		case mark == '[':
			s.push('[', edit{start: at - min(at, bytes.Count(s.source[max(0, at-1):at], []byte("!"))), end: next})
		case mark == ']':
			if opening, ok := s.pop('['); ok && len(s.ranges) > 0 && s.ranges[0].Start == next && s.ranges[0].Kind == markup.Target {
				s.put(opening.start, opening.end, "")
				s.put(at, next, "")
			}
		case mark == '|' && isRow:
			s.put(at, next, " ")
		}
		at = next
	}
	return at
}

func (s *markScanner) hidden(start int, r markup.Range) {
	written, seen := s.source[start:r.End], ""
	switch {
	case r.Kind == markup.Comment:
		s.retracted = append(s.retracted, [2]int{r.Start, r.End})
	case r.Kind == markup.Entity:
		seen = html.UnescapeString(string(written))
	case r.Kind != markup.Tag || inlineTag.Match(written):
	case !strikeTag.Match(written):
		seen = " "
	case written[1] == '/':
		s.retracted, s.struckAt, seen = append(s.retracted, [2]int{max(s.struckAt, 0), r.End}), -1, struckMark
	default:
		s.struckAt, seen = start, struckMark
	}
	s.put(start, r.End, seen)
}

func (s *markScanner) runEnd(at int) int {
	return len(s.source) - len(bytes.TrimLeft(s.source[at:], string(s.source[at])))
}

// maxCodeBytes bounds the search for the end of a span of code.
const maxCodeBytes = 1000

// code drops the backticks of a span on one line, and returns its end.
func (s *markScanner) code(at int) int {
	opened := s.runEnd(at)
	line, _, _ := bytes.Cut(s.source[opened:min(len(s.source), opened+maxCodeBytes)], []byte("\n"))
	size := bytes.Index(line, s.source[at:opened])
	if size < 0 {
		return opened
	}
	s.put(at, opened, "")
	s.put(opened+size, opened+size+opened-at, "")
	return opened + size + opened - at
}

// emphasis pairs a run of marks with an earlier one. One inside a word is text,
// as in max_hits and 2*3. Struck-out text keeps its marks.
func (s *markScanner) emphasis(at int) int {
	mark, run := s.source[at], edit{start: at, end: s.runEnd(at)}
	before, _ := utf8.DecodeLastRune(s.source[:at])
	after, _ := utf8.DecodeRune(s.source[run.end:])
	strikes := mark == '~' && run.end-at == len(struckMark)
	closes := at > 0 && !text.IsSpace(before) && (strikes || !spaced(after))
	opens := run.end < len(s.source) && !text.IsSpace(after) && (strikes || !spaced(before))
	if closes {
		if opening, ok := s.pop(mark); ok && mark == '~' {
			s.retracted = append(s.retracted, [2]int{opening.start, run.end})
			return run.end
		} else if ok {
			s.edits = append(s.edits, opening, run)
			return run.end
		}
	}
	if opens {
		s.push(mark, run)
	}
	return run.end
}

func (s *markScanner) push(mark byte, opening edit) {
	if s.open == nil {
		s.open = map[byte][]edit{}
	}
	s.open[mark] = append(s.open[mark], opening)
}

func (s *markScanner) pop(mark byte) (opening edit, ok bool) {
	last := len(s.open[mark]) - 1
	if last < 0 {
		return edit{}, false
	}
	opening, s.open[mark] = s.open[mark][last], s.open[mark][:last]
	return opening, true
}
