package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/sql"
	"github.com/knolomcp/knolo-mcp/internal/find/table"
	"github.com/knolomcp/knolo-mcp/policy"
)

var sqlTool = &Tool{
	Name: "knolo_sql", Title: "Query tables with SQL", Action: "Work out", OptIn: "sql",
	Description: "Run one read-only SQLite SELECT over the documents' tables (sheets, csv files, and tables in Word, PDF, HTML and Markdown). " +
		"Use it for totals, counts, rankings and filters: never add rows up yourself. " +
		"Take a table's name from a hit's table, or from tables(name, path, sheet, heading, rows); " +
		"columns(table_name, name, type) has its columns, and SELECT * FROM name LIMIT 3 shows its values. " +
		"documents(path, title, date, format, bytes, unread) lists the files, and links(source, target) the links between their paths. " +
		`Put "double quotes" around a column's name that has spaces. Amounts are numbers, 12.5% is 0.125, sums are exact, and total rows are left out. ` +
		"Dates are ISO text, so strftime('%Y-%m', Date) groups by month. " +
		"Read notes before you answer: they say what was left out or is in doubt. Cite the sources. An error says how to mend the query.",
	Input: inputOf[SQL](),
	New:   func() Request { return new(SQL) }, result: new(SQLResult),
}

const (
	maxSQLRows = 200
	// maxSQLErrorBytes bounds a message that lists a wide table's columns.
	maxSQLErrorBytes = 4000
	truncatedNote    = "There are more rows than these. Aggregate, select fewer columns, or go on with LIMIT and OFFSET."
)

// SQL is the request of knolo_sql.
type SQL struct {
	SQL     string `json:"sql" help:"For example: SELECT Payee, sum(Amount) FROM ledger WHERE Date >= '2025-01-01' GROUP BY 1 ORDER BY 2 DESC LIMIT 5"`
	ImageID string `json:"imageId,omitempty"`
}

// SQLResult is the result of knolo_sql.
type SQLResult struct {
	Columns []string `json:"columns"`
	// Rows is no part of the schema, since its values have no one type.
	Rows      [][]sql.Value `json:"rows" schema:"-"`
	Sources   []TableSource `json:"sources"`
	Notes     []string      `json:"notes"`
	Truncated bool          `json:"truncated"`
	ImageID   string        `json:"imageId"`
	StateRoot image.Digest  `json:"stateRoot"`
	ReceiptID string        `json:"receiptId"`
}

// A TableSource is a document's table that a query read.
type TableSource struct {
	Table   string `json:"table"`
	Path    string `json:"path"`
	Heading string `json:"heading,omitempty"`
	Locator string `json:"locator,omitempty"`
}

func (*SQLResult) isResult() {}

// Tool implements Request.
func (*SQL) Tool() *Tool { return sqlTool }

// Subject implements Request.
func (r *SQL) Subject() string { return r.SQL }

// Images implements Request.
func (r *SQL) Images() []string { return []string{r.ImageID} }

func (r *SQL) imageIDs() []*string { return []*string{&r.ImageID} }

// Permit implements Request.
func (*SQL) Permit(m *Mount) error {
	return cmp.Or(m.require(policy.Query, document.ChunkKind), m.require(policy.Read, document.ChunkKind))
}

// Check implements Request.
func (r *SQL) Check(s Settings) error {
	return cmp.Or(checkText("sql", r.SQL, min(s.MaxQueryBytes, sql.MaxQueryBytes)), checkImageID("imageId", r.ImageID))
}

// Run implements Request.
func (r *SQL) Run(ctx context.Context, j *Job) (Result, error) {
	m := j.Mounts[0]
	l, err := m.library(ctx)
	if err != nil {
		return nil, err
	}
	found, err := l.engine.Query(ctx, sql.Request{SQL: r.SQL, Allow: func() error { return r.Permit(m) }, MaxRows: maxSQLRows, MaxBytes: j.MaxReplyBytes})
	if refusal, isInvalid := errors.AsType[*sql.Error](err); isInvalid {
		j.SQL = &entry.SQL{Tables: j.discloseTables(m, l, refusal.Sources)}
		return nil, j.refuseSQL(text.Clip(refusal.Message, maxSQLErrorBytes))
	} else if err != nil {
		return nil, err
	}

	j.SQL = &entry.SQL{Tables: j.discloseTables(m, l, found.Sources)}
	result := &SQLResult{
		Columns: found.Columns, Rows: [][]sql.Value{}, Sources: []TableSource{}, Notes: append([]string{}, found.Notes...),
		ImageID: m.ID, StateRoot: m.Image.StateRoot(), ReceiptID: j.readID(),
	}
	for _, t := range j.SQL.Tables {
		if t.Path != "" {
			result.Sources = append(result.Sources, TableSource{t.Name, t.Path, t.Heading, t.Locator})
		}
	}
	if !result.fill(found, j.MaxReplyBytes) {
		return nil, j.refuseSQL("not even one row fits in a reply; select fewer or shorter columns, from fewer tables")
	}
	j.discloseRows(m, l, result)
	return result, nil
}

// fill adds the rows that fit in a reply, and reports whether that is worth sending.
func (r *SQLResult) fill(found *sql.Result, maxBytes int) bool {
	room := maxBytes - len(Encode(r)) - sizeOf(truncatedNote)
	for _, row := range found.Rows {
		if room < sizeOf(row) {
			break
		}
		r.Rows, room = append(r.Rows, row), room-sizeOf(row)
	}
	r.Truncated = found.Truncated || len(r.Rows) < len(found.Rows)
	if r.Truncated {
		r.Notes = append(r.Notes, truncatedNote)
		return len(r.Rows) > 0
	}
	return room >= 0
}

func (j *Job) refuseSQL(message string) error {
	j.SQL.Error = message
	return invalid("%s", message)
}

// discloseTables returns each table as a range, so that the entry does not grow with it.
func (j *Job) discloseTables(m *Mount, l *library, sources []sql.Source) (tables []entry.Table) {
	for _, source := range sources {
		read := entry.Table{ImageID: m.ID, Name: source.Name}
		if t := source.Table; t != nil {
			read.Path, read.Heading, read.Locator = text.Clip(t.Path, MaxNameBytes), text.Clip(t.Heading, maxLabelBytes), j.tableLocator(l, t)
			read.Start, read.End, read.Digest = t.Start, t.End, source.Digest
			j.disclosePathOnce(m, read.Path)
		}
		tables = append(tables, read)
	}
	return tables
}

// tableLocator returns the lines, pages or sheet that a table stands on.
func (j *Job) tableLocator(l *library, t *table.Table) string {
	doc, _ := l.catalog.Find(t.Path)
	var locators []func() string
	offset := 0
	for _, chunk := range doc.Chunks {
		o := l.img.Object(chunk.Object)
		if start, end := max(t.Start-offset, 0), min(t.End-offset, len(o.Bytes)); start < end {
			locators = append(locators, func() string { return j.locatorOf(o, start, end) })
		}
		offset += len(o.Bytes)
	}
	return spanLocators(locators[0](), locators[len(locators)-1]())
}

// discloseRows copies the answer for the record. A value that is a document's
// path names that document, as a list would.
func (j *Job) discloseRows(m *Mount, l *library, result *SQLResult) {
	j.SQL.Columns, j.SQL.Notes, j.SQL.Truncated = result.Columns, result.Notes, result.Truncated
	for _, row := range result.Rows {
		recorded := make([]json.RawMessage, len(row))
		for i, value := range row {
			recorded[i] = Encode(value)
			if _, isPath := l.catalog.Find(value.Text); isPath {
				j.disclosePathOnce(m, text.Clip(value.Text, MaxNameBytes))
			}
		}
		j.SQL.Rows = append(j.SQL.Rows, recorded)
	}
}
