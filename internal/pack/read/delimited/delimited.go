// Package delimited reads csv and tsv files.
package delimited

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
)

// CSV is the format of CSV files.
var CSV = &doc.Format{Name: "CSV", Extensions: []string{".csv"}, Converter: "delimited", Version: 1, Decode: doc.DecodeText, Read: readCSV}

// TSV is the format of TSV files.
var TSV = &doc.Format{Name: "TSV", Extensions: []string{".tsv"}, Converter: "delimited", Version: 1, Decode: doc.DecodeText, Read: readTSV}

const (
	// sampleBytes is how much of a file is read to find its delimiter.
	sampleBytes = 64 << 10
	// maxLineDelimiters is far over maxColumns, since those within quotes count too.
	maxLineDelimiters = 1_000_000
)

// delimiterLine is the first line with which Excel can be told a file's delimiter.
var delimiterLine = regexp.MustCompile(`^"?(?i:sep)=([,;|\t])"?[,;\t]*\n`)

// decimalMarks follows spreadsheets, which part values with semicolons where the comma is the decimal mark.
var decimalMarks = map[rune]string{',': ".", ';': ","}

// In a tie the first delimiter wins. A comma comes late, since it also stands
// in numbers and sentences.
func readCSV(src doc.Source, w *doc.Builder) error { return readDelimited(src, w, "\t;,|") }
func readTSV(src doc.Source, w *doc.Builder) error { return readDelimited(src, w, "\t") }

func readDelimited(src doc.Source, w *doc.Builder, delimiters string) error {
	text := src.Data
	doc.EnforceOutput(len(text) / 2) // delimiters and quotes may be half of it
	if match := delimiterLine.FindSubmatch(text); match != nil {
		delimiters, text = string(match[1]), text[len(match[0])-1:] // lines keep their numbers
	}
	delimiter := chooseDelimiter(text[:min(len(text), sampleBytes)], delimiters)
	// encoding/csv holds a whole record before its cells can be counted.
	doc.Enforce(bytes.Count(text, []byte{byte(delimiter)}), 2*doc.MaxCells, "delimiters")
	for line := range bytes.Lines(text) {
		doc.Enforce(bytes.Count(line, []byte{byte(delimiter)}), maxLineDelimiters, "delimiters in one line")
	}
	g, err := readRecords(text, delimiter, w)
	if err != nil {
		return err
	}
	w.SetTitle(src.Name)
	w.Add(doc.TableOf(doc.Table{Rows: g, Layout: doc.Records, HeaderRows: worksheet.HeaderRows(g), Decimal: decimalMark(g, delimiter)}))
	return nil
}

// decimalMark returns the mark that goes with the delimiter, or none if the cells show
// that the file does not follow it. Databases write 1.5 between semicolons too.
func decimalMark(g doc.Grid, delimiter rune) string {
	mark := decimalMarks[delimiter]
	other := map[string]string{".": ",", ",": "."}[mark]
	if mark == "" {
		return ""
	}
	for _, r := range g {
		for _, c := range r.Cells {
			whole, decimals, found := strings.Cut(strings.TrimPrefix(c.Text, "-"), other)
			if found && len(decimals) != len("000") && isDigits(whole) && isDigits(decimals) {
				return ""
			}
		}
	}
	return mark
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func newCSVReader(text []byte, delimiter rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = delimiter, -1, true
	r.TrimLeadingSpace = delimiter != '\t'
	return r
}

// chooseDelimiter returns the delimiter that gives the most rows of one width.
func chooseDelimiter(sample []byte, delimiters string) rune {
	best, bestRows := '\t', 0
	for _, delimiter := range delimiters {
		r := newCSVReader(sample, delimiter)
		r.LazyQuotes = true
		rowsOfWidth, most := map[int]int{}, 0
		for {
			record, err := r.Read()
			if err != nil {
				break
			}
			if len(record) > 1 {
				rowsOfWidth[len(record)]++
				most = max(most, rowsOfWidth[len(record)])
			}
		}
		if most > bestRows {
			best, bestRows = delimiter, most
		}
	}
	return best
}

// readRecords takes a quote that breaks the rules, as in 5" disk, as text. But
// such a quote must not join lines, or one that is never closed would turn the
// rest of the file into a cell.
func readRecords(text []byte, delimiter rune, w *doc.Builder) (doc.Grid, error) {
	var g doc.Grid
	r := newCSVReader(text, delimiter)
	for index := 0; ; index++ {
		start := r.InputOffset()
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			return g, nil
		}
		raw := text[start:r.InputOffset()]
		lines := bytes.TrimLeft(raw, "\n")
		index += len(raw) - len(lines)
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			record = splitLine(string(lines), delimiter)
			isOpen := errors.Is(fault, csv.ErrQuote) && bytes.Count(lines, []byte(`"`))%2 != 0
			if isOpen || fault.Line > fault.StartLine && errors.Is(fault, csv.ErrQuote) {
				detail := fmt.Sprintf("a quote in the row at line %d is not closed, so the file is damaged or cut short", fault.StartLine)
				return nil, doc.Skip(doc.Damaged, detail, `close the quote, and write a quote within quotes as ""`)
			}
		}
		cells := doc.Row{Index: index}
		for column, field := range record {
			cells.Add(doc.Cell{Column: column, Text: doc.OneLine(field)})
		}
		w.CountCells(len(cells.Cells))
		g.Add(cells)
	}
}

// splitLine splits a record whose quotes break the rules. A quote protects
// delimiters only from the start of a field, and is removed only if its mate ends
// the field. The lazy mode of encoding/csv would run `"Big" box` into the next fields.
func splitLine(line string, delimiter rune) []string {
	var fields []string
	start, isBlank, startsQuoted, inQuotes := 0, true, false, false
	for i, r := range line + string(delimiter) {
		switch {
		case r == delimiter && (!inQuotes || i == len(line)):
			field := strings.TrimSpace(line[start:i])
			if startsQuoted && len(field) > 1 && strings.HasSuffix(field, `"`) {
				field = strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
			}
			fields = append(fields, field)
			start, isBlank, startsQuoted = i+1, true, false
		case r == '"' && (isBlank || startsQuoted):
			isBlank, startsQuoted, inQuotes = false, true, !inQuotes
		case r != ' ':
			isBlank = false
		}
	}
	return fields
}
