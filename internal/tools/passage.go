package tools

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// What a passage's JSON grows by, beside its text.
var (
	objectIDSize  = sizeOf(image.Digest{})
	lineBreakSize = len(`\n`)
	locatorSize   = len(`"locator":"lines 2147483647-2147483647",`)
)

// fillPassage joins the selection's pieces from a position on, while they fit in
// room. Chunks that do not adjoin are kept apart by a line break. It returns no
// passage if no text fits, and as rest where to go on if not all of it does,
// or after a chunk that is not text.
func (j *Job) fillPassage(m *Mount, selection document.Selection, unread Unread, from position, room int) (passage *Passage, rest *position, err error) {
	if from.part >= selection.Len() {
		return nil, nil, errBadCursor
	}
	first := selection.Piece(from.part)
	if from.offset > first.End-first.Start {
		return nil, nil, errBadCursor
	}
	passage = &Passage{Request: from.item, ImageID: m.ID, Source: j.sourceOf(m.Image.Object(first.Object)), ObjectIDs: []image.Digest{}, Unread: unread}
	room -= sizeOf(passage) + locatorSize
	if strings.HasPrefix(passage.Locator, "sheet ") {
		room -= min(room/2, maxLabelBytes) // for the name of the sheet that the passage ends in
	}

	var content []byte
	ending := -1 // the disclosure of the later chunk whose locator ends the passage's
	for at := from; at.part < selection.Len() && rest == nil; at = (position{at.item, at.part + 1, 0}) {
		piece := selection.Piece(at.part)
		o := m.Image.Object(piece.Object)
		start, media := piece.Start+at.offset, passage.with(o)
		if media.OCR || media.Picture {
			room -= sizeOf(media) - sizeOf(passage.Media) + len(",")
		}
		length, size := fittingPrefix(o.Bytes[start:piece.End], room-objectIDSize-lineBreakSize)
		end := start + length
		isFirst, whole := at == from, end == piece.End && room >= objectIDSize+lineBreakSize
		switch {
		case !utf8.Valid(o.Bytes[start:end]) && isFirst:
			if at.part+1 < selection.Len() {
				rest = &position{at.item, at.part + 1, 0}
			}
			return nil, rest, notText(o)
		case !utf8.Valid(o.Bytes[start:end]), !whole && length == 0:
			// The next passage starts here, and reports any bytes that are not text.
			rest = new(at)
			continue
		case !whole:
			rest = &position{at.item, at.part, at.offset + length}
		}

		content = append(content, o.Bytes[start:end]...)
		if next := at.part + 1; whole && next < selection.Len() && !selection.Piece(next).Adjoins && !bytes.HasSuffix(o.Bytes, []byte("\n")) {
			content = append(content, '\n')
		}
		room -= objectIDSize + size + lineBreakSize
		passage.ObjectIDs, passage.Media = append(passage.ObjectIDs, o.ID), media
		locator, labels := j.locatorOf(o, start, end), noLabels
		if isFirst {
			passage.Locator = locator
			labels = passage.labels()
		} else if span := spanLocators(passage.Locator, locator); span != passage.Locator {
			if ending >= 0 {
				j.Disclosed[ending].Labels = entry.Labels{}
			}
			passage.Locator, ending, labels = span, len(j.Disclosed), Source{Locator: locator}.labels()
		}
		j.disclose(m, o, start, end, labels)
	}
	if len(passage.ObjectIDs) == 0 {
		return nil, nil, nil
	}
	passage.Content = string(content)
	return passage, rest, nil
}

// locatorOf returns the exact lines of a range if they are known, else the chunk's locator.
func (j *Job) locatorOf(o image.Object, start, end int) string {
	return cmp.Or(document.LinesOf(o, start, end).String(), j.sourceOf(o).Locator)
}

// fittingPrefix returns how much of text fits in room once escaped for JSON, and
// an upper bound on its escaped size. It cuts after a line if one ends in the second half.
func fittingPrefix(text []byte, room int) (length, size int) {
	for length < len(text) {
		r, width := utf8.DecodeRune(text[length:])
		cost := width
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\r' || r == '\t':
			cost = len(`\n`)
		case r < ' ' || r == '\u2028' || r == '\u2029':
			cost = len(`\u0000`)
		}
		if size+cost > room {
			if lineEnd := bytes.LastIndexByte(text[:length], '\n') + 1; lineEnd > length/2 {
				length = lineEnd
			}
			break
		}
		length, size = length+width, size+cost
	}
	return length, size
}
