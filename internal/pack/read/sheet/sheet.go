// Package sheet reads Excel workbooks.
package sheet

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Format is the format of Excel files.
var Format = &doc.Format{Name: "Excel", Extensions: []string{".xlsx", ".xlsm"}, Converter: "sheet", Version: 1, Read: readXlsx}

// Embedded is the format of a workbook within a page or a slide, which shows one range of one sheet.
var Embedded = &doc.Format{Name: Format.Name, Extensions: Format.Extensions, Converter: Format.Converter, Version: Format.Version, Read: readEmbedded}

// An xlsxReader holds what the sheets of a workbook share.
type xlsxReader struct {
	w         *doc.Builder
	main      ooxml.Part
	book      *xmltree.Node
	entries   []*xmltree.Node             // of its sheets
	plotted   map[string][]worksheet.Area // see plottedCells
	gridsRead int
	title     string
	theme     ooxml.Theme
	styles    xlsxStyles
	strings   []string
	rich      map[int][]richRun // the strings that have fonts of their own
	numbers   numberformat.Formatter
	bytes     int             // of the text of the cells so far
	whole     map[string]bool // the names of the sheets that are read
}

func openXlsx(data []byte, w *doc.Builder) (*xlsxReader, error) {
	main, title, err := ooxml.Open(data, w)
	if err != nil {
		return nil, err
	}
	book, err := main.Tree(main.Name)
	if err != nil {
		return nil, err
	}
	if book.Name != "workbook" {
		return nil, doc.ErrOtherKind
	}
	x := &xlsxReader{w: w, main: main, book: book, title: title, theme: main.Theme(), rich: map[int][]richRun{}, whole: map[string]bool{}}
	x.entries = book.Child("sheets").Find("sheet")
	x.numbers.From1904 = book.Child("workbookPr").Is("date1904")
	styles, err := main.Related("styles")
	if err != nil {
		return nil, err
	}
	x.styles = newXlsxStyles(styles, &x.theme)
	return x, x.readStrings()
}

func isShown(entry *xmltree.Node) bool { return cmp.Or(entry.Attr("state"), "visible") == "visible" }

func readXlsx(src doc.Source, w *doc.Builder) error {
	x, err := openXlsx(src.Data, w)
	if err != nil {
		return err
	}
	entries := x.entries
	for _, entry := range entries {
		x.whole[entry.Attr("name")] = isShown(entry)
	}
	for _, entry := range entries {
		if isShown(entry) {
			if err := x.readSheet(entry, nil); err != nil {
				return err
			}
		}
	}
	// These come last, so that they use up no limit that the others need.
	for _, entry := range entries {
		if !isShown(entry) {
			x.leaveOutSheet(entry)
		}
	}
	w.SetTitle(x.title)
	w.SetTitle(src.Name) // the first heading is only the name of a sheet
	return nil
}

func readEmbedded(src doc.Source, w *doc.Builder) error {
	x, err := openXlsx(src.Data, w)
	if err != nil {
		return err
	}
	window, isKnown := worksheet.AreaOf(x.book.Child("oleSize").Attr("ref"))
	entries, active := x.entries, x.book.Child("bookViews", "workbookView").Number("activeTab", 0)
	if !isKnown || active >= len(entries) {
		return doc.Damage("it does not say which cells are shown")
	}
	for i, entry := range entries {
		if i != active {
			x.leaveOutSheet(entry)
		}
	}
	return x.readSheet(entries[active], &window)
}

func (x *xlsxReader) readSheet(entry *xmltree.Node, window *worksheet.Area) error {
	name, link := entry.Attr("name"), x.main.ByID[entry.Attr("r:id")]
	if link.Part == "" && entry.Attr("r:id") != "" {
		return doc.Damage("its sheet %q is missing", name)
	}
	if link.Kind != "worksheet" && link.Kind != "chartsheet" {
		x.leaveOutSheet(entry)
		return nil
	}
	part, err := ooxml.PartOf(x.main.Archive, link.Part)
	if err != nil {
		return err
	}
	s := xlsxSheet{xlsxReader: x, Sheet: worksheet.Start(x.w, name), part: part, window: window, index: -1}
	s.position = slices.Index(x.entries, entry)
	return s.read()
}

// leaveOutSheet counts the values of a sheet that is not shown.
func (x *xlsxReader) leaveOutSheet(entry *xmltree.Node) {
	place := doc.Place{Sheet: doc.Brief(entry.Attr("name"))}
	x.main.PickOnly(x.main.ByID[entry.Attr("r:id")].Part, func(row *xmltree.Node) {
		var values []string
		for c := range row.Each("c") {
			value := c.Child("v").Text() + c.Child("is").Words()
			if i, err := strconv.Atoi(value); err == nil && c.Attr("t") == "s" && uint(i) < uint(len(x.strings)) {
				value = x.strings[i]
			}
			values = append(values, value)
		}
		x.w.CountCells(0) // stops if the time is up
		x.w.LeaveOutAt(place, doc.HiddenPart, doc.JoinWithin(values, " "))
	}, "row")
}
