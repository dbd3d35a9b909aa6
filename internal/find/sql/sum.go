package sql

import (
	"math"
	"math/big"
	"strconv"

	"github.com/ncruces/go-sqlite3"

	"github.com/knolomcp/knolo-mcp/internal/find/table"
)

// unitsInOne makes the amounts of every currency whole.
const unitsInOne = 10_000

// A sum is sum, total or avg. It adds the shortest decimal form of each value,
// exactly, and so does not depend on their order. It refuses text, which
// SQLite's own would take for 0 or for its first digits.
type sum struct {
	*connection
	name  string
	count int64
	units int64    // most values are added here, in ten-thousandths
	rest  *big.Rat // and the others here
}

// Step adds a value.
func (s *sum) Step(ctx sqlite3.Context, arg ...sqlite3.Value) { s.add(ctx, arg[0], 1) }

// Inverse takes away a value that leaves a window.
func (s *sum) Inverse(ctx sqlite3.Context, arg ...sqlite3.Value) { s.add(ctx, arg[0], -1) }

func (s *sum) add(ctx sqlite3.Context, v sqlite3.Value, sign int64) {
	kind := v.Type()
	if kind == sqlite3.NULL {
		return
	}
	if kind != sqlite3.INTEGER && kind != sqlite3.FLOAT {
		s.refuse(ctx, s.notNumber(v.Text()))
		return
	}
	s.count += sign
	n := v.Float()
	units := math.Round(n * unitsInOne)
	hasRoom := -1<<62 < s.units && s.units < 1<<62
	if hasRoom && math.Abs(units) < 1e15 && units/unitsInOne == n {
		s.units += sign * int64(units)
		return
	}
	decimal := strconv.FormatFloat(n, 'e', -1, 64)
	if kind == sqlite3.INTEGER {
		decimal = strconv.FormatInt(v.Int64(), 10)
	}
	exact, ok := new(big.Rat).SetString(decimal)
	if !ok {
		s.refuse(ctx, invalid("%s() met a number that is too large", s.name))
		return
	}
	s.budget.spend(30)
	if sign < 0 {
		exact.Neg(exact)
	}
	if s.rest != nil {
		exact.Add(exact, s.rest)
	}
	s.rest = exact
}

func (s *sum) notNumber(value string) *Error {
	if table.AsWritten(value) != value {
		return invalid("%s() met %s; %s", s.name, quoteValue(value), suspectAdvice)
	}
	return invalid("%s() met the text %s, which is no number; %s", s.name, quoteValue(value), numberAdvice)
}

// Value gives a real number, so that sum(a) / count(*) keeps its remainder.
func (s *sum) Value(ctx sqlite3.Context) {
	if s.count == 0 && s.name != "total" {
		ctx.ResultNull()
		return
	}
	if s.rest == nil && s.name != "avg" && -1<<53 < s.units && s.units < 1<<53 {
		ctx.ResultFloat(float64(s.units) / unitsInOne)
		return
	}
	s.budget.spend(30)
	exact := big.NewRat(s.units, unitsInOne)
	if s.rest != nil {
		exact.Add(exact, s.rest)
	}
	if s.name == "avg" {
		exact.Quo(exact, big.NewRat(s.count, 1))
	}
	if n, isExact := exact.Float64(); !isExact && exact.IsInt() && exact.Num().IsInt64() {
		ctx.ResultInt64(exact.Num().Int64())
	} else {
		ctx.ResultFloat(n)
	}
}
