package tools

import (
	"bytes"
	"context"
	"iter"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A stretch is whole lines of a document: one chunk, or the several among which
// a long line was cut. Grep matches stretches, so that no cut hides a match.
type stretch struct {
	mount  *Mount
	chunks []document.Chunk
}

// stretchesUnder returns the stretches under a prefix, by path and line. Without
// a prefix, the chunks that have no path follow.
func (j *Job) stretchesUnder(ctx context.Context, prefix string) ([]stretch, error) {
	docs, err := j.documentsUnder(ctx, prefix)
	if err != nil {
		return nil, err
	}
	var stretches []stretch
	for _, doc := range docs {
		stretches = appendStretches(stretches, doc.mount, doc.Chunks)
	}
	for _, m := range j.Mounts {
		catalog, err := m.Catalog(ctx)
		if err != nil {
			return nil, err
		}
		if prefix == "" {
			stretches = appendStretches(stretches, m, catalog.Loose)
		}
	}
	return stretches, nil
}

func appendStretches(stretches []stretch, m *Mount, chunks []document.Chunk) []stretch {
	first := 0
	for next := 1; next <= len(chunks); next++ {
		if next == len(chunks) || !chunks[next].Adjoins || bytes.HasSuffix(m.Image.Object(chunks[next-1].Object).Bytes, []byte("\n")) {
			stretches, first = append(stretches, stretch{m, chunks[first:next]}), next
		}
	}
	return stretches
}

func (s stretch) text() []byte {
	joined := s.mount.Image.Object(s.chunks[0].Object).Bytes
	for _, chunk := range s.chunks[1:] {
		// An object's bytes have no spare capacity, so this never writes into the image.
		joined = append(joined, s.mount.Image.Object(chunk.Object).Bytes...)
	}
	return joined
}

// parts yields the objects that hold a range of the stretch's text, each with
// its share. An empty range yields the one object that it falls in.
func (s stretch) parts(start, end int) iter.Seq2[image.Object, [2]int] {
	return func(yield func(image.Object, [2]int) bool) {
		for i, chunk := range s.chunks {
			o := s.mount.Image.Object(chunk.Object)
			size := len(o.Bytes)
			if start < size || i == len(s.chunks)-1 {
				if !yield(o, [2]int{max(start, 0), min(end, size)}) || end <= size {
					return
				}
			}
			start, end = start-size, end-size
		}
	}
}
