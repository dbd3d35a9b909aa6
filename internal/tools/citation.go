package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/quote"
)

// maxLeadBytes is how much of a document is read before a quote's chunk, to
// tell whether that lies in a comment or in code.
const maxLeadBytes = 256 << 10

// judge looks for a quote that starts in an object. The citation must fit in room.
func (j *Job) judge(ctx context.Context, k *Citation, m *Mount, object int, words string, room int) error {
	o := m.Image.Object(object)
	k.Source = j.sourceOf(o)
	k.Columns = ""
	source, next, err := surroundings(ctx, m, object)
	if err != nil {
		return err
	}
	verdict := quote.Check(source, words)
	if verdict.Found && verdict.End > source.End {
		k.rest = next
	}
	if !verdict.Found {
		switch {
		case verdict.Retracted:
			k.Note = "These words stand only in text that is struck out or commented out."
		case verdict.MidWord:
			k.Note = "The quote starts or ends inside a word, a compound or a number, which may change its meaning. Quote whole words."
		case verdict.CrossesRows:
			k.Note = "The quote joins a part of a table's row to other text. Quote one row, or whole rows."
		}
		j.offerClosest(k, o, words, room)
		return nil
	}

	k.Verified, k.Start, k.End = true, verdict.Start-source.Start, min(verdict.End, source.End)-source.Start
	k.Locator = j.locatorOf(o, k.Start, k.End)
	if k.rest.End > 0 {
		next := m.Image.Object(k.rest.Object)
		k.Media = k.with(next)
		k.rest.End -= len(source.Text) - verdict.End
		k.ContinuesIn, k.Locator = next.ID, spanLocators(k.Locator, j.locatorOf(next, k.rest.Start, k.rest.End))
	}
	l, err := m.library(ctx)
	if err != nil {
		return err
	}
	k.Table, k.Row = l.rowAt(o, k.Start)
	k.Citation = reference(m, o, k)
	if verdict.Markup {
		k.Differences = append(k.Differences, "markup or link targets")
	}
	if verdict.Typography {
		k.Differences = append(k.Differences, "quote marks, apostrophes or dashes")
	}
	stored := source.Text[verdict.Start:verdict.End]
	if length, _ := fittingPrefix(stored, room-sizeOf(k)-len(`,"text":""`)); (k.Differences != nil || k.rest.End > 0) && length == len(stored) && utf8.Valid(stored) {
		k.Text = string(stored)
	}
	return nil
}

// discloseCitation discloses what a citation holds of its object, and of the next.
func (j *Job) discloseCitation(m *Mount, o image.Object, k Citation) {
	shown := k.Source
	shown.Locator = j.locatorOf(o, k.Start, k.End) // without the end of a span
	j.disclose(m, o, k.Start, k.End, shown.labels())
	if k.rest.End == 0 {
		return
	}
	next, labels := m.Image.Object(k.rest.Object), noLabels
	if k.Locator != shown.Locator {
		labels = Source{Locator: j.sourceOf(next).Locator}.labels()
	}
	j.disclose(m, next, k.rest.Start, k.rest.End, labels)
}

// surroundings returns an object amid the text of its document, which ends with
// the piece of the next chunk that it also returns.
func surroundings(ctx context.Context, m *Mount, object int) (source quote.Source, next document.Piece, err error) {
	o := m.Image.Object(object)
	source = quote.Source{Path: document.Describe(o).Path, Dialect: document.DialectOf(o), Text: o.Bytes, End: len(o.Bytes), Partial: true}
	catalog, err := m.Catalog(ctx)
	if err != nil {
		return source, next, err
	}
	doc, found := catalog.Find(source.Path)
	if !found || !isText(o) {
		return source, next, nil
	}
	at := slices.IndexFunc(doc.Chunks, func(c document.Chunk) bool { return c.Object == object })
	parts, first := [][]byte{o.Bytes}, at
	for ; doc.Chunks[first].Adjoins && source.Start < maxLeadBytes; first-- {
		parts = append(parts, m.Image.Object(doc.Chunks[first-1].Object).Bytes)
		source.Start += len(parts[len(parts)-1])
	}
	source.Within, source.Partial = document.Describe(m.Image.Object(doc.Chunks[first].Object)).Within, first > 0
	source.Defines = linkLabels(m.Image, doc)
	slices.Reverse(parts)
	// What one speaker says does not run into the next one's turn.
	if at+1 < len(doc.Chunks) && document.ParsePlace(document.Describe(o).Locator).Unit != "turn" {
		following := m.Image.Object(doc.Chunks[at+1].Object)
		next = document.Piece{Chunk: doc.Chunks[at+1], Start: document.HeaderBytes(following.Bytes), End: len(following.Bytes)}
		if !next.Adjoins {
			parts = append(parts, []byte("\n"))
		}
		parts = append(parts, following.Bytes[next.Start:])
	}
	source.Text, source.End = bytes.Join(parts, nil), source.Start+len(o.Bytes)
	return source, next, nil
}

// linkLabels returns a test of whether a document defines a link's label. The
// document is read only if that is asked.
func linkLabels(img *image.Image, doc *document.Document) func([]byte) bool {
	defined := sync.OnceValue(func() map[string]bool {
		labels := map[string]bool{}
		for _, c := range doc.Chunks {
			for line := range bytes.Lines(img.Object(c.Object).Bytes) {
				if rest, ok := bytes.CutPrefix(bytes.TrimLeft(line, " "), []byte("[")); ok {
					if label, _, ok := bytes.Cut(rest, []byte("]:")); ok {
						labels[text.Fold(string(label))] = true
					}
				}
			}
		}
		return labels
	})
	return func(label []byte) bool { return len(label) <= MaxNameBytes && defined()[text.Fold(string(label))] }
}

// offerClosest cuts the closest passage to maxExcerptBytes, and so that the citation fits in room.
func (j *Job) offerClosest(k *Citation, o image.Object, words string, room int) {
	k.Start, k.End = quote.Closest(o.Bytes, words)
	k.Start, k.End = text.Narrow(o.Bytes, k.Start, min(k.End, k.Start+j.MaxExcerptBytes))
	length, _ := fittingPrefix(o.Bytes[k.Start:k.End], room-sizeOf(k)-locatorSize-len(`,"closest":""`))
	k.End = k.Start + length
	if !utf8.Valid(o.Bytes[k.Start:k.End]) {
		k.End = k.Start
	}
	k.Closest, k.Locator = string(o.Bytes[k.Start:k.End]), j.locatorOf(o, k.Start, k.End)
}

// reference words a citation for people: the place, then the image and enough
// of its state root to find that version again.
func reference(m *Mount, o image.Object, source *Citation) string {
	place := cmp.Or(source.Path, o.ID.String())
	if detail := cmp.Or(source.Locator, source.Heading); detail != "" {
		place += ", " + detail
	}
	// A line's number says more to a reader than a row's.
	if source.Row > 0 && document.ParseLocator(source.Locator).First == 0 {
		place += fmt.Sprintf(", row %d", source.Row)
	}
	if source.OCR {
		place += ", read by OCR"
	}
	return strings.TrimSpace(fmt.Sprintf("%s (%s@%.12s) %s", place, m.ID, m.Image.StateRoot().Hex(), source.URL))
}
