package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func (au *auditor) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Check the recorded calls against their images",
		Long: `Check each answered call against the image that was pinned then, found by its digest
beside the mounted images or under --images. The facts are always checked: all that the
call was shown is in that image, and was allowed. A call that this version answered,
or one in Knolo's EQL, is also run again. Each receipt is a match, a mismatch, or
unavailable. Exit 0 only if all match, and the trail verifies. Nothing is recorded.`,
		Example: `  knolo-mcp audit replay
  knolo-mcp audit replay --since 30d --images /backup/images`,
		Args: cobra.NoArgs,
	}
	selection := au.addSelection(cmd, ignoreEmpty)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return au.run(cmd, manyTrails, func(a *audit) error { return au.replay(a, selection.Picker(a.images)) })
	}
	return cmd
}

func (au *auditor) replay(a *audit, picker *filter.Picker) (result error) {
	var counts replay.Counts
	for _, t := range a.trails { // one by one, so that few images are needed at once
		failure := a.eachPicked(picker, []filter.Trail{t}, func(_ filter.Trail, p *filter.Picked) error {
			results, err := replay.Entry(a.cmd.Context(), a.images, p.Entry)
			for _, r := range results {
				counts.Add(r)
				err = cmp.Or(err, au.printReplay(a, t, p.Entry, r))
			}
			return err
		})
		result = cmp.Or(result, failure)
	}
	if !au.json {
		a.line(plain, "%s", summarizeReplay(counts))
	}
	if !counts.AllMatch() {
		return cli.ErrReported
	}
	return result
}

func (au *auditor) printReplay(a *audit, t filter.Trail, e *trail.Entry, result replay.Result) error {
	imported := e.Type == trail.TypeImport
	if au.json {
		return cli.PrintJSON(a.out, struct {
			Trail    string `json:"trail,omitempty"`
			Seq      uint64 `json:"seq"`
			Time     string `json:"time"`
			Tool     string `json:"tool"`
			Imported bool   `json:"imported,omitempty"`
			replay.Result
		}{t.Name, e.Line.Mark.Seq, e.Time, e.Tool, imported, result})
	}
	what := e.Tool
	if imported {
		what = "imported"
	}
	a.line(plain, "%s%6d  %s  %-12s  %s", trailColumn(a.trails, t), e.Line.Mark.Seq, e.Time, what, describeReplay(result))
	return nil
}

func describeReplay(r replay.Result) string {
	if r.Conclusion == replay.Match {
		return fmt.Sprintf("%s  match (%s)", r.ID, r.Checked)
	}
	return fmt.Sprintf("%s  %s: %s", r.ID, r.Conclusion, r.Reason)
}

func summarizeReplay(c replay.Counts) string {
	var parts []string
	if matches := c.Rerun + c.Facts; matches > 0 {
		parts = append(parts, fmt.Sprintf("%d match (%d rerun, %d by their facts alone)", matches, c.Rerun, c.Facts))
	}
	if c.Mismatch > 0 {
		parts = append(parts, fmt.Sprintf("%d mismatch", c.Mismatch))
	}
	if c.Unavailable > 0 {
		parts = append(parts, fmt.Sprintf("%d unavailable", c.Unavailable))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing to replay")
}
