package sheet

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/formula"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// names returns the defined names that the sheet's formulas can use. Its own override the workbook's.
func (s *xlsxSheet) names() map[string]string {
	if s.defined != nil {
		return s.defined
	}
	const everywhere = -1
	s.defined = map[string]string{}
	for n := range s.book.Child("definedNames").Each("definedName") {
		name, scope := strings.ToUpper(n.Attr("name")), n.Number("localSheetId", everywhere)
		if scope == s.position || scope == everywhere && s.defined[name] == "" {
			s.defined[name] = n.Text()
		}
	}
	return s.defined
}

// These bound how many whole sheets are held for the rules of one, and read for those of all.
const mostGridsHeld, mostGridsRead = 4, 64

// grid is the [formula.Book] of the sheet.
func (s *xlsxSheet) grid(sheet string) *formula.Grid {
	if g, isTried := s.grids[sheet]; isTried || len(s.grids) >= mostGridsHeld || s.gridsRead >= mostGridsRead {
		return g
	}
	if s.grids == nil {
		s.grids = map[string]*formula.Grid{}
	}
	at := s.position
	if sheet != "" {
		at = slices.IndexFunc(s.entries, func(entry *xmltree.Node) bool { return strings.EqualFold(entry.Attr("name"), sheet) })
	}
	s.grids[sheet] = nil
	if at >= 0 {
		s.grids[sheet] = s.readGrid(s.main.ByID[s.entries[at].Attr("r:id")].Part)
	}
	return s.grids[sheet]
}

func (x *xlsxReader) readGrid(part string) *formula.Grid {
	x.gridsRead++
	g, fits := new(formula.Grid), x.main.Has(part)
	reader := xlsxSheet{xlsxReader: x, Sheet: new(worksheet.Sheet), index: -1}
	x.main.Pick(part, func(row *xmltree.Node) {
		if x.w.CountCells(0); !fits { // stops if the time is up
			return
		}
		reader.index = row.Number("r", reader.index+2) - 1
		reader.readValues(row)
		for _, v := range reader.rowValues {
			fits = fits && g.Set(reader.index, v.column, v.operand())
		}
	}, "row")
	if !fits || reader.firstFault != nil {
		return nil
	}
	return g
}
