package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/config/setup"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/history"
)

func withdrawCommand(asJSON *bool) *cobra.Command {
	var out packedFolder
	var request history.Request
	cmd := &cobra.Command{
		Use:   "withdraw PATH --out OUT --id ID",
		Short: "Take a document back, and erase it from every old image",
		Long: `Take back a document, or a folder of them. This cannot be undone.

It keeps the document out of later packs, pins the present image without it,
and erases it from the mount's old images and history. Only its objects' ids
remain, so every other call in the audit trail can still be shown and proven.
It then names what it cannot reach, and exits 1 if that includes an image of
this mount.

PATH is the document's path in the packed folder. The file itself is not touched.`,
		Example: `  knolo-pack withdraw hr/salaries.xlsx --out ./knowledge --id handbook --dry-run
  knolo-pack withdraw hr/salaries.xlsx --out ./knowledge --id handbook`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var done *history.Withdrawn
			err := out.work(cmd, func(ctx context.Context, dir string, progress history.Progress) (err error) {
				request.Dir, request.Path, request.Progress = dir, args[0], progress
				done, err = history.Withdraw(ctx, request)
				return err
			})
			if err != nil {
				return err
			}
			if *asJSON {
				err = cli.PrintJSON(cmd.OutOrStdout(), done)
			} else {
				_, err = fmt.Fprint(cmd.OutOrStdout(), describeWithdrawn(done, &out), describeUnreached(done, &out, args[0]))
			}
			if err == nil && len(done.Left) > 0 {
				err = fmt.Errorf("the document may still be read from %s", text.Count(len(done.Left), "file"))
			}
			return err
		},
	}
	out.addFlag(cmd)
	cmd.Flags().StringVar(&request.ID, "id", "", "the mount's `name` (default: the only one)")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "change nothing, and say what would go")
	return cmd
}

// maxNamed is how many of one kind a withdrawal prints. --json has them all.
const maxNamed = 10

func namedFew(names []string) string {
	if len(names) > maxNamed {
		names = append(names[:maxNamed:maxNamed], fmt.Sprintf("and %d more that --json lists", len(names)-maxNamed))
	}
	return cli.EscapeLine(strings.Join(names, ", "))
}

func describeWithdrawn(w *history.Withdrawn, out *packedFolder) string {
	var b strings.Builder
	say := func(did, would, format string, args ...any) {
		if w.DryRun {
			did = would
		}
		fmt.Fprintf(&b, "%s %s\n", did, fmt.Sprintf(format, args...))
	}
	if w.DryRun {
		b.WriteString("This is a dry run, and changes nothing.\n")
	}
	if len(w.Paths) == 0 {
		fmt.Fprintf(&b, "It is already withdrawn from %s.\n", w.ID)
	} else {
		say("Withdrew", "Would withdraw", "%s from %s. %s keeps it out of later packs.", namedFew(w.Paths), w.ID, out.file(w.Recipe))
	}
	if len(w.EarlierNames) > 0 {
		say("Withdrew", "Would withdraw", "the same text under an earlier name: %s.", namedFew(w.EarlierNames))
	}
	if w.Pinned != "" {
		say("Pinned", "Would pin", "%s, which is the present image without it.", out.file(w.Pinned))
	}
	if w.ErasedFrom > 0 {
		say("Erased", "Would erase", "it from %s. %s keeps all else for the audit commands.", text.Count(w.ErasedFrom, "image"), out.file(w.History))
	}
	if len(w.Removed) > 0 {
		say("Removed", "Would remove", "%s.", namedFew(w.Removed))
	}
	for _, note := range w.Notes {
		fmt.Fprintf(&b, "Note: %s\n", cli.EscapeLine(note))
	}
	return b.String()
}

// listCommand finds the calls that were shown what was withdrawn as typed.
func listCommand(w *history.Withdrawn, out *packedFolder, typed string) string {
	path := document.CleanPath(typed)
	if len(w.Paths) == 1 {
		path = w.Paths[0]
	}
	return setup.CommandLine("knolo-mcp", "audit", "list", "--config", filepath.Join(out.typed, configedit.FileName), "--path", path)
}

func describeUnreached(w *history.Withdrawn, out *packedFolder, typed string) string {
	var items []string
	for _, left := range w.Left {
		items = append(items, out.file(left.File)+": "+left.Reason+".")
	}
	for i, similar := range w.Similar {
		if i == maxNamed {
			items = append(items, fmt.Sprintf("%d more documents share some of its text; --json lists them.", len(w.Similar)-i))
			break
		}
		items = append(items, describeSimilar(similar, out))
	}
	for _, other := range w.Unchecked {
		items = append(items, out.file(other.File)+" could not be searched: "+other.Reason+".")
	}
	items = append(items, describeTraces(w.Trail, listCommand(w, out, typed))...)
	git := "Git history, if the folder was ever committed."
	if w.Repository != "" {
		git = "Git history: " + w.Repository + " is a repository, whose commits keep any image or document that was committed."
	}
	items = append(items, git,
		"Copies and backups of the folder, and the document's own file.",
		"Extensions made from the folder: make a new one with knolo-pack mcpb, and send it to all who have the old one.",
		"Bundles and reports that were already sent, the trails of other configs and machines, and what agents remember.")

	var b strings.Builder
	b.WriteString("\nWhat withdraw cannot reach:\n")
	for _, item := range items {
		fmt.Fprintf(&b, "  - %s\n", cli.EscapeLine(item))
	}
	return b.String()
}

func describeSimilar(s history.Similar, out *packedFolder) string {
	subject := s.Path
	if subject == "" {
		subject = "Text that belongs to no document"
	}
	switch {
	case s.ID == "":
		subject += ", in " + out.file(s.File) + ","
	case s.Served:
		subject += ", which " + s.ID + " still serves,"
	default:
		subject += ", in old images of " + s.ID + ","
	}
	switch {
	case s.Same:
		subject += " has the same text."
	case s.Words == 0:
		subject += " shares " + text.Count(s.Pictures, "picture") + " with it."
	default:
		subject += " shares " + text.Count(s.Words, "word") + " with it."
	}
	if s.Same && s.ID != "" {
		subject += " Withdraw that too if it must go."
	}
	return subject
}

func describeTraces(t history.Traces, listCommand string) (items []string) {
	for _, kind := range []history.TraceKind{history.Quotes, history.Rows, history.Words} {
		var numbers []string
		for _, e := range t.Entries {
			if e.Holds == kind {
				numbers = append(numbers, strconv.FormatUint(e.Seq, 10))
			}
		}
		if len(numbers) == 1 {
			items = append(items, fmt.Sprintf("Entry %s of the audit trail holds %s from it.", numbers[0], kind))
		} else if len(numbers) > 1 {
			items = append(items, fmt.Sprintf("These entries of the audit trail hold %s from it: %s.", kind, namedFew(numbers)))
		}
	}
	trail := "The audit trail is never edited. It keeps the document's name, what agents asked, and any quotes that they checked."
	if t.Shown > 0 {
		trail += fmt.Sprintf(" It was shown in %s, which this lists: %s", text.Count(t.Shown, "call"), listCommand)
	}
	items = append(items, trail)
	if t.Unchecked != "" {
		items = append(items, fmt.Sprintf("The trail in %s was not searched in full: %s.", t.Dir, t.Unchecked))
	}
	return items
}
