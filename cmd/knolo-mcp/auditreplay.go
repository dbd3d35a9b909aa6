package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func (au *auditor) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Run the recorded calls again, and compare",
		Long: `Run each answered call again on the image that was pinned then, found by its digest
beside the mounted images or under --images. Each receipt is a match, a mismatch, or
unavailable. Exit 0 only if all match. Nothing is recorded.`,
		Example: `  knolo-mcp audit replay
  knolo-mcp audit replay --since 30d --images /backup/images`,
		Args: cobra.NoArgs,
	}
	selection := au.addSelection(cmd, ignoreEmpty)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		trails, shelf, err := au.openAll(cmd, prepareToRead)
		if err != nil {
			return err
		}
		picker := selection.Picker(shelf)
		return withAuditOutput(cmd, func(out io.Writer) (err error) {
			counts := map[replay.Verdict]int{}
			for _, t := range trails { // one by one, so that few images are needed at once
				failure := eachPicked(cmd, picker, []report.Trail{t}, func(_ report.Trail, p *report.Picked) error {
					results, err := shelf.Replay(cmd.Context(), p.Entry)
					for _, result := range results {
						counts[result.Verdict]++
						err = cmp.Or(err, au.printReplay(out, trails, t, p.Entry, result))
					}
					return err
				})
				if err = cmp.Or(failure, err); err != nil && !errors.Is(err, cli.ErrReported) {
					return err
				}
			}
			if !au.json {
				fmt.Fprintln(out, summarizeReplay(counts))
			}
			if err == nil && counts[replay.Mismatch]+counts[replay.Unavailable] > 0 {
				return cli.ErrReported
			}
			return err
		})
	}
	return cmd
}

func (au *auditor) printReplay(out io.Writer, trails []report.Trail, t report.Trail, e *trail.Entry, result replay.Result) error {
	imported := e.Type == trail.TypeImport
	if au.json {
		return cli.PrintJSON(out, struct {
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
	_, err := fmt.Fprintln(out, cli.EscapeLine(fmt.Sprintf("%s%6d  %s  %-12s  %s", trailColumn(trails, t), e.Line.Mark.Seq, e.Time, what, describeReplay(result))))
	return err
}

func describeReplay(r replay.Result) string {
	return strings.TrimSuffix(fmt.Sprintf("%s  %s: %s", r.ID, r.Verdict, r.Reason), ": ")
}

func summarizeReplay(counts map[replay.Verdict]int) string {
	var parts []string
	for _, verdict := range []replay.Verdict{replay.Match, replay.Mismatch, replay.Unavailable} {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing to replay")
}
