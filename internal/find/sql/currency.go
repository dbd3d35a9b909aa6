package sql

import (
	"cmp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// checkSum checks the columns within the sum whose bracket opens at a token.
func (q *query) checkSum(open int, summed, all []use) error {
	hasInnerUnion := slices.ContainsFunc(q.tokens, func(t token) bool { return t.is("union") && t.depth > 0 })
	var priced use
	for _, u := range summed {
		if len(q.comparisons(u)) > 0 {
			continue // a condition, and no amount
		}
		isDirect := q.caller(u).is("sum", "total", "avg")
		switch {
		case u.Doubt != "" && isDirect:
			return stayedText(u, "added up")
		case u.PricedIn != "" && !q.partsBy(u.PricedIn, open, all):
			return severalCurrencies(u)
		case !cell.IsCurrency(u.Unit):
			continue
		}
		priced = cmp.Or(priced, u)
		if u.Unit != priced.Unit && (hasInnerUnion || u.first != priced.first) {
			return invalid("the sum mixes %s in %s with %s in %s", quoteName(priced.Name), priced.Unit, quoteName(u.Name), u.Unit)
		}
	}
	return nil
}

func severalCurrencies(u use) *Error {
	return invalid("%s is in several currencies or units, such as %s and %s; group by %s, keep one of them with =, or multiply by a rate that depends on it",
		quoteName(u.Name), quoteValue(u.Currencies[0]), quoteValue(u.Currencies[1]), quoteName(u.PricedIn))
}

// partsBy reports whether the sum or the order at a token meets one currency at
// a time: its SELECT groups by that column, or the query picks a currency or a rate by it.
func (q *query) partsBy(currency string, at int, uses []use) bool {
	ts := q.tokens
	return slices.ContainsFunc(uses, func(u use) bool {
		if u.Name != currency {
			return false
		}
		isKey := ts.at(ts.clauseOf(u.first)).is("group", "partition") || q.isNumberedIn("group", u)
		return isKey && ts.selectOf(u.first) == ts.selectOf(at) || q.picksOne(u)
	})
}

// picksOne reports whether a use is matched with one value.
func (q *query) picksOne(u use) bool {
	ts := q.tokens
	before, after := ts.at(u.first-1), ts.at(u.last+1)
	isOneListed := after.is("in") && ts.at(u.last+4).is(")")
	isLiteral := ts.at(u.last+2).kind == textLiteral || before.is("=", "==") && ts.at(u.first-2).kind == textLiteral
	isMatched := after.is("=", "==", "is", "like") || before.is("=", "==")
	// A join with a table of rates matches it with a column, and then calculates.
	isJoined := (isMatched && !after.is("is") || ts.at(ts.opening(u.first)-1).is("using")) && q.calculates()
	return before.is("case") || isOneListed || isMatched && isLiteral || isJoined
}

// calculates reports whether the query multiplies or divides.
func (q *query) calculates() bool {
	for i, t := range q.tokens {
		if t.is("*", "/") && !q.tokens.at(i-1).is("select", "distinct", "(", ",", ".") {
			return true
		}
	}
	return false
}
