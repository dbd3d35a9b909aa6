package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

// prepare makes a trail ready to be read. A folder that holds only Knolo's
// receipts is taken over first.
func (au *auditor) prepare(cmd *cobra.Command, dir string) error {
	if _, err := os.Stat(dir); os.IsNotExist(err) && len(au.dirs) == 0 {
		cli.Warn(cmd, fmt.Sprintf("%s does not exist: nothing has been recorded there, or it was deleted", dir))
	} else if err != nil {
		return err
	}
	return trail.TakeOver(cmd.Context(), dir, func(message string) { cli.Warn(cmd, message) })
}
