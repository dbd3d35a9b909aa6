package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func (au *auditor) verifyCommand() *cobra.Command {
	var tokens []string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the chain, every receipt's digests and the loose files",
		Long: `Check that no entry was changed, removed, repeated or moved, that every receipt's
digests hold, and that the loose qr_*.json files say what the journal says. Exit 1,
naming the first bad entry, if not.

Whoever can write the folder can also cut off the journal's end, or rewrite it
whole. Only a checkpoint that was kept elsewhere shows that.`,
		Example: `  knolo-mcp audit verify
  knolo-mcp audit verify --checkpoint "$(cat last-checkpoint)"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checkpoints := make([]journal.Head, len(tokens))
			for i, token := range tokens {
				var err error
				if checkpoints[i], err = journal.ParseHead(strings.ToLower(strings.Trim(token, "\ufeff \t\r\n"))); err != nil {
					return cli.Usagef("%.100q is no checkpoint: %w, as audit checkpoint prints them", token, err)
				}
			}
			return au.verify(cmd, checkpoints)
		},
	}
	cmd.Flags().StringArrayVar(&tokens, "checkpoint", nil, "also require the journal to hold this `TOKEN` from audit checkpoint (repeatable)")
	return cmd
}

func (au *auditor) verify(cmd *cobra.Command, checkpoints []journal.Head) error {
	config, err := au.open(cmd)
	if err != nil {
		return err
	}
	progress := cli.NewProgress(cmd.ErrOrStderr())
	report, err := trail.Verify(cmd.Context(), journal.Dir(config.AuditDir), checkpoints, func(n int) { progress.Update("%d entries checked", n) })
	progress.Done()
	if err != nil {
		return err
	}
	if au.json {
		err = cli.PrintJSON(cmd.OutOrStdout(), report)
	} else {
		printAuditReport(cmd.OutOrStdout(), report, len(checkpoints))
	}
	if err == nil && !report.Valid {
		return fmt.Errorf("the audit trail does not verify: %s", cli.EscapeLine(report.Problems.First[0].Message))
	}
	return err
}

func printAuditReport(out io.Writer, report *trail.Report, checkpoints int) {
	list := func(label string, findings trail.Findings) {
		for _, finding := range findings.First {
			fmt.Fprintf(out, "%s: %s\n", label, cli.EscapeLine(finding.Message))
		}
		if more := findings.Count - len(findings.First); more > 0 {
			fmt.Fprintf(out, "%s: and %d more\n", label, more)
		}
	}
	list("problem", report.Problems)
	list("warning", report.Warnings)
	if !report.Valid {
		return
	}
	fmt.Fprintf(out, "ok: %s", text.Count(report.Entries, "entry"))
	if report.FirstSeq > 1 {
		fmt.Fprintf(out, " from number %d on", report.FirstSeq)
	}
	if report.Imported > 0 {
		fmt.Fprintf(out, " (%d imported)", report.Imported)
	}
	fmt.Fprintf(out, ", %s, %s", text.Count(report.Receipts, "receipt"), text.Count(report.LooseFiles, "loose file"))
	if checkpoints > 0 {
		fmt.Fprintf(out, ", %s", text.Count(checkpoints, "checkpoint"))
	}
	fmt.Fprintf(out, "\nhead: %s\n", report.Head)
}

func (au *auditor) checkpointCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "checkpoint",
		Short: "Print the journal's head as one token",
		Long: `Print the number and hash of the last entry. Keep the token where whoever can write
auditDir cannot; audit verify --checkpoint then shows any change up to that entry.`,
		Example: `  knolo-mcp audit checkpoint > last-checkpoint`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := au.open(cmd)
			if err != nil {
				return err
			}
			head, err := trail.Checkpoint(journal.Dir(config.AuditDir))
			if err != nil {
				return err
			}
			if au.json {
				return cli.PrintJSON(cmd.OutOrStdout(), struct {
					Checkpoint journal.Head `json:"checkpoint"`
					Seq        uint64       `json:"seq"`
				}{head, head.Seq})
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), head)
			return err
		},
	}
}
