package main

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

var pngFile = replace.Kind{Name: "PNG picture", Starts: func(head []byte) bool { return bytes.HasPrefix(head, []byte("\x89PNG")) }}

func (a *app) viewCommand() *cobra.Command {
	request, out := new(tools.View), ""
	cmd := &cobra.Command{
		Use:   "view PATH",
		Short: "Save the picture of a page or a figure",
		Long:  "Write the stored picture of a page or a figure as a PNG, to --out or to standard output.\nThe image has pictures if it was packed with --pictures.",
		Example: `  knolo-mcp view reports/2026.pdf --page 12 --out page.png
  knolo-mcp view plan.docx --figure 2 > figure.png`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out != "" {
				if err := pngFile.MayReplace(out); err != nil {
					return err
				}
			} else if !a.json && cli.IsTerminal(cmd.OutOrStdout()) {
				return cli.Usagef("a terminal cannot show a picture; name a file with --out")
			}
			m, err := a.mount(request.ImageID)
			if err != nil {
				return err
			}
			request.ImageID, request.Path, request.Page, request.Figure = m.ID, args[0], given(cmd, "page"), given(cmd, "figure")
			result, err := call(a, cmd, request, func(p *printer, result *tools.ViewResult) { p.note("%s", result.Caption()) })
			switch {
			case err != nil:
			case out != "":
				err = replace.Bytes(out, replace.Private, result.PNG)
			case !a.json:
				_, err = cmd.OutOrStdout().Write(result.PNG)
			}
			return err
		},
	}
	a.imageFlag(cmd, &request.ImageID, theOnlyMount)
	cmd.Flags().Int("page", 0, "the `PAGE` or slide, from 1")
	cmd.Flags().Int("figure", 0, "the figure with this `NUMBER`, from 1")
	cmd.Flags().StringVar(&out, "out", "", "write the PNG to `FILE`")
	return cmd
}
