package sql

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/table"
)

// A use is one place where a query names a column.
type use struct {
	table.Column
	// first and last are the tokens that stand for its value: the name, and
	// any brackets and calls around it that only hand the value on.
	first, last int
}

// keywords are not taken for a column of that name, unless they are in quotes.
const keywords = " select distinct from join on using where group by having order asc desc limit offset union as case when then else end and or not in is like between "

// uses finds the columns in a query by their names, and by the aliases that it gives them.
func (q *query) uses() []use {
	columns := map[string][]table.Column{}
	for _, r := range q.relations {
		for _, c := range r.Columns {
			columns[lowerASCII(c.Name)] = append(columns[lowerASCII(c.Name)], c)
		}
	}
	// An alias can be used before it is given, so each round follows one more.
	const mostRounds = 5
	var uses []use
	for round, grew := 0, true; grew && round < mostRounds; round++ {
		uses, grew = q.usesOf(columns), false
		for _, u := range uses {
			// A sum of amounts in some currency is one too.
			if u.PricedIn != "" && q.caller(u).is("sum", "total", "avg") {
				u.first, u.last = u.first-2, u.last+1
			}
			for _, alias := range q.namesFor(u) {
				if !slices.Contains(columns[alias], u.Column) {
					columns[alias], grew = append(columns[alias], u.Column), true
				}
			}
		}
	}
	return uses
}

func (q *query) usesOf(columns map[string][]table.Column) (uses []use) {
	qualifiers, computed := q.qualifiers(), q.computedAliases()
	for i, t := range q.tokens {
		before, after := q.tokens.at(i-1), q.tokens.at(i+1)
		isKeyword := t.kind == bareWord && isListed(keywords, t.text)
		if !t.isName() || isKeyword || after.is("(", ".") || before.is("from", "join", "as") || len(columns[t.text]) == 0 {
			continue
		}
		named := columns[t.text]
		isHidden := q.hides(computed[t.text], q.widen(i, table.Column{}))
		if r := qualifiers[q.tokens.at(i-2).text]; r != nil && before.is(".") {
			named = slices.DeleteFunc(slices.Clone(r.Columns), func(c table.Column) bool { return !t.names(c.Name) })
			isHidden = false
		}
		for _, c := range named {
			if !isHidden || c.Type.IsNumber() {
				uses = append(uses, q.widen(i, c))
			}
		}
	}
	return uses
}

// An alias is a name that a SELECT gives to the result of a call, as in number(Amount) AS Amount.
type alias struct {
	open  int // the bracket before that SELECT, or -1
	given int
}

func (q *query) computedAliases() map[string]*alias {
	aliases := map[string]*alias{}
	for i, t := range q.tokens {
		if i > 1 && t.is("as") && q.tokens.at(i-1).is(")", "end") && !q.handsOnDoubt(i-1) {
			name := q.tokens.at(i + 1).text
			aliases[name] = &alias{q.tokens.opening(i), i}
		}
	}
	return aliases
}

// handsOnDoubt reports whether the expression that ends at a token is only a column in doubt.
func (q *query) handsOnDoubt(last int) bool {
	first := q.tokens.opening(last - 1)
	if q.tokens[last].is("end") {
		first = q.tokens.caseAround(last - 1).first
	}
	first = max(0, first)
	for _, r := range q.relations {
		for _, c := range r.Columns {
			for i := last; c.Doubt != "" && i >= first; i-- {
				if q.tokens[i].names(c.Name) && q.widen(i, c).last == last {
					return true
				}
			}
		}
	}
	return false
}

// hides reports whether a use means such an alias, and not the column: outside its SELECT, or in its ORDER BY.
func (q *query) hides(a *alias, u use) bool {
	if a == nil {
		return false
	}
	isOutside := a.open >= 0 && (u.first < a.open || u.first > q.tokens.closing(a.open))
	return isOutside || u.first > a.given && q.caller(u).kind == noToken && q.isRanked(u)
}

// qualifiers maps the names and the aliases of tables to them.
func (q *query) qualifiers() map[string]*relation {
	qualifiers := map[string]*relation{}
	for _, r := range q.relations {
		qualifiers[r.Name] = r
		for i, t := range q.tokens {
			if t.names(r.Name) && q.tokens.at(i-1).is("from", "join", ",") && q.aliasAfter(i) != "" {
				qualifiers[q.aliasAfter(i)] = r
			}
		}
	}
	return qualifiers
}

func (q *query) aliasAfter(i int) string {
	next := q.tokens.at(i + 1)
	if next.is("as") {
		next = q.tokens.at(i + 2)
	}
	if !next.isName() || next.kind == bareWord && isListed(keywords, next.text) {
		return ""
	}
	return next.text
}

// widen returns the tokens around a column's name that only hand its value on.
func (q *query) widen(i int, c table.Column) use {
	u := use{c, i, i}
	if q.tokens.at(i - 1).is(".") {
		u.first = max(0, i-2)
	}
	for {
		wider, ok := q.carrier(u)
		if !ok || wider.first < 0 || wider.last < u.last || wider.last >= len(q.tokens) {
			return u
		}
		u.first, u.last = wider.first, wider.last
	}
}

// carrier returns the brackets, the call or the CASE whose value a use is.
func (q *query) carrier(u use) (span, bool) {
	ts := q.tokens
	before, after := ts.at(u.first-1), ts.at(u.last+1)
	if before.is("then", "else") && after.is("when", "else", "end") {
		return ts.caseAround(u.first), true
	}
	open := ts.opening(u.first)
	if open < 0 || !before.is("(", ",") || !after.is(")", ",") {
		return span{}, false
	}
	caller, isFirst := ts.at(open-1), open == u.first-1
	// Text in doubt is no more a number for having lost a sign or a comma.
	isTidied := isFirst && (caller.is("lower", "upper") || u.Doubt != "" && caller.is("replace", "ltrim", "rtrim"))
	if isTidied || caller.is("coalesce", "ifnull", "nullif", "trim") || caller.is("iif", "if") && !isFirst {
		return span{open - 1, ts.closing(open)}, true
	}
	isBrackets := caller.kind == operator || caller.is("select", "where", "and", "or", "not", "when", "then", "else", "by", "on", "having")
	return span{open, u.last + 1}, isBrackets && isFirst && after.is(")")
}

// caller returns the function of which a use is the whole first argument, or no token.
func (q *query) caller(u use) token {
	if q.tokens.at(u.first-1).is("(") && q.tokens.at(u.last+1).is(")", ",", "as") {
		return q.tokens.at(u.first - 2)
	}
	return token{}
}

func (q *query) isCalculated(u use) bool {
	ts := q.tokens
	if q.caller(u).is("min", "max") && ts.at(u.last+1).is(")") {
		u.first, u.last = u.first-2, u.last+1
	}
	isCast := q.caller(u).is("cast") && !ts.at(u.last+2).is("text", "varchar", "char")
	isMaths := q.caller(u).is("abs", "round", "ceil", "ceiling", "floor", "trunc", "sign", "sqrt")
	return isCast || isMaths || ts.at(u.first-1).is("+", "-", "*", "/", "%") || ts.at(u.last+1).is("+", "-", "*", "/", "%")
}

// isRanked reports whether a use is sorted by, or has its least or greatest taken.
func (q *query) isRanked(u use) bool {
	ts := q.tokens
	if q.caller(u).is("min", "max") || q.isNumberedIn("order", u) {
		return true
	}
	after := ts.at(u.last + 1)
	endsTerm := after.kind == noToken || after.is(",", ")", "asc", "desc", "limit", "nulls", "collate", "rows", "range")
	if !endsTerm || !ts.at(u.first-1).is("by", ",") {
		return false
	}
	for i := u.first - 1; i > ts.opening(u.first); i-- {
		if ts[i].depth == ts[u.first].depth && ts[i].is("by", "select") {
			return ts.at(i - 1).is("order")
		}
	}
	return false
}

// A comparison has a use on its left.
type comparison struct {
	operator string
	// literal is what stands on the right, or no token if that is more than a literal.
	literal token
}

func (c comparison) isOrdering() bool { return isListed(" < <= > >= ", c.operator) }

func (q *query) comparisons(u use) []comparison {
	ts := q.tokens
	literal := func(i, beyond int) token {
		isLiteral := ts.at(i).kind == textLiteral || ts.at(i).kind == numberLiteral
		if !isLiteral || ts.at(beyond).is("||") {
			return token{}
		}
		return ts.at(i)
	}
	next := u.last + 1
	if ts.at(next).is("not") {
		next++
	}
	operators := []string{"<", "<=", ">", ">=", "=", "==", "<>", "!="}
	switch before, after := ts.at(u.first-1), ts.at(next); {
	case before.is("||"):
	case after.is("between") && ts.at(next+2).is("and"):
		return []comparison{{">=", literal(next+1, next+2)}, {"<=", literal(next+3, next+4)}}
	case after.is("between"):
		return []comparison{{operator: ">="}}
	case after.is("like") || after.is(operators...):
		return []comparison{{after.text, literal(next+1, next+2)}}
	case before.is(operators...) && !after.is("||"):
		return []comparison{{strings.NewReplacer("<>", "<>", "<", ">", ">", "<").Replace(before.text), literal(u.first-2, u.first-3)}}
	}
	return nil
}

// sums returns the brackets of each call of sum, total or avg.
func (q *query) sums() (brackets [][2]int) {
	for i, t := range q.tokens {
		if t.is("sum", "total", "avg") && q.tokens.at(i+1).is("(") {
			brackets = append(brackets, [2]int{i + 1, q.tokens.closing(i + 1)})
		}
	}
	return brackets
}

// mayDivideIntegers reports a division beside an integer column or a count, with no fraction in sight.
func (q *query) mayDivideIntegers() bool {
	ts := q.tokens
	isReal := func(t token) bool { return t.kind == numberLiteral && strings.Contains(t.text, ".") || t.is("real") }
	if !ts.has("/") || slices.ContainsFunc(ts, isReal) {
		return false
	}
	return ts.has("count") || len(q.relations) == 0 || slices.ContainsFunc(q.uses(), func(u use) bool { return u.Type == table.Integer })
}
