package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func (au *auditor) reportCommand() *cobra.Command {
	var out string
	var calls int
	cmd := &cobra.Command{
		Use:   "report --out FILE.html",
		Short: "Write one web page about the trail, for people to read",
		Long: `Write one self-contained HTML page: the trail's verdict, calls over time, stale answers,
questions that found nothing, refusals, the most shown documents, and the latest calls
with the exact text shown. It takes the filters of list. The page is written whatever
it finds. Exit 1 if a trail does not verify, if a listed call's replay is a mismatch,
or if a filter cannot judge an entry.`,
		Example: `  knolo-mcp audit report --out report.html
  knolo-mcp audit report --since 30d --stale --out stale.html
  knolo-mcp audit report --audit-dir laptops/ana --audit-dir laptops/ben --out team.html`,
		Args: cobra.NoArgs,
	}
	selection := au.addSelection(cmd, refuseEmpty)
	cmd.Flags().StringVar(&out, "out", "", "write the page to `FILE`")
	cmd.Flags().IntVar(&calls, "calls", report.DefaultCalls, fmt.Sprintf("list the latest `N` calls with their text, at most %d", report.MaxCalls))
	signed := addSignedFlags(cmd)
	cobra.CheckErr(cmd.MarkFlagFilename("out", "html"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmp.Or(needFlags(cmd, "out"), pageOutput.mayReplace(out)); err != nil {
			return err
		}
		if calls < 0 || calls > report.MaxCalls {
			return cli.Usagef("--calls is %d, and must be from 0 to %d; narrow the report with a filter instead", calls, report.MaxCalls)
		}
		trails, shelf, err := au.openAll(cmd, prepareToJudge)
		if err != nil {
			return err
		}
		if trails[0].Signed, trails[0].Key, err = signed.load(cmd, len(trails)); err != nil {
			return err
		}
		var page *report.Page
		// The file is begun first, so that a wrong --out fails before a long scan.
		err = cli.WriteFile(out, func(w io.Writer) (err error) {
			progress := cli.NewProgress(cmd.ErrOrStderr())
			defer progress.Done()
			page, err = report.Build(cmd.Context(), selection.Picker(shelf), trails, calls, func(n int) { progress.Update("%d entries read", n) })
			if err != nil {
				return err
			}
			return page.Write(w)
		})
		if err != nil {
			return err
		}
		return au.printReport(cmd, out, page)
	}
	return cmd
}

func (au *auditor) printReport(cmd *cobra.Command, file string, page *report.Page) (err error) {
	if au.json {
		err = cli.PrintJSON(cmd.OutOrStdout(), struct {
			File string `json:"file"`
			report.Summary
		}{file, page.Summary()})
	} else {
		fmt.Fprintf(cmd.OutOrStdout(), "wrote %s: %s, %d listed with their text\n", cli.EscapeLine(file), text.Count(page.Total, "call"), len(page.Calls))
	}
	for _, warning := range page.Doubts() {
		cli.Warn(cmd, cli.EscapeLine(warning))
	}
	for _, failure := range page.Failures() {
		cli.Report(cmd, errors.New(cli.EscapeLine(failure)))
		err = cli.ErrReported
	}
	return err
}
