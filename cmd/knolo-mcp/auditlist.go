package main

import (
	"fmt"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func (au *auditor) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List entries, oldest first",
		Long: `List the journal's entries, oldest first. With --json, print one JSON object a
line, for a log collector. Several trails are merged by time. Standard error names the
spans that the list could not see: pruned, lost or imported. Exit 1 if a trail does not
verify, or if a filter cannot judge an entry because its image is missing.
Times are in UTC. A date is
` + dateFormsHelp,
		Example: `  knolo-mcp audit list --since 7d
  knolo-mcp audit list --agent mcp --since 2026-03-03 --until 2026-03-03
  knolo-mcp audit list --image handbook --path people/ --json
  knolo-mcp audit list --text "25 days of leave" --stale
  knolo-mcp audit list --missed --audit-dir laptops/ana --audit-dir laptops/ben`,
		Args: cobra.NoArgs,
	}
	selection := au.addSelection(cmd, ignoreEmpty)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return au.run(cmd, manyTrails, func(a *audit) error {
			picker := selection.Picker(a.images)
			err := a.eachPicked(picker, a.trails, func(t filter.Trail, p *filter.Picked) error {
				row := listing.PickedRow(selection, t, p)
				if au.json {
					return cli.PrintJSON(a.out, row)
				}
				a.line(plain, "%s%6d  %s  %s%s", trailColumn(a.trails, t), row.Seq, row.Time, listing.Describe(p.Entry), row.Notes())
				return nil
			})
			for _, doubt := range picker.Doubts() {
				a.warn(doubt)
			}
			return err
		})
	}
	return cmd
}

// trailColumn starts a line with the name of its trail, if there are several.
func trailColumn(trails []filter.Trail, t filter.Trail) string {
	width := 0
	for _, other := range trails {
		width = max(width, utf8.RuneCountInString(other.Name))
	}
	return fmt.Sprintf("%-*s", width+min(width, 1), t.Name)
}
