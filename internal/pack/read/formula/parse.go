// Package formula works out the conditions of conditional formats, as Excel and
// OpenDocument write them. It knows the common ones, and says so of the others.
package formula

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Self stands in a formula for the cell that is being formatted.
const Self = "@"

// mostBytes bounds a formula, and so the depth of its parts.
const mostBytes = 1000

// A Formula is a condition on a cell. A nil one cannot be worked out.
type Formula struct {
	term      term
	size      int
	fixedRows []int
}

// A term gives a value for the cell in a column of the present row.
type term func(c *Cells, column int) Value

var (
	token     = regexp.MustCompile(`"(?:[^"]|"")*"|\[[^\]]*\]|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|'(?:[^']|'')*'|[\pL\w$.]+|<>|<=|>=|!=|\S`)
	reference = regexp.MustCompile(`^(?:\[\.)?(\$?)([A-Za-z]{1,3})(?:(\$?)([1-9]\d{0,6}))?\]?$`)
	// precedence lists the operators from the loosest to the tightest.
	precedence = [][]string{{"=", "<>", "!=", "<", "<=", ">", ">="}, {"&"}, {"+", "-"}, {"*", "/"}}
)

type parser struct {
	tokens      []string
	row, column int
	fixedRows   []int
	failed      bool
}

// Parse reads a formula as it is written for the cell at a row and a column, which
// count from 0. They are negative if that cell is not known.
func Parse(text string, row, column int) *Formula {
	if len(text) > mostBytes {
		return nil
	}
	p := parser{tokens: token.FindAllString(text, -1), row: row, column: column}
	size := len(p.tokens)
	root := p.operation(0)
	if p.failed || len(p.tokens) > 0 {
		return nil
	}
	return &Formula{root, size, p.fixedRows}
}

// Quote returns text as a constant of a formula.
func Quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// Between returns the condition that a cell lies between two values, in either order.
func Between(a, b string) string {
	return "OR(AND(@>=(" + a + "),@<=(" + b + ")),AND(@>=(" + b + "),@<=(" + a + ")))"
}

// TextTests give the conditions that a cell holds some text, by the names that Excel has for them.
var TextTests = map[string]func(text string) string{
	"containsText":    func(text string) string { return "ISNUMBER(SEARCH(" + text + ",@))" },
	"notContainsText": func(text string) string { return "ISERROR(SEARCH(" + text + ",@))" },
	"beginsWith":      func(text string) string { return "LEFT(@,LEN(" + text + "))=" + text },
	"endsWith":        func(text string) string { return "RIGHT(@,LEN(" + text + "))=" + text },
}

// take removes the next token if it is one of some, and returns it or "".
func (p *parser) take(wanted ...string) string {
	if len(p.tokens) == 0 || !slices.Contains(wanted, p.tokens[0]) {
		return ""
	}
	next := p.tokens[0]
	p.tokens = p.tokens[1:]
	return next
}

func (p *parser) fail() term {
	p.failed, p.tokens = true, nil
	return nil
}

func (p *parser) operation(level int) term {
	if level == len(precedence) {
		return p.operand()
	}
	result := p.operation(level + 1)
	for operator := p.take(precedence[level]...); operator != ""; operator = p.take(precedence[level]...) {
		left, right := result, p.operation(level+1)
		result = func(c *Cells, column int) Value { return c.operate(operator, left(c, column), right(c, column)) }
	}
	return result
}

func constant(v Value) term { return func(*Cells, int) Value { return v } }

func (p *parser) operand() term {
	if len(p.tokens) == 0 {
		return p.fail()
	}
	next := p.take(p.tokens[0])
	name := strings.ToUpper(next)
	switch {
	case next == "-":
		inner := p.operand()
		return func(c *Cells, column int) Value { return c.operate("-", NumberOf(0), inner(c, column)) }
	case next == "(":
		if inner := p.operation(0); p.take(")") != "" {
			return inner
		}
		return p.fail()
	case next == Self:
		return func(c *Cells, column int) Value { return c.at(c.present.index, column) }
	case next[0] == '"' && len(next) > 1:
		return constant(TextOf(strings.ReplaceAll(next[1:len(next)-1], `""`, `"`)))
	case p.take("(") != "":
		return p.call(name)
	case name == "TRUE", name == "FALSE":
		return constant(LogicalOf(name == "TRUE"))
	case strings.ContainsAny(next[:1], ".0123456789"):
		return p.number(next)
	}
	return p.cell(next)
}

func (p *parser) number(text string) term {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return p.fail()
	}
	if p.take("%") != "" {
		value /= 100
	}
	return constant(NumberOf(value))
}

func (p *parser) call(name string) term {
	if summaries[name] != nil || name == "COUNTIF" {
		return p.summary(name)
	}
	var arguments []term
	for !p.failed && p.take(")") == "" {
		if len(arguments) > 0 && p.take(",", ";") == "" {
			return p.fail()
		}
		arguments = append(arguments, p.operation(0))
	}
	f, isKnown := functions[name]
	switch {
	case name == "ROW" && arguments == nil:
		return func(c *Cells, _ int) Value { return NumberOf(float64(c.present.index + 1)) }
	case name == "COLUMN" && arguments == nil:
		return func(_ *Cells, column int) Value { return NumberOf(float64(column + 1)) }
	case !isKnown || len(arguments) < f.least || len(arguments) > f.most:
		return p.fail()
	}
	return func(c *Cells, column int) Value {
		values := make([]Value, len(arguments))
		for i, argument := range arguments {
			values[i] = argument(c, column)
		}
		return f.call(values)
	}
}
