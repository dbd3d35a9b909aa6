package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
)

func (au *auditor) reportCommand() *cobra.Command {
	var out string
	var calls int
	cmd := &cobra.Command{
		Use:   "report --out FILE.html",
		Short: "Write one web page about the trail, for people to read",
		Long: `Write one self-contained HTML page: the trail's verdict, calls over time, stale answers,
questions that found nothing, refusals, the most shown documents, and every call, by day,
with the exact text shown. It takes the filters of list. The page is written whatever
it finds, and says so if it could not be made. Exit 1 if a trail does not verify, if a
listed call's replay is a mismatch, or if a filter cannot judge an entry.`,
		Example: `  knolo-mcp audit report --out report.html
  knolo-mcp audit report --since 30d --stale --out stale.html
  knolo-mcp audit report --audit-dir laptops/ana --audit-dir laptops/ben --out team.html`,
		Args: cobra.NoArgs,
	}
	selection := au.addSelection(cmd, refuseEmpty)
	cmd.Flags().StringVar(&out, "out", "", "write the page to `FILE`")
	cmd.Flags().IntVar(&calls, "calls", report.MaxCalls, "list only the latest `N` calls with their text")
	signed := addSignedFlags(cmd)
	cobra.CheckErr(cmd.MarkFlagFilename("out", "html"))
	checkSelection := cmd.PreRunE
	cmd.PreRunE = nil // so that a wrong filter replaces the page too
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(needFlags(cmd, "out"), mayReplace(pageOutput, out)); err != nil {
			return err
		}
		if calls < 0 || calls > report.MaxCalls {
			return cli.Usagef("--calls is %d, and must be from 0 to %d; narrow the report with a filter instead", calls, report.MaxCalls)
		}
		if err := checkSelection(cmd, args); err != nil {
			return replaceFailedPage(out, false, err)
		}
		written := false
		err := au.run(cmd, manyTrails, func(a *audit) error {
			checkpoint, err := signed.load(cmd, len(a.trails))
			if err != nil {
				return err
			}
			var page *report.Page
			picker := selection.Picker(a.images)
			// The file is begun first, so that a wrong --out fails before a long scan.
			err = replace.File(out, replace.Private, func(w io.Writer) (err error) {
				if page, err = report.Build(cmd.Context(), picker, a.trails, checkpoint, calls, a.reached); err != nil {
					return err
				}
				return page.Write(w)
			})
			if err != nil {
				return err
			}
			written = true
			for _, doubt := range picker.Doubts() {
				a.warn(doubt)
			}
			return au.printReport(a, out, page)
		})
		if !written {
			return replaceFailedPage(out, false, err)
		}
		return err
	}
	return cmd
}

func (au *auditor) printReport(a *audit, file string, page *report.Page) (err error) {
	a.progress.Done()
	if au.json {
		err = cli.PrintJSON(a.out, struct {
			File string `json:"file"`
			report.Summary
		}{file, page.Summary()})
	} else {
		a.line(plain, "wrote %s: %s, %d listed with their text (%d rerun, %d checked by their facts alone)",
			file, text.Count(page.Total, "call"), len(page.Calls), page.Replayed.Rerun, page.Replayed.Facts)
	}
	for _, warning := range page.Doubts() {
		a.warn(warning)
	}
	for _, t := range page.Trails {
		err = cmp.Or(a.conclude(t.Trail, t.Verdict), err)
	}
	return cmp.Or(a.fail(page.Failures()...), err)
}
