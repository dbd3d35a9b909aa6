package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

const (
	// maxPageTextBytes bounds the distinct passages and pictures of a page together.
	maxPageTextBytes = 64 << 20
	// passageOverhead is about what a passage's markup takes.
	passageOverhead = 400
)

// A Passage is text, or a picture, that calls were shown.
type Passage struct {
	// Number tells it from the page's other passages, and First is the call that it is shown with on a short page.
	Number int
	First  Ref
	Document
	Heading, Place, SourceSHA256 string
	OCR, Withdrawn, Marked       bool
	// Without Parts and a Picture, it was withdrawn or is not at hand.
	Parts   []Part
	Picture template.URL
}

// A Part is running text, or a table.
type Part struct {
	Text  Runs
	Table *Grid
}

// A Grid is a table whose cells are text.
type Grid struct {
	Header []Runs
	Rows   [][]Runs
}

// Runs are a text, of which some pieces are marked.
type Runs []Run

// A Run is a piece of a text.
type Run struct {
	Text   string
	Marked bool
}

// A Document is a path in a mount. Text without a path has the empty one.
type Document struct{ ImageID, Path string }

func documentOf(imageID, path string) Document {
	return Document{label(imageID, maxNameBytes), label(path, maxLabelBytes)}
}

// A store holds each distinct passage once.
type store struct {
	all   []*Passage
	byKey map[passageKey]*Passage
	size  int
	// full says that something was left out.
	full bool
}

type passageKey struct {
	entry.Disclosure
	source, marks string
	isAtHand      bool
}

// take reports whether there is room for some more text.
func (s *store) take(texts ...string) bool {
	size := s.size + passageOverhead
	for _, text := range texts {
		size += len(text)
	}
	if size > maxPageTextBytes {
		s.full = true
		return false
	}
	s.size = size
	return true
}

// add returns nil if there is no room.
func (s *store) add(p shown.Passage, marks []filter.Range) *Passage {
	key := passageKey{Disclosure: p.Disclosure, source: p.SourceSHA256, isAtHand: p.Error == ""}
	key.Labels = entry.Labels{Columns: len(p.Columns)}
	var spans strings.Builder
	for _, m := range marks {
		fmt.Fprintln(&spans, m.Start, m.End)
	}
	key.marks = spans.String()
	if known := s.byKey[key]; known != nil {
		return known
	}
	if !s.take(p.Path, p.Heading, p.Columns, string(p.Source.Bytes), string(p.PNG)) {
		return nil
	}
	if s.byKey == nil {
		s.byKey = map[passageKey]*Passage{}
	}
	stored := newPassage(p, marks)
	stored.Number = len(s.all) + 1
	s.all, s.byKey[key] = append(s.all, stored), stored
	return stored
}

// newPassage takes marks that are ranges of the passage's object.
func newPassage(p shown.Passage, marks []filter.Range) *Passage {
	stored := &Passage{
		Document: documentOf(p.ImageID, p.Path), Place: label(p.Place, maxLabelBytes), SourceSHA256: label(p.SourceSHA256, maxNameBytes),
		OCR: p.OCR, Withdrawn: p.Withdrawn, Marked: len(marks) > 0,
	}
	if p.Heading != p.Place {
		stored.Heading = label(p.Heading, maxLabelBytes)
	}
	switch {
	case p.PNG != nil:
		stored.Picture = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(p.PNG)) //nolint:gosec // base64 holds no markup
	case p.Text != nil:
		marked := markedText{Text: prose.Read(p.Source)}
		for _, m := range marks {
			marked.marks = append(marked.marks, prose.Span{Start: m.Start - p.Start, End: m.End - p.Start})
		}
		slices.SortFunc(marked.marks, func(a, b prose.Span) int { return cmp.Compare(a.Start, b.Start) })
		stored.Parts = marked.parts(p)
	}
	return stored
}

// A markedText has marks that ascend.
type markedText struct {
	*prose.Text
	marks []prose.Span
}

// tableRule matches the line under a table's header, or what a cut has left of it.
var tableRule = regexp.MustCompile(`\A[-:| \t]*\|[-:| \t\r]*(?:\n|\z)`)

func (t markedText) parts(p shown.Passage) (parts []Part) {
	at := 0
	addText := func(end int) {
		at += len(t.Bytes[at:end]) - len(bytes.TrimLeft(t.Bytes[at:end], "\r\n"))
		at += len(tableRule.Find(t.Bytes[at:end]))
		at += len(t.Bytes[at:end]) - len(bytes.TrimLeft(t.Bytes[at:end], "\r\n"))
		if size := len(bytes.TrimRightFunc(t.Bytes[at:end], text.IsSpace)); size > 0 {
			parts = append(parts, Part{Text: t.runs(prose.Span{Start: at, End: at + size})})
		}
	}
	for _, b := range t.Blocks {
		if !b.IsRow() {
			continue
		}
		addText(b.Start)
		followsTable := len(parts) > 0 && parts[len(parts)-1].Table != nil
		opensTable := b.Apart || b.Kind == prose.Header
		if !followsTable || opensTable {
			parts = append(parts, Part{Table: new(Grid)})
		}
		if grid := parts[len(parts)-1].Table; b.Kind == prose.Header {
			grid.Header = t.cells(b)
		} else {
			grid.Rows = append(grid.Rows, t.cells(b))
		}
		at = b.End
	}
	addText(len(t.Bytes))
	if len(parts) == 0 {
		parts = []Part{{Text: t.runs(t.All())}}
	}
	parts = withColumns(parts, p)
	if p.MidLine && parts[0].Table != nil {
		parts[0].Table.alignCutRow()
	}
	return parts
}

// withColumns adds the header row that a reply gave with text from the middle of a table.
func withColumns(parts []Part, p shown.Passage) []Part {
	if p.Columns == "" {
		return parts
	}
	columns := markedText{Text: prose.Read(prose.Source{Path: p.Source.Path, Dialect: p.Source.Dialect, Bytes: []byte(p.Columns)})}
	header := []Runs{columns.runs(columns.All())}
	if len(columns.Blocks) == 1 && columns.Blocks[0].IsRow() {
		header = columns.cells(columns.Blocks[0])
	}
	if first := parts[0].Table; first != nil && first.Header == nil {
		first.Header = header
		return parts
	}
	return slices.Insert(parts, 0, Part{Table: &Grid{Header: header}})
}

// alignCutRow keeps the end of a row that was shown without its start under the right columns.
func (g *Grid) alignCutRow() {
	if len(g.Rows) == 0 {
		return
	}
	// With both ends cut off, nothing shows which columns it had.
	if len(g.Rows) == 1 {
		g.Rows[0] = slices.Insert(g.Rows[0], 0, Runs{{Text: "…"}})
		if g.Header != nil {
			g.Rows, g.Header = slices.Insert(g.Rows, 0, g.Header), nil
		}
		return
	}
	for len(g.Rows[0]) < max(len(g.Header), len(g.Rows[1])) {
		g.Rows[0] = slices.Insert(g.Rows[0], 0, Runs{{Text: "…"}})
	}
}

func (t markedText) cells(row prose.Block) (cells []Runs) {
	for _, span := range t.Cells(row) {
		cell := t.runs(span)
		for i := range cell {
			cell[i].Text = strings.ReplaceAll(cell[i].Text, `\|`, "|")
		}
		cells = append(cells, cell)
	}
	return cells
}

func (t markedText) runs(s prose.Span) (runs Runs) {
	add := func(end int, marked bool) {
		if end = min(end, s.End); s.Start < end {
			runs, s.Start = append(runs, Run{text.Escape(string(t.Bytes[s.Start:end])), marked}), end
		}
	}
	for i := sort.Search(len(t.marks), func(i int) bool { return t.marks[i].End > s.Start }); i < len(t.marks) && s.Start < s.End; i++ {
		add(t.marks[i].Start, false)
		add(t.marks[i].End, true)
	}
	add(s.End, false)
	return runs
}
