package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/checkup"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify [IMAGE...]",
		Short: "Check every mount of the config, or the given image files",
		Long: `Check every mount of the config against its pins, and warn of what would fail
later. Given files, check those instead and print their digests. Exits 1 if any fails.`,
		Example: `  knolo-mcp verify --config knowledge/knolo-mcp.json
  knolo-mcp verify handbook.knolo --json`,
		RunE: a.verify,
	}
}

func (a *app) verify(cmd *cobra.Command, files []string) (failure error) {
	var all tools.VerifyResult
	report := func(r checkup.Result) {
		if !a.json {
			printCheckup(cmd, r)
		}
		if r.Err == nil {
			all.Results = append(all.Results, tools.Valid(r.ID, r.SHA256, r.Image))
			return
		}
		all.Results, failure = append(all.Results, tools.Verification{ImageID: r.ID, Error: r.Err.Error()}), cli.ErrReported
		cli.Report(cmd, r.Err)
	}
	for _, file := range files {
		report(checkup.File(file))
	}
	if len(files) == 0 {
		set, err := a.openConfig()
		if err != nil {
			return err
		}
		warnings, err := checkup.Config(set, report)
		if err != nil {
			return err
		}
		for _, warning := range warnings {
			cli.Warn(cmd, warning)
		}
	}
	if a.json {
		return cmp.Or(cli.PrintJSON(cmd.OutOrStdout(), all), failure)
	}
	return failure
}

func printCheckup(cmd *cobra.Command, r checkup.Result) {
	if r.Err != nil {
		fmt.Fprintf(cmd.OutOrStdout(), "FAIL  %s\n", cli.EscapeLine(r.ID))
		return
	}
	fmt.Fprintf(cmd.OutOrStdout(), "ok    %s: %s\n      sha256      %s\n      state root  %s\n      policy root %s\n",
		cli.EscapeLine(r.ID), text.Count(r.Image.Len(), "object"), r.SHA256, r.Image.StateRoot(), r.Image.PolicyRoot())
	if r.KAR != nil {
		fmt.Fprintf(cmd.OutOrStdout(), "      graph       %s\n", r.KAR.GraphSHA256)
	}
}
