package table

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// lineAt returns the line at an offset, without its indent and marks of
// quotation, and the offset of the next.
func lineAt(text string, at int) (line string, next int) {
	line, _, _ = strings.Cut(text[at:], "\n")
	next = min(at+len(line)+1, len(text))
	if line != "" && line[0] != '|' {
		line = strings.TrimLeft(line, "> \t")
	}
	return strings.TrimSpace(line), next
}

// findBlocks returns the Markdown tables outside code, comments and recognised text.
func findBlocks(d *Document) []block {
	var blocks []block
	var heading, previous, closing string
	for at := 0; at < len(d.Text); {
		line, next := lineAt(d.Text, at)
		switch {
		case closing == "-->":
			if strings.Contains(line, closing) {
				closing = ""
			}
		case closing != "":
			if strings.HasPrefix(line, closing) && strings.Trim(line, closing[:1]) == "" {
				closing = ""
			}
		case fenceOf(line) != "":
			closing = fenceOf(line)
		case d.Markup && strings.HasPrefix(line, "<!--") && !strings.Contains(line, "-->"):
			closing = "-->"
		case isHeading(line):
			heading = withoutMarkup(strings.Trim(line, "# \t"))
		case d.Markup && previous != "" && len(line) > 2 && strings.Trim(line, "=") == "":
			heading = withoutMarkup(previous)
		case d.Markup && opensHTMLTable(line):
			if b, ok := htmlBlockAt(d.Text, at); ok {
				b.heading, next = strings.Clone(heading), b.end
				blocks = append(blocks, b)
			}
		case strings.Contains(line, "|"):
			if b, ok := blockAt(d, at); ok {
				b.heading, next = strings.Clone(heading), b.end
				if !d.partAt(at).OCR {
					blocks = append(blocks, b)
				}
			}
		}
		previous, at = line, next
	}
	return blocks
}

func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(line, line[:1])
	if strings.Contains(rest, "`") {
		return ""
	}
	return line[:len(line)-len(rest)]
}

func isHeading(line string) bool {
	rest := strings.TrimLeft(line, "#")
	marks := len(line) - len(rest)
	return marks >= 1 && marks <= 6 && strings.HasPrefix(rest, " ")
}

// blockAt reads the table whose first row is at start, if a rule follows that row.
func blockAt(d *Document, start int) (block, bool) {
	first, next := lineAt(d.Text, start)
	rule, body := lineAt(d.Text, next)
	if !strings.Contains(rule, "|") || !strings.Contains(rule, "-") || strings.Trim(rule, "|-: \t") != "" {
		return block{}, false
	}
	// The copy lets the document's text be freed while the table is remembered.
	b := block{start: start, body: body, end: body, header: splitRow(nil, strings.Clone(first), d.Markup)}
	part := d.partAt(start).Start
	for b.end < len(d.Text) && d.partAt(b.end).Start == part {
		line, next := lineAt(d.Text, b.end)
		if !strings.Contains(line, "|") || isHeading(line) && first[0] == '|' {
			break
		}
		b.end = next
	}
	return b, true
}

// findTables joins the blocks that are one table.
func findTables(file string, d *Document) []*Table {
	var tables []*Table
	for _, b := range findBlocks(d) {
		part := d.partAt(b.start)
		if len(tables) == 0 || !goesOn(d, tables[len(tables)-1], b) {
			tables = append(tables, &Table{Path: file, Sheet: part.Sheet, Heading: b.heading, Start: b.start, FirstPage: part.Page})
		}
		t := tables[len(tables)-1]
		t.blocks, t.End, t.LastPage = append(t.blocks, b), b.end, part.Page
	}
	return tables
}

// goesOn reports whether b is more of t: it starts the next page, or follows in
// a csv file, and repeats the header or has none.
func goesOn(d *Document, t *Table, b block) bool {
	header, between := t.blocks[0].header, d.Text[t.End:b.start]
	if len(b.header) != len(header) || b.isHTML || t.blocks[0].isHTML {
		return false
	}
	isRepeated := slices.Equal(b.header, header)
	if isDelimited(t.Path) {
		return isRepeated && strings.TrimSpace(between) == ""
	}
	if t.LastPage == 0 || d.partAt(b.start).Page != t.LastPage+1 || !isPageFurniture(between, d.Text[:t.Start]) {
		return false
	}
	return isRepeated || d.Forms[b.start].NoHeader || isLikeLastRow(d, t, b.header)
}

// isLikeLastRow reports whether cells have figures, and just where t's last row has them.
func isLikeLastRow(d *Document, t *Table, cells []string) bool {
	line, _ := lineAt(d.Text, strings.LastIndexByte(d.Text[:t.End-1], '\n')+1)
	isLike := func(a, b string) bool { return kindOf(a) == kindOf(b) || kindOf(a) == blank || kindOf(b) == blank }
	return slices.ContainsFunc(cells, isValue) && slices.EqualFunc(splitRow(nil, line, d.Markup), cells, isLike)
}

// isPageFurniture reports whether the text between two blocks is only what a
// page break brings: a page's number, the word "continued", or a line that
// stood before the table too. A caption of its own starts a new table.
func isPageFurniture(between, before string) bool {
	const mostBytes, pageBytes = 500, 4000
	if len(between) > mostBytes {
		return false
	}
	before = "\n" + before[max(0, len(before)-pageBytes):]
	for line := range strings.Lines(between) {
		words := wordsOf(line)
		isContinued := slices.ContainsFunc(words, func(w string) bool { return isListed(continuedWords, w) })
		isNumber := !slices.ContainsFunc(words, func(w string) bool { return !isListed(pageWords, w) && !isDigits(w) })
		isSectionTitle := isHeading(line) && isNumber
		if isSectionTitle || !isContinued && !isNumber && !strings.Contains(before, "\n"+line) {
			return false
		}
	}
	return true
}

func isDelimited(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".csv" || extension == ".tsv"
}

// A kind is what one cell looks like, whatever its column proves to be.
type kind uint8

const (
	blank kind = iota
	words
	number
	date
)

func (k kind) isFigure() bool { return k == number || k == date }

func kindOf(text string) kind {
	if text == "" || cell.IsAbsent(text) {
		return blank
	}
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return words
	}
	if _, ok := cell.ParseNumber(text); ok {
		return number
	}
	if _, ok := cell.ParseDate(text); ok {
		return date
	}
	return words
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isYear(text string) bool {
	return len(text) == 4 && isDigits(text) && text >= "1900" && text <= "2100"
}

// isValue reports a figure that is unlikely to head a column.
func isValue(text string) bool { return kindOf(text).isFigure() && !isYear(text) }
