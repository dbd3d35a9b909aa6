// Package media writes what an image says of scans and pictures: the picture
// objects, the marks on chunks, and the card's part. [document.MediaOf] and
// [document.PictureOf] read them.
package media

import (
	"cmp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/markdown"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
)

// Describe fills in a card's facts of programs and pictures.
func Describe(card *document.Card, d *read.Document) {
	card.Programs, card.Pictures, card.Figures = d.Programs, len(d.Pictures), d.Figures
	card.OCR = slices.ContainsFunc(d.Parts, func(part markdown.Part) bool { return len(part.OCR) > 0 })
}

// Objects returns a file's pictures, which it may have even if it has no text.
func Objects(path string, d *read.Document) (objects []imagewriter.Object) {
	for _, p := range d.Pictures {
		number := imagewriter.Int("figure", int64(p.Figure))
		if p.Figure == 0 {
			number = imagewriter.Int("page", int64(p.Page))
		}
		fields := []imagewriter.Field{
			imagewriter.Text("path", path), number,
			imagewriter.Int("width", int64(p.Width)), imagewriter.Int("height", int64(p.Height)),
		}
		if locator := p.String(); locator != "" {
			fields = append(fields, imagewriter.Text("locator", locator))
		}
		objects = append(objects, imagewriter.Object{Kind: document.PictureKind, Bytes: p.PNG, Meta: imagewriter.NewMeta(fields...)})
	}
	return objects
}

// ChunkFields returns the marks of a chunk of one of d's parts.
func ChunkFields(d *read.Document, part int, c chunk.Chunk) (fields []imagewriter.Field) {
	p := &d.Parts[part]
	yes := cbor.AppendTrue(nil)
	if overlaps(p.OCR, c) {
		fields = append(fields, imagewriter.Encoded("ocr", yes))
	}
	figures := figuresIn(p, c)
	if len(figures) > 0 || p.HasPicture {
		fields = append(fields, imagewriter.Encoded("picture", yes))
	}
	if len(figures) > 0 {
		list := cbor.AppendArray(nil, len(figures))
		for _, number := range figures {
			list = cbor.AppendInt(list, int64(number))
		}
		fields = append(fields, imagewriter.Encoded("figures", list))
	}
	return fields
}

func overlaps(spans []markdown.Span, c chunk.Chunk) bool {
	i, _ := slices.BinarySearchFunc(spans, c.Start+1, func(s markdown.Span, at int) int { return cmp.Compare(s.End, at) })
	return i < len(spans) && spans[i].Start < c.End
}

// figuresIn gives a chunk of a slide all the slide's figures, which are seen together.
func figuresIn(part *markdown.Part, c chunk.Chunk) (numbers []int) {
	figures := part.Figures
	if part.Slide == 0 {
		from := func(at int) int {
			i, _ := slices.BinarySearchFunc(figures, at, func(f markdown.Figure, at int) int { return cmp.Compare(f.At, at) })
			return i
		}
		figures = figures[from(c.Start):from(c.End)]
	}
	for _, figure := range figures {
		numbers = append(numbers, figure.Number)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
