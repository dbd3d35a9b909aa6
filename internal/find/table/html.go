package table

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Markdown's authors write a table in HTML where they need merged cells.

var (
	htmlTag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)<!--.*?(?:-->|$)|<(/?[a-zA-Z][a-zA-Z0-9]*)([^<>]*)>`)
	})
	htmlSpan = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(row|col)span\s*=\s*["']?(\d+)`) })
)

func opensHTMLTable(line string) bool {
	const tag = "<table"
	return len(line) >= len(tag) && strings.EqualFold(line[:len(tag)], tag) && (len(line) == len(tag) || !isWordRune(rune(line[len(tag)])))
}

// htmlBlockAt returns the table that opens at start. One that holds another only lays a page out, and is none.
func htmlBlockAt(text string, start int) (block, bool) {
	b := block{start: start, body: start, end: start, isHTML: true}
	for name := ""; name != "/table"; {
		m := htmlTag().FindStringSubmatchIndex(text[b.end:])
		if m == nil {
			return b, false
		}
		if name = tagName(text[b.end:], m); name == "table" && b.end > start {
			return b, false
		}
		b.end += m[1]
	}
	readHTMLRows(text, b, func(row htmlRow) bool {
		b.header = row.cells
		return false
	})
	return b, b.header != nil
}

// tagName is empty for a comment.
func tagName(text string, match []int) string {
	if match[2] < 0 {
		return ""
	}
	return strings.ToLower(text[match[2]:match[3]])
}

// An htmlRow has a merged cell's text in each place that it covers.
type htmlRow struct {
	offset  int
	cells   []string
	repeats []int // the columns that only repeat a merged cell
}

// A rowBuilder lays cells out under those that reach down from earlier rows.
type rowBuilder struct {
	htmlRow
	above    []string
	rowsLeft []int
}

func (b *rowBuilder) put(text string, isRepeat bool, rows int) {
	i := len(b.cells)
	if isRepeat {
		b.repeats = append(b.repeats, i)
	}
	if b.cells = append(b.cells, text); i == len(b.above) {
		b.above, b.rowsLeft = append(b.above, ""), append(b.rowsLeft, 0)
	}
	b.above[i], b.rowsLeft[i] = text, rows-1
}

func (b *rowBuilder) add(text, attributes string) {
	for i := len(b.cells); i < len(b.above) && b.rowsLeft[i] > 0; i++ {
		b.put(b.above[i], true, b.rowsLeft[i])
	}
	spans := map[string]int{}
	for _, m := range htmlSpan().FindAllStringSubmatch(attributes, -1) {
		spans[strings.ToLower(m[1])], _ = strconv.Atoi(m[2]) // too many digits give the greatest
	}
	for i := 0; i < max(spans["col"], 1) && len(b.cells) <= MaxColumns; i++ {
		b.put(text, i > 0, max(spans["row"], 1))
	}
}

func (b *rowBuilder) finish() htmlRow {
	for i := len(b.cells); i < len(b.above); i++ {
		if b.rowsLeft[i] > 0 {
			b.put(b.above[i], true, b.rowsLeft[i])
		} else {
			b.put("", false, 1)
		}
	}
	row := b.htmlRow
	b.htmlRow = htmlRow{}
	return row
}

// readHTMLRows yields a block's rows. Closing tags may be left out, as HTML allows.
func readHTMLRows(text string, b block, yield func(htmlRow) bool) {
	var rows rowBuilder
	var content strings.Builder
	var attributes string
	inCell := false
	for at := b.start; at < b.end; {
		rest := text[at:b.end]
		m := htmlTag().FindStringSubmatchIndex(rest)
		if m == nil {
			return
		}
		content.WriteString(rest[:m[0]])
		name := tagName(rest, m)
		switch {
		case isListed(" td th tr /td /th /tr /table ", name) && inCell:
			rows.add(strings.Clone(withoutMarkup(strings.Join(strings.Fields(content.String()), " "))), attributes)
			inCell = false
		case isListed(" br p /p div /div li ", name):
			content.WriteByte(' ')
		case isListed(" s del strike sup sub ", name): // these change what a number says
			content.WriteString(rest[m[0]:m[1]])
		}
		if isListed(" tr /tr /table ", name) && len(rows.cells) > 0 && !yield(rows.finish()) {
			return
		}
		if name == "tr" || rows.offset == 0 && (name == "td" || name == "th") {
			rows.offset = at + m[0]
		}
		if name == "td" || name == "th" {
			content.Reset()
			attributes, inCell = rest[m[4]:m[5]], true
		}
		at += m[1]
	}
}

// readHTML fills the grid from a table in HTML.
func (g *grid) readHTML(b block, add func(offset int, cells []string) error) (err error) {
	readHTMLRows(g.doc.Text, b, func(row htmlRow) bool {
		if err = add(row.offset, row.cells); err != nil {
			return false
		}
		for _, i := range row.repeats {
			g.columns[i].facts[len(g.offsets)-1] = Cell{Row: row.offset, Column: i, Repeat: true}
		}
		return true
	})
	return err
}
