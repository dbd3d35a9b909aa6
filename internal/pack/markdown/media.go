package markdown

import "github.com/knolomcp/knolo-mcp/internal/pack/doc"

// A Span is a stretch of a part's text, in bytes.
type Span struct{ Start, End int }

// A Figure is a picture, and a byte of the text that it stands beside.
type Figure struct{ Number, At int }

// noteMedia records what is known of a block that was written from start on. A
// figure belongs with the block after it, its caption as a rule, unless that
// opens another section.
func (w *Writer) noteMedia(b doc.Block, start, previousEnd int) {
	if b.Kind == doc.Heading && previousEnd > 0 {
		w.placeFigures(previousEnd - 1)
	} else {
		w.placeFigures(start)
	}
	if !b.OCR {
		return
	}
	if last := len(w.part.OCR) - 1; last >= 0 && w.part.OCR[last].End == previousEnd {
		w.part.OCR[last].End = len(w.part.Text)
	} else {
		w.part.OCR = append(w.part.OCR, Span{start, len(w.part.Text)})
	}
}

func (w *Writer) placeFigures(at int) {
	for _, number := range w.figures {
		w.part.Figures = append(w.part.Figures, Figure{number, at})
	}
	w.figures = nil
}
