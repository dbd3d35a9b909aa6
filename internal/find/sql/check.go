package sql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/table"
	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// SQLite calculates with text as if it were 0, and holds any text greater than
// any number. An operator cannot be replaced as a function can, so the query's
// words are checked for the uses that would give a wrong answer in silence.

const (
	numberAdvice     = "keep only rows of one kind with WHERE, and read them with number(x), or number(x, ',') for a decimal comma"
	dateAdvice       = "read text as a date with to_date(x), or to_date(x, 'dmy') or 'mdy' if you know the order"
	conversionAdvice = "Leave odd rows out with WHERE, and say how to read the rest: number(x), number(x, ',') for a decimal comma, to_date(x), to_date(x, 'dmy') or 'mdy'; x || '' is plain text"
	suspectAdvice    = "leave that row out with WHERE, or count it with number(as_written(x))"
)

func (q *query) checkUses() error {
	if err := q.checkStars(); err != nil {
		return err
	}
	uses := q.uses()
	for _, u := range uses {
		if u.PricedIn != "" && q.isRanked(u) && !q.partsBy(u.PricedIn, u.first, uses) {
			return severalCurrencies(u)
		}
		if err := q.checkUse(u); err != nil {
			return err
		}
	}
	for _, brackets := range q.sums() {
		summed := slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return u.first <= brackets[0] || u.last >= brackets[1] })
		if err := q.checkSum(brackets[0], summed, uses); err != nil {
			return err
		}
	}
	return nil
}

// checkStars asks for a column's name where its place would hide that it cannot be put in order.
func (q *query) checkStars() error {
	if !q.tokens.numbersAStar() {
		return nil
	}
	for _, r := range q.relations {
		for _, c := range r.Columns {
			if c.Doubt != "" || c.PricedIn != "" {
				return invalid("name the columns of %s, and do not number or rename those of a *: %s cannot be put in order as it is", r.Name, quoteName(c.Name))
			}
		}
	}
	return nil
}

func (q *query) checkUse(u use) error {
	name := quoteName(u.Name)
	if q.isCalculated(u) {
		switch {
		case u.Type == table.Text:
			return stayedText(u, "calculated with")
		case u.Type.IsDate():
			return invalid("%s is a date, and cannot be calculated with; use julianday(x), date(x, '+1 month') or strftime('%%Y', x)", name)
		case u.Suspect != "":
			return invalid("in %s, %s; calculate with number(x), and %s", name, u.Suspect, suspectAdvice)
		}
	}
	if u.Doubt != "" && q.isRanked(u) {
		return stayedText(u, "put in order")
	}
	for _, c := range q.comparisons(u) {
		if err := checkComparison(u, c); err != nil {
			return err
		}
	}
	return nil
}

func stayedText(u use, done string) *Error {
	name := quoteName(u.Name)
	if u.Doubt == "" {
		return invalid("%s is text, and cannot be %s as a number or a date; use number(x) or to_date(x)", name, done)
	}
	return invalid("%s cannot be %s, because it stays text: %s. %s", name, done, u.Doubt, conversionAdvice)
}

func checkComparison(u use, c comparison) error {
	name, literal := quoteName(u.Name), c.literal.text
	isText, isNumber := c.literal.kind == textLiteral, c.literal.kind == numberLiteral
	isISO := isText && startsISO(literal)
	switch {
	case u.Doubt != "" && (c.isOrdering() || isISO && strings.Contains(literal, "-")):
		return stayedText(u, "compared")
	case u.Type == table.Text && c.isOrdering() && isNumber:
		return stayedText(u, "compared")
	case u.Type == table.Text && c.isOrdering() && isISO && len(literal) >= len("2006-01-02"):
		return stayedText(u, "compared")
	case u.Type.IsNumber() && isText && (c.isOrdering() || isISO) && c.operator != "like":
		if _, err := strconv.ParseFloat(literal, 64); err != nil {
			return invalid("%s holds numbers, and %s is none; if they are dates such as 20250304 or a spreadsheet's day numbers, convert them first", name, quoteValue(literal))
		}
	case u.Type.IsDate():
		return checkDateComparison(u, c)
	}
	return nil
}

func checkDateComparison(u use, c comparison) error {
	name, literal := quoteName(u.Name), c.literal.text
	_, isDate := cell.ParseDate(literal)
	isOtherSpelling := !startsISO(literal) && (isDate || c.isOrdering() && literal != "")
	whole := len("2006-01-02")
	if u.Type == table.DateTime {
		whole = len("2006-01-02 15:04:05")
	}
	// '2025-03-31 14:00:00' is greater than '2025-03-31', as '2025-03-04' is than '2025-03'.
	missesItsEnd := startsISO(literal) && len(literal) < whole && isListed(" <= > = == <> != ", c.operator)
	switch {
	case c.literal.kind == noToken:
	case c.literal.kind == numberLiteral || isOtherSpelling:
		return invalid("%s holds dates such as '2025-03-04', and %s is not written so", name, quoteValue(literal))
	case missesItsEnd && u.Type == table.DateTime:
		return invalid("%s has times of day, so %s %s would miss some rows; compare date(x) with a whole date", name, c.operator, quoteValue(literal))
	case missesItsEnd:
		return invalid("%s holds whole dates, so %s %s would miss some rows; write a whole date, or use LIKE '%s%%'", name, c.operator, quoteValue(literal), literal)
	}
	return nil
}

// startsISO reports whether text is a date such as 2025-03-04, or its year or month, or has one first.
func startsISO(text string) bool {
	const pattern = "0000-00-00"
	text, _, _ = strings.Cut(text, "%")
	for i := range min(len(text), len(pattern)) {
		isDigit := '0' <= text[i] && text[i] <= '9'
		if pattern[i] == '0' && !isDigit || pattern[i] == '-' && text[i] != '-' {
			return false
		}
	}
	return len(text) >= len("2006")
}
