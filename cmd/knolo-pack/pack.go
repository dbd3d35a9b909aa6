package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/pack"
)

func (o *options) run(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return cli.Usagef("give a folder to pack, as in: knolo-pack ./docs --out ./knowledge")
	case len(args) > 1:
		return cli.Usagef("expected one folder, but also got %q; if that came from a glob, put the glob in quotes", args[1])
	}
	if cmd.Flags().Changed("agents") && len(o.agents) == 0 {
		return cli.Usagef("--agents names no agent")
	}
	src, err := o.source(args[0])
	if err != nil {
		return err
	}
	target, err := o.target(args[0])
	if err != nil {
		return err
	}
	// A broken config or policy is found before the long work.
	draft, err := configedit.Read(target.Config())
	if err != nil {
		return err
	}
	var notes, warnings []string
	var kept bool
	if src.Policy, kept, err = pack.ChoosePolicy(o.policy, draft, target.ID); err != nil {
		return err
	}
	if kept {
		notes = append(notes, "the mount keeps its own policy; --policy gives it another")
	}
	auditDir := draft.Expand(cmp.Or(target.AuditDir, draft.AuditDir()))
	if rel, err := filepath.Rel(target.Dir, auditDir); err == nil && filepath.IsLocal(rel) {
		warnings = append(warnings, "auditDir is inside the output folder: receipts hold people's queries, so do not commit or share them with it")
	}
	src.OutDir, src.AuditDir = target.Dir, auditDir

	progress := cli.NewProgress(cmd.ErrOrStderr())
	defer progress.Done()
	src.Progress = progress.Update
	packed, err := pack.Build(src)
	if none, ok := errors.AsType[*pack.NoDocumentsError](err); ok && len(none.Skipped) > 0 {
		progress.Done()
		for _, warning := range none.Warnings {
			cli.Warn(cmd, warning)
		}
		return fmt.Errorf("%w\n%s", err, describeSkips(none.Skipped, o.verbose))
	} else if err != nil {
		return err
	}
	r := newReport(packed, target, notes, warnings)
	r.serverName = append(draft.IDs(), target.ID)[0]
	if o.check {
		progress.Update("Comparing with the pinned image")
		r.Stale, err = pack.Check(packed, target)
		r.UpToDate = r.Stale == nil
	} else {
		if was, found := draft.Mount(target.ID); found {
			r.Previous, r.Changes = was.Path, packed.Since(was)
		}
		progress.Update("Writing %s", filepath.Base(r.Image))
		err = r.publish(cmd, packed, target)
	}
	progress.Done()
	if err != nil {
		return err
	}
	return o.print(cmd, r)
}

func (r *report) publish(cmd *cobra.Command, packed *pack.Packed, target pack.Target) error {
	// An interrupt now lets the file under way finish, so that none is left half written.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	done, err := pack.Publish(ctx, packed, target)
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted; the pin has not moved")
	}
	r.UpToDate = !done.Changed
	r.Notes, r.Warnings = append(r.Notes, done.Notes...), append(r.Warnings, done.Warnings...)
	return err
}
