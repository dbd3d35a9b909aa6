package replay

import (
	"context"
	"encoding/json"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Served is what an entry's caller was shown, read again from its images.
type Served struct {
	Passages []Passage `json:"passages"`
	// Reply is the very reply of a tool other than search, if its replay matches.
	Reply  json.RawMessage `json:"reply,omitempty"`
	Replay []Result        `json:"replay"`
}

// A Passage is one disclosure with its text.
type Passage struct {
	trail.Disclosure
	// Text is nil if only a name was shown, or if Error says why it cannot be had.
	Text  *string `json:"text,omitempty"`
	Error string  `json:"error,omitempty"`
}

// Show reads what an entry disclosed, and replays it. It fails only when ctx ends.
func (s *Shelf) Show(ctx context.Context, e *trail.Entry) (*Served, error) {
	results, reply := s.replay(ctx, e)
	served := &Served{Passages: make([]Passage, len(e.Disclosed)), Reply: reply, Replay: append([]Result{}, results...)}
	for i, d := range e.Disclosed {
		passage := &served.Passages[i]
		if passage.Disclosure = d; d.Start == d.End {
			continue
		}
		if err := s.fill(passage, e.Pin(d.ImageID)); err != nil {
			passage.Error = err.Error()
		}
	}
	return served, ctx.Err()
}

func (s *Shelf) fill(passage *Passage, p trail.Pin) error {
	img, err := s.pinned(p)
	if err != nil {
		return err
	}
	i, found := img.Find(passage.ObjectID)
	if !found {
		return mismatchf("the image has no such object")
	}
	o := img.Object(i)
	if passage.Start < 0 || passage.Start > passage.End || passage.End > len(o.Bytes) {
		return mismatchf("the range lies outside the object's %d bytes", len(o.Bytes))
	}
	if passage.Path == "" {
		passage.Path = document.Describe(o).Path // which an imported receipt does not record
	}
	passage.Text = new(string(o.Bytes[passage.Start:passage.End]))
	return nil
}
