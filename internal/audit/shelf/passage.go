package shelf

import (
	"cmp"
	"errors"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A Passage is one disclosure with its text.
type Passage struct {
	entry.Disclosure
	// Text is nil if only names were shown, if it was withdrawn, or if Error says why it cannot be had.
	Text      *string `json:"text,omitempty"`
	Error     string  `json:"error,omitempty"`
	Withdrawn bool    `json:"withdrawn,omitempty"`
	// With a Text, Heading and Locator are those of the whole object, if it has them.
	// All else here is only what the reply showed.
	Title   string `json:"title,omitempty"`
	Heading string `json:"heading,omitempty"`
	Locator string `json:"locator,omitempty"`
	URL     string `json:"url,omitempty"`
	// Columns is the header row of a table.
	Columns string `json:"columns,omitempty"`
}

// Content is an object, from an image or from a bundle.
type Content struct {
	Bytes []byte
	Meta  cbor.Value
}

// Contents returns the object of one of a call's disclosures. It holds the disclosed range.
type Contents func(entry.Disclosure) (Content, error)

// Contents reads a call's objects from its images.
func (s *Shelf) Contents(call *entry.Call) Contents {
	return func(d entry.Disclosure) (Content, error) {
		o, err := s.Object(call, d)
		return Content{o.Bytes, o.Meta.CBOR()}, err
	}
}

// Passages returns what a call was shown, one for each disclosure.
func Passages(call *entry.Call, contents Contents) []Passage {
	passages := make([]Passage, len(call.Disclosed))
	for i, d := range call.Disclosed {
		passages[i].Disclosure = d
		if d.Start == d.End && d.Labels == (entry.Labels{}) {
			continue
		}
		if err := passages[i].fill(call, i, contents); errors.Is(err, ErrWithdrawn) {
			passages[i].Withdrawn = true
		} else if err != nil {
			passages[i].Error = err.Error()
		}
	}
	return passages
}

func (p *Passage) fill(call *entry.Call, index int, contents Contents) error {
	shown, err := LabelsShown(call, index, contents)
	if err != nil {
		return err
	}
	p.Title, p.Heading, p.Locator, p.URL, p.Columns = shown.Title, shown.Heading, shown.Locator, shown.URL, shown.Columns
	if p.Start == p.End {
		return nil
	}
	o, err := contents(p.Disclosure)
	if err != nil {
		return err
	}
	whole := document.DescribeContent(o.Meta, o.Bytes)
	p.Path = cmp.Or(p.Path, whole.Path) // which an imported receipt does not record
	p.Text, p.Heading, p.Locator = new(string(o.Bytes[p.Start:p.End])), whole.Heading, whole.Locator
	return nil
}

// LabelsShown returns the labels that a reply gave with one of its disclosures, as it gave them.
func LabelsShown(call *entry.Call, index int, contents Contents) (document.Source, error) {
	d := call.Disclosed[index]
	inferred := d.Labels == entry.Labels{} && leavesOutColumns(call)
	if !d.HasObject() || d.Labels == (entry.Labels{}) && !inferred {
		return document.Source{}, nil
	}
	o, err := contents(d)
	if err != nil {
		return document.Source{}, err
	}
	whole := document.DescribeContent(o.Meta, o.Bytes)
	if !inferred {
		return d.Labels.In(whole)
	}
	if whole.Columns == "" || continuesPassage(call, index, o, contents) {
		return document.Source{}, nil
	}
	return document.Source{Columns: text.Clip(whole.Columns, max(min(1000, call.Limits.MaxReplyBytes/10), 0))}, nil
}

// leavesOutColumns is true of the entries of release 0.2, which record no labels,
// for the tools that then gave a table's header row with its text.
func leavesOutColumns(call *entry.Call) bool {
	return call.ReplyVersion == 2 && slices.Contains([]string{"knolo_search", "knolo_get", "knolo_read"}, call.Tool)
}

// continuesPassage reports whether a read's disclosure goes on from the one before.
// A read names only the source of each passage's first chunk.
func continuesPassage(call *entry.Call, index int, o Content, contents Contents) bool {
	if call.Tool != "knolo_read" || index == 0 {
		return false
	}
	d, before := call.Disclosed[index], call.Disclosed[index-1]
	sameDocument := before.ImageID == d.ImageID && before.Path == d.Path
	if !sameDocument || before.ObjectID == d.ObjectID {
		return false
	}
	previous, _ := contents(before) // without it, nothing is known to go on
	from, known := previous.Meta.Get("offset").Int()
	to, _ := o.Meta.Get("offset").Int()
	return known && from+int64(before.End) == to+int64(d.Start)
}
