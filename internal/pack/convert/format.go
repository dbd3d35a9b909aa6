package convert

import (
	"path"
	"slices"
	"strings"
)

// A reader writes the text of src to w. It reports a fault of the file as a
// [*SkipError].
type reader func(src source, w *writer) error

// A Format is a kind of file that is converted, or that is known and refused.
type Format struct {
	Name       string   // as the summary and the help show it
	Extensions []string // in lower case, with the dot
	Binary     bool     // whether the file is other than text

	read   reader
	saveAs string // for an old format, the extension that replaced it
}

// Formats is the one table from extensions to readers. Callers must not change it.
var Formats = []Format{
	{Name: "PDF", Extensions: []string{".pdf"}, Binary: true, read: readPDF},
	{Name: "Word", Extensions: []string{".docx", ".docm"}, Binary: true, read: readDocx},
	{Name: "PowerPoint", Extensions: []string{".pptx", ".pptm", ".ppsx"}, Binary: true, read: readPptx},
	{Name: "Excel", Extensions: []string{".xlsx", ".xlsm"}, Binary: true, read: readXlsx},
	{Name: "CSV", Extensions: []string{".csv"}, read: readCSV},
	{Name: "TSV", Extensions: []string{".tsv"}, read: readTSV},
	{Name: "OpenDocument text", Extensions: []string{".odt"}, Binary: true, read: readOdt},
	{Name: "OpenDocument spreadsheet", Extensions: []string{".ods"}, Binary: true, read: readOds},
	{Name: "HTML", Extensions: []string{".html", ".htm", ".xhtml"}, read: readHTML},
	{Name: "EPUB", Extensions: []string{".epub"}, Binary: true, read: readEPUB},
	{Name: "Jupyter", Extensions: []string{".ipynb"}, read: readNotebook},
	{Name: "Word 97-2003", Extensions: []string{".doc"}, Binary: true, saveAs: ".docx"},
	{Name: "PowerPoint 97-2003", Extensions: []string{".ppt", ".pps"}, Binary: true, saveAs: ".pptx"},
	{Name: "Excel 97-2003", Extensions: []string{".xls"}, Binary: true, saveAs: ".xlsx"},
}

// Old reports a format that has no reader. [Convert] gives the remedy for such
// a file without looking at its bytes.
func (f *Format) Old() bool { return f.read == nil }

// FormatOf returns the format that a file's extension names, in either case, or nil.
func FormatOf(name string) *Format {
	extension := strings.ToLower(path.Ext(name))
	for i := range Formats {
		if slices.Contains(Formats[i].Extensions, extension) {
			return &Formats[i]
		}
	}
	return nil
}
