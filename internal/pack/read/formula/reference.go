package formula

import (
	"strings"

	"github.com/xuri/excelize/v2"
)

// A place is a cell that a formula names. A part that is not fixed counts from the formatted cell.
type place struct {
	row, column           int
	fixesRow, fixesColumn bool
	isColumn              bool // it names no row
}

func (at place) from(row, column int) (int, int) {
	if at.fixesRow {
		row = 0
	}
	if at.fixesColumn {
		column = 0
	}
	return row + at.row, column + at.column
}

func (p *parser) place(text string) (at place) {
	match := reference.FindStringSubmatch(text)
	if match == nil {
		p.fail()
		return at
	}
	at.isColumn = match[4] == ""
	at.fixesColumn, at.fixesRow = match[1] != "", match[3] != "" || at.isColumn
	if at.isColumn {
		match[4] = "1"
	}
	across, down, err := excelize.CellNameToCoordinates(match[2] + match[4])
	if isRelative := !at.fixesColumn || !at.fixesRow; err != nil || isRelative && p.row < 0 {
		p.fail()
	}
	at.row, at.column = down-1, across-1
	if !at.fixesRow {
		at.row -= p.row
	}
	if !at.fixesColumn {
		at.column -= p.column
	}
	return at
}

// next removes the next token, and returns it or "".
func (p *parser) next() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.take(p.tokens[0])
}

// sheetAndPlace reads a reference whose first token has been taken.
func (p *parser) sheetAndPlace(first string) (sheet string, at place) {
	if p.take("!") == "" {
		return "", p.place(first)
	}
	if len(first) > 1 && first[0] == '\'' {
		first = strings.ReplaceAll(first[1:len(first)-1], "''", "'")
	}
	return first, p.place(p.next())
}

func (p *parser) cell(first string) term {
	sheet, at := p.sheetAndPlace(first)
	if p.failed || at.isColumn {
		return p.fail()
	}
	if at.fixesRow && sheet == "" {
		p.fixedRows = append(p.fixedRows, at.row)
	}
	return func(c *Cells, from int) Value {
		row, column := at.from(c.present.index, from)
		if sheet != "" {
			return c.inBook(sheet, row, column)
		}
		return c.at(row, column)
	}
}

// Expand replaces the names in a formula by what they stand for. Their keys are in upper case.
// One with a relative reference is left, as that does not count from the formula's own cell.
func Expand(text string, names map[string]string) string {
	if len(names) == 0 || len(text) > mostBytes {
		return text
	}
	return token.ReplaceAllStringFunc(text, func(name string) string {
		meaning := names[strings.ToUpper(name)]
		if meaning == "" || len(meaning) > mostBytes {
			return name
		}
		p := parser{tokens: token.FindAllString(meaning, -1), row: -1, column: -1}
		if p.area(); !p.failed && len(p.tokens) == 0 {
			return meaning
		}
		if Parse(meaning, -1, -1) != nil {
			return "(" + meaning + ")"
		}
		return name
	})
}
