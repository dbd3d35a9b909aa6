package document

import (
	"bytes"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
)

// A Piece is the bytes from Start to End of one chunk.
type Piece struct {
	Chunk
	Start, End int
}

// A Selection is a stretch of a document: chunks First to Last, less what lies
// outside its lines.
type Selection struct {
	img         *image.Image
	chunks      []Chunk
	first, last int
	// start is an offset in the first chunk, and end one in the last.
	start, end int
}

// SelectAll selects all the chunks, of which there must be at least one.
func SelectAll(img *image.Image, chunks []Chunk) Selection {
	return SelectRun(img, chunks, 0, len(chunks)-1)
}

// SelectObject selects the one among the chunks that is the given object.
func SelectObject(img *image.Image, chunks []Chunk, object int) Selection {
	i := slices.IndexFunc(chunks, func(c Chunk) bool { return c.Object == object })
	return SelectRun(img, chunks, i, i)
}

// SelectRun selects the chunks from first to last, both included.
func SelectRun(img *image.Image, chunks []Chunk, first, last int) Selection {
	return Selection{img, chunks, first, last, 0, len(img.Object(chunks[last].Object).Bytes)}
}

// SelectLines selects the chunks that hold any of the lines. It cuts a chunk at
// the very line only where its text agrees with its locator. If no chunk has
// such a line, it returns the last line that the locators name, or 0.
func SelectLines(img *image.Image, chunks []Chunk, want Lines) (s Selection, lastLine int, found bool) {
	first, last := -1, -1
	for i, c := range chunks {
		lines := ParseLocator(Describe(img.Object(c.Object)).Locator)
		lastLine = max(lastLine, lines.Last)
		if lines.Last >= want.First && lines.First <= want.Last {
			if last = i; first < 0 {
				first = i
			}
		}
	}
	if first < 0 {
		return Selection{}, lastLine, false
	}
	s = SelectRun(img, chunks, first, last)
	if o := img.Object(chunks[first].Object); LinesOf(o, 0, 0).First > 0 {
		s.start = skipLines(o.Bytes, want.First-LinesOf(o, 0, 0).First)
	}
	if o := img.Object(chunks[last].Object); LinesOf(o, 0, 0).First > 0 {
		s.end = skipLines(o.Bytes, want.Last-LinesOf(o, 0, 0).First+1)
	}
	return s, lastLine, true
}

// skipLines returns the offset after n lines of text, or its end.
func skipLines(text []byte, n int) (offset int) {
	for line := range bytes.Lines(text) {
		if n--; n < 0 {
			break
		}
		offset += len(line)
	}
	return offset
}

// Widen adds neighbouring chunks, and with them the rest of the chunk at that end.
func (s Selection) Widen(before, after int) Selection {
	wide := SelectRun(s.img, s.chunks, s.first-min(before, s.first), s.last+min(after, len(s.chunks)-1-s.last))
	if before == 0 {
		wide.start = s.start
	}
	if after == 0 {
		wide.end = s.end
	}
	return wide
}

// Len returns the number of pieces.
func (s Selection) Len() int { return s.last - s.first + 1 }

// Piece returns piece i, from 0 to Len()-1.
func (s Selection) Piece(i int) Piece {
	chunk := s.chunks[s.first+i]
	p := Piece{chunk, 0, len(s.img.Object(chunk.Object).Bytes)}
	if i == 0 {
		p.Start = s.start
	}
	if i == s.Len()-1 {
		p.End = s.end
	}
	return p
}
