package filter

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

// A finder looks for a phrase in all that replies showed.
type finder struct {
	*library
	phrase  prose.Phrase
	inText  cache[shownSpan, bool]
	inLabel cache[string, bool]
}

type shownSpan struct {
	version
	prose.Span
}

// wasShown has an error only if the phrase is in none of the text that can still be read.
func (f *finder) wasShown(e *trail.Entry) (found bool, failure error) {
	if err := f.images.CheckAnswer(&e.Call); errors.Is(err, shelf.ErrWithdrawn) {
		return false, err
	}
	labels := recordedText(e)
	var parts []part
	for i, d := range e.Disclosed {
		given, err := shelf.LabelsShown(&e.Call, i, f.images.Contents(&e.Call))
		failure = cmp.Or(failure, err)
		labels = append(labels, d.Path, given.Title, given.Heading, given.Locator, given.URL, given.Columns)
		if d.Start == d.End {
			continue
		}
		p, err := f.partOf(&e.Call, i)
		if failure = cmp.Or(failure, err); p.doc != nil {
			parts = append(parts, p)
		}
	}
	if slices.ContainsFunc(labels, f.isInLabel) || slices.ContainsFunc(stretchesOf(parts), f.isInStretch) {
		return true, nil
	}
	return false, failure
}

func (f *finder) isInStretch(s stretch) bool {
	first := s.parts[0]
	return f.inText.get(shownSpan{first.version, s.Span}, func() (bool, int) { return f.phrase.In(first.doc.Text, s.Span), 0 })
}

// isInLabel takes any label for Markdown, since a phrase is also looked for in the text as it is written.
func (f *finder) isInLabel(label string) bool {
	return label != "" && f.inLabel.get(label, func() (bool, int) {
		text := prose.Read(prose.Source{Dialect: document.Markdown, Bytes: []byte(label)})
		return f.phrase.In(text, text.All()), len(label)
	})
}

// recordedText returns the words of documents that an entry itself holds.
func recordedText(e *trail.Entry) []string {
	texts := e.NearTerms()
	if e.SQL == nil {
		return texts
	}
	result := []string{strings.Join(e.SQL.Columns, " | ")}
	for _, row := range shown.Rows(e.SQL) {
		result = append(result, strings.Join(row, " | "))
	}
	for _, t := range e.SQL.Tables {
		texts = append(texts, t.Name, t.Heading, t.Locator)
	}
	return slices.Concat(texts, e.SQL.Notes, []string{e.SQL.Error, strings.Join(result, "\n")})
}
