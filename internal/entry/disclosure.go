package entry

import (
	"fmt"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Disclosure is a part of an image that a reply held. If Start equals End,
// only its name or metadata was shown.
type Disclosure struct {
	ImageID  string       `json:"imageId"`
	ObjectID image.Digest `json:"objectId,omitzero"`
	Path     string       `json:"path,omitempty"`
	Start    int          `json:"start"`
	End      int          `json:"end"`
	Labels   Labels       `json:"labels,omitzero"`
	// Picture says that the bytes were shown as a picture, and are no text.
	Picture bool `json:"picture,omitempty"`
}

// CheckRange requires that an object of that size holds the disclosed bytes.
func (d Disclosure) CheckRange(size int) error {
	if d.Start < 0 || d.Start > d.End || d.End > size {
		return fmt.Errorf("the range of bytes %d to %d lies outside the object %s, which has %d", d.Start, d.End, d.ObjectID, size)
	}
	return nil
}

// HasObject is false if only the path of a document or a folder was shown.
func (d Disclosure) HasObject() bool { return d.ObjectID != image.Digest{} }

// Labels refer to what a reply showed of an object's metadata. Each is a number
// of bytes from the start of that label, and 0 if it was not shown.
type Labels struct {
	Title   int `json:"title,omitempty"`
	Heading int `json:"heading,omitempty"`
	Locator int `json:"locator,omitempty"`
	URL     int `json:"url,omitempty"`
	Columns int `json:"columns,omitempty"`
}

// ellipsis ends a label that a reply cut short.
const ellipsis = "…"

// LabelsOf returns the references to shown, which holds some of the labels of whole, perhaps cut short.
func LabelsOf(whole, shown document.Source) Labels {
	size := func(whole, shown string) int {
		if shown != whole {
			shown = strings.TrimSuffix(shown, ellipsis)
		}
		return len(shown)
	}
	return Labels{
		Title: size(whole.Title, shown.Title), Heading: size(whole.Heading, shown.Heading), Locator: size(whole.Locator, shown.Locator),
		URL: size(whole.URL, shown.URL), Columns: size(whole.Columns, shown.Columns),
	}
}

// In undoes [LabelsOf]. It fails if whole does not have so many bytes.
func (l Labels) In(whole document.Source) (shown document.Source, err error) {
	part := func(name, label string, size int) string {
		switch {
		case size < 0 || size > len(label):
			err = fmt.Errorf("it shows %d bytes of a %s that has %d", size, name, len(label))
			return ""
		case size > 0 && size < len(label):
			return label[:size] + ellipsis
		}
		return label[:size]
	}
	shown = document.Source{
		Title: part("title", whole.Title, l.Title), Heading: part("heading", whole.Heading, l.Heading), Locator: part("locator", whole.Locator, l.Locator),
		URL: part("URL", whole.URL, l.URL), Columns: part("header row", whole.Columns, l.Columns),
	}
	return shown, err
}
