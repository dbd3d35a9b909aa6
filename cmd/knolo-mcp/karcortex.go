package main

import (
	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jsonfile"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

func (a *app) cortexCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cortex", Short: "Check the traces of Knolo's Cortex library"}
	cmd.AddCommand(a.cortexVerifyCommand())
	return cmd
}

func (a *app) cortexVerifyCommand() *cobra.Command {
	var imageID, question string
	cmd := &cobra.Command{
		Use:     "verify TRACE",
		Short:   "Replay the searches and excerpts of a saved trace",
		Long:    "Check that the searches and excerpts in a trace's JSON file replay on the pinned\nimage. The prose around them is not checked. Exits 1 if they do not.",
		Example: `  knolo-mcp cortex verify trace.json --question "May I carry leave over?"`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request := new(tools.CortexVerify)
			if request.MountID, err = a.mountArgument(imageID); err != nil {
				return err
			}
			if cmd.Flags().Changed("question") {
				if request.Question, err = textArgument("--question", question); err != nil {
					return err
				}
			}
			if request.Answer, err = jsonfile.Read(args[0]); err != nil {
				return err
			}
			result, err := call(a, cmd, request, showTraceCheck)
			if err == nil && !result.OK {
				return cli.ErrReported
			}
			return err
		},
	}
	a.imageFlag(cmd, &imageID, theOnlyMount)
	cmd.ValidArgsFunction = nil // the argument is a file
	cmd.Flags().StringVar(&question, "question", "", "the `TEXT` that the trace must have been asked (default its own)")
	return cmd
}

func showTraceCheck(p *printer, result *tools.CortexVerifyResult) {
	if result.OK {
		p.line(bold, "VERIFIED: its searches and excerpts replay on the pinned image")
		p.line(plain, "  trace root     %s", result.Trace)
		p.line(plain, "  answer root    %s", result.Answer)
		p.line(plain, "  evidence root  %s", result.Evidence)
	} else {
		p.line(bold, "%s: %s", result.Code, result.Message)
	}
	p.note("%s", result.Statement)
	p.note("Recorded as %s", result.ReceiptID)
}
