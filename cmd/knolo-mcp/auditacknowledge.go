package main

import (
	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/recorder"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/receipt"
)

func (au *auditor) acknowledgeCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "acknowledge --reason TEXT",
		Short: "Accept the losses of entries so far, and record why",
		Long: `Record who accepts the losses that audit verify finds, and why. The audit commands then
pass, and go on saying what was lost. It covers no later loss and no damage, and it never
satisfies a checkpoint: after a loss of signed entries, sign to a new file.`,
		Example: `  knolo-mcp audit acknowledge --reason "restored from Monday's backup after a disk failed"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := needFlags(cmd, "reason"); err != nil {
				return err
			}
			if err := recorder.CheckReason(reason); err != nil {
				return cli.Usagef("%w", err)
			}
			return au.run(cmd, oneTrail, func(a *audit) error { return au.acknowledge(a, reason) })
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "the `TEXT` that says why the entries were lost")
	takeOnce(cmd, "reason")
	return cmd
}

func (au *auditor) acknowledge(a *audit, reason string) error {
	losses, err := recorder.New(a.config.AuditDir, nil).Acknowledge(a.cmd.Context(), reason, receipt.Caller{AgentID: a.config.AgentID}, a.reached)
	a.progress.Done()
	switch {
	case err != nil:
		return a.fail("nothing is acknowledged: " + err.Error())
	case au.json:
		return cli.PrintJSON(a.out, struct {
			Losses []trail.Loss `json:"losses"`
		}{append([]trail.Loss{}, losses...)})
	case len(losses) == 0:
		a.line(plain, "nothing to acknowledge: the trail has no loss that is not yet acknowledged")
	}
	for _, loss := range losses {
		a.line(plain, "acknowledged: %s", loss)
	}
	return nil
}
