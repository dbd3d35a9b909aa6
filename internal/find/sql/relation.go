package sql

import (
	"context"
	"fmt"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/table"
)

// A relation is a table that SQL can name: one of a document, or a built-in one.
type relation struct {
	Source
	table.Shape
	bytes int
	// rows is held only from when the table is read until a query has used it.
	rows values
}

type values interface {
	Value(row, column int) table.Value
}

// isLarge reports whether a table is worth keeping loaded.
func (r *relation) isLarge() bool { return r.bytes >= 128<<10 }

const listTables = "SELECT name, path, sheet, heading, rows FROM tables lists the tables"

// find returns the table of that name, with its shape.
func (e *Engine) find(ctx context.Context, name string) (*relation, error) {
	name = lowerASCII(name)
	if r := e.known[name]; r != nil {
		return r, nil
	}
	r := &relation{Source: Source{Name: name}}
	if !isListed(" tables columns documents links ", name) {
		if r.Table = e.library.Tables.Find(name); r.Table == nil {
			return nil, e.noSuchTable(name)
		}
	}
	return r, e.read(ctx, r)
}

func (e *Engine) noSuchTable(name string) *Error {
	name = text.Clip(name, 100)
	var near []string
	var sources []Source
	for _, t := range e.library.Tables.Similar(name) {
		near, sources = append(near, fmt.Sprintf("%s (in %s)", t.Name, t.Path)), []Source{{Name: "tables"}}
	}
	near = append(near, "tables, columns, documents and links")
	fault := invalid("no such table: %s; there are %s; %s", name, strings.Join(near, ", "), listTables)
	fault.Sources = sources
	return fault
}

// read gives a relation its rows.
func (e *Engine) read(ctx context.Context, r *relation) error {
	switch {
	case r.rows != nil:
		return nil
	case r.Table != nil:
		return e.readTable(e.library.Tables.Reader(r.Table.Path), r)
	}
	var list builtin
	switch r.Name {
	case "documents":
		undated := 0
		list.columns = "path title date:date format bytes:integer unread"
		for _, d := range e.library.Documents() {
			list.add(word(d.Path), word(d.Title), word(d.Date), word(d.Format), count(d.Bytes), word(d.Unread))
			if d.Date == "" {
				undated++
			}
		}
		if undated > 0 {
			list.notes = []string{fmt.Sprintf(`In "date", %d of %d documents have NULL, since no front matter, mail header or file name dates them; their text may.`, undated, len(list.rows))}
		}
	case "links":
		list.columns = "source target"
		for _, link := range e.library.Links() {
			list.add(word(link.Source), word(link.Target))
		}
	default:
		if err := e.describeTables(ctx, r.Name, &list); err != nil {
			return err
		}
	}
	r.Shape, r.bytes, r.rows, e.known[r.Name] = list.shape(), list.bytes, &list, r
	return nil
}

func (e *Engine) readTable(reader *table.Reader, r *relation) error {
	data, err := reader.Load(r.Table)
	if err != nil {
		return invalid("%v", err)
	}
	r.Shape, r.bytes, r.rows, r.Digest = data.Shape, r.Table.End-r.Table.Start, data, reader.Digest(r.Table)
	e.known[r.Name] = r
	return nil
}

// describeTables fills tables or columns. Totals are no rows, so every table is read, once.
func (e *Engine) describeTables(ctx context.Context, name string, list *builtin) error {
	if list.columns = "name path sheet heading rows:integer"; name == "columns" {
		list.columns = "table_name name type"
	}
	catalog := e.library.Tables
	for _, path := range catalog.Paths() {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		var reader *table.Reader
		for _, t := range catalog.In(path) {
			r, rows := e.known[t.Name], table.Value{}
			if r == nil {
				if reader == nil {
					reader = catalog.Reader(path)
				}
				r = e.describe(reader, t)
			}
			if len(r.Columns) > 0 {
				rows = count(r.Rows)
			}
			if name == "tables" {
				list.add(word(t.Name), word(t.Path), word(t.Sheet), word(t.Heading), rows)
				continue
			}
			for _, c := range r.Columns {
				list.add(word(t.Name), word(c.Name), word(string(c.Type)))
			}
		}
	}
	return nil
}

// describe reads a table for its shape. One that is over a limit has no
// columns, and says why when a query names it.
func (e *Engine) describe(reader *table.Reader, t *table.Table) *relation {
	r := &relation{Source: Source{Name: t.Name, Table: t}}
	if e.readTable(reader, r) == nil && r.isLarge() {
		e.keepRecent(r)
	} else {
		r.rows = nil
	}
	return r
}

func (e *Engine) keepRecent(r *relation) {
	if e.recent != nil {
		e.recent.rows = nil
	}
	e.recent = r
}

// A builtin holds the rows of tables, columns, documents or links.
type builtin struct {
	columns string // names, each with its type after a colon unless that is text
	rows    [][]table.Value
	bytes   int
	notes   []string
}

func word(s string) table.Value { return table.Value{Text: s} }
func count(n int) table.Value   { return table.Value{IsNumber: true, Number: float64(n)} }

func (b *builtin) add(row ...table.Value) {
	b.rows = append(b.rows, row)
	for _, v := range row {
		b.bytes += len(v.Text) + 4
	}
}

// Value returns a cell.
func (b *builtin) Value(row, column int) table.Value { return b.rows[row][column] }

func (b *builtin) shape() table.Shape {
	shape := table.Shape{Rows: len(b.rows), Notes: b.notes}
	for column := range strings.FieldsSeq(b.columns) {
		name, kind, isTyped := strings.Cut(column, ":")
		if !isTyped {
			kind = string(table.Text)
		}
		shape.Columns = append(shape.Columns, table.Column{Name: name, Type: table.Type(kind)})
	}
	return shape
}
