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
	var before time.Time
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune --before DATE",
		Short: "Remove the oldest sealed segments",
		Long: `Remove the sealed segments whose entries are all from before DATE, with their loose
receipt files, and record that in the journal. The active segment always stays.
Damage is evidence, and is never removed. DATE is
` + dateFormsHelp,
		Example: `  knolo-mcp audit prune --before 2026-01-01 --dry-run
  knolo-mcp audit prune --before 365d`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return au.prune(cmd, before, dryRun) },
	}
	cmd.Flags().Var(&auditTime{at: &before}, "before", "keep everything from this day, time or age on")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be removed")
	cobra.CheckErr(cmd.MarkFlagRequired("before"))
	return cmd
}

func (au *auditor) prune(cmd *cobra.Command, before time.Time, dryRun bool) error {
	config, err := au.open(cmd)
	if err != nil {
		return err
	}
	progress := cli.NewProgress(cmd.ErrOrStderr())
	plan, err := trail.PlanPrune(cmd.Context(), journal.Dir(config.AuditDir), before, func(n int) { progress.Update("%d entries checked", n) })
	progress.Done()
	if err != nil {
		return err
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
		fmt.Fprintf(out, "nothing to prune: no sealed segment is wholly from before %s\n", plan.Before)
	case dryRun:
		fmt.Fprintf(out, "would remove %s\n", report.DescribePruned(plan))
	default:
		fmt.Fprintf(out, "removed %s, and %s\n", report.DescribePruned(plan), text.Count(looseFiles, "loose file"))
	}
	return nil
}
