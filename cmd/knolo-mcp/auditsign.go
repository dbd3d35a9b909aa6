package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
)

func (au *auditor) keygenCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "keygen NAME --out FILE",
		Short: "Make a key that signs one trail",
		Long: `Write a new signing key to FILE, and print its verifier key. Keep FILE where no
agent and no server can read it. Give the verifier key to whoever will check your
bundles. NAME is public, and names the trail.`,
		Example: `  knolo-mcp audit keygen example.com/handbook --out signer.key > verifier.pub`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := needFlags(cmd, "out"); err != nil {
				return err
			}
			verifier, err := proof.GenerateKey(args[0], out)
			switch {
			case errors.Is(err, proof.ErrKeyName):
				return cli.Usagef("%w", err)
			case err != nil:
				return err
			case au.json:
				return cli.PrintJSON(cmd.OutOrStdout(), struct {
					Verifier string `json:"verifier"`
				}{verifier})
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), verifier)
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the signing key to `FILE`, which must not exist")
	return cmd
}

func (au *auditor) signCommand() *cobra.Command {
	var key, out string
	cmd := &cobra.Command{
		Use:   "sign --key FILE --out CHECKPOINT",
		Short: "Verify the trail, and sign a checkpoint of it",
		Long: `Verify the trail, and write a signed checkpoint of all its entries. If CHECKPOINT
exists, the trail must extend it; if it does not, exit 1 and leave the file. The
trail is only read, so another user or machine can sign a copy.`,
		Example: `  knolo-mcp audit sign --key signer.key --out checkpoint`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := needFlags(cmd, "key", "out"); err != nil {
				return err
			}
			return au.run(cmd, oneTrail, func(a *audit) error { return au.sign(a, key, out) })
		},
	}
	cmd.Flags().StringVar(&key, "key", "", "the signing key's `FILE`, from audit keygen")
	cmd.Flags().StringVar(&out, "out", "", "the `CHECKPOINT` file to extend, or to start")
	return cmd
}

func (au *auditor) sign(a *audit, keyFile, out string) error {
	signer, err := proof.ReadSigner(keyFile)
	if err != nil {
		return err
	}
	previous, err := proof.ReadCheckpoint(out)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("nothing is signed: %w", err)
	}
	signed, verdict, err := proof.Sign(a.cmd.Context(), a.trails[0].FS, signer, previous, a.visit)
	if verdict != nil {
		a.mention(a.trails[0], verdict)
	}
	if err != nil {
		return a.fail("nothing is signed: " + err.Error())
	}
	if err := replace.File(out, replace.Private, func(w io.Writer) error { _, err := w.Write(signed.Note()); return err }); err != nil {
		return err
	}
	if au.json {
		return cli.PrintJSON(a.out, struct {
			*proof.Checkpoint
			Verifier string            `json:"verifier"`
			Head     journal.Head      `json:"head"`
			Previous *proof.Checkpoint `json:"previous,omitempty"`
		}{signed, signer.Verifier.Text, verdict.Head, previous})
	}
	since := "it is a first checkpoint"
	if previous != nil {
		since = fmt.Sprintf("it extends the last checkpoint by %d", signed.Size-previous.Size)
	}
	a.line(plain, "signed %s; %s", text.Count(int(signed.Size), "entry"), since)
	a.line(plain, "verifier key: %s", signer.Verifier.Text)
	return nil
}
