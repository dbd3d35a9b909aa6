package tools

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/policy"
)

var readTool = &Tool{
	Name: "knolo_read", Title: "Read passages", Action: "Read", OptIn: "read",
	Description: "Read a document by path: all of it, or some lines, one section, one page or one sheet. Or read a hit with its neighbouring chunks by objectId. " +
		"Takes up to 20 requests at once; one that fails has an error in its passage. unreadPages are missing from the text.",
	Input: inputOf[Read](),
	New:   func() Request { return new(Read) }, result: new(ReadResult),
}

// Read is the request of knolo_read.
type Read struct {
	Requests []PassageRequest `json:"requests" help:"1 to 20 things to read."`
	Cursor   string           `json:"cursor,omitempty"`
}

// A PassageRequest names a document or an object, and how much of it to read.
type PassageRequest struct {
	ImageID   string `json:"imageId,omitempty"`
	Path      string `json:"path,omitempty" help:"A document's path. Give this or objectId."`
	ObjectID  string `json:"objectId,omitempty" help:"A hit's objectId."`
	StateRoot string `json:"stateRoot,omitempty" help:"The hit's stateRoot, to fail if the image has changed since."`
	StartLine *int   `json:"startLine,omitempty" min:"1" help:"The document's first line to read, from 1."`
	EndLine   *int   `json:"endLine,omitempty" min:"1" help:"The last line to read."`
	Heading   string `json:"heading,omitempty" help:"Only the section with this heading, and those under it. Give the whole trail, as in Leave > Sick leave, if several have it."`
	Page      *int   `json:"page,omitempty" min:"1" help:"Only this page or slide, from 1."`
	Sheet     string `json:"sheet,omitempty" help:"Only the sheet of this name."`
	Before    int    `json:"before,omitempty" min:"0" help:"How many chunks to add before."`
	After     int    `json:"after,omitempty" min:"0" help:"How many chunks to add after."`
}

// ReadResult is the result of knolo_read.
type ReadResult struct {
	Passages []Passage `json:"passages"`
	Page
}

// A Passage answers one request, or as much of it as fits in the reply.
type Passage struct {
	// Request is the request's position, from 0.
	Request int    `json:"request"`
	ImageID string `json:"imageId"`
	Source
	ObjectIDs []image.Digest `json:"objectIds"`
	Content   string         `json:"content"`
	// Unread tells of the document's pages that have no text here.
	Unread
	Error string `json:"error,omitempty"`
}

// Tool implements Request.
func (*Read) Tool() *Tool { return readTool }

// Subject implements Request.
func (r *Read) Subject() string {
	return joinSubjects(r.Requests, func(q PassageRequest) string { return q.Path })
}

// Images implements Request.
func (r *Read) Images() []string {
	return distinctImages(r.Requests, func(q PassageRequest) string { return q.ImageID })
}

func (r *Read) imageIDs() (ids []*string) {
	for i := range r.Requests {
		ids = append(ids, &r.Requests[i].ImageID)
	}
	return ids
}

// Permit implements Request.
func (r *Read) Permit(m *Mount) error {
	for _, q := range r.Requests {
		if q.ImageID == m.ID && q.ObjectID == "" {
			return m.require(policy.Read, document.ChunkKind)
		}
	}
	return m.requireSomeRead()
}

// Check implements Request.
func (r *Read) Check(Settings) error {
	err := cmp.Or(checkBatch("requests", len(r.Requests)), checkOptionalName("cursor", r.Cursor))
	for i, q := range r.Requests {
		at := fmt.Sprintf("requests[%d].", i)
		err = cmp.Or(err, checkImageID(at+"imageId", q.ImageID), checkOptionalName(at+"path", q.Path),
			checkOptionalName(at+"objectId", q.ObjectID), checkOptionalName(at+"stateRoot", q.StateRoot),
			checkAtLeast(at+"startLine", q.StartLine, 1), checkAtLeast(at+"endLine", q.EndLine, 1),
			checkOptionalName(at+"heading", q.Heading), checkAtLeast(at+"page", q.Page, 1), checkOptionalName(at+"sheet", q.Sheet),
			checkAtLeast(at+"before", &q.Before, 0), checkAtLeast(at+"after", &q.After, 0))
	}
	return err
}

// Run implements Request. A position's item is a request, its part a piece of
// that request's selection, and its offset the bytes of the piece already sent.
func (r *Read) Run(ctx context.Context, j *Job) (Result, error) {
	pages, from, err := j.newPager(r.Cursor, Encode(r.Requests))
	if err != nil {
		return nil, err
	}
	result := &ReadResult{Passages: []Passage{}}
	pages.begin(result, &result.Page, j.readID())
	for from.item < len(r.Requests) {
		q := r.Requests[from.item]
		disclosed := len(j.Disclosed)
		passage, rest, failure := q.read(ctx, j, from, pages.left)
		if failure != nil {
			passage = &Passage{Request: from.item, ImageID: q.ImageID, ObjectIDs: []image.Digest{}}
			if passage.Error, err = itemError(failure); err != nil {
				return nil, err
			}
		}
		if passage == nil || !pages.take(sizeOf(passage)) {
			j.Disclosed = j.Disclosed[:disclosed]
			return result, pages.stopAt(from)
		}
		result.Passages = append(result.Passages, *passage)
		if err := j.answered(from.item, len(r.Requests), failure); err != nil {
			return nil, err
		}
		switch {
		case rest == nil:
			from = position{item: from.item + 1}
		case failure != nil:
			from = *rest
		default:
			return result, pages.stopAt(*rest)
		}
	}
	return result, pages.finish()
}

// read returns as much of the passage as fits in room, or nil if nothing does.
// rest is where to go on if that is not all of it.
func (q PassageRequest) read(ctx context.Context, j *Job, from position, room int) (passage *Passage, rest *position, err error) {
	m := j.mount(q.ImageID)
	if q.StateRoot != "" {
		if err := m.requireStateRoot(q.StateRoot); err != nil {
			return nil, nil, err
		}
	}
	doc, object, err := q.document(ctx, j, m)
	if err != nil {
		return nil, nil, err
	}
	selection, err := q.locate(m, doc.Chunks, object)
	if err != nil {
		return nil, nil, cmp.Or(j.unreadError(m, doc, q.Page), err)
	}
	return j.fillPassage(m, selection.Widen(q.Before, q.After), unreadOf(doc.Card()), from, room)
}

// locate selects what the request names. Lines and the like are always the
// document's, also when an objectId says which document that is.
func (q PassageRequest) locate(m *Mount, chunks []document.Chunk, object int) (document.Selection, error) {
	switch {
	case len(chunks) == 0:
		return document.Selection{}, fault.New(fault.NotFound, "the document has no text")
	case count(q.StartLine != nil || q.EndLine != nil, q.Heading != "", q.Page != nil, q.Sheet != "") > 1:
		return document.Selection{}, invalid("give only one of lines, heading, page and sheet")
	case q.Heading != "":
		return selectSection(m, chunks, q.Heading)
	case q.Page != nil:
		return selectPage(m, chunks, *q.Page)
	case q.Sheet != "":
		return selectSheet(m, chunks, q.Sheet)
	case q.StartLine != nil || q.EndLine != nil:
		return selectLines(m, chunks, document.Lines{First: valueOr(q.StartLine, 1), Last: valueOr(q.EndLine, math.MaxInt32)})
	case q.ObjectID != "":
		return document.SelectObject(m.Image, chunks, object), nil
	default:
		return document.SelectAll(m.Image, chunks), nil
	}
}

// document returns the one that the request names. An object that is part of none is its own.
func (q PassageRequest) document(ctx context.Context, j *Job, m *Mount) (doc *document.Document, object int, err error) {
	path := q.Path
	if q.ObjectID != "" {
		if object, err = m.readable(q.ObjectID); err != nil {
			return nil, 0, err
		}
		o := m.Image.Object(object)
		path = document.Describe(o).Path
		if path == "" || !isText(o) {
			return &document.Document{Chunks: []document.Chunk{{Object: object}}}, object, nil
		}
	} else if path == "" {
		return nil, 0, invalid("a request needs a path or an objectId")
	}
	catalog, err := m.Catalog(ctx)
	if err != nil {
		return nil, 0, err
	}
	if path, err = storedPath(ctx, path, m); err != nil {
		return nil, 0, err
	}
	doc, found := catalog.Find(path)
	if !found {
		return nil, 0, j.unknownPath(ctx, cmp.Or(path, q.Path), m)
	}
	return doc, object, nil
}

// isText reports whether an object is of the sort that documents are made of.
func isText(o image.Object) bool { return o.Kind == document.ChunkKind && !document.IsCard(o) }
