// Package markdown is the one writer of the text that a document is packed as.
package markdown

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// maxListDepth bounds the indentation of a list.
const maxListDepth = 9

// A Part is a page, a slide, a sheet, or the whole of a file that has none.
type Part struct {
	doc.Place
	// Text is UTF-8. Unless it is a file's own, it ends in LF and has no control characters but LF and tab.
	Text []byte
	// Marks are where its blocks lie. A file's own text has none.
	Marks []chunk.Mark
	// Tables holds what the text cannot say of its tables. Lines count from 0 in the part.
	Tables []document.Cells
	// OCR is the text that was read from pixels, and Figures are the pictures in it. Both ascend.
	OCR     []Span
	Figures []Figure
	// HasPicture says that the whole page is stored as a picture.
	HasPicture bool
}

// A Writer is the [doc.Sink] that makes Markdown. The zero value is ready.
type Writer struct {
	parts   []Part
	part    Part
	size    int
	figures []int // that wait for text to stand beside
	markers []int // the width of the marker of each open list item
	// lines is how many lines the first counted bytes of the part have.
	lines, counted int
}

// Parts ends the document, and returns those of its parts that have text.
func (w *Writer) Parts() []Part {
	w.StartPart(doc.Place{})
	return w.parts
}

// StartPart implements [doc.Sink].
func (w *Writer) StartPart(place doc.Place) {
	w.placeFigures(len(w.part.Text) - 1)
	if len(w.part.Text) > 0 {
		w.parts = append(w.parts, w.part)
	}
	w.part, w.markers, w.lines, w.counted = Part{Place: place}, nil, 0, 0
}

// Verbatim implements [doc.Sink].
func (w *Writer) Verbatim(text []byte) { w.part.Text = text }

// Block implements [doc.Sink].
func (w *Writer) Block(b doc.Block) {
	if b.Kind == doc.Figure {
		w.figures = append(w.figures, b.Level)
		return
	}
	text, previousEnd := w.Inline(b.Text), len(w.part.Text)
	if b.Kind != doc.Tabular && doc.IsBlank(text) {
		return
	}
	if b.Kind != doc.Item || len(w.markers) == 0 {
		w.markers = nil
		if len(w.part.Text) > 0 {
			w.write("\n")
		}
	}
	mark := chunk.Mark{Start: int32(len(w.part.Text))}
	switch b.Kind {
	case doc.Heading:
		mark.Kind = chunk.HeadingMark
		w.write(strings.Repeat("#", min(max(b.Level, 1), 6)), " ", escapeHeading(doc.OneLine(b.Label+" "+text)), "\n")
	case doc.Item:
		mark.Depth = w.item(b.Level, b.Label, text)
	case doc.Quote:
		w.writeLines("> ", "> ", text)
	case doc.Code, doc.CodeLine:
		mark.Kind = chunk.CodeMark
		text = trimmed(text)
		fence := backticks(text, 3)
		w.write(fence, languageName.FindString(b.Label), "\n", text, "\n", fence, "\n")
	case doc.Note:
		w.write("[^", doc.OneLine(b.Label), "]: ", doc.OneLine(text), "\n")
	case doc.Tabular:
		mark.Kind = chunk.TableMark
		w.table(b.Table)
	case doc.Markdown:
		mark.Kind = chunk.MarkdownMark
		w.write(trimmed(text), "\n")
	case doc.Paragraph:
		w.writeLines("", "", text)
	}
	w.part.Marks = append(w.part.Marks, mark)
	w.noteMedia(b, int(mark.Start), previousEnd)
}

func trimmed(text string) string {
	return strings.TrimRight(strings.TrimLeft(doc.Printable(text), "\n"), " \t\n")
}

func (w *Writer) write(texts ...string) {
	for _, text := range texts {
		w.size += len(text)
		doc.EnforceOutput(w.size)
		w.part.Text = append(w.part.Text, text...)
	}
}

// writeLines writes the lines of text that are not blank, the first of them
// after first and the others after rest.
func (w *Writer) writeLines(first, rest, text string) {
	for line := range strings.Lines(doc.Printable(text)) {
		line = doc.OneLine(line)
		if line != "" {
			w.write(first, escapeLine(line), "\n")
			first = rest
		}
	}
}

var (
	markdownNumber = regexp.MustCompile(`^[0-9]{1,9}[.)]$`)
	languageName   = regexp.MustCompile(`^[\w+#.-]{1,32}$`)
)

// item writes a list item at a level from 0. Its label is empty for a bullet,
// or the number as the document shows it, such as "2." or "(b)". It returns how
// many lists and items enclose the place where it starts.
func (w *Writer) item(level int, label, text string) (depth uint8) {
	marker := doc.OneLine(label)
	if !markdownNumber.MatchString(marker) {
		marker, text = "-", marker+" "+strings.TrimSpace(text)
	}
	level = min(max(level, 0), len(w.markers), maxListDepth-1)
	depth = uint8(2 * level)
	if level < len(w.markers) { // its list is open already
		depth++
	}
	w.markers = w.markers[:level]
	indent := ""
	for _, width := range w.markers {
		indent += strings.Repeat(" ", width)
	}
	w.markers = append(w.markers, len(marker)+1)
	w.writeLines(indent+marker+" ", indent+strings.Repeat(" ", len(marker)+1), text)
	return depth
}

// table writes a table with its first row as the header, which Markdown cannot do without.
func (w *Writer) table(t *doc.Table) {
	w.lines += bytes.Count(w.part.Text[w.counted:], []byte("\n"))
	w.counted = len(w.part.Text)
	facts := document.Cells{Line: w.lines, Lines: len(t.Rows) + 1, NoHeader: t.HeaderRows == doc.NoHeader, Decimal: t.Decimal}
	columns, line := t.Rows.Columns(), w.lines
	for i, r := range t.Rows {
		cells := r.Cells
		for position, column := range columns {
			w.write("| ")
			if len(cells) == 0 || cells[0].Column != column {
				continue
			}
			c, at := cells[0], document.CellAt{Line: line, Column: position}
			w.write(strings.ReplaceAll(c.Text, "|", `\|`), " ")
			if c.Repeat && i > 0 {
				facts.Repeats = append(facts.Repeats, at)
			} else if c.Stored != "" {
				facts.Stored = append(facts.Stored, document.StoredValue{CellAt: at, Value: c.Stored})
			}
			cells = cells[1:]
		}
		w.write("|\n")
		line++
		if i == 0 {
			w.write(strings.Repeat("| --- ", len(columns)), "|\n")
			line++
		}
	}
	if !facts.IsEmpty() {
		w.part.Tables = append(w.part.Tables, facts)
	}
}
