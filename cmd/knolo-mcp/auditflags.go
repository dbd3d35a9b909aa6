package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

const verifierHelp = "the `VERIFIER` key that audit keygen printed, or a file that holds it"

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

type flagValue interface {
	String() string
	Set(string) error
	Type() string
}

// singleValue refuses a second value, which would drop the first in silence.
type singleValue struct {
	flagValue
	given bool
}

func (v *singleValue) Set(text string) error {
	if v.given && text != v.String() {
		return fmt.Errorf("it takes one value, and already has %q; run the command once for each", v.String())
	}
	v.given = true
	return v.flagValue.Set(text)
}

func takeOnce(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		flag := cmd.Flag(name)
		flag.Value = &singleValue{flagValue: flag.Value}
	}
}

// signedFlags are --signed and --key, for a command that can hold a trail to a signed checkpoint.
type signedFlags struct{ signed, key string }

func addSignedFlags(cmd *cobra.Command) *signedFlags {
	f := new(signedFlags)
	cmd.Flags().StringVar(&f.signed, "signed", "", "also require the trail to extend the `CHECKPOINT` file from audit sign")
	cmd.Flags().StringVar(&f.key, "key", "", verifierHelp)
	takeOnce(cmd, "signed", "key")
	return f
}

// load returns nil if neither flag was given.
func (f *signedFlags) load(cmd *cobra.Command, trails int) (*proof.Signed, error) {
	if !cmd.Flags().Changed("signed") && !cmd.Flags().Changed("key") {
		return nil, nil
	}
	if err := needFlags(cmd, "signed", "key"); err != nil {
		return nil, err
	}
	if err := needOneTrail(trails); err != nil {
		return nil, err
	}
	key, err := proof.ReadVerifier(f.key)
	if err != nil {
		return nil, err
	}
	signed, err := proof.ReadCheckpoint(f.signed)
	return &proof.Signed{Checkpoint: signed, Key: key}, err
}

func needOneTrail(trails int) error {
	if trails > 1 {
		return cli.Usagef("a checkpoint is of one trail, and --audit-dir names %d; verify each with its own", trails)
	}
	return nil
}
