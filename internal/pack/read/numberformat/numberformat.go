// Package numberformat shows numbers in the formats of Excel.
package numberformat

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
)

// The limits of Excel itself, with room to spare.
const (
	maxFormatBytes = 512
	// MaxFormats bounds those in use in one file.
	MaxFormats = 1000
)

// A Formatter shows numbers as Excel does. excelize applies a format only
// to a cell, so it has a workbook of one cell in memory.
type Formatter struct {
	From1904 bool // whether dates count from 1904
	book     *excelize.File
	styles   map[string]int
}

// A Shown is a value as its format shows it.
type Shown struct {
	Text string
	// Stored is the number in full if Text, read as a number, would give another.
	Stored string
	// Ink is set if the format names a colour.
	Ink paint.Paint
}

// Parse reads a stored number.
func Parse(stored string) (value float64, ok bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// Show returns a stored number in a format, which may be nil, or in full if the format fails.
func (f *Formatter) Show(stored string, format *Format) Shown {
	value, ok := Parse(stored)
	if !ok {
		return Shown{Text: stored}
	}
	s := format.sectionFor(value)
	if s == nil {
		return Shown{Text: InFull(value)}
	}
	text, err := f.layOut(math.Abs(value), s)
	if err != nil || value < 0 && s.isDate && !s.isDuration {
		return Shown{Text: InFull(value), Ink: s.ink}
	}
	shown := Shown{Text: doc.OneLine(text), Ink: s.ink}
	if value < 0 && !s.wordsSign {
		shown.Text = Negative(shown.Text)
	}
	if !s.isDate && s.showsNumber() {
		shown.Stored = Stored(shown.Text, value)
	}
	return shown
}

// Negative puts a minus before the text of a number, unless it is rounded to nothing.
func Negative(text string) string {
	if strings.ContainsAny(text, "123456789") {
		return "-" + text
	}
	return text
}

// HasSign reports text that shows its number to be negative, as all readers know it.
func HasSign(text string) bool {
	mantissa, _, _ := strings.Cut(text, "E-")
	return strings.ContainsAny(mantissa, "-−–(")
}

// Stored returns a number in full if its text rounds it or has no sign, and else "".
func Stored(text string, value float64) string {
	full := InFull(value)
	if doc.Rounds(text, full) || value < 0 && !HasSign(text) {
		return full
	}
	return ""
}

// layOut shows a number that is not negative.
func (f *Formatter) layOut(value float64, s *section) (string, error) {
	switch {
	case s.hasGeneral:
		return s.before + InFull(value) + s.after, nil
	case s.code == "":
		return s.before, nil
	case s.fraction != nil:
		return s.before + s.fraction.show(value) + s.after, nil
	case s.isDate && !s.isDuration && f.From1904 && s.hasDay:
		const daysFrom1900 = 1462
		value += daysFrom1900
	}
	for range s.thousands {
		value /= 1000
	}
	return f.apply(pastHalf(value, s.code), s.code)
}

// pastHalf moves a number such as 1.005, which in binary is a little less, just
// far enough from zero that it rounds to 1.01 as it does in Excel. It leaves
// alone those in whose digits the move could be seen.
func pastHalf(value float64, code string) float64 {
	_, decimals, _ := strings.Cut(InFull(value), ".")
	if !strings.HasSuffix(decimals, "5") || math.Abs(value) >= 1e8 || openDecimals.MatchString(code) {
		return value
	}
	return value * (1 + 1e-13)
}

// InFull shows the 15 digits that Excel keeps, so 0.1+0.2 is 0.3.
func InFull(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.FormatInt(int64(value), 10)
	}
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	if size := math.Abs(value); err != nil || size >= 1e21 || size > 0 && size < 1e-9 {
		return strconv.FormatFloat(value, 'G', 15, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (f *Formatter) apply(value float64, code string) (string, error) {
	const sheet, place = "Sheet1", "A1"
	style, err := f.style(code)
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

func (f *Formatter) style(code string) (int, error) {
	if style, known := f.styles[code]; known {
		return style, nil
	}
	// A format has up to three sections for numbers, and each is a style here.
	doc.Enforce((len(f.styles)+3)/3, MaxFormats, "number formats")
	if f.book == nil {
		f.book, f.styles = excelize.NewFile(), map[string]int{}
	}
	style, err := f.book.NewStyle(&excelize.Style{CustomNumFmt: &code})
	f.styles[code] = style
	return style, err
}

// openDecimals matches a format that shows many decimals, or as many as a number has.
var openDecimals = regexp.MustCompile(`\.(0{5}|0*[#?])`)
