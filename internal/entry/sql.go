package entry

import (
	"encoding/json"

	"github.com/knolomcp/knolo-mcp/image"
)

// SQL is what a query of tables was told. Its rows are worked out, and stand in
// no object, so the entry holds them as they were sent.
type SQL struct {
	Columns []string `json:"columns,omitempty"`
	// Each value in Rows is a JSON string, number or null.
	Rows      [][]json.RawMessage `json:"rows,omitempty"`
	Notes     []string            `json:"notes,omitempty"`
	Truncated bool                `json:"truncated,omitempty"`
	// Error is the message of a refusal, which may quote names and values.
	Error  string  `json:"error,omitempty"`
	Tables []Table `json:"tables,omitempty"`
}

// A Table counts as wholly read, since a filter or a count tells of rows that
// are not returned. One that lists tables, columns, documents or links has only
// its ImageID and Name.
type Table struct {
	ImageID string `json:"imageId"`
	Name    string `json:"name"`
	Path    string `json:"path,omitempty"`
	// Heading and Locator are as the reply gave them.
	Heading string `json:"heading,omitempty"`
	Locator string `json:"locator,omitempty"`
	// Start and End are bytes of the document's chunks, joined in order.
	Start int `json:"start,omitempty"`
	End   int `json:"end,omitempty"`
	// Digest changes with any change to the table, a row added at its end included.
	Digest image.Digest `json:"digest,omitzero"`
}

// Tables returns those of documents that the call read.
func (c *Call) Tables() (tables []Table) {
	if c.SQL == nil {
		return nil
	}
	for _, t := range c.SQL.Tables {
		if t.Path != "" {
			tables = append(tables, t)
		}
	}
	return tables
}
