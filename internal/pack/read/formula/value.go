package formula

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
)

// The kinds of value. Those from number to logical are in the order in which they compare.
type kind uint8

const (
	blank kind = iota
	number
	text
	logical
	failure
	unknown
)

// A Value is what a cell holds. The zero one is that of an empty cell.
type Value struct {
	kind   kind
	number float64
	text   string
}

// The values that are no data.
var (
	Error   = Value{kind: failure} // such as #N/A
	Unknown = Value{kind: unknown} // only a spreadsheet program could give it
)

// NumberOf returns the value of a number.
func NumberOf(n float64) Value {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return Error
	}
	return Value{kind: number, number: n}
}

// TextOf returns the value of some text.
func TextOf(s string) Value { return Value{kind: text, text: s} }

// LogicalOf returns the value TRUE or FALSE.
func LogicalOf(is bool) Value {
	if is {
		return Value{kind: logical, number: 1}
	}
	return Value{kind: logical}
}

func (v Value) asText() string {
	switch {
	case v.kind == number:
		return numberformat.InFull(v.number)
	case v.kind == logical && v.number != 0:
		return "TRUE"
	case v.kind == logical:
		return "FALSE"
	}
	return v.text
}

// fault returns the value that a result takes from its arguments, if there is one. Programs
// differ in which text they take for a number, so that is not known.
func fault(needsNumbers bool, values ...Value) (result Value, found bool) {
	for _, v := range values {
		if v.kind == unknown || needsNumbers && v.kind == text {
			return Unknown, true
		}
		found = found || v.kind == failure
	}
	return Error, found
}

func (c *Cells) operate(operator string, a, b Value) Value {
	isArithmetic := strings.ContainsAny(operator, "+-*/")
	if result, found := fault(isArithmetic, a, b); found {
		return result
	}
	c.steps += (len(a.text) + len(b.text)) / bytesPerStep
	switch operator {
	case "+":
		return NumberOf(a.number + b.number)
	case "-":
		return NumberOf(a.number - b.number)
	case "*":
		return NumberOf(a.number * b.number)
	case "/":
		return NumberOf(a.number / b.number)
	case "&":
		return TextOf(a.asText() + b.asText())
	case "!=":
		operator = "<>"
	}
	order, isKnown := c.compare(a, b, operator == "=" || operator == "<>")
	if !isKnown {
		return Unknown
	}
	return LogicalOf(strings.IndexByte(operator, "<=>"[1+order]) >= 0)
}

// compare leaves the order of two texts unknown, since that goes by the reader's language.
func (c *Cells) compare(a, b Value, forEquality bool) (order int, isKnown bool) {
	const precision = 1e-15
	a.kind, b.kind = cmp.Or(a.kind, b.kind), cmp.Or(b.kind, a.kind) // an empty cell is 0 or "", as the other needs
	switch {
	case a.kind != b.kind:
		return cmp.Compare(a.kind, b.kind), true
	case a.kind == text && strings.EqualFold(a.text, b.text):
		return 0, a.text == b.text || !c.CaseMayCount
	case a.kind == text:
		return 1, forEquality
	case math.Abs(a.number-b.number) <= precision*math.Abs(a.number):
		return 0, true
	}
	return cmp.Compare(a.number, b.number), true
}

type function struct {
	least, most int // arguments
	call        func([]Value) Value
}

func strict(least, most int, needsNumbers bool, call func([]Value) Value) function {
	return function{least, most, func(values []Value) Value {
		if result, found := fault(needsNumbers, values...); found {
			return result
		}
		return call(values)
	}}
}

func ofNumber(f func(float64) Value) function {
	return strict(1, 1, true, func(v []Value) Value { return f(v[0].number) })
}

func ofText(f func(string) string) function {
	return strict(1, 1, false, func(v []Value) Value { return TextOf(f(v[0].asText())) })
}

func is(wanted kind) function {
	return function{1, 1, func(v []Value) Value {
		if v[0].kind == unknown {
			return Unknown
		}
		return LogicalOf(v[0].kind == wanted)
	}}
}

// settledBy returns AND or OR, which pass over empty cells.
func settledBy(decisive bool) function {
	return strict(1, mostBytes, true, func(values []Value) Value {
		result := Error
		for _, v := range values {
			if v.kind == blank {
				continue
			}
			if result = LogicalOf(v.number != 0); v.number != 0 == decisive {
				break
			}
		}
		return result
	})
}

// end returns LEFT or RIGHT.
func end(cut func(letters []rune, count int) []rune) function {
	return strict(1, 2, false, func(v []Value) Value {
		letters, count := []rune(v[0].asText()), append(v, NumberOf(1))[1]
		if count.kind != number || count.number < 0 {
			return Unknown
		}
		return TextOf(string(cut(letters, int(min(count.number, float64(len(letters)))))))
	})
}

func find(part, whole string) Value {
	before, _, found := strings.Cut(whole, part)
	if !found {
		return Error
	}
	return NumberOf(float64(utf8.RuneCountInString(before) + 1))
}

var functions = map[string]function{
	"TRUE":  {call: func([]Value) Value { return LogicalOf(true) }},
	"FALSE": {call: func([]Value) Value { return LogicalOf(false) }},
	"AND":   settledBy(false), "OR": settledBy(true),
	"NOT": ofNumber(func(n float64) Value { return LogicalOf(n == 0) }),
	"IF": {2, 3, func(v []Value) Value {
		if result, found := fault(true, v[0]); found {
			return result
		} else if v[0].number != 0 {
			return v[1]
		}
		return append(v, LogicalOf(false))[2]
	}},
	"ISBLANK": is(blank), "ISNUMBER": is(number), "ISTEXT": is(text), "ISERROR": is(failure),
	"ISEVEN": ofNumber(func(n float64) Value { return LogicalOf(math.Mod(math.Trunc(n), 2) == 0) }),
	"ISODD":  ofNumber(func(n float64) Value { return LogicalOf(math.Mod(math.Trunc(n), 2) != 0) }),
	"ABS":    ofNumber(func(n float64) Value { return NumberOf(math.Abs(n)) }),
	"MOD": strict(2, 2, true, func(v []Value) Value {
		return NumberOf(math.Mod(math.Mod(v[0].number, v[1].number)+v[1].number, v[1].number))
	}),
	"UPPER": ofText(strings.ToUpper), "LOWER": ofText(strings.ToLower),
	"TRIM":  ofText(func(s string) string { return strings.Join(strings.Fields(s), " ") }),
	"LEN":   strict(1, 1, false, func(v []Value) Value { return NumberOf(float64(utf8.RuneCountInString(v[0].asText()))) }),
	"LEFT":  end(func(letters []rune, count int) []rune { return letters[:count] }),
	"RIGHT": end(func(letters []rune, count int) []rune { return letters[len(letters)-count:] }),
	"EXACT": strict(2, 2, false, func(v []Value) Value { return LogicalOf(v[0].asText() == v[1].asText()) }),
	"FIND":  strict(2, 2, false, func(v []Value) Value { return find(v[0].asText(), v[1].asText()) }),
	"SEARCH": strict(2, 2, false, func(v []Value) Value {
		if hasWildcards := strings.ContainsAny(v[0].text, "*?~"); hasWildcards {
			return Unknown
		}
		return find(strings.ToLower(v[0].asText()), strings.ToLower(v[1].asText()))
	}),
}
