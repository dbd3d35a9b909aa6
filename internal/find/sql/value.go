package sql

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// A Value is NULL, a number or a text. The zero Value is NULL.
type Value struct {
	Kind Kind
	// Text is the text, or the number as JSON writes it.
	Text string
}

// A Kind says what a Value is.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Number
	Text
)

// MarshalJSON writes null, a number or a string.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.Kind {
	case Number:
		return []byte(v.Text), nil
	case Text:
		return json.Marshal(v.Text)
	}
	return []byte("null"), nil
}

// readRow returns a statement's row, and its size as JSON.
func readRow(statement *sqlite3.Stmt) (row []Value, bytes int, err error) {
	row = make([]Value, statement.ColumnCount())
	for i := range row {
		switch statement.ColumnType(i) {
		case sqlite3.INTEGER:
			row[i] = Value{Number, strconv.FormatInt(statement.ColumnInt64(i), 10)}
		case sqlite3.FLOAT:
			n := statement.ColumnFloat(i)
			if math.IsInf(n, 0) {
				return nil, 0, invalid("a number in %s is too large", quoteName(statement.ColumnName(i)))
			}
			row[i] = Value{Number, formatNumber(n)}
		case sqlite3.TEXT:
			row[i] = Value{Text, strings.ToValidUTF8(statement.ColumnText(i), "\uFFFD")}
		case sqlite3.BLOB:
			return nil, 0, invalid("%s is a blob, which cannot be returned", quoteName(statement.ColumnName(i)))
		}
		encoded, _ := row[i].MarshalJSON() // valid text always encodes
		bytes += len(encoded) + len(",")
	}
	return row, bytes + len("[]"), nil
}

// formatNumber keeps 15 digits, as spreadsheets do, so that 3 * 1.1 is 3.3. A
// number so large that this would cost it its cents keeps all.
func formatNumber(n float64) string {
	size := math.Abs(n)
	if size == 0 {
		return "0"
	}
	if size < 1e12 {
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64)
	}
	if size < 1e-6 || size >= 1e21 {
		return strconv.FormatFloat(n, 'e', -1, 64)
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}
