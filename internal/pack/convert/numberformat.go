package convert

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// The limits of Excel itself, with room to spare.
const (
	maxFormatBytes = 512
	maxFormats     = 1000
)

// A numberFormat is one of Excel's: built in, with an id, or given by its code.
// The zero value shows a number in full.
type numberFormat struct {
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

// newNumberFormat returns the format to show in place of a file's own. A whole
// date is shown as 2024-03-01, since 3/1/24 means another day to half the world.
func newNumberFormat(id int, code string) numberFormat {
	const date = "yyyy-mm-dd"
	placeholders := formatLiteral.ReplaceAllString(strings.ToLower(code[:min(len(code), maxFormatBytes)]), "")
	isDate := strings.Contains(placeholders, "y") && strings.Contains(placeholders, "m") && strings.Contains(placeholders, "d")
	switch {
	case len(code) > maxFormatBytes, strings.EqualFold(code, "general"), code == "@":
		return numberFormat{}
	case isDate && strings.Contains(placeholders, "s"):
		return numberFormat{code: date + " hh:mm:ss"}
	case isDate && strings.Contains(placeholders, "h"), code == "" && id == 22:
		return numberFormat{code: date + " hh:mm"}
	case isDate:
		return numberFormat{code: date}
	case formatCondition.MatchString(code): // excelize would apply the first section to every number
		return numberFormat{}
	case code != "":
		return numberFormat{code: spacedThousands.ReplaceAllString(code, "#,##0"), wordings: wordingsOf(code)}
	// The ids from 27 to 36 and from 50 on depend on the language of the reader's Excel.
	case id == 32, id == 33:
		return numberFormat{code: "hh:mm:ss"}
	case id == 14, id == 15, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return numberFormat{code: date}
	case 5 <= id && id <= 8: // amounts in the reader's own currency
		return numberFormat{id: id + 32}
	case id >= 49:
		return numberFormat{}
	}
	return numberFormat{id: id}
}

// A numberFormatter shows numbers as Excel does. excelize applies a format only
// to a cell, so it has a workbook of one cell in memory.
type numberFormatter struct {
	from1904 bool // whether dates count from 1904
	book     *excelize.File
	styles   map[numberFormat]int
}

// show returns a stored number in a format or, if the format fails, in full.
func (f *numberFormatter) show(stored string, format numberFormat) string {
	value, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return stored
	}
	if format == (numberFormat{}) {
		return inFull(value)
	}
	if w := format.wordings[sectionFor(value)]; w.isSet {
		return w.show(value)
	}
	text, err := f.apply(pastHalf(value, format), format)
	if err != nil {
		return inFull(value)
	}
	return text
}

// pastHalf moves a number such as 1.005, which in binary is a little less, just
// far enough from zero that it rounds to 1.01 as it does in Excel. It leaves
// alone those in whose digits the move could be seen.
func pastHalf(value float64, format numberFormat) float64 {
	_, decimals, _ := strings.Cut(inFull(value), ".")
	if !strings.HasSuffix(decimals, "5") || math.Abs(value) >= 1e8 || openDecimals.MatchString(format.code) {
		return value
	}
	return value * (1 + 1e-13)
}

// inFull shows the 15 digits that Excel keeps, so 0.1+0.2 is 0.3.
func inFull(value float64) string {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	if size := math.Abs(value); err != nil || size >= 1e21 || size > 0 && size < 1e-9 {
		return strconv.FormatFloat(value, 'G', 15, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (f *numberFormatter) apply(value float64, format numberFormat) (string, error) {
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

func (f *numberFormatter) style(format numberFormat) (int, error) {
	if style, known := f.styles[format]; known {
		return style, nil
	}
	enforce(len(f.styles)+1, maxFormats, "number formats")
	if f.book == nil {
		f.book, f.styles = excelize.NewFile(), map[numberFormat]int{}
		if err := f.book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.from1904}); err != nil {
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
