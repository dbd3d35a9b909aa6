package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

func (a *app) getCommand() *cobra.Command {
	request := new(tools.Get)
	cmd := &cobra.Command{
		Use:   "get [IMAGE] OBJECT",
		Short: "Print an object's text",
		Long:  "Print the text of the object with the id that a search gave. Its source and receipt go to standard error.",
		Example: `  knolo-mcp get sha256-578ec1f6...
  knolo-mcp get handbook sha256-578ec1f6... --start 1600`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 {
				if request.ImageID != "" {
					return cli.Usagef("name the image once: as IMAGE or with --image")
				}
				request.ImageID, args = args[0], args[1:]
			}
			m, err := a.mount(request.ImageID)
			if err != nil {
				return err
			}
			request.ImageID, request.ObjectID, request.StateRoot = m.ID, args[0], cmp.Or(request.StateRoot, m.StateRoot.String())
			request.Start, request.End = given(cmd, "start"), given(cmd, "end")
			_, err = call(a, cmd, request, func(p *printer, result *tools.GetResult) {
				p.columns(result.Source)
				p.content(result.Content)
				p.note("%s, bytes %d-%d of %d. Recorded as %s", place(result.ImageID, result.Source), result.Start, result.End, result.Size, result.ReceiptID)
			})
			return err
		},
	}
	a.imageFlag(cmd, &request.ImageID, theOnlyMount)
	cmd.Flags().StringVar(&request.StateRoot, "state-root", "", "fail unless the image is at this `ROOT` (default the pinned one)")
	cmd.Flags().Int("start", 0, "start at this byte `OFFSET`")
	cmd.Flags().Int("end", 0, "end before this byte `OFFSET`")
	return cmd
}
