package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/quote"
)

var citeTool = &Tool{
	Name: "knolo_cite", Title: "Check quotes", OptIn: "cite",
	Description: "Check that quotes stand word for word in their chunks, white space aside, before you give them to the user. " +
		"A verified quote gets a citation with its path and lines; any other gets the closest passage to quote instead.",
	Input: object(properties{
		"citations": array(object(properties{
			"imageId":  imageIDArgument,
			"objectId": stringOf("The chunk that holds the quote."),
			"quote":    stringOf("The exact words, with any markup as the chunk has it."),
		}, "imageId", "objectId", "quote"), "1 to 20 quotes to check."),
		"cursor": cursorArgument,
	}, "citations"),
	New: func() Request { return new(Cite) }, result: new(CiteResult),
}

// Cite is the request of knolo_cite.
type Cite struct {
	Citations []Quotation `json:"citations"`
	Cursor    string      `json:"cursor,omitempty"`
}

// A Quotation is a claim that some words stand in an object.
type Quotation struct {
	ImageID  string `json:"imageId"`
	ObjectID string `json:"objectId"`
	Quote    string `json:"quote"`
}

// CiteResult is the result of knolo_cite.
type CiteResult struct {
	Citations []Citation `json:"citations"`
	Page
}

// A Citation is the verdict on one quotation. Start, End and the locator are
// the quote's if it is verified, and else those of the closest passage.
type Citation struct {
	Verified bool   `json:"verified"`
	ImageID  string `json:"imageId"`
	ObjectID string `json:"objectId"`
	Source
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Citation string `json:"citation,omitempty"`
	Closest  string `json:"closest,omitempty"`
	Note     string `json:"note,omitempty"`
	Error    string `json:"error,omitempty"`
}

// Tool implements Request.
func (*Cite) Tool() *Tool { return citeTool }

// Images implements Request.
func (r *Cite) Images() []string {
	return distinctImages(r.Citations, func(q Quotation) string { return q.ImageID })
}

// Permit implements Request.
func (*Cite) Permit(m *Mount) error { return m.requireSomeRead() }

// Check implements Request.
func (r *Cite) Check(s Settings) error {
	err := cmp.Or(checkBatch("citations", len(r.Citations)), checkOptionalName("cursor", r.Cursor))
	for i := range r.Citations {
		q, at := &r.Citations[i], fmt.Sprintf("citations[%d].", i)
		q.Quote = text.Squeeze(q.Quote)
		err = cmp.Or(err, checkName(at+"imageId", q.ImageID), checkName(at+"objectId", q.ObjectID), checkText(at+"quote", q.Quote, s.MaxQueryBytes))
	}
	return err
}

// Run implements Request. A position's item is a quotation.
func (r *Cite) Run(ctx context.Context, j *Job) (Result, error) {
	pages, from, err := j.newPager(r.Cursor, Encode(r.Citations))
	if err != nil {
		return nil, err
	}
	result := &CiteResult{Citations: []Citation{}}
	pages.begin(result, &result.Page, j.readID())
	emptyRoom := pages.left
	for i := from.item; i < len(r.Citations); i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		q := r.Citations[i]
		m := j.mount(q.ImageID)
		citation := Citation{ImageID: m.ID, ObjectID: text.Clip(q.ObjectID, 80)}
		object, failure := m.readable(q.ObjectID)
		if failure == nil {
			citation.judge(m, m.Image.Object(object), q.Quote, j.MaxExcerptBytes, emptyRoom)
		} else if citation.Error, err = itemError(failure); err != nil {
			return nil, err
		}
		if !pages.take(sizeOf(citation)) {
			return result, pages.stopAt(position{item: i})
		}
		result.Citations = append(result.Citations, citation)
		if failure == nil {
			j.disclose(m, m.Image.Object(object), citation.Start, citation.End)
		} else if err := j.answered(i, len(r.Citations), failure); err != nil {
			return nil, err
		}
	}
	return result, pages.finish()
}

// judge looks for the quote in o. A closest passage is cut to maxBytes, and so
// that the citation fits in room.
func (k *Citation) judge(m *Mount, o image.Object, words string, maxBytes, room int) {
	k.Source = sourceOf(o)
	if match, found := quote.Find(o.Bytes, words); found {
		k.Verified, k.Start, k.End, k.Locator = true, match.Start, match.End, locatorOf(o, match.Start, match.End)
		k.Citation = reference(m, o, k.Source)
		if match.MidWord {
			k.Note = "The quote starts or ends inside a word, which may change its meaning. Quote whole words."
		}
		return
	}
	k.Start, k.End = quote.Closest(o.Bytes, words)
	k.Start, k.End = text.Narrow(o.Bytes, k.Start, min(k.End, k.Start+maxBytes))
	length, _ := fittingPrefix(o.Bytes[k.Start:k.End], room-sizeOf(k)-locatorSize-len(`,"closest":""`))
	if k.End = k.Start + length; !utf8.Valid(o.Bytes[k.Start:k.End]) {
		k.End = k.Start
	}
	k.Closest, k.Locator = string(o.Bytes[k.Start:k.End]), locatorOf(o, k.Start, k.End)
}

// reference words a citation for people: the place, then the image and enough
// of its state root to find that version again.
func reference(m *Mount, o image.Object, source Source) string {
	place := cmp.Or(source.Path, o.ID.String())
	if detail := cmp.Or(source.Locator, source.Heading); detail != "" {
		place += ", " + detail
	}
	return strings.TrimSpace(fmt.Sprintf("%s (%s@%.12s) %s", place, m.ID, m.Image.StateRoot().Hex(), source.URL))
}
