package eql

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// Parse turns a query into its plan.
func Parse(query string) (Plan, error) {
	tokens, err := lex(query)
	if err != nil {
		return Plan{}, err
	}
	p := parser{tokens: tokens}
	plan := p.plan()
	if p.err != nil {
		return Plan{}, p.err
	}
	return plan, nil
}

// A parser's first error sticks, and leaves it at the end of the tokens.
type parser struct {
	tokens []token
	err    error
}

func (p *parser) plan() Plan {
	plan := Plan{Version: 1, Source: planSource, Filters: []Filter{}, Limit: defaultLimit}
	p.require("FROM")
	plan.Kind = p.kind()
	for p.accept("JOIN") {
		if len(plan.Joins) == maxJoins {
			p.expected(fmt.Sprintf("at most %d joins", maxJoins), token{wordToken, "another"})
		}
		plan.Joins = append(plan.Joins, p.join())
	}
	for more := p.accept("WHERE"); more; more = p.accept("AND") {
		plan.Filters = append(plan.Filters, p.filter())
	}
	slices.SortStableFunc(plan.Filters, func(a, b Filter) int {
		kindA, spellingA := a.Value.typed()
		kindB, spellingB := b.Value.typed()
		return cmp.Or(strings.Compare(a.Field, b.Field), strings.Compare(kindA, kindB), strings.Compare(spellingA, spellingB))
	})
	if p.accept("SEARCH") {
		plan.Search = new(p.searchText())
	}
	if p.accept("ORDER") {
		plan.OrderBy = p.order()
	}
	if p.accept("LIMIT") {
		plan.Limit = p.limit()
	}
	if t := p.next(); t.kind != endToken {
		p.expected("the clauses in the order FROM, JOIN, WHERE, SEARCH, ORDER BY, LIMIT", t)
	}
	return plan
}

func (p *parser) next() token {
	if len(p.tokens) == 0 {
		return token{}
	}
	t := p.tokens[0]
	p.tokens = p.tokens[1:]
	return t
}

func (p *parser) expected(what string, found token) {
	if p.err == nil {
		p.err = fmt.Errorf("expected %s, but found %s", what, found)
	}
	p.tokens = nil
}

// accept takes the next token if it is the given keyword or "=".
func (p *parser) accept(keyword string) bool {
	if len(p.tokens) == 0 || p.tokens[0].kind == stringToken || !strings.EqualFold(p.tokens[0].text, keyword) {
		return false
	}
	p.next()
	return true
}

func (p *parser) require(keyword string) {
	if !p.accept(keyword) {
		p.expected(keyword, p.next())
	}
}

func (p *parser) kind() *string {
	t := p.next()
	if t.kind != wordToken {
		p.expected("an object kind or *", t)
	}
	if t.text == "*" {
		return nil
	}
	return new(strings.ToLower(t.text))
}

var fieldPattern = regexp.MustCompile(`^(?i:id|kind)$|^meta\.[A-Za-z0-9_-]+$`)

func (p *parser) field() string {
	t := p.next()
	if t.kind != wordToken || !fieldPattern.MatchString(t.text) {
		p.expected("a field (id, kind or meta.KEY)", t)
	}
	return strings.ToLower(t.text)
}

func (p *parser) join() Join {
	join := Join{Kind: p.kind()}
	p.require("ON")
	join.LeftField = p.field()
	p.require("=")
	join.RightField = p.field()
	return join
}

func (p *parser) filter() Filter {
	field := p.field()
	p.require("=")
	return Filter{Field: field, Op: "=", Value: p.literal()}
}

func (p *parser) literal() Literal {
	const largest = 1<<53 - 1
	t := p.next()
	n, err := strconv.ParseInt(t.text, 10, 64)
	var l Literal
	switch {
	case t.kind == stringToken:
		l.value = cbor.AppendText(nil, text.Fold(t.text))
	case err == nil && n >= -largest && n <= largest:
		l.value = cbor.AppendInt(nil, n)
	case t.text == "true" || t.text == "false" || t.text == "null":
		p.err = cmp.Or(p.err, l.UnmarshalJSON([]byte(t.text)))
	default:
		p.expected("a quoted string, an integer, true, false or null", t)
	}
	return l
}

func (p *parser) searchText() string {
	t := p.next()
	folded := text.Fold(t.text)
	if t.kind != stringToken || folded == "" {
		p.expected("some text in double quotes after SEARCH", t)
	}
	return folded
}

func (p *parser) order() *Order {
	p.require("BY")
	order := &Order{Field: p.field(), Direction: "asc"}
	if !p.accept("ASC") && p.accept("DESC") {
		order.Direction = "desc"
	}
	return order
}

func (p *parser) limit() int {
	t := p.next()
	n, err := strconv.Atoi(t.text)
	if t.kind != wordToken || err != nil || n < 1 || n > maxLimit {
		p.expected(fmt.Sprintf("a limit from 1 to %d", maxLimit), t)
	}
	return n
}
