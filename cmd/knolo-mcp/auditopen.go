package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/pin"
)

// prepareToRead takes over a folder that holds only receipts, even those of a
// deleted journal. It warns if there is nothing to read, since no output would
// pass for an all-clear.
func prepareToRead(cmd *cobra.Command, dir string) error {
	if err := takeOver(cmd, dir); err != nil {
		return err
	}
	if fsys := journal.Dir(dir); journal.Empty(fsys) && !trail.Deleted(fsys) {
		cli.Warn(cmd, cli.EscapeLine(fmt.Sprintf("%s: %s", dir, trail.NoEntries)))
	}
	return nil
}

// prepareToJudge is for a command that vouches for a trail. It leaves a deleted
// journal's folder as it is, since an import would turn that failure into a warning.
func prepareToJudge(cmd *cobra.Command, dir string) error {
	if trail.Deleted(journal.Dir(dir)) {
		return nil
	}
	return takeOver(cmd, dir)
}

func takeOver(cmd *cobra.Command, dir string) error {
	if err := trail.Exists(dir); err != nil {
		return err
	}
	return trail.TakeOver(cmd.Context(), dir, func(message string) { cli.Warn(cmd, message) })
}

// openUntouched is open for a command that writes nothing in the trail's folder.
func (au *auditor) openUntouched(cmd *cobra.Command) (*pin.Config, error) {
	config, err := au.findTrail(cmd)
	if err != nil {
		return nil, err
	}
	return config, trail.Exists(config.AuditDir)
}
