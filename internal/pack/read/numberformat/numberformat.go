// Package numberformat shows numbers in the formats of Excel.
package numberformat

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// The limits of Excel itself, with room to spare.
const (
	maxFormatBytes = 512
	// MaxFormats bounds those in use in one file.
	MaxFormats = 1000
)

// A Format is one of Excel's: built in, with an id, or given by its code.
// The zero value shows a number in full.
type Format struct {
	id   int
	code string
	// For positive numbers, negative ones and zero, the section of code that has
	// no digits to lay out, if there is one.
	wordings [3]wording
}

var (
	// formatLiteral matches what is not a placeholder in a format's code.
	formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|am/pm|a/p|general`)
	// formatCondition matches a section for some numbers only, as in [>=1000].
	formatCondition = regexp.MustCompile(`\[[<>=]`)
	// openDecimals matches a format that shows many decimals, or as many as a number has.
	openDecimals = regexp.MustCompile(`\.(0{5}|0*[#?])`)
	// spacedThousands matches # ##0, in which excelize misplaces the space.
	spacedThousands = regexp.MustCompile(`#+(\\?[ \x{a0}]###)*\\?[ \x{a0}]##0`)
)

// New returns the format to show in place of a file's own. A whole
// date is shown as 2024-03-01, since 3/1/24 means another day to half the world.
func New(id int, code string) Format {
	const date = "yyyy-mm-dd"
	placeholders := formatLiteral.ReplaceAllString(strings.ToLower(code[:min(len(code), maxFormatBytes)]), "")
	isDate := strings.Contains(placeholders, "y") && strings.Contains(placeholders, "m") && strings.Contains(placeholders, "d")
	switch {
	case len(code) > maxFormatBytes, strings.EqualFold(code, "general"), code == "@":
		return Format{}
	case isDate && strings.Contains(placeholders, "s"):
		return Format{code: date + " hh:mm:ss"}
	case isDate && strings.Contains(placeholders, "h"), code == "" && id == 22:
		return Format{code: date + " hh:mm"}
	case isDate:
		return Format{code: date}
	case formatCondition.MatchString(code): // excelize would apply the first section to every number
		return Format{}
	case code != "":
		return Format{code: spacedThousands.ReplaceAllString(code, "#,##0"), wordings: wordingsOf(code)}
	// The ids from 27 to 36 and from 50 on depend on the language of the reader's Excel.
	case id == 32, id == 33:
		return Format{code: "hh:mm:ss"}
	case id == 14, id == 15, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return Format{code: date}
	case 5 <= id && id <= 8: // amounts in the reader's own currency
		return Format{id: id + 32}
	case id >= 49:
		return Format{}
	}
	return Format{id: id}
}

// A Formatter shows numbers as Excel does. excelize applies a format only
// to a cell, so it has a workbook of one cell in memory.
type Formatter struct {
	From1904 bool // whether dates count from 1904
	book     *excelize.File
	styles   map[Format]int
}

// Show returns a stored number in a format or, if the format fails, in full.
func (f *Formatter) Show(stored string, format Format) string {
	value, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return stored
	}
	if format == (Format{}) {
		return InFull(value)
	}
	if w := format.wordings[sectionFor(value)]; w.isSet {
		return w.show(value)
	}
	text, err := f.apply(pastHalf(value, format), format)
	if err != nil {
		return InFull(value)
	}
	return text
}

// pastHalf moves a number such as 1.005, which in binary is a little less, just
// far enough from zero that it rounds to 1.01 as it does in Excel. It leaves
// alone those in whose digits the move could be seen.
func pastHalf(value float64, format Format) float64 {
	_, decimals, _ := strings.Cut(InFull(value), ".")
	if !strings.HasSuffix(decimals, "5") || math.Abs(value) >= 1e8 || openDecimals.MatchString(format.code) {
		return value
	}
	return value * (1 + 1e-13)
}

// InFull shows the 15 digits that Excel keeps, so 0.1+0.2 is 0.3.
func InFull(value float64) string {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	if size := math.Abs(value); err != nil || size >= 1e21 || size > 0 && size < 1e-9 {
		return strconv.FormatFloat(value, 'G', 15, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (f *Formatter) apply(value float64, format Format) (string, error) {
	const sheet, place = "Sheet1", "A1"
	style, err := f.style(format)
	if err != nil {
		return "", err
	}
	if err := f.book.SetCellFloat(sheet, place, value, -1, 64); err != nil {
		return "", err
	}
	if err := f.book.SetCellStyle(sheet, place, place, style); err != nil {
		return "", err
	}
	return f.book.GetCellValue(sheet, place)
}

func (f *Formatter) style(format Format) (int, error) {
	if style, known := f.styles[format]; known {
		return style, nil
	}
	doc.Enforce(len(f.styles)+1, MaxFormats, "number formats")
	if f.book == nil {
		f.book, f.styles = excelize.NewFile(), map[Format]int{}
		if err := f.book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.From1904}); err != nil {
			return 0, err
		}
	}
	wanted := excelize.Style{NumFmt: format.id}
	if format.code != "" {
		wanted.CustomNumFmt = &format.code
	}
	style, err := f.book.NewStyle(&wanted)
	f.styles[format] = style
	return style, err
}

// Stored returns a number in full if shown, which the format made of it, rounds
// it. Otherwise, and for a date or a time, it returns "".
func (f Format) Stored(stored, shown string) string {
	if f == (Format{}) || !doc.Rounds(shown, stored) || f.isDate() {
		return ""
	}
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return ""
	}
	if full := InFull(value); doc.Rounds(shown, full) {
		return full
	}
	return ""
}

func (f Format) isDate() bool {
	if f.code == "" {
		return 14 <= f.id && f.id <= 22 || 45 <= f.id && f.id <= 47
	}
	const dateLetters = "ymdhs"
	code := strings.ToLower(f.code)
	return strings.HasPrefix(code, "yyyy") || strings.ContainsAny(code, dateLetters) && strings.ContainsAny(formatLiteral.ReplaceAllString(code, ""), dateLetters)
}
