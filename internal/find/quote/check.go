package quote

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/markup"
)

// A Source is the chunk that a quote must start in, amid the text of its
// document. What comes before shows whether it lies in a comment or in code,
// and the quote may run into what comes after.
type Source struct {
	Path       string
	Text       []byte
	Start, End int // of the chunk
	// Within is the mark of the comment or fence that Text begins in, if that is known.
	Within string
	// Partial says that some of the document may come before Text.
	Partial bool
	// Defines reports whether the document defines a link's label. Nil means none.
	Defines func(label []byte) bool
}

// A Verdict is where a quote stands, and how it differs from the text there.
type Verdict struct {
	Match
	Found              bool
	Markup, Typography bool
	// Retracted says that the words were found only struck out or commented out.
	Retracted bool
}

// Find is [Check] for a whole text in which no character is markup.
func Find(text []byte, quote string) (m Match, found bool) {
	verdict := Check(Source{Text: text, End: len(text)}, quote)
	return verdict.Match, verdict.Found
}

// Check returns where a quote first stands, as whole words if it does anywhere. It
// may differ from its source in white space, markup, link targets, and the style of
// quote marks and dashes. Words and numbers must be the same, and text that its
// author took back must be quoted with its marks.
func Check(source Source, quote string) (verdict Verdict) {
	marks, own := source.readings([]byte(quote))
	// The view starts early enough to show a number that runs into the chunk.
	written, typed := viewOf(source.Text, max(source.Start-numberReach, 0)), viewOf([]byte(quote), 0)
	tries := [][2]view{{written, typed}}
	for d := inLines; d <= listNumbers && len(marks.edits)+len(own.edits) > 0; d++ {
		// What looks like markup in a quote may be the text of some code.
		seen := written.withEdits(marks.edits, d)
		tries = append(tries, [2]view{seen, typed}, [2]view{seen, typed.withEdits(own.edits, min(d, lineMarks))})
	}
	for _, group := range []struct {
		tries              [][2]view
		markup, typography bool
	}{{tries[:1], false, false}, {tries[:1], false, true}, {tries[1:], true, false}, {tries[1:], true, true}} {
		for _, try := range group.tries {
			found := source.locate(try[0].compared(group.typography), try[1].compared(group.typography).text, marks.retracted)
			found.Markup, found.Typography = group.markup, group.typography
			switch {
			case found.Found && !found.MidWord:
				return found
			case found.Found && !verdict.Found:
				verdict = found
			case !verdict.Found:
				verdict.Retracted = verdict.Retracted || found.Retracted
			}
		}
	}
	return verdict
}

// markedFormats have Markdown's marks but no HTML. In any other file, such as
// source code, every character is text.
var markedFormats = strings.Fields(".pdf .docx .docm .pptx .pptm .ppsx .xlsx .xlsm .odt .ods .epub .csv .tsv .rst .adoc .asciidoc .txt .text")

// Marks that close what an earlier part of the document must have opened.
var (
	commentMarks = regexp.MustCompile(`<!--|-->[ \t\r]*(?:\n|\z)`)
	strikeTags   = regexp.MustCompile(`(?i)</?(?:s|del|strike)[\s>]`)
)

// readings returns the markup of the source and of a quote.
func (s Source) readings(quote []byte) (marks, own reading) {
	tags, extension := markup.Applies(s.Path), strings.ToLower(path.Ext(s.Path))
	if !tags && !slices.Contains(markedFormats, extension) {
		return marks, own
	}
	if s.Defines == nil {
		s.Defines = func([]byte) bool { return false }
	}
	marks = (&markScanner{source: s.Text, tags: tags, defines: s.Defines}).read(s.Within)
	own = (&markScanner{source: quote, tags: tags, defines: s.Defines, typed: true}).read("")
	for _, kind := range []*regexp.Regexp{commentMarks, strikeTags} {
		if first := kind.FindIndex(s.Text); tags && s.Partial && first != nil && bytes.ContainsAny(s.Text[first[0]+1:][:1], "-/") {
			marks.retracted = append(marks.retracted, retraction{-1, first[1]})
		}
	}
	if comments := otherComments[extension]; comments != nil {
		for _, m := range comments.FindAllIndex(s.Text, -1) {
			marks.retracted = append(marks.retracted, retraction{m[0], m[1]})
		}
	}
	return marks, own
}

// wordAfter matches where a word goes on across an apostrophe: can't.
var wordAfter = regexp.MustCompile(`\A['’]\pL`)

// locate returns the first place of wanted in have, and one of whole words if there is any.
func (s Source) locate(have view, wanted []byte, retracted []retraction) (v Verdict) {
	for from := 0; len(wanted) > 0 && (!v.Found || v.MidWord); from++ {
		i := bytes.Index(have.text[from:], wanted)
		if i < 0 || int(have.origin[from+i][0]) >= s.End {
			break
		}
		from += i
		m := Match{Start: int(have.origin[from][0]), End: int(have.origin[from+len(wanted)-1][1])}
		m.MidWord = have.inWord(from) || have.inWord(from+len(wanted)) || within(s.Text, m.Start, spaced) || wordAfter.Match(s.Text[m.End:])
		switch {
		case m.Start < s.Start, InNumber(s.Text, m.Start), InNumber(s.Text, m.End):
		case slices.ContainsFunc(retracted, func(r retraction) bool { return r.from < m.Start && m.Start < r.end }):
			v.Retracted = !v.Found
		case !v.Found || !m.MidWord:
			v = Verdict{Match: m, Found: true}
		}
	}
	return v
}
