package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// An xlsxReader holds what the sheets of a workbook share.
type xlsxReader struct {
	w       *writer
	strings []string
	styles  []xlsxStyle
	numbers numberFormatter
	bytes   int // of the text of the cells so far
}

type xlsxStyle struct {
	format       *numberFormat // shared, since a file can have very many styles
	bold, struck bool
}

func readXlsx(src source, w *writer) error {
	main, title, err := openOffice(src.data)
	if err != nil {
		return err
	}
	book, err := main.tree(main.name)
	if err != nil {
		return err
	}
	if book.name != "workbook" {
		return errOtherKind
	}
	x := xlsxReader{w: w, numbers: numberFormatter{from1904: book.child("workbookPr").is("date1904")}}
	if err := x.readShared(main); err != nil {
		return err
	}
	for entry := range book.child("sheets").each("sheet") {
		name, link := entry.attr("name"), main.byID[entry.attr("r:id")]
		if link.part == "" && entry.attr("r:id") != "" {
			return damaged("its sheet %q is missing", name)
		}
		if link.kind != "worksheet" || cmp.Or(entry.attr("state"), "visible") != "visible" {
			continue
		}
		s := xlsxSheet{xlsxReader: &x, sheet: sheet{name: name}, index: -1}
		if err := s.read(main.archive, link.part); err != nil {
			return err
		}
	}
	w.setTitle(title)
	w.setTitle(src.name) // the first heading is only the name of a sheet
	return nil
}

func (x *xlsxReader) readShared(main officePart) error {
	styles, err := main.related("styles")
	if err != nil {
		return err
	}
	formats := map[int]*numberFormat{}
	for n := range styles.child("numFmts").each("numFmt") {
		id := n.number("numFmtId", 0)
		formats[id] = new(newNumberFormat(id, n.attr("formatCode")))
	}
	fonts := map[int]xlsxStyle{}
	for i, font := range styles.child("fonts").find("font") {
		fonts[i] = xlsxStyle{bold: isOn(font.child("b"), false), struck: isOn(font.child("strike"), false)}
	}
	for n := range styles.child("cellXfs").each("xf") {
		id := n.number("numFmtId", 0)
		if formats[id] == nil {
			formats[id] = new(newNumberFormat(id, ""))
		}
		style := fonts[n.number("fontId", 0)]
		style.format = formats[id]
		x.styles = append(x.styles, style)
	}
	if main.byKind["sharedStrings"] == "" {
		return nil
	}
	return main.stream(main.byKind["sharedStrings"], func(n *node) bool { return n.name == "sst" }, func(n *node) {
		if n.name == "si" {
			x.strings = append(x.strings, richText(n))
			enforce(len(x.strings), maxCells, "table cells")
		}
	})
}

// richText returns a string without its phonetic guide.
func richText(n *node) string {
	text := []byte(n.child("t").text())
	for run := range n.each("r") {
		font := run.child("rPr")
		text = appendRun(text, run.child("t").text(), lookOf(font, isOn(font.child("strike"), false)))
	}
	return cellString(string(text))
}

var escapedCharacter = regexp.MustCompile(`_x00[0-9A-Fa-f]{2}_`)

// cellString undoes the escapes, such as _x000D_, of characters that XML forbids.
func cellString(text string) string {
	if strings.Contains(text, "_x00") {
		text = escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 8) // the pattern allows nothing else
			return string(rune(code))
		})
	}
	return oneLine(text)
}

// An xlsxSheet reads one worksheet, a row at a time.
type xlsxSheet struct {
	*xlsxReader
	sheet
	index      int // of the last row
	unsaved    int // formulas with no stored value
	firstFault error
}

func (s *xlsxSheet) read(a *archive, name string) error {
	// To parse and format millions of values only to refuse them would take a minute.
	enforce(s.w.cells+a.countAtLeast(name, "</v>"), maxCells, "table cells")
	err := a.stream(name, func(n *node) bool {
		return n.name == "worksheet" || n.name == "sheetData" || n.name == "cols" || n.name == "mergeCells"
	}, func(n *node) {
		switch n.name {
		case "col":
			if n.is("hidden") {
				s.hideColumns(n.number("min", 1)-1, n.number("max", 0))
			}
		case "row":
			s.row(n)
		case "mergeCell":
			s.merge(n.attr("ref"))
		}
	})
	if err := cmp.Or(err, s.firstFault); err != nil {
		return err
	}
	if s.unsaved > 0 {
		s.w.warn("sheet %q has formulas with no stored value (%d); open it in a spreadsheet program and save it", s.name, s.unsaved)
	}
	part, err := a.officePart(name)
	if err != nil {
		return err
	}
	drawing, err := part.related("drawing")
	if err != nil {
		return err
	}
	for _, shape := range drawing.find("sp") {
		if !shape.child("nvSpPr", "cNvPr").is("hidden") {
			s.boxes = append(s.boxes, drawingText(shape.child("txBody")))
		}
	}
	s.w.sheet(&s.sheet)
	return nil
}

func (s *xlsxSheet) fail(what string) {
	if s.firstFault == nil {
		s.firstFault = damaged("row %d of sheet %q has %s", s.index+1, s.name, what)
	}
}

func (s *xlsxSheet) row(n *node) {
	index := n.number("r", s.index+2) - 1
	if index <= s.index {
		s.fail("a row after it that belongs before it")
		return
	}
	s.index = index
	r, column := row{index: index}, -1
	var general numberFormat
	for c := range n.each("c") {
		column++
		if place := c.attr("r"); place != "" {
			number, err := excelize.ColumnNameToNumber(strings.TrimRight(place, "0123456789"))
			if err != nil {
				s.fail("a cell at " + place)
				return
			}
			column = number - 1
		}
		style := xlsxStyle{format: &general}
		if i := c.number("s", 0); i < len(s.styles) {
			style = s.styles[i]
		}
		text := s.value(c, *style.format)
		if style.struck {
			text = struckCell(text)
		}
		s.bytes += len(text) // a format or a shared string can make a short cell long
		enforceOutput(s.bytes)
		r.add(cell{column: column, text: text, bold: style.bold})
	}
	slices.SortStableFunc(r.cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
	s.w.countCells(len(r.cells))
	s.addRow(r, n.is("hidden"))
}

func (s *xlsxSheet) value(c *node, format numberFormat) string {
	stored := c.child("v").text()
	switch kind := c.attr("t"); {
	case kind == "inlineStr":
		return richText(c.child("is"))
	case stored == "":
		if c.child("f") != nil && (kind != "str" || c.child("v") == nil) {
			s.unsaved++
		}
		return ""
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(stored))
		if err != nil || i < 0 || i >= len(s.strings) {
			s.fail("a cell whose text is missing")
			return ""
		}
		return s.strings[i]
	case kind == "b" && (stored == "0" || stored == "false"):
		return "FALSE"
	case kind == "b":
		return "TRUE"
	case kind == "d":
		return isoDate(stored)
	case kind == "str", kind == "e":
		return cellString(stored)
	}
	return oneLine(s.numbers.show(stored, format))
}

// merge marks the first cell of a range such as A1:C2.
func (s *xlsxSheet) merge(area string) {
	first, last, _ := strings.Cut(area, ":")
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	if c := s.grid.at(top-1, left-1); c != nil && firstErr == nil && lastErr == nil {
		c.right, c.down = int32(max(right-left, 0)), int32(max(bottom-top, 0))
	}
}
