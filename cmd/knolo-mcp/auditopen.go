package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/pin"
)

// prepare makes a trail ready to be read. A folder that holds only Knolo's
// receipts is taken over first.
func (au *auditor) prepare(cmd *cobra.Command, dir string) error {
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

// keepInputs refuses an output file that is one of the command's inputs.
func keepInputs(output string, inputs ...string) error {
	out, err := os.Stat(output)
	if err != nil {
		return nil //nolint:nilerr // Nothing is there to lose, and writing reports the rest.
	}
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
			return cli.Usagef("the output would replace %s; name another file", input)
		}
	}
	return nil
}

// needFlags is cobra's MarkFlagRequired that also refuses an empty value, as an
// unset shell variable gives.
func needFlags(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if cmd.Flag(name).Value.String() == "" {
			return cli.Usagef("audit %s needs --%s", cmd.Name(), name)
		}
	}
	return nil
}
