package tools

import (
	"cmp"
	"context"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

var getTool = &Tool{
	Name: "knolo_get", Title: "Get an object's text", Action: "Read",
	Description: "Get the text of one object, by the imageId, objectId and stateRoot of a search hit. " +
		"If end is less than size in the result, call again with that end as start for the rest.",
	Input: inputOf[Get](),
	New:   func() Request { return new(Get) }, result: new(GetResult),
}

// Get is the request of knolo_get.
type Get struct {
	ImageID   string `json:"imageId,omitempty"`
	ObjectID  string `json:"objectId" help:"The hit's objectId."`
	StateRoot string `json:"stateRoot" help:"The hit's stateRoot. The call fails if the image has changed since."`
	Start     *int   `json:"start,omitempty" min:"0" help:"The byte offset to start at; by default 0."`
	End       *int   `json:"end,omitempty" min:"0" help:"The byte offset to end before; by default the object's size."`
}

// GetResult is the result of knolo_get.
type GetResult struct {
	ImageID  string       `json:"imageId"`
	ObjectID image.Digest `json:"objectId"`
	Kind     string       `json:"kind"`
	Source
	Content   string       `json:"content"`
	Start     int          `json:"start"`
	End       int          `json:"end"`
	Size      int          `json:"size"`
	StateRoot image.Digest `json:"stateRoot"`
	ReceiptID string       `json:"receiptId"`
}

func (*GetResult) isResult() {}

// Tool implements Request.
func (*Get) Tool() *Tool { return getTool }

// Subject implements Request.
func (*Get) Subject() string { return "" }

// Images implements Request.
func (r *Get) Images() []string { return []string{r.ImageID} }

func (r *Get) imageIDs() []*string { return []*string{&r.ImageID} }

// Permit implements Request.
func (*Get) Permit(m *Mount) error { return m.requireSomeRead() }

// Check implements Request.
func (r *Get) Check(Settings) error {
	return cmp.Or(checkImageID("imageId", r.ImageID), checkName("objectId", r.ObjectID), checkName("stateRoot", r.StateRoot),
		checkAtLeast("start", r.Start, 0), checkAtLeast("end", r.End, 0))
}

// Run implements Request.
func (r *Get) Run(_ context.Context, j *Job) (Result, error) {
	m := j.Mounts[0]
	if err := m.requireStateRoot(r.StateRoot); err != nil {
		return nil, err
	}
	i, err := m.readable(r.ObjectID)
	if err != nil {
		return nil, err
	}
	o := m.Image.Object(i)
	size := len(o.Bytes)
	start, end := valueOr(r.Start, 0), valueOr(r.End, size)
	if end > size || start > end || start == end && size > 0 {
		return nil, invalid("the range %d to %d is not within the object's %d bytes; start must be below end, and end at most the size", start, end, size)
	}
	start, end = text.Narrow(o.Bytes, start, min(end, start+j.MaxExcerptBytes))
	if !utf8.Valid(o.Bytes[start:end]) {
		return nil, notText(o)
	}
	source := j.sourceOf(o)
	j.disclose(m, o, start, end, source.labels())
	return &GetResult{
		ImageID: m.ID, ObjectID: o.ID, Kind: o.Kind, Source: source, Content: string(o.Bytes[start:end]),
		Start: start, End: end, Size: size, StateRoot: m.Image.StateRoot(), ReceiptID: j.readID(),
	}, nil
}
