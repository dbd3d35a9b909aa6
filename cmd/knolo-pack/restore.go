package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/pack/history"
)

func restoreCommand(asJSON *bool) *cobra.Command {
	var out packedFolder
	cmd := &cobra.Command{
		Use:   "restore DIGEST --out OUT",
		Short: "Give back an image that compact has folded",
		Long: `Rebuild an old image and its policy from the history, byte for byte. No pin moves.

DIGEST is the 12 digits in the image's name, that name, or its whole sha256.
An image from which a document was withdrawn cannot come back.`,
		Example: "  knolo-pack restore 3f9c01d2a7b4 --out ./knowledge",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var images []history.Restored
			err := out.work(cmd, func(ctx context.Context, dir string, _ history.Progress) (err error) {
				images, err = history.Restore(ctx, dir, args[0])
				return err
			})
			switch {
			case errors.Is(err, history.ErrBadDigest):
				return cli.Usagef("%w", err)
			case err != nil:
				return err
			case *asJSON:
				return cli.PrintJSON(cmd.OutOrStdout(), struct {
					Images []history.Restored `json:"images"`
				}{images})
			}
			for _, img := range images {
				if img.AlreadyThere {
					fmt.Fprintf(cmd.OutOrStdout(), "%s is already there.\n", out.file(img.Image))
				} else {
					fmt.Fprintf(cmd.OutOrStdout(), "Restored %s. The pin has not moved.\n", out.file(img.Image))
				}
			}
			return nil
		},
	}
	out.addFlag(cmd)
	return cmd
}
