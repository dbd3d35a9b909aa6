// Package prose is the one view of a document's text. It says what a reader
// sees of the stored bytes, and how they fall into headings, sentences and rows.
// Quotes are checked against it, and an audit finds and compares text in it.
//
// Where a mark may as well be text, it is taken for text. Replies depend on this
// package, so a change to them needs a new release.ReplyVersion.
package prose

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/markup"
)

// A Source is some or all of a document, as it is stored.
type Source struct {
	// Path tells how the bytes are marked up if Dialect is empty.
	Path    string
	Dialect document.Dialect
	Bytes   []byte
	// Within is the mark of the comment or fence that Bytes begin in, if that is known.
	Within string
	// Partial says that some of the document may come before Bytes.
	Partial bool
	// Defines reports whether the document defines a link's label. Nil means none.
	Defines func(label []byte) bool
}

// A Span is the bytes of a source from Start up to End.
type Span struct{ Start, End int }

// A Text is a source that has been read. It never changes.
type Text struct {
	Source
	// Blocks ascend.
	Blocks []Block

	edits     []edit // ascending
	retracted []Span // ascending, and without overlap
	rows      []Span // of Markdown and of HTML, ascending
	targets   []Span // of links and pictures, ascending
}

// Marks is a set of kinds of markup.
type Marks uint8

// The kinds of markup.
const (
	Inline      Marks = 1 << iota // emphasis, links, tags, comments, rules and fences
	Bars                          // between a table's cells
	LineMarks                     // of headings, quotations and bullets
	ListNumbers                   // of a list's items
	Signs                         // what looks like a line's mark, and may be the sign of a figure

	// Markup is all that says nothing by itself.
	Markup = Inline | Bars | LineMarks | ListNumbers
)

// An edit puts what a reader sees for some bytes.
type edit struct {
	Span
	seen string
	kind Marks
}

// markedFormats have Markdown's marks but no HTML. In any other file, such as
// source code, every character is text.
var markedFormats = strings.Fields(".pdf .docx .docm .pptx .pptm .ppsx .xlsx .xlsm .odt .ods .epub .csv .tsv .rst .adoc .asciidoc .txt .text")

// Marks that close what an earlier part of the document must have opened.
var (
	commentMarks = regexp.MustCompile(`<!--|-->[ \t\r]*(?:\n|\z)`)
	strikeTags   = regexp.MustCompile(`(?i)</?(?:s|del|strike)[\s>]`)
)

// otherComments match what AsciiDoc and reStructuredText comment out or strike out.
var otherComments = func() map[string]*regexp.Regexp {
	asciiDoc := regexp.MustCompile(`(?m)^////+[ \t]*\n(?s:.*?)(?:^////+[ \t]*$|\z)|^//.*|\[\.?line-through\](?:##[^#]*##|#[^#]*#)`)
	// A directive, a target, a footnote and a substitution start with two dots too.
	rst := regexp.MustCompile(`(?m)^\.\.(?:[ \t]+[^ \t\n_\[|](?:[^:\n]|:[^:\n])*:?)?$(?:\n+[ \t].*)*`)
	return map[string]*regexp.Regexp{".adoc": asciiDoc, ".asciidoc": asciiDoc, ".rst": rst}
}()

// Read finds a source's markup and its blocks, in time that is linear in its size.
func Read(source Source) *Text {
	s := scan(source, false)
	for _, kind := range []*regexp.Regexp{commentMarks, strikeTags} {
		if !s.tags || !source.Partial {
			break
		}
		if first := kind.FindIndex(s.Bytes); first != nil && strings.ContainsRune("-/", rune(s.Bytes[first[0]+1])) {
			s.retracted = append(s.retracted, Span{-1, first[1]})
		}
	}
	if comments := otherComments[source.extension()]; comments != nil {
		for _, m := range comments.FindAllIndex(s.Bytes, -1) {
			s.retracted = append(s.retracted, Span{m[0], m[1]})
		}
	}
	s.retracted = merged(s.retracted)
	return s.Text
}

// ReadTyped reads words that someone typed, in the syntax of t. Nothing that
// could add a word or a sign to them counts as markup.
func (t *Text) ReadTyped(words string) *Text {
	return scan(Source{Path: t.Path, Dialect: t.Dialect, Bytes: []byte(words), Defines: t.Defines}, true).Text
}

func scan(source Source, typed bool) *scanner {
	if source.Defines == nil {
		source.Defines = func([]byte) bool { return false }
	}
	s := &scanner{Text: &Text{Source: source}, tags: markup.In(source.Path, source.Dialect), typed: typed}
	if s.tags || source.Dialect != "" || slices.Contains(markedFormats, source.extension()) {
		s.read()
	} else {
		s.addLines(0, len(s.Bytes))
	}
	return s
}

func (s Source) extension() string { return strings.ToLower(path.Ext(s.Path)) }

func merged(spans []Span) (out []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	for _, s := range spans {
		if last := len(out) - 1; last >= 0 && s.Start < out[last].End {
			out[last].End = max(out[last].End, s.End)
		} else {
			out = append(out, s)
		}
	}
	return out
}

// overlapping returns those of some ascending spans that share a byte with s.
func overlapping(spans []Span, s Span) []Span {
	spans = spans[sort.Search(len(spans), func(i int) bool { return spans[i].End > s.Start }):]
	return spans[:sort.Search(len(spans), func(i int) bool { return spans[i].Start >= s.End })]
}

// All is the span of the whole text.
func (t *Text) All() Span { return Span{0, len(t.Bytes)} }

// HasMarkup is false if every view of the text is the one as it is written.
func (t *Text) HasMarkup() bool { return len(t.edits) > 0 }

// IsRetracted reports whether an offset lies in text that is struck out or
// commented out, after the mark that says so.
func (t *Text) IsRetracted(at int) bool { return len(overlapping(t.retracted, Span{at, at})) > 0 }

// JoinsRows reports whether a span runs from the middle of a table's row into
// other text. Without the bars, which would show where that row ends, it must not
// run into the middle of a row either.
func (t *Text) JoinsRows(s Span, hasBars bool) bool {
	rows := overlapping(t.rows, s)
	if len(rows) == 0 {
		return false
	}
	first, last := rows[0], rows[len(rows)-1]
	isBlank := func(start, end int, drop Marks) bool {
		seen := bytes.TrimSpace(t.View(Span{start, max(start, end)}, drop).Text)
		return len(bytes.TrimPrefix(seen, []byte("|"))) == 0
	}
	if hasBars {
		return s.End > first.End && !isBlank(first.Start, s.Start, Inline)
	}
	return s.End > first.End && !isBlank(first.Start, s.Start, Markup) || s.Start < last.Start && !isBlank(s.End, last.End, Markup)
}
