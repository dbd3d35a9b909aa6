package quote

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/find/markup"
)

// A Source is the chunk that a quote must start in, amid the text of its
// document. What comes before shows whether it lies in a comment or in code,
// and the quote may run into what comes after.
type Source struct {
	Path       string
	Text       []byte
	Start, End int // of the chunk
}

// A Verdict is where a quote stands, and how it differs from the text there.
type Verdict struct {
	Match
	Found              bool
	Markup, Typography bool
	// Retracted says that the words were found only struck out or commented out.
	Retracted bool
}

// Check is [Find] for a quote that may differ from its source in markup, link
// targets, and the style of quote marks and dashes. Words and numbers must be
// the same, and text that its author took back must be quoted with its marks.
func Check(source Source, quote string) (verdict Verdict) {
	html := markup.Applies(source.Path)
	var marks, own reading
	if html || slices.Contains(markedFormats, strings.ToLower(path.Ext(source.Path))) {
		marks, own = readMarkup(source.Text, html), readMarkup([]byte(quote), html)
	}
	written, typed := viewOf(source.Text, source.Start), viewOf([]byte(quote), 0)
	seen := written.withEdits(marks.edits)
	for _, try := range []struct {
		have, wanted       view
		markup, typography bool
	}{
		{written, typed, false, false}, {written, typed, false, true},
		// What looks like markup in a quote may be the text of some code.
		{seen, typed, true, false}, {seen, typed.withEdits(own.edits), true, false},
		{seen, typed, true, true}, {seen, typed.withEdits(own.edits), true, true},
	} {
		if try.typography {
			try.have, try.wanted = try.have.withPlainTypography(), try.wanted.withPlainTypography()
		}
		found := source.locate(try.have.squeezed(), try.wanted.squeezed().text, marks.retracted)
		found.Markup, found.Typography = try.markup, try.typography
		switch {
		case found.Found && !found.MidWord:
			return found
		case found.Found && !verdict.Found:
			verdict = found
		case !verdict.Found:
			verdict.Retracted = verdict.Retracted || found.Retracted
		}
	}
	return verdict
}

// markedFormats have Markdown's marks but no HTML. In any other file, such as
// source code, every character is text.
var markedFormats = strings.Fields(".pdf .docx .docm .pptx .pptm .ppsx .xlsx .xlsm .odt .ods .epub .csv .tsv .rst .adoc .asciidoc .txt .text")

var (
	// These match where a number or a word goes on across a mark: 2.5, 10,000, -5, can't.
	numberBefore = regexp.MustCompile(`(?:\d[.,]|(?:\A|[\s(*_])[-−.])\z`)
	numberAfter  = regexp.MustCompile(`\A[.,]\d`)
	wordAfter    = regexp.MustCompile(`\A['’]\pL`)
)

// locate returns the first place of wanted in have, and one of whole words if there is any.
func (s Source) locate(have view, wanted []byte, retracted [][2]int) (v Verdict) {
	for from := 0; len(wanted) > 0 && (!v.Found || v.MidWord); from++ {
		i := bytes.Index(have.text[from:], wanted)
		if i < 0 || int(have.origin[from+i][0]) >= s.End {
			break
		}
		from += i
		m := Match{Start: int(have.origin[from][0]), End: int(have.origin[from+len(wanted)-1][1])}
		splits := func(inside func(rune) bool) bool {
			return within(have.text, from, inside) || within(have.text, from+len(wanted), inside) || within(s.Text, m.Start, inside)
		}
		before, after := s.Text[max(0, m.Start-8):m.Start], s.Text[m.End:min(len(s.Text), m.End+8)]
		m.MidWord = splits(spaced) || wordAfter.Match(after)
		switch {
		case splits(unicode.IsDigit), isDigit(wanted[0]) && numberBefore.Match(before), isDigit(wanted[len(wanted)-1]) && numberAfter.Match(after):
		case slices.ContainsFunc(retracted, func(r [2]int) bool { return r[0] < m.Start && m.Start < r[1] || r[0] == m.Start && s.opensInComment(r) }):
			v.Retracted = !v.Found
		case !v.Found || !m.MidWord:
			v = Verdict{Match: m, Found: true}
		}
	}
	return v
}

// opensInComment reports whether a retracted stretch lacks its opening mark, which lies before the text.
func (s Source) opensInComment(r [2]int) bool { return s.Text[r[0]] != '<' && s.Text[r[0]] != '~' }
