package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

func (au *auditor) checkCommand() *cobra.Command {
	var key, html string
	cmd := &cobra.Command{
		Use:   "check BUNDLE --key VERIFIER",
		Short: "Check a bundle, and show what it proves",
		Long: `Check every file in a bundle from audit export, and then print who asked what,
when, and the text that they were shown. It needs no config, trail or image. Get
the verifier key from its owner by another way than the bundle.`,
		Example: `  knolo-mcp audit check call.zip --key verifier.pub
  knolo-mcp audit check call.zip --key verifier.pub --html call.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := needFlags(cmd, "key"); err != nil {
				return err
			}
			if html != "" {
				if err := mayReplace(pageOutput, html); err != nil {
					return err
				}
			}
			return au.check(cmd, args[0], key, html)
		},
	}
	cmd.Flags().StringVar(&key, "key", "", verifierHelp)
	cmd.Flags().StringVar(&html, "html", "", "also write the entries as a page, to `FILE`")
	takeOnce(cmd, "key")
	return cmd
}

func (au *auditor) check(cmd *cobra.Command, path, keyOrFile, html string) error {
	key, err := proof.ReadVerifier(keyOrFile)
	if err != nil {
		return err
	}
	file, info, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	bundle, err := proof.Check(cmd.Context(), file, info.Size(), key)
	if err != nil {
		return fmt.Errorf("the bundle fails its check: %s", cli.EscapeLine(err.Error()))
	}
	if html != "" {
		page := report.NewBundle(report.Proof{
			File: filepath.Base(path), Signer: key.Name(), Key: key.Text,
			Size: uint64(bundle.Checkpoint.Size), Root: bundle.Checkpoint.Root.String(), Caveats: proof.Caveats,
		})
		for call, err := range bundle.Calls(cmd.Context()) {
			if err != nil {
				return err
			}
			page.Add(call.Entry, call.Passages)
		}
		if err := replace.File(html, replace.Private, page.Page().Write); err != nil {
			return err
		}
	}
	p := newPrinter(cmd)
	return p.buffered(func() error {
		for call, err := range bundle.Calls(cmd.Context()) {
			if err == nil {
				err = au.printProven(p, call)
			}
			if err != nil {
				return err
			}
		}
		if au.json {
			return cli.PrintJSON(p.out, struct {
				Valid   bool              `json:"valid"`
				Entries int               `json:"entries"`
				Key     string            `json:"key"`
				Signed  *proof.Checkpoint `json:"signed"`
				Caveats []string          `json:"caveats"`
			}{true, bundle.Len(), key.Text, bundle.Checkpoint, proof.Caveats})
		}
		p.line(plain, "ok: the bundle proves %d of the %s that %s signed", bundle.Len(),
			text.Count(int(bundle.Checkpoint.Size), "entry"), key.Name())
		_, err := fmt.Fprintln(p.out, "- "+strings.Join(proof.Caveats, "\n- "))
		return err
	})
}

func (au *auditor) printProven(p *printer, call *proof.Call) error {
	if au.json {
		return cli.PrintJSON(p.out, struct {
			listing.Row
			NearTerms []string        `json:"nearTerms,omitempty"`
			Passages  []shelf.Passage `json:"passages"`
		}{listing.RowOf(call.Entry), call.NearTerms(), call.Passages})
	}
	p.entry(call.Entry, new(replay.Served))
	for _, passage := range call.Passages {
		// The margin keeps a document from passing for an entry or for the verdict.
		if passage.Text != nil {
			passage.Text = new("| " + strings.ReplaceAll(strings.TrimSuffix(*passage.Text, "\n"), "\n", "\n| "))
		}
		p.passage(passage)
	}
	_, err := fmt.Fprintln(p.out)
	return err
}
