package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/pack"
)

func diffCommand(asJSON *bool) *cobra.Command {
	var lines bool
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List the documents added, removed and changed between two images",
		Long: `Verify two images, and list the documents added, removed and changed between
them. It exits 0 whether or not they differ.`,
		Example: "  knolo-pack diff knowledge/handbook-3f9c01d2a7b4.knolo knowledge/handbook-88e5b06c41fa.knolo",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			var images [2]*image.Image
			for i, path := range args {
				var err error
				if images[i], _, err = imagefile.Open(path, image.MaxBytes); err != nil {
					return err
				}
			}
			changes := pack.Diff(images[0], images[1])
			var unified string
			if lines {
				unified = string(changes.Unified(images[0], images[1]))
			}
			if *asJSON {
				return cli.PrintJSON(cmd.OutOrStdout(), struct {
					*pack.Changes
					Text string `json:"text,omitempty"`
				}{changes, unified})
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), describeChanges(changes), cli.Escape(unified))
			return err
		},
	}
	cmd.Flags().BoolVar(&lines, "text", false, "also print the changed lines, as a unified diff")
	return cmd
}

func describeChanges(c *pack.Changes) string {
	var b strings.Builder
	var totals []string
	for _, group := range []struct {
		word  string
		paths []string
	}{{"added", c.Added}, {"removed", c.Removed}, {"changed", c.Changed}} {
		for _, path := range group.paths {
			fmt.Fprintf(&b, "%-8s %s\n", group.word, cli.EscapeLine(path))
		}
		totals = append(totals, fmt.Sprintf("%d %s", len(group.paths), group.word))
	}
	if len(c.Relabeled) > 0 {
		totals = append(totals, fmt.Sprintf("%d with the same text but other metadata", len(c.Relabeled)))
	}
	fmt.Fprintf(&b, "Documents: %s, %d unchanged.\n", strings.Join(totals, ", "), c.Unchanged)
	for _, path := range c.Unread {
		fmt.Fprintf(&b, "An unread file came, went or changed: %s\n", cli.EscapeLine(path))
	}
	if c.OtherObjects > 0 {
		fmt.Fprintf(&b, "Outside any document: %s added or removed.\n", text.Count(c.OtherObjects, "object"))
	}
	if c.PolicyChanged {
		b.WriteString("The policy changed.\n")
	}
	return b.String()
}
