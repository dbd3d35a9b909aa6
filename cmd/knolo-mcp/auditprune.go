package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func (au *auditor) pruneCommand() *cobra.Command {
	var cutoff trail.Cutoff
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune (--before DATE | --before-seq NUMBER)",
		Short: "Remove the oldest sealed segments",
		Long: `Remove the sealed segments whose entries are all from before DATE, with their loose
receipt files, and record that in the journal. The active segment always stays.
Damage is evidence, and is never removed. If you sign the trail, sign it first: a
checkpoint that ends among pruned entries can no longer be checked. DATE is
` + dateFormsHelp,
		Example: `  knolo-mcp audit prune --before 2026-01-01 --dry-run
  knolo-mcp audit prune --before 365d
  knolo-mcp audit prune --before-seq 120000`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("before-seq") && cutoff.Seq == 0 {
				return cli.Usagef("--before-seq takes an entry's number, from 1 up")
			}
			return au.prune(cmd, cutoff, dryRun)
		},
	}
	cmd.Flags().Var(&auditTime{at: &cutoff.Time}, "before", "keep everything from this day, time or age on")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be removed")
	cmd.Flags().Uint64Var(&cutoff.Seq, "before-seq", 0, "keep everything from the entry with this `NUMBER` on, whatever the dates")
	cmd.MarkFlagsOneRequired("before", "before-seq")
	cmd.MarkFlagsMutuallyExclusive("before", "before-seq")
	return cmd
}

func (au *auditor) prune(cmd *cobra.Command, cutoff trail.Cutoff, dryRun bool) error {
	open := au.open
	if dryRun {
		open = au.openUntouched
	}
	config, err := open(cmd)
	if err != nil {
		return err
	}
	progress := cli.NewProgress(cmd.ErrOrStderr())
	plan, err := trail.PlanPrune(cmd.Context(), journal.Dir(config.AuditDir), cutoff, func(n int) { progress.Update("%d entries checked", n) })
	progress.Done()
	if err != nil {
		return err
	}
	if e := plan.StoppedAt; e != nil && cutoff.Seq == 0 && e.At().After(time.Now()) {
		cli.Warn(cmd, fmt.Sprintf("%s is dated %s, in the future, so it and all after it are kept; to prune past it, use --before-seq", e.Line.Place, e.Time))
	}
	looseFiles := 0
	if !dryRun {
		recorder := trail.NewRecorder(config.AuditDir, func(message string) { cli.Warn(cmd, message) })
		if looseFiles, err = recorder.Prune(cmd.Context(), plan, receipt.Caller{AgentID: config.AgentID}); err != nil {
			return err
		}
	}
	switch out := cmd.OutOrStdout(); {
	case au.json:
		return cli.PrintJSON(out, struct {
			*trail.Pruned
			LooseFiles int  `json:"looseFiles"`
			DryRun     bool `json:"dryRun"`
		}{plan, looseFiles, dryRun})
	case len(plan.Segments) == 0:
		fmt.Fprintf(out, "nothing to prune: no sealed segment is wholly from before %s\n", plan.Limit())
	case dryRun:
		fmt.Fprintf(out, "would remove %s\n", report.DescribePruned(plan))
	default:
		fmt.Fprintf(out, "removed %s, and %s\n", report.DescribePruned(plan), text.Count(looseFiles, "loose file"))
	}
	return nil
}
