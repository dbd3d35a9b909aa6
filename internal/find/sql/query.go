package sql

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// A query is a request while it is answered.
type query struct {
	Request
	tokens    tokens
	relations []*relation
}

const onlySelect = "only one SELECT statement can be run"

func newQuery(request Request) (*query, error) {
	if len(request.SQL) > MaxQueryBytes {
		return nil, invalid("the query has %d bytes, and the most is %d", len(request.SQL), MaxQueryBytes)
	}
	if strings.Contains(request.SQL, "\x00") {
		return nil, invalid("the query has a NUL character")
	}
	q := &query{Request: request, tokens: tokenize(request.SQL)}
	for q.tokens.at(len(q.tokens) - 1).is(";") {
		q.tokens = q.tokens[:len(q.tokens)-1]
	}
	if !q.tokens.at(0).is("select", "with", "values") || q.tokens.has(";") {
		return nil, invalid(onlySelect)
	}
	for _, t := range q.tokens {
		if isListed(" sqlite_master sqlite_schema sqlite_temp_master sqlite_temp_schema ", strings.ToLower(t.text)) {
			return nil, invalid("%s cannot be read; %s", t.text, listTables)
		}
	}
	return q, nil
}

func (q *query) memory() int64 {
	size := int64(baseMemory)
	for _, r := range q.relations {
		size += memoryPerByte * int64(r.bytes)
	}
	return min(size, maxMemory)
}

func (q *query) sources() []Source {
	var sources []Source
	for _, r := range q.relations {
		sources = append(sources, r.Source)
	}
	slices.SortFunc(sources, func(a, b Source) int { return cmp.Compare(a.Name, b.Name) })
	return sources
}

func (q *query) notes() []string {
	const mostOfOne = 20
	var notes []string
	for _, source := range q.sources() {
		r := q.relations[slices.IndexFunc(q.relations, func(r *relation) bool { return r.Name == source.Name })]
		kept := r.Notes
		if len(kept) > mostOfOne {
			kept = append(q.withoutUnnamed(r), "A column's own notes are given when a query names it.")
		}
		for _, note := range kept {
			notes = append(notes, r.Name+": "+note)
		}
	}
	if q.mayDivideIntegers() {
		notes = append(notes, "SQL drops the remainder when it divides integers: 7/2 is 3, and 7/2.0 is 3.5.")
	}
	return notes
}

// withoutUnnamed returns a wide table's notes, less those on columns that the query does not name.
func (q *query) withoutUnnamed(r *relation) []string {
	unnamed := map[string]bool{}
	for _, c := range r.Columns {
		unnamed[c.Name] = !slices.ContainsFunc(q.tokens, func(t token) bool { return t.names(c.Name) })
	}
	return slices.DeleteFunc(slices.Clone(r.Notes), func(note string) bool {
		rest, isOnColumn := strings.CutPrefix(strings.TrimPrefix(note, "In "), `"`)
		name, _, _ := strings.Cut(rest, `"`)
		return isOnColumn && unnamed[name]
	})
}

// explain words an error for the query's author.
func (q *query) explain(err error) *Error {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault
	}
	switch {
	case errors.Is(err, errMemory), errors.Is(err, sqlite3.FULL):
		return invalid("the query needs more than its %d MiB of memory; filter or group sooner, or select fewer columns", q.memory()>>20)
	case errors.Is(err, sqlite3.INTERRUPT):
		return invalid("the query takes too many steps; join on equal columns, and give any recursion an end")
	case errors.Is(err, sqlite3.TOOBIG):
		return invalid("a value or a sorted row is over %d KiB; select less text", MaxValueBytes>>10)
	}
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	if name, found := strings.CutPrefix(message, "no such column: "); found {
		name, _, _ = strings.Cut(name, " - should this be")
		return invalid("no such column: %s%s", name, q.columnsLike(strings.Trim(name, `"`)))
	}
	if name, found := strings.CutPrefix(message, "no such function: "); found {
		return unknownFunction(name)
	}
	if strings.HasSuffix(message, "syntax error") {
		message += `; write a name that has spaces or is a keyword in double quotes, as in "Order date"`
	}
	return invalid("%s", message)
}

func (q *query) columnsLike(wanted string) string {
	const most = 25
	var lists strings.Builder
	for _, r := range q.relations {
		var names []string
		for _, c := range r.Columns {
			names = append(names, quoteName(text.Clip(c.Name, 200)))
		}
		if len(names) > most {
			distances := map[string]int{}
			for _, name := range names {
				distances[name] = text.Distance(text.Clip(wanted, 200), name)
			}
			slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
			names = append(names[:most], "and more")
		}
		lists.WriteString("; " + r.Name + " has " + strings.Join(names, ", "))
	}
	return lists.String()
}

func missingTable(err error) (name string, isMissing bool) {
	if fault, ok := errors.AsType[*sqlite3.Error](err); ok {
		name, isMissing = strings.CutPrefix(fault.Error(), "sqlite3: SQL logic error: no such table: ")
	}
	return strings.TrimPrefix(name, "main."), isMissing
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteValue(value string) string { return "'" + text.Clip(value, 120) + "'" }

// isListed looks a word up in a list that has a space around each.
func isListed(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}
