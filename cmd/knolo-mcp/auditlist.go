package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func (au *auditor) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List entries, oldest first",
		Long: `List the journal's entries, oldest first. With --json, print one JSON object a
line, for a log collector. Times are in UTC. A date is
` + dateFormsHelp,
		Example: `  knolo-mcp audit list --since 7d
  knolo-mcp audit list --agent mcp --since 2026-03-03 --until 2026-03-03
  knolo-mcp audit list --image handbook --path people/ --json`,
		Args: cobra.NoArgs,
	}
	filter := au.addFilter(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := au.open(cmd)
		if err != nil {
			return err
		}
		return withAuditOutput(cmd, func(out io.Writer) error {
			return eachAuditEntry(cmd, config.AuditDir, filter, func(e *trail.Entry) error {
				if au.json {
					return cli.PrintJSON(out, report.RowOf(e))
				}
				_, err := fmt.Fprintln(out, cli.EscapeLine(fmt.Sprintf("%6d  %s  %s", e.Line.Mark.Seq, e.Time, report.Describe(e))))
				return err
			})
		})
	}
	return cmd
}

// withAuditOutput buffers a long listing, unless someone is watching it.
func withAuditOutput(cmd *cobra.Command, write func(io.Writer) error) error {
	if cli.IsTerminal(cmd.OutOrStdout()) {
		return write(cmd.OutOrStdout())
	}
	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	return cmp.Or(write(out), out.Flush())
}
