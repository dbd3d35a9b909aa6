// Package cli holds what the two commands share: exit codes, safe printing and
// progress.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// ErrReported makes Main exit 1 without a word, for a command that has already
// said what failed.
var ErrReported = errors.New("the failure has been reported")

type usageError struct{ error }

// Usagef returns an error that makes Main exit 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs root and returns the exit code: 0 on success, 1 on a refusal or a
// failed check, 2 on wrong usage.
func Main(root *cobra.Command) (code int) {
	defer func() {
		if cause := recover(); cause != nil {
			Report(root, fmt.Errorf("internal error: %v", cause))
			code = 1
		}
	}()
	root.SilenceErrors, root.SilenceUsage = true, true
	out := &checkedFile{file: os.Stdout}
	root.SetOut(out)
	root.InitDefaultCompletionCmd()
	// Whatever fails before a command's own code starts is cobra rejecting the
	// command line.
	started := false
	markStart(root, &started)
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil && out.err != nil {
		err = fmt.Errorf("the output is incomplete: %w", out.err)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrReported):
		return 1
	}
	Report(root, err)
	if _, wrongUsage := errors.AsType[usageError](err); wrongUsage || !started {
		fmt.Fprintf(root.ErrOrStderr(), "Run '%s --help' for usage.\n", cmd.CommandPath())
		return 2
	}
	return 1
}

// A checkedFile remembers a failed write, so that no command need check each line.
type checkedFile struct {
	file *os.File
	err  error
}

func (f *checkedFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	f.err = cmp.Or(f.err, err)
	return n, err
}

func markStart(cmd *cobra.Command, started *bool) {
	if !cmd.Runnable() {
		// For a group of commands cobra would print help and succeed, whatever word followed.
		cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		markStart(child, started)
	}
}

// Report prints "program: message" on the command's standard error.
func Report(cmd *cobra.Command, err error) {
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s\n", cmd.Root().Name(), Escape(strings.TrimRight(err.Error(), "\n")))
}

// Warn prints "program: warning: message" on the command's standard error.
func Warn(cmd *cobra.Command, message string) { Report(cmd, errors.New("warning: "+message)) }
