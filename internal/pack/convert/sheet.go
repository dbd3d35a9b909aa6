package convert

import (
	"cmp"
	"slices"
	"strings"
)

// A sheet is what a person sees of one sheet of a workbook.
type sheet struct {
	name          string
	grid          grid
	boxes         []string // the text of its text boxes
	hiddenColumns []bool
	hiddenCells   int
}

// hideColumns hides the columns from first up to end. Ranges come in order.
func (s *sheet) hideColumns(first, end int) {
	for len(s.hiddenColumns) < min(end, maxColumns) {
		s.hiddenColumns = append(s.hiddenColumns, len(s.hiddenColumns) >= first)
	}
}

func (s *sheet) addRow(r row, isHidden bool) {
	all := len(r.cells)
	r.cells = slices.DeleteFunc(r.cells, func(c cell) bool {
		return isHidden || c.column < len(s.hiddenColumns) && s.hiddenColumns[c.column]
	})
	s.hiddenCells += all - len(r.cells)
	if all > 0 && len(r.cells) == 0 && len(s.grid) > 0 {
		s.grid[len(s.grid)-1].hiddenBelow++
	}
	s.grid.add(r)
}

// sheet writes a sheet as a part of its own, under its name.
func (w *writer) sheet(s *sheet) {
	name := cmp.Or(brief(s.name), "Sheet")
	w.startPart(Place{Sheet: name})
	if s.hiddenCells > 0 {
		// A filter left on hides rows that their author may well mean to be read.
		w.warn("sheet %q has cells in hidden or filtered rows or columns (%d), which are left out; show them to have them packed", name, s.hiddenCells)
	}
	if len(s.grid) == 0 && isBlank(strings.Join(s.boxes, "")) {
		return
	}
	w.heading(1, name)
	w.layOut(w.applyMerges(s.grid), maxSplits)
	for _, text := range s.boxes {
		w.paragraph(text)
	}
}

// isoDate shortens 2024-03-01T00:00:00 to its date, and keeps any other time.
func isoDate(stored string) string {
	date, clock, _ := strings.Cut(oneLine(stored), "T")
	if strings.Trim(clock, "0:.Z") == "" {
		return date
	}
	return strings.TrimSpace(date + " " + clock)
}
