// Package cell reads one number or date as people write it. A text such as
// 1,200 or 03/04/2025 has two readings, so a parser returns all that are
// possible, and its caller settles on one from the values around it.
package cell

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// maxBytes is the longest text that can be a number or a date.
const maxBytes = 64

// exactDigits is how many digits a float64 always keeps.
const exactDigits = 15

// A Mark is a set of decimal marks.
type Mark uint8

// The decimal marks.
const (
	Point Mark = 1 << iota
	Comma
	EitherMark = Point | Comma
)

// A Number is a text that reads as a number under one decimal mark, or both.
type Number struct {
	// Marks holds the decimal marks under which the text can be read.
	Marks Mark
	// Unit is a currency, "%" or a word such as "kg". It may be empty.
	Unit string
	// Code says that the digits name something and count nothing: they have a
	// leading zero, or are a card's or a telephone's number.
	Code bool

	digits   string // with their separators
	exponent int
	negative bool
}

// ParseNumber reads digits with their separators, sign or brackets, and unit.
func ParseNumber(text string) (Number, bool) {
	if len(text) > maxBytes {
		return Number{}, false
	}
	text = plain(text)
	first, last := strings.IndexAny(text, "0123456789"), strings.LastIndexAny(text, "0123456789")
	if first < 0 {
		return Number{}, false
	}
	if first > 0 && text[first-1] == '.' && !endsInLetter(text[:first-1]) {
		first-- // .5, but not Rs.5
	}
	n := Number{digits: text[first : last+1]}
	if at := strings.IndexAny(n.digits, "eE"); at > 0 {
		power := n.digits[at+1:]
		exponent, err := strconv.ParseInt(power, 10, 8)
		// Without a sign or a fraction, 12E3 is more often a code.
		if err != nil || isDigit(power[0]) && !strings.ContainsAny(n.digits[:at], ".,") {
			return Number{}, false
		}
		n.digits, n.exponent = n.digits[:at], int(exponent)
	}
	if isWritten(n.digits, '.', ',') {
		n.Marks |= Point
	}
	if isWritten(n.digits, ',', '.') {
		n.Marks |= Comma
	}
	if n.Marks == 0 || !n.readAffixes(text[:first], text[last+1:]) {
		return Number{}, false
	}
	const shortestPhone = 9
	hasLeadingZero := len(n.digits) > 1 && n.digits[0] == '0' && isDigit(n.digits[1])
	isLong := len(n.digits) > exactDigits || text[0] == '+' && len(n.digits) >= shortestPhone
	n.Code = hasLeadingZero || isLong && leadingDigits(n.digits) == len(n.digits)
	return n, true
}

// Ambiguous reports whether the value depends on the decimal mark, as 1,200 does.
func (n Number) Ambiguous() bool { return n.Marks == EitherMark && strings.ContainsAny(n.digits, ".,") }

// Value returns the number under a decimal mark, which must be one of n.Marks.
func (n Number) Value(mark Mark) float64 {
	decimal := byte('.')
	if mark == Comma {
		decimal = ','
	}
	var buffer [maxBytes + 8]byte
	text := buffer[:0]
	for i := range len(n.digits) {
		if b := n.digits[i]; isDigit(b) {
			text = append(text, b)
		} else if b == decimal {
			text = append(text, '.')
		}
	}
	exponent := n.exponent
	if n.Unit == "%" {
		exponent -= 2 // in the text, since 1.1/100 is not the float nearest to 0.011
	}
	if exponent != 0 {
		text = strconv.AppendInt(append(text, 'e'), int64(exponent), 10)
	}
	value, _ := strconv.ParseFloat(string(text), 64) // the size and the exponent are bounded
	if n.negative && value != 0 {
		return -value
	}
	return value
}

// isWritten reports whether digits is a number with the given decimal mark,
// whose thousands are parted by group, by spaces or by apostrophes.
func isWritten(digits string, decimal, group byte) bool {
	whole := digits
	if at := strings.IndexByte(digits, decimal); at >= 0 {
		whole = digits[:at]
		if fraction := digits[at+1:]; fraction == "" || leadingDigits(fraction) < len(fraction) {
			return false
		}
	}
	lead := leadingDigits(whole)
	if lead == len(whole) {
		return true
	}
	separator := whole[lead]
	isSeparator := separator == group || separator == ' ' || separator == '\''
	if !isSeparator || lead == 0 || lead > 3 || whole[0] == '0' {
		return false
	}
	size := 0 // of the groups before the last: 3, or 2 as in India's 12,34,567
	for rest := whole[lead:]; rest[0] == separator; {
		n := leadingDigits(rest[1:])
		if rest = rest[1+n:]; rest == "" {
			return n == 3
		}
		isIndian := n == 2 && separator == ',' && lead <= 2
		if n != 3 && !isIndian || size != 0 && n != size {
			return false
		}
		size = n
	}
	return false
}

// readAffixes reads what stands before and after the digits: at most one sign
// or pair of brackets, and one unit.
func (n *Number) readAffixes(before, after string) bool {
	if before == "" && after == "" {
		return true
	}
	if strings.HasPrefix(after, ",-") || strings.HasPrefix(after, ".-") { // a whole amount, as in 120,-
		after = after[2:]
	}
	isApart := strings.HasPrefix(after, " ")
	signs := 0
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "", 1), strings.Replace(after, ")", "", 1)
		n.negative, signs = true, 1
	}
	for _, affix := range []*string{&before, &after} {
		minuses := strings.Count(*affix, "-")
		n.negative = n.negative || minuses > 0
		signs += minuses + strings.Count(*affix, "+")
	}
	isOpenRange := strings.Contains(after, "+")                                       // 65+
	isLabel := strings.HasSuffix(before, "-") && endsInLetter(before[:len(before)-1]) // PHP-12
	if signs > 1 || isOpenRange || isLabel {
		return false
	}
	before = strings.Trim(before, " +-")
	after = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(after, "- "), "-"))
	switch {
	case before == "":
		n.Unit = after
		return after == "" || after == "%" || IsCurrency(after) || IsMeasure(after) || isApart && isUnitWord(after)
	case after == "":
		n.Unit = before
		return before == "%" || IsCurrency(before)
	}
	n.Unit = before + " " + after // $5 CAD, $1.2M
	return IsCurrency(before) && (IsCurrency(after) || IsMeasure(after))
}

// plain gives the many spaces, dashes and digits of Unicode their ASCII form.
func plain(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return strings.TrimSpace(strings.Map(plainRune, width.Fold.String(text)))
		}
	}
	return strings.TrimSpace(text)
}

func plainRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r == '−' || unicode.Is(unicode.Pd, r):
		return '-'
	case r == '’':
		return '\''
	case unicode.Is(unicode.Cf, r): // marks of direction
		return -1
	}
	return r
}

// IsAbsent reports whether text is a dash, or a word that stands for no value.
func IsAbsent(text string) bool {
	const longest = 12
	if text == "" || len(text) > longest || isDigit(text[len(text)-1]) {
		return false
	}
	text = plain(text)
	if rest := strings.Trim(text, "- "); rest == "" || strings.Contains(text, "-") && IsCurrency(rest) {
		return true
	}
	switch strings.ToLower(text) {
	case "n/a", "na", "n.a.", "n.a", "n/d", "k.a.", "null", `\n`, "nil", "none", "nan":
		return true
	}
	return false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func leadingDigits(text string) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func endsInLetter(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLetter(r)
}
