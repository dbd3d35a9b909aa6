package quote

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/markup"
)

// A depth says how much of the markup is taken away.
type depth int

const (
	inLines      depth = iota // emphasis, links, tags, rules and fences
	lineMarks                 // and the marks of headings, quotations and bullets
	listNumbers               // and the numbers of a list's items
	neverDropped              // what only looks like a mark
)

// An edit puts what a reader sees for the bytes from start to end.
type edit struct {
	start, end int
	seen       string
	depth      depth
}

// A reading is what the markup of a text comes to.
type reading struct {
	edits     []edit // ascending
	retracted []retraction
}

// A retraction is a stretch that is struck out or commented out. A quote may
// start at from, with the mark that says so, but not after that.
type retraction struct{ from, end int }

var (
	linePrefix = regexp.MustCompile(`\A[ \t]*(?:(>)|(#{1,6})[ \t]|([-*+•])[ \t]|(\d{1,3}[.)])[ \t])`)
	// ruleLine matches a table's rule, a heading's underline and a break.
	ruleLine     = regexp.MustCompile(`\A(?:[-:| \t]*(?:-[ \t:]*\||\|[ \t:]*-)[-:| \t]*|[ \t]*(?:[-=*_][ \t]*){3,})\r?\z`)
	closingMarks = regexp.MustCompile(`[ \t]#+[ \t\r]*\z`)
	figure       = regexp.MustCompile(`\A[ \t*_]*\p{Sc}?\.?\pN`)
)

// read finds the marks of Markdown, and in a text with tags also what package markup does.
func (s *markScanner) read(within string) reading {
	if s.tags {
		s.ranges = markup.Append(nil, s.source, within)
	}
	inList := true // whether a number that starts the next line is an item's
	for at := s.fence(0, markup.OpenFence(s.source, within)); at < len(s.source); {
		line, _, _ := bytes.Cut(s.source[at:], []byte("\n"))
		next := at + len(line) + 1
		switch fence := markup.FenceAt(s.source, at); {
		case s.hiddenAt(at) && s.ranges[0].Kind == markup.Comment:
			next = s.inline(at, len(s.source), false) + 1
		case fence.End > 0:
			next, inList = s.fence(at, fence), true
		case len(bytes.TrimSpace(line)) == 0:
			s.open, inList = nil, true // no emphasis outlasts its paragraph
		case ruleLine.Match(line):
			s.put(at, at+len(line), " ")
		default:
			start, end, marked := s.prefixes(at, line, inList)
			inList = marked || inList && (line[0] == ' ' || line[0] == '\t') || bytes.HasSuffix(bytes.TrimSpace(line), []byte(":"))
			next = max(next, s.inline(start, end, bytes.HasPrefix(bytes.TrimSpace(line), []byte("|")))+1)
		}
		at = next
	}
	if s.struck.name != "" {
		s.retracted = append(s.retracted, retraction{s.struck.from, len(s.source)})
	}
	slices.SortFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	return s.reading
}

// fence drops the lines that open and close a block of code at start, and returns its end.
func (s *markScanner) fence(start int, f markup.Fence) int {
	s.put(start, f.Code, " ")
	s.put(f.CodeEnd, f.End, " ")
	return f.End
}

// prefixes notes the marks that start the line at start, and those that end a
// heading. It returns where its text starts, and where that ends if marks follow.
func (s *markScanner) prefixes(start int, line []byte, inList bool) (from, end int, marked bool) {
	end = len(s.source)
	for m := linePrefix.FindSubmatch(line); m != nil; m = linePrefix.FindSubmatch(line) {
		e := edit{start, start + len(m[0]), " ", lineMarks}
		line, start, marked = line[len(m[0]):], e.end, true
		switch quotation, heading, bullet := m[1] != nil, m[2] != nil, m[3]; {
		case heading:
			if closing := closingMarks.FindIndex(line); closing != nil {
				end = start + closing[0]
				s.edits = append(s.edits, edit{end, start + len(line), " ", lineMarks})
			}
			s.edits = append(s.edits, e)
			return start, end, marked
		case m[4] != nil && !inList:
			return e.start, end, false // a sentence that wrapped before its last figure
		case m[4] != nil:
			e.depth = listNumbers
		// Before a figure, these may be signs: > 500 EUR, - 5 points.
		case (quotation && !s.tags || s.typed && (quotation || bytes.ContainsAny(bullet, "-+"))) && figure.Match(line):
			e.depth = neverDropped
		}
		s.edits = append(s.edits, e)
	}
	return start, end, marked
}

// otherComments match what AsciiDoc and reStructuredText comment out or strike out.
var otherComments = func() map[string]*regexp.Regexp {
	asciiDoc := regexp.MustCompile(`(?m)^////+[ \t]*\n(?s:.*?)(?:^////+[ \t]*$|\z)|^//.*|\[\.?line-through\](?:##[^#]*##|#[^#]*#)`)
	// A directive, a target, a footnote and a substitution start with two dots too.
	rst := regexp.MustCompile(`(?m)^\.\.(?:[ \t]+[^ \t\n_\[|](?:[^:\n]|:[^:\n])*:?)?$(?:\n+[ \t].*)*`)
	return map[string]*regexp.Regexp{".adoc": asciiDoc, ".asciidoc": asciiDoc, ".rst": rst}
}()
