// Package shown leads from what a call was shown to the original: each passage
// with its place, and the digest of the file that it was packed from.
package shown

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

// A Passage is one disclosure, with what its object and its document's card say of it.
type Passage struct {
	shelf.Passage
	// Place is its page, slide, sheet or lines, and for want of those its heading. With its image at hand, it has a table's rows too.
	Place string `json:"place,omitempty"`
	// SourceSHA256 is empty if the document has no card.
	SourceSHA256 string `json:"sourceSha256,omitempty"`
	// OCR says that some of its chunk was read from pixels, so a digit may be wrong.
	OCR bool `json:"ocr,omitempty"`
	// PNG is the picture that was shown. The passage then has no Text.
	PNG []byte `json:"png,omitempty"`
	// Source is how to read Text, which may start in the middle of a line.
	Source  prose.Source `json:"-"`
	MidLine bool         `json:"-"`
}

// A CardSource returns the metadata of the card of a path in one of a call's mounts, or nil.
type CardSource func(imageID, path string) cbor.Value

// Passages returns one for each of a call's disclosures.
func Passages(call *entry.Call, contents shelf.Contents, cards CardSource) []Passage {
	passages := make([]Passage, len(call.Disclosed))
	for i, stored := range shelf.Passages(call, contents) {
		p := &passages[i]
		if p.Passage = stored; p.Text == nil {
			continue
		}
		o, _ := contents(p.Disclosure) // which gave the text
		p.describe(o)
		p.SourceSHA256, _ = cards(p.ImageID, p.Source.Path).Get("sourceSha256").Text()
	}
	return passages
}

func (p *Passage) describe(o shelf.Content) {
	source := document.DescribeContent(o.Meta, o.Bytes)
	p.Place, p.Source.Path = cmp.Or(linesOf(o.Bytes, source.Locator, p.Start, p.End), source.Locator, source.Heading), source.Path
	if IsPicture(o) {
		p.PNG, p.Text = o.Bytes, nil
		if figure, ok := o.Meta.Get("figure").Int(); ok && figure > 0 {
			p.Place = fmt.Sprint("figure ", figure)
			if source.Locator != "" {
				p.Place += " of " + source.Locator
			}
		}
		return
	}
	dialect, _ := o.Meta.Get("dialect").Text()
	p.Source.Dialect, p.Source.Bytes, p.Source.Partial = document.Dialect(dialect), o.Bytes[p.Start:p.End], true
	p.OCR, _ = o.Meta.Get("ocr").Bool()
	if p.MidLine = p.Start > 0 && o.Bytes[p.Start-1] != '\n'; p.Start == 0 {
		p.Source.Within = source.Within
	}
}

// linesOf is [document.LinesOf] for an object that is at hand without its image.
func linesOf(whole []byte, locator string, start, end int) string {
	newline := []byte("\n")
	breaks := func(text []byte) int { return bytes.Count(bytes.TrimSuffix(text, newline), newline) }
	lines := document.ParseLocator(locator)
	if lines.First == 0 || lines.Last-lines.First != breaks(whole) || document.HeaderBytes(whole) > 0 {
		return ""
	}
	first := lines.First + bytes.Count(whole[:start], newline)
	if more := breaks(whole[start:end]); more > 0 {
		return document.Lines{First: first, Last: first + more}.String()
	}
	return fmt.Sprint("line ", first)
}

// IsPicture goes by the bytes, since only a PNG file may be put on a page as one. No text starts so.
func IsPicture(o shelf.Content) bool { return bytes.HasPrefix(o.Bytes, []byte("\x89PNG\r\n\x1a\n")) }

// IsCard is [document.IsCard] for an object that is at hand without its image.
func IsCard(o shelf.Content) bool { return len(o.Bytes) == 0 && o.Meta.Get("card").IsInt() }

// Cards finds documents' cards. Its zero value is ready.
type Cards struct {
	byImage map[image.Digest]map[string]image.Digest
	rows    map[documentKey][]rowStarts
}

// Find returns the card of a path.
func (c *Cards) Find(img *image.Image, path string) (image.Object, bool) {
	const mostImages = 16
	ids := c.byImage[img.StateRoot()]
	if ids == nil {
		ids = map[string]image.Digest{}
		for i := range img.Len() {
			if o := img.Object(i); document.IsCard(o) {
				ids[document.Describe(o).Path] = o.ID
			}
		}
		if len(c.byImage)%mostImages == 0 {
			c.byImage = map[image.Digest]map[string]image.Digest{}
		}
		c.byImage[img.StateRoot()] = ids
	}
	if i, found := img.Find(ids[path]); found {
		return img.Object(i), true
	}
	return image.Object{}, false
}

// Passages reads a call's passages from the shelf's images.
func (c *Cards) Passages(images *shelf.Shelf, call *entry.Call) []Passage {
	passages := Passages(call, images.Contents(call), c.Of(images, call))
	for i := range passages {
		c.addRows(&passages[i], images, call)
	}
	return passages
}

// Of finds cards in the images that a call pins.
func (c *Cards) Of(images *shelf.Shelf, call *entry.Call) CardSource {
	return func(imageID, path string) cbor.Value {
		img, err := images.Image(call.Pin(imageID))
		if err != nil {
			return nil
		}
		card, _ := c.Find(img, path)
		return card.Meta.CBOR()
	}
}
