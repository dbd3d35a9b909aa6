package main

import (
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/find/sql"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

func (a *app) sqlCommand() *cobra.Command {
	request := new(tools.SQL)
	cmd := &cobra.Command{
		Use:   "sql SELECT",
		Short: "Work out totals from the documents' tables, with SQL",
		Long: `Run one read-only SQLite SELECT over the tables in a mount's documents. Start from
the tables named tables, columns, documents and links. Sources and notes go to standard error.`,
		Example: `  knolo-mcp sql 'SELECT name, path, rows FROM tables'
  knolo-mcp sql 'SELECT Team, sum(Amount) FROM spending GROUP BY 1 ORDER BY 2 DESC'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.mount(request.ImageID)
			if err != nil {
				return err
			}
			request.ImageID, request.SQL = m.ID, args[0]
			_, err = call(a, cmd, request, showSQL)
			return err
		},
	}
	a.imageFlag(cmd, &request.ImageID, theOnlyMount)
	return cmd
}

func showSQL(p *printer, result *tools.SQLResult) {
	rows := [][]string{result.Columns}
	for _, row := range result.Rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = value.Text
			if value.Kind == sql.Null {
				cells[i] = "NULL"
			}
		}
		rows = append(rows, cells)
	}
	p.aligned("", rows)
	for _, source := range result.Sources {
		p.note("From %s", place(result.ImageID, tools.Source{Path: source.Path, Locator: source.Locator}))
	}
	for _, note := range result.Notes {
		p.note("Note: %s", note)
	}
	p.note("Recorded as %s", result.ReceiptID)
}

// aligned prints rows in columns, whatever their cells hold.
func (p *printer) aligned(indent string, rows [][]string) {
	out := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cli.EscapeLine(strings.ReplaceAll(cell, "\t", " "))
		}
		_, _ = out.Write([]byte(indent + strings.Join(cells, "\t") + "\n")) // as the printer's other lines
	}
	_ = out.Flush()
}
