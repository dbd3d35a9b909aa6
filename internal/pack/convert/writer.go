package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// maxListDepth keeps lists within the nesting that the chunker follows.
const maxListDepth = 9

// A writer builds a [Document]. Its methods take plain text, which they clean
// and escape, and write nothing for text that is blank. One that passes a limit
// does not return: see [enforce].
type writer struct {
	doc     Document
	part    Part
	places  int
	size    int
	cells   int
	markers []int // the width of the marker of each open list item
}

// setTitle gives the document its title, unless it has one.
func (w *writer) setTitle(title string) {
	if w.doc.Title == "" {
		w.doc.Title = brief(title)
	}
}

// warn records, once, something that was left out and what to do about it.
func (w *writer) warn(format string, args ...any) {
	const most = 20
	warning := brief(fmt.Sprintf(format, args...))
	if len(w.doc.Warnings) < most && !slices.Contains(w.doc.Warnings, warning) {
		w.doc.Warnings = append(w.doc.Warnings, warning)
	}
}

// startPart starts a page, slide or sheet. A format that has none never calls it.
func (w *writer) startPart(place Place) {
	w.places++
	enforce(w.places, maxPages, "pages, slides or sheets")
	w.endPart()
	w.part.Place = place
}

func (w *writer) endPart() {
	if len(w.part.Markdown) > 0 {
		w.doc.Parts = append(w.doc.Parts, w.part)
	}
	w.part, w.markers = Part{}, nil
}

func (w *writer) finish() (*Document, error) {
	w.endPart()
	switch {
	case len(w.doc.Parts) > 0:
		return &w.doc, nil
	case len(w.doc.Warnings) > 0: // what was left out was all that it had
		return nil, &SkipError{NoText, errNoText.Detail, w.doc.Warnings[0]}
	}
	return nil, errNoText
}

func (w *writer) write(texts ...string) {
	for _, text := range texts {
		w.size += len(text)
		enforceOutput(w.size)
		w.part.Markdown = append(w.part.Markdown, text...)
	}
}

func (w *writer) startBlock() {
	w.markers = nil
	if len(w.part.Markdown) > 0 {
		w.write("\n")
	}
}

// writeLines writes the lines of text that are not blank, the first of them
// after first and the others after rest.
func (w *writer) writeLines(first, rest, text string) {
	for line := range strings.Lines(printable(text)) {
		line = oneLine(line)
		if line != "" {
			w.write(first, escapeLine(line), "\n")
			first = rest
		}
	}
}

func isBlank(text string) bool { return strings.TrimSpace(printable(text)) == "" }

// heading writes a heading. Its level is brought within 1 to 6.
func (w *writer) heading(level int, text string) {
	if !isBlank(text) {
		w.startBlock()
		w.write(strings.Repeat("#", min(max(level, 1), 6)), " ", escapeHeading(oneLine(text)), "\n")
	}
}

// paragraph writes a paragraph, and keeps its line breaks.
func (w *writer) paragraph(text string) {
	if !isBlank(text) {
		w.startBlock()
		w.writeLines("", "", text)
	}
}

// quote writes a paragraph as a block quote.
func (w *writer) quote(text string) {
	if !isBlank(text) {
		w.startBlock()
		w.writeLines("> ", "> ", text)
	}
}

// footnote writes the note that "[^label]" in the text refers to.
func (w *writer) footnote(label, text string) {
	if !isBlank(text) {
		w.startBlock()
		w.write("[^", oneLine(label), "]: ", oneLine(text), "\n")
	}
}

var markdownNumber = regexp.MustCompile(`^[0-9]{1,9}[.)]$`)

// item writes a list item at a depth from 0. Its label is empty for a bullet,
// or the number as the document shows it, such as "2." or "(b)".
func (w *writer) item(depth int, label, text string) {
	if isBlank(text) {
		return
	}
	if len(w.markers) == 0 {
		w.startBlock()
	}
	marker := oneLine(label)
	if !markdownNumber.MatchString(marker) {
		marker, text = "-", marker+" "+strings.TrimSpace(text)
	}
	w.markers = w.markers[:min(max(depth, 0), len(w.markers), maxListDepth-1)]
	indent := ""
	for _, width := range w.markers {
		indent += strings.Repeat(" ", width)
	}
	w.markers = append(w.markers, len(marker)+1)
	w.writeLines(indent+marker+" ", indent+strings.Repeat(" ", len(marker)+1), text)
}

var languageName = regexp.MustCompile(`^[\w+#.-]{1,32}$`)

// code writes a fenced block, and keeps its white space. The language may be empty.
func (w *writer) code(language, text string) {
	if isBlank(text) {
		return
	}
	text = strings.TrimRight(strings.TrimLeft(printable(text), "\n"), " \t\n")
	fence := backticks(text, 3)
	w.startBlock()
	w.write(fence, languageName.FindString(language), "\n", text, "\n", fence, "\n")
}

// markdown writes text that is Markdown already.
func (w *writer) markdown(text string) {
	if !isBlank(text) {
		w.startBlock()
		w.write(strings.TrimRight(strings.TrimLeft(printable(text), "\n"), " \t\n"), "\n")
	}
}

// countCells charges n table cells to the file's limit.
func (w *writer) countCells(n int) {
	w.cells += n
	enforce(w.cells, maxCells, "table cells")
}

// table writes rows of any lengths as a table whose first row is its header.
// Each cell becomes one line, and empty rows and columns are dropped.
func (w *writer) table(rows [][]string) {
	var g grid
	for i, texts := range rows {
		w.countCells(len(texts))
		r := row{index: i}
		for column, text := range texts {
			r.add(cell{column: column, text: oneLine(text)})
		}
		g.add(r)
	}
	w.writeTable(g)
}

// writeTable writes g with its first row as the header.
func (w *writer) writeTable(g grid) {
	if len(g) == 0 {
		return
	}
	columns := g.columns()
	w.startBlock()
	for i, r := range g {
		cells := r.cells
		for _, column := range columns {
			text := ""
			if len(cells) > 0 && cells[0].column == column {
				text, cells = strings.ReplaceAll(cells[0].text, "|", `\|`)+" ", cells[1:]
			}
			w.write("| ", text)
		}
		w.write("|\n")
		if i == 0 {
			w.write(strings.Repeat("| --- ", len(columns)), "|\n")
		}
	}
}
