package numberformat

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// A Format is one of Excel's. A nil one shows a number in full, and text as it is.
// Its sections are chosen here, and excelize only lays out the digits of one.
type Format struct {
	numbers []*section
	text    *section
}

const isoDate = "yyyy-mm-dd"

// builtIn gives the codes of the ids that a file need not define. Those from 27
// to 36 and from 50 on depend on the language of the reader's Excel, and those
// from 5 to 8 show the reader's own currency.
var builtIn = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	5: "#,##0;(#,##0)", 6: "#,##0;[Red](#,##0)", 7: "#,##0.00;(#,##0.00)", 8: "#,##0.00;[Red](#,##0.00)",
	14: isoDate, 15: isoDate, 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "hh:mm", 21: "hh:mm:ss", 22: isoDate + " hh:mm",
	32: "hh:mm", 33: "hh:mm:ss", 34: "hh:mm", 35: "hh:mm:ss",
	37: "#,##0;(#,##0)", 38: "#,##0;[Red](#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;[Red](#,##0.00)",
	41: `#,##0;(#,##0);"-"`, 42: `#,##0;(#,##0);"-"`, 43: `#,##0.00;(#,##0.00);"-"`, 44: `#,##0.00;(#,##0.00);"-"`,
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
	59: "0", 60: "0.00", 61: "#,##0", 62: "#,##0.00", 67: "0%", 68: "0.00%", 69: "# ?/?", 70: "# ??/??",
	71: isoDate, 72: isoDate, 73: "d-mmm", 74: "mmm-yy", 75: "hh:mm", 76: "hh:mm:ss", 77: isoDate + " hh:mm",
	78: "mm:ss", 79: "[h]:mm:ss", 80: "mm:ss.0", 81: isoDate,
}

// New returns the format of a code or, if that is empty, of a built-in id.
func New(id int, code string) *Format {
	if code == "" {
		code = builtIn[id]
	}
	if isLocalDate := 27 <= id && id <= 36 || 50 <= id && id <= 58; code == "" && isLocalDate {
		code = isoDate
	}
	if code == "" || len(code) > maxFormatBytes || strings.EqualFold(code, "general") {
		return nil
	}
	const textSection = 3
	f := new(Format)
	for i, tokens := range sectionTokens(code) {
		if i == textSection || slices.Contains(tokens, "@") {
			f.text = newSection(tokens)
			break
		}
		f.numbers = append(f.numbers, newSection(tokens))
	}
	// A section for negative numbers has no minus unless it writes one. If nothing
	// but colour tells it from that for the others, it needs one.
	for i, s := range f.numbers {
		isForNegatives := s.condition == nil && i == 1 || s.condition != nil && !s.condition.Holds(math.SmallestNonzeroFloat64) && s.condition.Limit <= 0
		others := f.numbers[0]
		if i == 0 {
			others = f.numbers[len(f.numbers)-1]
		}
		isOwnWording := s.wording != "" && !strings.Contains(others.wording, s.wording)
		isSigned := HasSign(s.wording) || isOwnWording && f.numbers[0].condition == nil
		s.wordsSign = !s.showsNumber() || isForNegatives && isSigned
	}
	return f
}

func (f *Format) sectionFor(value float64) *section {
	if f == nil {
		return nil
	}
	for i, s := range f.numbers {
		isLast := i == len(f.numbers)-1
		var holds bool
		switch {
		case s.condition != nil:
			holds = s.condition.Holds(value)
		case isLast:
			holds = true
		case i == 0:
			holds = value > 0 || value == 0 && len(f.numbers) == 2
		default:
			holds = value < 0
		}
		if holds {
			return s
		}
	}
	return nil
}

// ShowText returns a cell's text as the format shows it, which may be not at all.
func (f *Format) ShowText(text string) Shown {
	switch {
	case f == nil || f.text == nil || text == "":
		return Shown{Text: text}
	case f.text.hasGeneral:
		return Shown{Text: strings.TrimSpace(f.text.before + text + f.text.after), Ink: f.text.ink}
	}
	return Shown{Text: doc.OneLine(f.text.before), Ink: f.text.ink}
}

// A Condition compares a number with a limit.
type Condition struct {
	Operator string // such as <= or <>
	Limit    float64
}

// ParseCondition reads one such as >=1000, or returns nil.
func ParseCondition(text string) *Condition {
	number := strings.TrimLeft(text, "<>=!")
	limit, ok := Parse(number)
	if !ok || number == text {
		return nil
	}
	return &Condition{strings.ReplaceAll(text[:len(text)-len(number)], "!=", "<>"), limit}
}

// Holds reports whether a number meets the condition.
func (c *Condition) Holds(value float64) bool {
	return strings.IndexByte(c.Operator, "<=>"[1+cmp.Compare(value, c.Limit)]) >= 0
}
