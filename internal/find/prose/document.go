package prose

import (
	"bytes"
	"sort"
	"sync"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A Document is the text of some chunks, joined.
type Document struct {
	*Text
	chunks map[image.Digest]joined
}

// A joined chunk has the first byte of its text, which follows any header, at start.
type joined struct{ start, header int }

// Join reads the chunks of one document, of which there must be at least one. A
// line break parts those that do not adjoin, for the white space that some writers trim.
func Join(img *image.Image, chunks []document.Chunk) *Document {
	d := &Document{chunks: make(map[image.Digest]joined, len(chunks))}
	first := document.Describe(img.Object(chunks[0].Object))
	source := Source{Path: first.Path, Within: first.Within}
	for _, chunk := range chunks {
		o := img.Object(chunk.Object)
		if len(o.Bytes) == 0 {
			continue
		}
		if len(source.Bytes) == 0 {
			source.Dialect = document.DialectOf(o)
		} else if !chunk.Adjoins {
			source.Bytes = append(source.Bytes, '\n')
		}
		header := document.HeaderBytes(o.Bytes)
		d.chunks[o.ID] = joined{len(source.Bytes), header}
		source.Bytes = append(source.Bytes, o.Bytes[header:]...)
	}
	source.Defines = linkLabels(source.Bytes)
	d.Text = Read(source)
	return d
}

// Locate returns where the document has some bytes of one of its chunks.
func (d *Document) Locate(chunk image.Digest, start, end int) Span {
	c := d.chunks[chunk]
	return Span{c.start + max(start-c.header, 0), c.start + max(end-c.header, 0)}
}

// HeadingsAt returns the span of the headings that start at an offset. It is empty if other text does.
func (d *Document) HeadingsAt(at int) Span {
	s := Span{at, at}
	for _, b := range d.Blocks[sort.Search(len(d.Blocks), func(i int) bool { return d.Blocks[i].End > at }):] {
		if b.Kind != Heading {
			break
		}
		s.End = b.End
	}
	return s
}

// linkLabels returns a test of whether a text defines a link's label. The text is read only if that is asked.
func linkLabels(source []byte) func([]byte) bool {
	const longestLabel = 1000
	defined := sync.OnceValue(func() map[string]bool {
		labels := map[string]bool{}
		for line := range bytes.Lines(source) {
			if rest, ok := bytes.CutPrefix(bytes.TrimLeft(line, " "), []byte("[")); ok {
				if label, _, ok := bytes.Cut(rest, []byte("]:")); ok {
					labels[text.Fold(string(label))] = true
				}
			}
		}
		return labels
	})
	return func(label []byte) bool { return len(label) <= longestLabel && defined()[text.Fold(string(label))] }
}
