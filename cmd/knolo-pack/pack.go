package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/pack"
)

func (o *options) run(cmd *cobra.Command, args []string) error {
	request, err := o.request(cmd, args)
	if err != nil {
		return err
	}
	ids, warnings, err := request.Mounts()
	if err != nil {
		return o.explain(cmd, err, "")
	}
	for _, warning := range warnings {
		cli.Warn(cmd, warning)
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	cmd.SetContext(ctx)
	// One mount's failure does not hold back the others.
	var failed []string
	several := len(ids) > 1
	for _, id := range ids {
		switch err := o.updateMount(cmd, request, id, several); {
		case err == nil:
		case !several, errors.Is(err, pack.ErrInterrupted):
			return err
		default:
			if failed = append(failed, id); !errors.Is(err, cli.ErrReported) {
				cli.Report(cmd, err)
			}
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("not up to date: %s", strings.Join(failed, ", "))
	}
	if !o.json && !o.check {
		_, err = fmt.Fprint(cmd.OutOrStdout(), cli.Escape(o.closingWords(request)))
	}
	return err
}

// interruptible lets a first signal end the work in good order, with no file
// half written and no program left running. A second ends it at once.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (o *options) updateMount(cmd *cobra.Command, request pack.Request, id string, several bool) error {
	progress := cli.NewProgress(cmd.ErrOrStderr())
	defer progress.Done()
	request.Progress = progress.Update
	result, err := request.Update(cmd.Context(), id)
	progress.Done()
	label := "" // says whose a message is
	if several {
		label = id
	}
	if err != nil {
		return o.explain(cmd, err, label)
	}
	return o.print(cmd, newReport(result), label)
}

// explain adds to an error what the user needs to act on it.
func (o *options) explain(cmd *cobra.Command, err error, label string) error {
	if _, unclear := errors.AsType[*pack.RequestError](err); unclear {
		return cli.Usagef("%w", err)
	}
	if stop, stopped := errors.AsType[*pack.StopError](err); stopped {
		flags := "--force"
		if label != "" {
			flags = "--id " + label + " --force"
		}
		return fmt.Errorf("%w\n%sMend the cause or, if the change is meant, run it once with %s", err, describeNames("it would publish", stop.Added, true), flags)
	}
	if none, empty := errors.AsType[*pack.NoDocumentsError](err); empty && len(none.Skipped) > 0 {
		for _, warning := range none.Warnings {
			cli.Warn(cmd, labelled(label, warning))
		}
		err = fmt.Errorf("%w\n%s", err, describeSkips(none.Skipped, o.verbose))
	}
	if label != "" {
		return fmt.Errorf("%s: %w", label, err)
	}
	return err
}

func labelled(label, message string) string {
	if label == "" {
		return message
	}
	return label + ": " + message
}
