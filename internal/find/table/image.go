package table

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/markup"
	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// FromImage joins a document's chunks, and gathers what their metadata and its
// card say. The card is nil in an image that has none. Chunks that do not tile
// the text may lack rows or repeat them, so they give an empty Document.
func FromImage(img *image.Image, source *document.Document, card *document.Card) Document {
	d := Document{Markup: isWrittenMarkdown(source.Path), Forms: map[int]Form{}}
	var text strings.Builder
	text.Grow(source.Bytes)
	for _, chunk := range source.Chunks {
		o := img.Object(chunk.Object)
		if len(o.Bytes) == 0 {
			continue
		}
		if text.Len() > 0 && !chunk.Adjoins {
			return Document{}
		}
		if dialect := document.DialectOf(o); dialect != "" {
			d.Markup = dialect == document.Markdown
		}
		d.addPart(partOf(o, card), text.Len())
		d.addCells(o, text.Len())
		text.Write(o.Bytes)
	}
	d.Text, d.Notes = text.String(), notesOn(source.Path, card)
	slices.SortStableFunc(d.Cells, func(a, b Cell) int { return cmp.Compare(a.Row, b.Row) })
	return d
}

func isWrittenMarkdown(file string) bool {
	return markup.Applies(file) && !strings.Contains(strings.ToLower(path.Ext(file)), "htm")
}

func partOf(o image.Object, card *document.Card) Part {
	meta := cbor.Value(o.Meta.CBOR())
	page, _ := meta.Get("page").Int()
	slide, _ := meta.Get("slide").Int()
	part := Part{Page: int(cmp.Or(page, slide)), OCR: len(meta.Get("ocr")) > 0}
	if isTrue, isBool := meta.Get("ocr").Bool(); isBool {
		part.OCR = isTrue
	}
	part.Sheet, _ = meta.Get("sheet").Text()
	if card != nil && card.LeftOut["hidden-cells"] > 0 {
		// Only its warning names the sheet. If none does, any sheet may be meant.
		isWarned := func(name string) bool {
			return slices.ContainsFunc(card.Warnings, func(w string) bool { return strings.Contains(w, "sheet "+name) && strings.Contains(w, "filtered") })
		}
		part.Hidden = isWarned(strconv.Quote(part.Sheet)) || !isWarned("")
	}
	return part
}

func (d *Document) addPart(part Part, start int) {
	if n := len(d.Parts); n > 0 {
		if part.Start = d.Parts[n-1].Start; part == d.Parts[n-1] {
			return
		}
	}
	part.Start = start
	d.Parts = append(d.Parts, part)
}

func (d *Document) addCells(o image.Object, start int) {
	tables := document.CellsOf(o)
	if len(tables) == 0 {
		return
	}
	var starts []int
	for line := range bytes.Lines(o.Bytes) {
		starts, start = append(starts, start), start+len(line)
	}
	offsetOf := func(line int) int {
		if line < 0 || line >= len(starts) {
			return -1 // which is no row's
		}
		return starts[line]
	}
	for _, t := range tables {
		d.Forms[offsetOf(t.Line)] = Form{t.NoHeader, map[string]cell.Mark{".": cell.Point, ",": cell.Comma}[t.Decimal]}
		for _, stored := range t.Stored {
			d.Cells = append(d.Cells, Cell{Row: offsetOf(stored.Line), Column: stored.Column, Stored: stored.Value})
		}
		for _, at := range t.Repeats {
			d.Cells = append(d.Cells, Cell{Row: offsetOf(at.Line), Column: at.Column, Repeat: true})
		}
	}
}

func notesOn(file string, card *document.Card) []string {
	const mayMergeCells = " .xlsx .xlsm .ods .docx .docm .odt .pptx .pptm .ppsx .html .htm .xhtml .epub "
	switch {
	case card == nil && isListed(mayMergeCells, strings.ToLower(path.Ext(file))):
		return []string{"This image does not record merged, rounded or hidden cells: a merged amount counts in each of its rows, " +
			"numbers are as shown, and hidden or filtered rows are absent. Packing the folder again records them."}
	case card != nil && len(card.UnreadPages) > 0:
		return []string{fmt.Sprintf("The document has pages that could not be read (%d), and any rows on them are absent.", len(card.UnreadPages))}
	}
	return nil
}
