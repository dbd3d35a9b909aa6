package main

import (
	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jsonfile"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

func (a *app) karCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "kar", Short: "Check evidence against a plan, with a mount's graph"}
	cmd.AddCommand(a.karEvaluateCommand(), a.karVerifyCommand())
	return cmd
}

// questionFlags are the flags that both kar commands take.
type questionFlags struct{ image, plan string }

func (a *app) addQuestionFlags(cmd *cobra.Command, flags *questionFlags) {
	a.imageFlag(cmd, &flags.image, theOnlyMount)
	cmd.Flags().StringVar(&flags.plan, "plan", "", "the plan's JSON `FILE`")
	cobra.CheckErr(cmd.MarkFlagRequired("plan"))
}

func (a *app) question(flags questionFlags, proposition string) (q tools.Question, err error) {
	if q.MountID, err = a.mountArgument(flags.image); err != nil {
		return q, err
	}
	if q.Proposition, err = textArgument("the proposition", proposition); err != nil {
		return q, err
	}
	q.Plan, err = jsonfile.Read(flags.plan)
	return q, err
}

func (a *app) mountArgument(id string) (jcs.Raw, error) {
	m, err := a.mount(id)
	if err != nil {
		return jcs.Raw{}, err
	}
	return textArgument("--image", m.ID)
}

func textArgument(name, value string) (jcs.Raw, error) {
	argument, err := jcs.Parse(jcs.Encode(jcs.String(value)))
	if err != nil {
		return argument, cli.Usagef("%s is not UTF-8", name)
	}
	return argument, nil
}

func (a *app) karEvaluateCommand() *cobra.Command {
	var flags questionFlags
	cmd := &cobra.Command{
		Use:     "evaluate PROPOSITION --plan FILE",
		Short:   "Print the ids of the objects that meet a plan's checklist",
		Long:    "Walk the mount's graph as the plan says, and print the ids of the objects that meet\nits checklist. Exits 1 unless the status is SATISFIED.",
		Example: `  knolo-mcp kar evaluate "May I carry leave over?" --plan plan.json`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			question, err := a.question(flags, args[0])
			if err != nil {
				return err
			}
			result, err := call(a, cmd, &tools.KAREvaluate{Question: question}, showEvaluation)
			if err == nil && result.Status != kar.Satisfied {
				return cli.ErrReported
			}
			return err
		},
	}
	a.addQuestionFlags(cmd, &flags)
	return cmd
}

func showEvaluation(p *printer, result *tools.KAREvaluateResult) {
	if result.Reason == "" {
		p.line(bold, "%s", result.Status)
	} else {
		p.line(bold, "%s: %s", result.Status, result.Reason)
	}
	for _, id := range result.EvidenceIDs {
		p.line(plain, "  evidence  %s", id)
	}
	p.line(plain, "  KAR root  %s", result.Roots.KAR)
	p.note("%s", result.Statement)
	p.note("Recorded as %s", result.ReceiptID)
}

func (a *app) karVerifyCommand() *cobra.Command {
	var flags questionFlags
	var saved, dossier string
	cmd := &cobra.Command{
		Use:   "verify PROPOSITION --plan FILE (--result FILE | --dossier FILE)",
		Short: "Check a result or dossier that Knolo saved",
		Long:  "Evaluate afresh, and check that a saved result or dossier is what the pinned image\nand graph give. Exits 1 if it is not.",
		Example: `  knolo-mcp kar verify "May I carry leave over?" --plan plan.json --result result.json
  knolo-mcp kar verify "May I carry leave over?" --plan plan.json --dossier dossier.json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request := new(tools.KARVerify)
			if request.Question, err = a.question(flags, args[0]); err != nil {
				return err
			}
			if cmd.Flags().Changed("result") {
				request.Result, err = jsonfile.Read(saved)
			} else {
				request.Dossier, err = jsonfile.Read(dossier)
			}
			if err != nil {
				return err
			}
			result, err := call(a, cmd, request, showVerification)
			if err == nil && !result.OK {
				return cli.ErrReported
			}
			return err
		},
	}
	a.addQuestionFlags(cmd, &flags)
	cmd.Flags().StringVar(&saved, "result", "", "the JSON `FILE` of a certificate, or of a whole evaluation")
	cmd.Flags().StringVar(&dossier, "dossier", "", "a JSON `FILE` with a dossier's manifest, certificate, evaluation and evidenceMarkdown")
	cmd.MarkFlagsOneRequired("result", "dossier")
	cmd.MarkFlagsMutuallyExclusive("result", "dossier")
	return cmd
}

func showVerification(p *printer, result *tools.KARVerifyResult) {
	if result.OK {
		p.line(bold, "%s: it is what the pinned image and graph give", result.Code)
	} else {
		p.line(bold, "%s: %s", result.Code, result.Reason)
	}
	p.note("Recorded as %s", result.ReceiptID)
}
