package quote

import (
	"bytes"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

// A Source is the chunk that a quote must start in, amid the text of its
// document. What comes before shows whether it lies in a comment or in code,
// and the quote may run into what comes after. [prose.Source] has the other fields.
type Source struct {
	Path       string
	Dialect    document.Dialect
	Text       []byte
	Start, End int // of the chunk
	Within     string
	Partial    bool
	Defines    func(label []byte) bool
}

// A Verdict is where a quote stands, and how it differs from the text there.
type Verdict struct {
	Start, End         int
	Found              bool
	Markup, Typography bool

	// These say why words that stand in the text were not found.

	// Retracted words are struck out or commented out.
	Retracted bool
	// MidWord is a quote that starts or ends inside a word, a compound or a number, as "refundable" does in "non-refundable".
	MidWord bool
	// CrossesRows is a quote that joins a part of a table's row to other text.
	CrossesRows bool
}

// Find is [Check] for the whole text of a converted file.
func Find(text []byte, quote string) (at prose.Span, found bool) {
	v := Check(Source{Dialect: document.Converted, Text: text, End: len(text)}, quote)
	return prose.Span{Start: v.Start, End: v.End}, v.Found
}

// Check finds a quote that may differ from its source in white space, markup,
// link targets, and the style of quote marks and dashes. Words and numbers must be
// the same and whole, and text that its author took back must be quoted with its marks.
func Check(source Source, quote string) Verdict {
	text := prose.Read(prose.Source{
		Path: source.Path, Dialect: source.Dialect, Bytes: source.Text, Within: source.Within, Partial: source.Partial, Defines: source.Defines,
	})
	c := &checker{Source: source, text: text, hasBars: strings.Contains(quote, "|")}
	// The view starts early enough to show a number that runs into the chunk.
	span, typed := prose.Span{Start: max(source.Start-prose.Reach, 0), End: len(source.Text)}, text.ReadTyped(quote)
	written := typed.View(typed.All(), 0)
	if c.try(false, [2]prose.View{text.View(span, 0), written}) || !text.HasMarkup() && !typed.HasMarkup() {
		return c.verdict
	}
	// A quote with bars says which column each cell is in, so they must all agree.
	drop := prose.Bars
	if c.hasBars {
		drop = 0
	}
	var pairs [][2]prose.View
	for _, more := range []prose.Marks{prose.Inline, prose.LineMarks, prose.ListNumbers} {
		drop |= more
		// What looks like markup in a quote may be the text of some code.
		seen := text.View(span, drop)
		pairs = append(pairs, [2]prose.View{seen, written}, [2]prose.View{seen, typed.View(typed.All(), drop&^prose.ListNumbers)})
	}
	c.try(true, pairs...)
	return c.verdict
}

type checker struct {
	Source
	text    *prose.Text
	hasBars bool
	verdict Verdict
}

// try looks for the second of each pair in the first, with its typography and then without.
func (c *checker) try(markup bool, pairs ...[2]prose.View) bool {
	for _, typography := range []bool{false, true} {
		for _, pair := range pairs {
			if at, found := c.locate(pair[0].Compared(typography), pair[1].Compared(typography).Text); found {
				c.verdict = Verdict{Start: at.Start, End: at.End, Found: true, Markup: markup, Typography: typography}
				return true
			}
		}
	}
	return false
}

// maxTries bounds the unfair places that a quote is tried at. A chunk of ordinary size has fewer bytes.
const maxTries = 4000

// locate returns the first place of wanted that makes a fair quote, and notes why others do not.
func (c *checker) locate(have prose.View, wanted []byte) (prose.Span, bool) {
	for from, tries := 0, 0; len(wanted) > 0 && tries < maxTries; from, tries = from+1, tries+1 {
		i := bytes.Index(have.Text[from:], wanted)
		if i < 0 {
			break
		}
		from += i
		switch at := have.Source(from, from+len(wanted)); {
		case at.Start >= c.End:
			return prose.Span{}, false
		case at.Start < c.Start:
		case c.text.IsRetracted(at.Start):
			c.verdict.Retracted = true
		case c.text.Parts(at.Start) || c.text.Parts(at.End):
			c.verdict.MidWord = true
		case c.text.JoinsRows(at, c.hasBars):
			c.verdict.CrossesRows = true
		default:
			return at, true
		}
	}
	return prose.Span{}, false
}
