package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/recorder"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func (au *auditor) pruneCommand() *cobra.Command {
	var cutoff recorder.Cutoff
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune (--before DATE | --before-seq NUMBER)",
		Short: "Remove the oldest sealed segments",
		Long: `Remove the sealed segments whose entries are all from before DATE, with their loose
receipt files, and record that in the journal. The active segment always stays.
A trail that does not verify is not pruned. If you sign the trail, sign it first: a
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
			return au.run(cmd, oneTrail, func(a *audit) error { return au.prune(a, cutoff, dryRun) })
		},
	}
	cmd.Flags().Var(&auditTime{at: &cutoff.Time}, "before", "keep everything from this day, time or age on")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be removed")
	cmd.Flags().Uint64Var(&cutoff.Seq, "before-seq", 0, "keep everything from the entry with this `NUMBER` on, whatever the dates")
	cmd.MarkFlagsOneRequired("before", "before-seq")
	cmd.MarkFlagsMutuallyExclusive("before", "before-seq")
	return cmd
}

func (au *auditor) prune(a *audit, cutoff recorder.Cutoff, dryRun bool) (err error) {
	plan, verdict := recorder.PlanPrune(a.cmd.Context(), a.trails[0].FS, cutoff, a.reached)
	if a.conclude(a.trails[0], verdict) != nil {
		return a.fail("nothing is pruned")
	}
	if e := plan.StoppedAt; e != nil && cutoff.Seq == 0 && e.At().After(time.Now()) {
		a.warn(fmt.Sprintf("%s is dated %s, in the future, so it and all after it are kept; to prune past it, use --before-seq", e.Line.Place, e.Time))
	}
	looseFiles := 0
	if !dryRun {
		looseFiles, err = recorder.New(a.config.AuditDir, a.warn).Prune(a.cmd.Context(), plan, receipt.Caller{AgentID: a.config.AgentID})
	}
	switch {
	case err != nil:
		return err
	case au.json:
		return cli.PrintJSON(a.out, struct {
			trail.Pruned
			LooseFiles int  `json:"looseFiles"`
			DryRun     bool `json:"dryRun"`
		}{plan.Pruned, looseFiles, dryRun})
	case len(plan.Segments) == 0:
		a.line(plain, "nothing to prune: no sealed segment is wholly from before %s", plan.Limit())
	case dryRun:
		a.line(plain, "would remove %s", listing.DescribePruned(&plan.Pruned))
	default:
		a.line(plain, "removed %s, and %s", listing.DescribePruned(&plan.Pruned), text.Count(looseFiles, "loose file"))
	}
	return nil
}
