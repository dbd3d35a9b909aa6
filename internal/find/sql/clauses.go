package sql

import (
	"slices"
	"strconv"
)

// A span is a run of tokens, with both its ends.
type span struct{ first, last int }

// clauseWords start the clauses of a SELECT or a window.
var clauseWords = []string{"select", "from", "where", "group", "having", "window", "order", "limit", "partition", "union", "except", "intersect"}

// clauseOf returns the index of the word that starts the clause which holds token i at its own depth, or -1.
func (ts tokens) clauseOf(i int) int {
	for j := i; j >= 0 && ts[j].depth >= ts[i].depth; j-- {
		if ts[j].depth == ts[i].depth && ts[j].is(clauseWords...) {
			return j
		}
	}
	return -1
}

// selectOf returns the index of the SELECT to which token i belongs, or -1.
func (ts tokens) selectOf(i int) int {
	depth := ts[i].depth
	for ; i >= 0; i-- {
		if depth = min(depth, ts[i].depth); ts[i].depth == depth && ts[i].is("select") {
			return i
		}
	}
	return -1
}

// terms splits the clause that starts at a token by its commas.
func (ts tokens) terms(clause int) (terms []span) {
	first, depth := clause+1, ts[clause].depth
	if ts.at(first).is("by", "distinct", "all") {
		first++
	}
	for i := first; ; i++ {
		isLevel := ts.at(i).depth == depth
		isEnd := i >= len(ts) || ts[i].depth < depth || isLevel && ts[i].is(clauseWords...)
		if isEnd || isLevel && ts[i].is(",") {
			terms, first = append(terms, span{first, i - 1}), i+1
		}
		if isEnd {
			return terms
		}
	}
}

// placeOf returns the SELECT of which a use is a whole column, and that column's number from 1, or 0.
func (q *query) placeOf(u use) (selected, place int) {
	ts := q.tokens
	if selected = ts.clauseOf(u.first); !ts.at(selected).is("select") {
		return selected, 0
	}
	return selected, 1 + slices.IndexFunc(ts.terms(selected), func(term span) bool {
		isAliased := term.last == u.last+1 || term.last == u.last+2 && ts.at(u.last+1).is("as")
		return term.first == u.first && (term.last == u.last || isAliased)
	})
}

// ordinals returns the numbers by which the GROUP BY or ORDER BY of a SELECT names its columns.
func (ts tokens) ordinals(selected int, clause string) (places []int) {
	depth := ts[selected].depth
	for i := selected + 1; i < len(ts) && ts[i].depth >= depth; i++ {
		if ts[i].depth != depth {
			continue
		}
		// The ORDER BY of a compound is that of all its parts.
		if ts[i].is("select") && clause != "order" {
			break
		}
		if !ts[i].is(clause) {
			continue
		}
		for _, term := range ts.terms(i) {
			isAlone := term.first == term.last || ts.at(term.first+1).kind == bareWord
			if n, err := strconv.Atoi(ts.at(term.first).text); err == nil && isAlone {
				places = append(places, n)
			}
		}
	}
	return places
}

// isNumberedIn reports whether a GROUP BY or an ORDER BY names a use by its number.
func (q *query) isNumberedIn(clause string, u use) bool {
	selected, place := q.placeOf(u)
	return place > 0 && slices.Contains(q.tokens.ordinals(selected, clause), place)
}

// isStar reports whether a column of a SELECT is * or name.*.
func (ts tokens) isStar(term span) bool { return ts.at(term.last).is("*") }

// numbersAStar reports whether the query takes a column out of a * by its
// place: with a number in ORDER BY, or with the list of names of a WITH clause.
func (ts tokens) numbersAStar() bool {
	for i, t := range ts {
		if !t.is("select") {
			continue
		}
		star := slices.IndexFunc(ts.terms(i), ts.isStar)
		if star >= 0 && (len(ts.listedNames(i)) > 0 || slices.ContainsFunc(ts.ordinals(i, "order"), func(n int) bool { return n > star })) {
			return true
		}
	}
	return false
}

// listedNames returns a and b for the SELECT in WITH x(a, b) AS (SELECT ...).
func (ts tokens) listedNames(selected int) (names []string) {
	as := ts.opening(selected) - 1
	for ts.at(as).is("materialized", "not") {
		as--
	}
	if !ts.at(as).is("as") || !ts.at(as-1).is(")") {
		return nil
	}
	for i := ts.opening(as-2) + 1; i < as-1; i += 2 {
		names = append(names, ts[i].text)
	}
	return names
}

// firstOfCompound returns the SELECT that names the columns of a UNION or the like.
func (ts tokens) firstOfCompound(selected int) int {
	start := ts.opening(selected) + 1
	return start + slices.IndexFunc(ts[start:], func(t token) bool { return t.depth == ts[selected].depth && t.is("select") })
}

// namesFor returns the names under which a SELECT hands a use on.
func (q *query) namesFor(u use) (names []string) {
	ts := q.tokens
	selected, place := q.placeOf(u)
	if place == 0 {
		return nil
	}
	names = append(names, q.aliasAfter(u.last))
	if listed := ts.listedNames(selected); place <= len(listed) {
		names = append(names, listed[place-1])
	}
	if first := ts.firstOfCompound(selected); first != selected && place <= len(ts.terms(first)) {
		if name := ts.at(ts.terms(first)[place-1].last); name.isName() {
			names = append(names, name.text)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// caseAround returns the CASE of which the token at i is a result.
func (ts tokens) caseAround(i int) span {
	find := func(step int, wanted, nested string) int {
		open := 1
		for j := i + step; j >= 0 && j < len(ts); j += step {
			if ts[j].is(nested) {
				open++
			} else if ts[j].is(wanted) {
				open--
			}
			if open == 0 {
				return j
			}
		}
		return -1
	}
	return span{find(-1, "case", "end"), find(1, "end", "case")}
}
