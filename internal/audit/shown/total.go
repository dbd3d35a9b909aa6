package shown

import (
	"encoding/json"
	"errors"

	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/entry"
)

// Rows returns the rows of an SQL result as text. A null is empty.
func Rows(result *entry.SQL) [][]string {
	rows := make([][]string, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = make([]string, len(row))
		for j, value := range row {
			if json.Unmarshal(value, &rows[i][j]) != nil {
				rows[i][j] = string(value) // a number, exactly as it was sent
			}
		}
	}
	return rows
}

// A Table is one that a query read, with the digest of its source file if that is known.
type Table struct {
	entry.Table
	SourceSHA256 string `json:"sourceSha256,omitempty"`
}

// Tables returns those of documents that a call read.
func Tables(call *entry.Call, cards CardSource) (tables []Table) {
	for _, t := range call.Tables() {
		digest, _ := cards(t.ImageID, t.Path).Get("sourceSha256").Text()
		tables = append(tables, Table{t, digest})
	}
	return tables
}

// Answer returns what a call's query in SQL was told. Of an answer that came from
// a withdrawn document, it leaves only the names of the tables and of their documents.
func Answer(images *shelf.Shelf, call *entry.Call) (answer *entry.SQL, withdrawn bool) {
	if !errors.Is(images.CheckAnswer(call), shelf.ErrWithdrawn) {
		return call.SQL, false
	}
	answer = new(entry.SQL)
	for _, t := range call.SQL.Tables {
		answer.Tables = append(answer.Tables, entry.Table{ImageID: t.ImageID, Name: t.Name, Path: t.Path})
	}
	return answer, true
}
