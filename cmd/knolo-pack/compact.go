package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/pack/history"
)

// A packedFolder is the --out of a command that works on what packs have written.
type packedFolder struct{ typed string }

func (f *packedFolder) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.typed, "out", "o", "", "the `folder` that the packs wrote to (required)")
	_ = cmd.MarkFlagDirname("out") // it is there
}

// file returns the path of one of the folder's files, as the user would type it.
func (f *packedFolder) file(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(f.typed, name)
	}
	return cli.EscapeLine(name)
}

// work lets an interrupt finish the file under way, and then stop the run.
func (f *packedFolder) work(cmd *cobra.Command, run func(ctx context.Context, dir string, progress history.Progress) error) error {
	if f.typed == "" {
		return cli.Usagef("give --out, the folder that the packs wrote to")
	}
	dir, err := configpath.Absolute(f.typed)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	progress := cli.NewProgress(cmd.ErrOrStderr())
	defer progress.Done()
	if err = run(ctx, dir, progress.Update); err != nil && ctx.Err() != nil {
		return errors.New("interrupted; nothing is lost, and the same command finishes the work")
	}
	return err
}

func compactCommand(asJSON *bool) *cobra.Command {
	var out packedFolder
	cmd := &cobra.Command{
		Use:   "compact --out OUT",
		Short: "Fold old images into a small history",
		Long: `Fold each mount's old images into OUT/ID.history, which holds every object once.

The pinned image and the one before it stay, as does any that a config in OUT
pins. An image is removed only after it has been rebuilt from the history, byte
for byte. The audit commands read a history as they do images, and
knolo-pack restore gives an image back.`,
		Example: "  knolo-pack compact --out ./knowledge",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var mounts []history.Compacted
			err := out.work(cmd, func(ctx context.Context, dir string, progress history.Progress) (err error) {
				mounts, err = history.Compact(ctx, dir, progress)
				return err
			})
			if *asJSON && len(mounts) > 0 {
				return errors.Join(err, cli.PrintJSON(cmd.OutOrStdout(), struct {
					Mounts []history.Compacted `json:"mounts"`
				}{mounts}))
			}
			for _, m := range mounts {
				fmt.Fprint(cmd.OutOrStdout(), describeCompacted(m, &out))
			}
			return err
		},
	}
	out.addFlag(cmd)
	return cmd
}

func describeCompacted(m history.Compacted, out *packedFolder) string {
	var b strings.Builder
	if len(m.Folded) == 0 {
		fmt.Fprintf(&b, "%s: nothing to fold. The pinned image and the one before it always stay.\n", cli.EscapeLine(m.ID))
	} else {
		fmt.Fprintf(&b, "%s: folded %s (%s) into %s, which now has %s.\n",
			cli.EscapeLine(m.ID), text.Count(len(m.Folded), "image"), size(m.FoldedBytes), out.file(m.History), size(m.HistoryBytes))
	}
	for _, kept := range m.Kept {
		fmt.Fprintf(&b, "  %s stays: %s\n", out.file(kept.File), cli.EscapeLine(kept.Reason))
	}
	return b.String()
}
