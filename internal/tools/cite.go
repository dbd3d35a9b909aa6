package tools

import (
	"cmp"
	"context"
	"fmt"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

var citeTool = &Tool{
	Name: "knolo_cite", Title: "Check quotes", Action: "Check the quotation", OptIn: "cite",
	Description: "Check that quotes stand word for word in their chunks before you give them to the user. " +
		"Markup and the style of quote marks and dashes may differ, and a quote may run into the next chunk. " +
		"A verified quote gets a citation with its path and place; any other gets the closest passage to quote instead.",
	Input: inputOf[Cite](),
	New:   func() Request { return new(Cite) }, result: new(CiteResult),
}

// Cite is the request of knolo_cite.
type Cite struct {
	Citations []Quotation `json:"citations" help:"1 to 20 quotes to check."`
	Cursor    string      `json:"cursor,omitempty"`
}

// A Quotation is a claim that some words stand in an object.
type Quotation struct {
	ImageID  string `json:"imageId,omitempty"`
	ObjectID string `json:"objectId" help:"The chunk in which the quote starts."`
	Quote    string `json:"quote" help:"The exact words."`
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
	// Table and Row are the name and the rowid in SQL of the row in which a verified quote starts.
	Table string `json:"table,omitempty"`
	Row   int    `json:"row,omitempty"`
	// Text is the stored text of a quote that has Differences, or that ContinuesIn the next chunk.
	Text        string       `json:"text,omitempty"`
	Differences []string     `json:"differences,omitempty"`
	ContinuesIn image.Digest `json:"continuesIn,omitzero"`
	Closest     string       `json:"closest,omitempty"`
	Note        string       `json:"note,omitempty"`
	Error       string       `json:"error,omitempty"`

	rest document.Piece // the quote's part of ContinuesIn
}

// Tool implements Request.
func (*Cite) Tool() *Tool { return citeTool }

// Subject implements Request.
func (r *Cite) Subject() string {
	return joinSubjects(r.Citations, func(q Quotation) string { return q.Quote })
}

// Images implements Request.
func (r *Cite) Images() []string {
	return distinctImages(r.Citations, func(q Quotation) string { return q.ImageID })
}

func (r *Cite) imageIDs() (ids []*string) {
	for i := range r.Citations {
		ids = append(ids, &r.Citations[i].ImageID)
	}
	return ids
}

// Permit implements Request.
func (*Cite) Permit(m *Mount) error { return m.requireSomeRead() }

// Check implements Request.
func (r *Cite) Check(s Settings) error {
	err := cmp.Or(checkBatch("citations", len(r.Citations)), checkOptionalName("cursor", r.Cursor))
	for i := range r.Citations {
		q, at := &r.Citations[i], fmt.Sprintf("citations[%d].", i)
		q.Quote = text.Squeeze(q.Quote)
		err = cmp.Or(err, checkImageID(at+"imageId", q.ImageID), checkName(at+"objectId", q.ObjectID), checkText(at+"quote", q.Quote, s.MaxQueryBytes))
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
			err = j.judge(ctx, &citation, m, object, q.Quote, emptyRoom)
		} else {
			citation.Error, err = itemError(failure)
		}
		if err != nil {
			return nil, err
		}
		if !pages.take(sizeOf(citation)) {
			return result, pages.stopAt(position{item: i})
		}
		result.Citations = append(result.Citations, citation)
		if err := j.answered(i, len(r.Citations), failure); err != nil {
			return nil, err
		}
		if failure == nil {
			j.discloseCitation(m, m.Image.Object(object), citation)
		}
		if !citation.Verified {
			j.noteFailure(i, entry.NotVerified)
		}
	}
	return result, pages.finish()
}
