package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func (au *auditor) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List entries, oldest first",
		Long: `List the journal's entries, oldest first. With --json, print one JSON object a
line, for a log collector. Several trails are merged by time. An entry that a filter
cannot judge, because its image is missing, is named on standard error, and the exit
code is 1. Times are in UTC. A date is
` + dateFormsHelp,
		Example: `  knolo-mcp audit list --since 7d
  knolo-mcp audit list --agent mcp --since 2026-03-03 --until 2026-03-03
  knolo-mcp audit list --image handbook --path people/ --json
  knolo-mcp audit list --text "25 days of leave" --stale
  knolo-mcp audit list --missed --audit-dir laptops/ana --audit-dir laptops/ben`,
		Args: cobra.NoArgs,
	}
	selection := au.addSelection(cmd, ignoreEmpty)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		trails, shelf, err := au.openAll(cmd, prepareToRead)
		if err != nil {
			return err
		}
		picker := selection.Picker(shelf)
		return withAuditOutput(cmd, func(out io.Writer) error {
			return eachPicked(cmd, picker, trails, func(t report.Trail, p *report.Picked) error {
				row := picker.Row(t, p)
				if au.json {
					return cli.PrintJSON(out, row)
				}
				line := fmt.Sprintf("%s%6d  %s  %s%s", trailColumn(trails, t), row.Seq, row.Time, report.Describe(p.Entry), row.Notes())
				_, err := fmt.Fprintln(out, cli.EscapeLine(line))
				return err
			})
		})
	}
	return cmd
}

// trailColumn starts a line with the name of its trail, if there are several.
func trailColumn(trails []report.Trail, t report.Trail) string {
	width := 0
	for _, other := range trails {
		width = max(width, utf8.RuneCountInString(other.Name))
	}
	return fmt.Sprintf("%-*s", width+min(width, 1), t.Name)
}

// withAuditOutput buffers a long listing, unless someone is watching it.
func withAuditOutput(cmd *cobra.Command, write func(io.Writer) error) error {
	if cli.IsTerminal(cmd.OutOrStdout()) {
		return write(cmd.OutOrStdout())
	}
	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	return cmp.Or(write(out), out.Flush())
}
