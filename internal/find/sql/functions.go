package sql

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/knolomcp/knolo-mcp/internal/find/table"
	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// functions lists all that a query can call. Left out are those that read the
// clock or chance, those whose last digit differs between processors, such as
// exp, and those whose work has no bound, such as printf and glob.
const functions = " count sum total avg min max group_concat string_agg" +
	" abs round ceil ceiling floor trunc sign sqrt number as_written coalesce ifnull nullif iif if typeof" +
	" length lower upper substr substring instr replace trim ltrim rtrim like concat concat_ws char unicode" +
	" date time datetime strftime julianday unixepoch to_date" +
	" row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value "

func unknownFunction(name string) *Error {
	return invalid("there is no function %s; there are %s", name, strings.Join(strings.Fields(functions), ", "))
}

// A scalar is a function of ours. None is called with a NULL.
type scalar func(ctx sqlite3.Context, arg []sqlite3.Value) error

func (c *connection) addFunctions() error {
	const flags = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS
	var errs []error
	add := func(name string, f scalar, arities ...int) {
		for _, arity := range arities {
			errs = append(errs, c.conn.CreateFunction(name, arity, flags, func(ctx sqlite3.Context, arg ...sqlite3.Value) {
				for _, v := range arg {
					if v.Type() == sqlite3.NULL {
						return
					}
				}
				if err := f(ctx, arg); err != nil {
					c.refuse(ctx, err)
				}
			}))
		}
	}
	for _, name := range []string{"sum", "total", "avg"} {
		errs = append(errs, c.conn.CreateWindowFunction(name, 1, flags, func() sqlite3.AggregateFunction { return &sum{connection: c, name: name} }))
	}
	for _, name := range []string{"date", "time", "datetime", "strftime", "julianday", "unixepoch"} {
		add(name, c.dateFunction(name), -1)
	}
	add("number", toNumber, 1, 2)
	add("as_written", c.textFunction(func(s []string) string { return table.AsWritten(s[0]) }), 1)
	add("to_date", toDate, 1, 2)
	// SQLite's own know the case of ASCII letters only.
	add("lower", c.textFunction(func(s []string) string { return strings.ToLower(s[0]) }), 1)
	add("upper", c.textFunction(func(s []string) string { return strings.ToUpper(s[0]) }), 1)
	add("like", c.like, 2, 3)
	// SQLite's own can take the product of their arguments' lengths, in one step.
	add("instr", c.instr, 2)
	add("replace", c.replace, 3)
	add("trim", c.textFunction(func(s []string) string { return strings.Trim(s[0], s[1]) }), 2)
	add("ltrim", c.textFunction(func(s []string) string { return strings.TrimLeft(s[0], s[1]) }), 2)
	add("rtrim", c.textFunction(func(s []string) string { return strings.TrimRight(s[0], s[1]) }), 2)
	return errors.Join(errs...)
}

// refuse ends the statement.
func (c *connection) refuse(ctx sqlite3.Context, fault error) {
	c.fail(fault)
	ctx.ResultError(sqlite3.ERROR)
}

// texts returns the arguments as text, and spends steps for the most work that a search of one in another takes.
func (c *connection) texts(arg []sqlite3.Value) ([]string, error) {
	const bytesPerStep = 16
	texts := make([]string, len(arg))
	for i, v := range arg {
		texts[i] = v.Text()
	}
	steps := len(texts[0]) / bytesPerStep
	if len(texts) > 1 {
		steps *= 1 + len(texts[1])/(4*bytesPerStep)
	}
	if !c.budget.spend(steps) {
		return nil, sqlite3.INTERRUPT
	}
	return texts, nil
}

func (c *connection) textFunction(f func([]string) string) scalar {
	return func(ctx sqlite3.Context, arg []sqlite3.Value) error {
		texts, err := c.texts(arg)
		if err == nil {
			ctx.ResultText(f(texts))
		}
		return err
	}
}

func (c *connection) instr(ctx sqlite3.Context, arg []sqlite3.Value) error {
	texts, err := c.texts(arg)
	if err != nil {
		return err
	}
	position := 0
	if before, _, found := strings.Cut(texts[0], texts[1]); found {
		position = utf8.RuneCountInString(before) + 1
	}
	ctx.ResultInt(position)
	return nil
}

func (c *connection) replace(ctx sqlite3.Context, arg []sqlite3.Value) error {
	texts, err := c.texts(arg)
	if err != nil {
		return err
	}
	text, old, with := texts[0], texts[1], texts[2]
	if old != "" {
		if int64(strings.Count(text, old))*int64(len(with)) > MaxValueBytes {
			return sqlite3.TOOBIG
		}
		text = strings.ReplaceAll(text, old, with)
	}
	ctx.ResultText(text)
	return nil
}

// like is the operator LIKE, whose pattern comes first.
func (c *connection) like(ctx sqlite3.Context, arg []sqlite3.Value) error {
	pattern, text := []rune(strings.ToLower(arg[0].Text())), []rune(strings.ToLower(arg[1].Text()))
	escape := rune(-1)
	if len(arg) == 3 {
		runes := []rune(strings.ToLower(arg[2].Text()))
		if len(runes) != 1 {
			return invalid("ESCAPE takes one character")
		}
		escape = runes[0]
	}
	if !c.budget.spend(int(min(int64(len(pattern)+1)*int64(len(text)+1)/64, 1<<30))) {
		return sqlite3.INTERRUPT
	}
	ctx.ResultBool(matches(pattern, text, escape))
	return nil
}

// matches lets only the last % take more, which is enough.
func matches(pattern, text []rune, escape rune) bool {
	p, t, retryP, retryT := 0, 0, -1, 0
	for t < len(text) || p < len(pattern) {
		if p < len(pattern) {
			want, size := pattern[p], 1
			if want == escape && p+1 < len(pattern) {
				want, size = pattern[p+1], 2
			}
			if want == '%' && size == 1 {
				p, retryP, retryT = p+1, p+1, t
				continue
			}
			if t < len(text) && (want == text[t] || want == '_' && size == 1) {
				p, t = p+size, t+1
				continue
			}
		}
		if retryP < 0 || retryT == len(text) {
			return false
		}
		retryT++
		p, t = retryP, retryT
	}
	return true
}

// toNumber is number(text) and number(text, mark), by which a query says how to read a column that stayed text.
func toNumber(ctx sqlite3.Context, arg []sqlite3.Value) error {
	if arg[0].Type() != sqlite3.TEXT {
		ctx.ResultValue(arg[0])
		return nil
	}
	text := arg[0].Text()
	if table.AsWritten(text) != text {
		return invalid("number() met %s; %s", quoteValue(text), suspectAdvice)
	}
	if cell.IsAbsent(text) {
		return nil
	}
	n, ok := cell.ParseNumber(text)
	if len(arg) == 2 {
		mark := map[string]cell.Mark{".": cell.Point, ",": cell.Comma}[arg[1].Text()]
		if mark == 0 {
			return invalid("number() takes '.' or ',' as the decimal mark")
		}
		n.Marks &= mark
	}
	switch {
	case !ok || n.Marks == 0:
		return invalid("number() cannot read %s; leave its row out with WHERE", quoteValue(text))
	case n.Ambiguous():
		return invalid("%s has two readings; give the decimal mark, as in number(x, '.')", quoteValue(text))
	}
	ctx.ResultFloat(n.Value(n.Marks))
	return nil
}

// toDate is to_date(text) and to_date(text, order). A month gives its first day.
func toDate(ctx sqlite3.Context, arg []sqlite3.Value) error {
	text, orders := arg[0].Text(), cell.AnyOrder
	if cell.IsAbsent(text) {
		return nil
	}
	if len(arg) == 2 {
		orders = map[string]cell.Order{"dmy": cell.DayFirst, "mdy": cell.MonthFirst, "ymd": cell.YearFirst}[strings.ToLower(arg[1].Text())]
		if orders == 0 {
			return invalid("to_date() takes 'dmy', 'mdy' or 'ymd' as the order")
		}
	}
	d, ok := cell.ParseDate(text)
	if !ok || d.Orders&orders == 0 {
		return invalid("to_date() cannot read %s; leave its row out with WHERE", quoteValue(text))
	}
	day, ok := d.Only(orders)
	if !ok {
		return invalid("%s has two readings; give the order, as in to_date(x, 'dmy')", quoteValue(text))
	}
	ctx.ResultText(day)
	return nil
}
