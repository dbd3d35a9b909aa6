package sql

import (
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// A calendar runs SQLite's own functions of dates, in a connection where ours do not hide them.
type calendar struct {
	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	// texts holds results by their call, since a ledger has many rows for each day.
	texts map[string]string
	call  []byte
}

// The bounds of calendar.texts.
const maxKeptCalls, maxKeptBytes = 8192, 200

// recall returns the text that the same call gave before, and notes the call for keep.
func (c *calendar) recall(function string, arg []sqlite3.Value) (text string, known bool) {
	// With their number, arguments that hold a zero byte cannot pass for others.
	c.call = append(append(c.call[:0], function...), byte(len(arg)))
	for _, v := range arg {
		c.call = append(append(c.call, v.RawText()...), 0)
	}
	text, known = c.texts[string(c.call)]
	return text, known
}

func (c *calendar) keep(text string) string {
	if len(c.texts) < maxKeptCalls && len(c.call)+len(text) <= maxKeptBytes {
		c.texts[string(c.call)] = text
	}
	return text
}

func (c *calendar) statement(function string, arguments int) (statement *sqlite3.Stmt, err error) {
	if c.conn == nil {
		if c.conn, err = sqlite3.Open(":memory:"); err != nil {
			return nil, err
		}
		c.conn.Limit(sqlite3.LIMIT_LENGTH, MaxValueBytes)
		c.statements, c.texts = map[string]*sqlite3.Stmt{}, map[string]string{}
	}
	sql := "SELECT " + function + "(?" + strings.Repeat(",?", arguments-1) + ")"
	if statement = c.statements[sql]; statement == nil {
		if statement, _, err = c.conn.Prepare(sql); err != nil {
			return nil, err
		}
		c.statements[sql] = statement
	}
	return statement, nil
}

func (c *calendar) close() {
	for _, statement := range c.statements {
		closeStatement(statement)
	}
	_ = c.conn.Close() // its statements are closed, and it may be nil
}

// dateFunction returns one of SQLite's functions of dates, less the clock and
// the machine's zone. Where that would give NULL for text it cannot read, and a
// filter would then drop the row unseen, this one fails.
func (c *connection) dateFunction(name string) scalar {
	const mostArguments, longestArgument = 8, 200
	dateAt := 0
	if name == "strftime" {
		dateAt = 1
	}
	return func(ctx sqlite3.Context, arg []sqlite3.Value) error {
		if len(arg) <= dateAt || len(arg) > mostArguments {
			return invalid("%s() needs a date, and a few modifiers at most; a query has no clock", name)
		}
		// A bare number would be a Julian day, where a table means a year or a serial number.
		if kind := arg[dateAt].Type(); kind != sqlite3.TEXT && len(arg) == dateAt+1 {
			return invalid("%s() met the number %s, which is no date; a spreadsheet's day number is date('1899-12-30', x || ' days')", name, arg[dateAt].Text())
		}
		c.budget.spend(20) // whether or not it is known, so that no query passes because of another
		if text, known := c.calendar.recall(name, arg); known {
			ctx.ResultText(text)
			return nil
		}
		statement, err := c.calendar.statement(name, len(arg))
		if err != nil {
			return err
		}
		texts := make([]string, len(arg))
		for i, v := range arg {
			text := v.Text()
			switch word := strings.TrimSpace(lowerASCII(text)); {
			case len(text) > longestArgument || strings.Contains(text, "\x00"):
				return invalid("%s() cannot read %s", name, quoteValue(text))
			case word == "now" || word == "localtime" || word == "utc" || i == dateAt && strings.HasPrefix(word, "subsec"):
				return invalid("a query has no clock and no time zone, so %s() cannot take %s; write the date, as in '2025-03-04'", name, quoteValue(text))
			case i == dateAt:
				text = withoutZone(text)
			}
			if err := statement.BindText(i+1, text); err != nil {
				return err
			}
			texts[i] = quoteValue(text)
		}
		if !statement.Step() {
			return statement.Reset()
		}
		switch statement.ColumnType(0) {
		case sqlite3.NULL:
			c.refuse(ctx, invalid("%s(%s) cannot be read; %s", name, strings.Join(texts, ", "), dateAdvice))
		case sqlite3.TEXT:
			ctx.ResultText(c.calendar.keep(statement.ColumnText(0)))
		default:
			ctx.ResultFloat(statement.ColumnFloat(0))
		}
		return statement.Reset()
	}
}

// withoutZone cuts the zone off a table's datetime. SQLite would move the time
// to UTC, and so at times to another day than the document gives.
func withoutZone(text string) string {
	const clockEnd = len("2006-01-02 15:04:05")
	if len(text) > clockEnd {
		if zone := strings.IndexByte(text[clockEnd:], ' '); zone >= 0 {
			return text[:clockEnd+zone]
		}
	}
	return text
}
