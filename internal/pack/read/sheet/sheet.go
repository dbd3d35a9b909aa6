// Package sheet reads Excel workbooks.
package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Format is the format of Excel files.
var Format = &doc.Format{Name: "Excel", Extensions: []string{".xlsx", ".xlsm"}, Converter: "sheet", Version: 1, Read: readXlsx}

// An xlsxReader holds what the sheets of a workbook share.
type xlsxReader struct {
	w       *doc.Builder
	strings []string
	styles  []xlsxStyle
	numbers numberformat.Formatter
	bytes   int // of the text of the cells so far
}

type xlsxStyle struct {
	format       *numberformat.Format // shared, since a file can have very many styles
	bold, struck bool
}

func readXlsx(src doc.Source, w *doc.Builder) error {
	main, title, err := ooxml.Open(src.Data, w)
	if err != nil {
		return err
	}
	book, err := main.Tree(main.Name)
	if err != nil {
		return err
	}
	if book.Name != "workbook" {
		return doc.ErrOtherKind
	}
	x := xlsxReader{w: w, numbers: numberformat.Formatter{From1904: book.Child("workbookPr").Is("date1904")}}
	if err := x.readShared(main); err != nil {
		return err
	}
	for entry := range book.Child("sheets").Each("sheet") {
		name, link := entry.Attr("name"), main.ByID[entry.Attr("r:id")]
		if link.Part == "" && entry.Attr("r:id") != "" {
			return doc.Damage("its sheet %q is missing", name)
		}
		if link.Kind != "worksheet" || cmp.Or(entry.Attr("state"), "visible") != "visible" {
			continue
		}
		s := xlsxSheet{xlsxReader: &x, Sheet: worksheet.Start(w, name), index: -1}
		if err := s.read(main.Archive, link.Part); err != nil {
			return err
		}
	}
	w.SetTitle(title)
	w.SetTitle(src.Name) // the first heading is only the name of a sheet
	return nil
}

func (x *xlsxReader) readShared(main ooxml.Part) error {
	styles, err := main.Related("styles")
	if err != nil {
		return err
	}
	formats := map[int]*numberformat.Format{}
	for n := range styles.Child("numFmts").Each("numFmt") {
		id := n.Number("numFmtId", 0)
		formats[id] = new(numberformat.New(id, n.Attr("formatCode")))
	}
	fonts := map[int]xlsxStyle{}
	for i, font := range styles.Child("fonts").Find("font") {
		fonts[i] = xlsxStyle{bold: ooxml.IsOn(font.Child("b"), false), struck: ooxml.IsOn(font.Child("strike"), false)}
	}
	for n := range styles.Child("cellXfs").Each("xf") {
		id := n.Number("numFmtId", 0)
		if formats[id] == nil {
			formats[id] = new(numberformat.New(id, ""))
		}
		style := fonts[n.Number("fontId", 0)]
		style.format = formats[id]
		x.styles = append(x.styles, style)
	}
	if main.ByKind["sharedStrings"] == "" {
		return nil
	}
	return main.Stream(main.ByKind["sharedStrings"], func(n *xmltree.Node) bool { return n.Name == "sst" }, func(n *xmltree.Node) {
		if n.Name == "si" {
			x.strings = append(x.strings, x.richText(n))
			doc.Enforce(len(x.strings), doc.MaxCells, "table cells")
		}
	})
}

// richText returns a string without its phonetic guide.
func (x *xlsxReader) richText(n *xmltree.Node) string {
	text := doc.Plain(unescaped(n.Child("t").Text()))
	for run := range n.Each("r") {
		font := run.Child("rPr")
		text.AddRun(unescaped(run.Child("t").Text()), ooxml.LookOf(font, ooxml.IsOn(font.Child("strike"), false)))
	}
	return x.w.Line(text)
}

var escapedCharacter = regexp.MustCompile(`_x00[0-9A-Fa-f]{2}_`)

// unescaped undoes the escapes, such as _x000D_, of characters that XML forbids.
func unescaped(text string) string {
	if strings.Contains(text, "_x00") {
		text = escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 8) // the pattern allows nothing else
			return string(rune(code))
		})
	}
	return text
}

// An xlsxSheet reads one worksheet, a row at a time.
type xlsxSheet struct {
	*xlsxReader
	*worksheet.Sheet
	index      int // of the last row
	unsaved    int // formulas with no stored value
	firstFault error
}

func (s *xlsxSheet) read(a *archive.Archive, name string) error {
	// To parse and format millions of values only to refuse them would take a minute.
	s.w.CheckCells(a.CountAtLeast(name, "</v>"))
	err := a.Stream(name, func(n *xmltree.Node) bool {
		return n.Name == "worksheet" || n.Name == "sheetData" || n.Name == "cols" || n.Name == "mergeCells"
	}, func(n *xmltree.Node) {
		switch n.Name {
		case "col":
			if n.Is("hidden") {
				s.HideColumns(n.Number("min", 1)-1, n.Number("max", 0))
			}
		case "row":
			s.row(n)
		case "mergeCell":
			s.merge(n.Attr("ref"))
		}
	})
	if err := cmp.Or(err, s.firstFault); err != nil {
		return err
	}
	if s.unsaved > 0 {
		s.w.Warn("sheet %q has formulas with no stored value (%d); open it in a spreadsheet program and save it", s.Name, s.unsaved)
	}
	part, err := ooxml.PartOf(a, name)
	if err != nil {
		return err
	}
	drawing, err := part.Related("drawing")
	if err != nil {
		return err
	}
	for _, shape := range drawing.Find("sp") {
		if !shape.Child("nvSpPr", "cNvPr").Is("hidden") {
			s.Boxes = append(s.Boxes, s.w.Lines(ooxml.DrawingText(shape.Child("txBody"))))
		}
	}
	s.End()
	return nil
}

func (s *xlsxSheet) fail(what string) {
	if s.firstFault == nil {
		s.firstFault = doc.Damage("row %d of sheet %q has %s", s.index+1, s.Name, what)
	}
}

func (s *xlsxSheet) row(n *xmltree.Node) {
	index := n.Number("r", s.index+2) - 1
	if index <= s.index {
		s.fail("a row after it that belongs before it")
		return
	}
	s.index = index
	r, column := doc.Row{Index: index}, -1
	var general numberformat.Format
	for c := range n.Each("c") {
		column++
		if place := c.Attr("r"); place != "" {
			number, err := excelize.ColumnNameToNumber(strings.TrimRight(place, "0123456789"))
			if err != nil {
				s.fail("a cell at " + place)
				return
			}
			column = number - 1
		}
		style := xlsxStyle{format: &general}
		if i := c.Number("s", 0); i < len(s.styles) {
			style = s.styles[i]
		}
		text := s.value(c, *style.format)
		stored := ""
		if kind := c.Attr("t"); kind == "" || kind == "n" {
			stored = style.format.Stored(c.Child("v").Text(), text)
		}
		if style.struck {
			text = worksheet.Struck(s.w, text)
		}
		s.bytes += len(text) // a format or a shared string can make a short cell long
		doc.EnforceOutput(s.bytes)
		r.Add(doc.Cell{Column: column, Text: text, Stored: stored, Bold: style.bold})
	}
	slices.SortStableFunc(r.Cells, func(a, b doc.Cell) int { return cmp.Compare(a.Column, b.Column) })
	s.w.CountCells(len(r.Cells))
	s.AddRow(r, n.Is("hidden"))
}

func (s *xlsxSheet) value(c *xmltree.Node, format numberformat.Format) string {
	stored := c.Child("v").Text()
	switch kind := c.Attr("t"); {
	case kind == "inlineStr":
		return s.richText(c.Child("is"))
	case stored == "":
		if c.Child("f") != nil && (kind != "str" || c.Child("v") == nil) {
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
		return worksheet.ISODate(stored)
	case kind == "str", kind == "e":
		return doc.OneLine(unescaped(stored))
	}
	return doc.OneLine(s.numbers.Show(stored, format))
}

// merge marks the first cell of a range such as A1:C2.
func (s *xlsxSheet) merge(area string) {
	first, last, _ := strings.Cut(area, ":")
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	if c := s.Grid.At(top-1, left-1); c != nil && firstErr == nil && lastErr == nil {
		c.Right, c.Down = int32(max(right-left, 0)), int32(max(bottom-top, 0))
	}
}
