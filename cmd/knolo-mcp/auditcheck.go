package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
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
when, the text that they were shown with its place and the SHA-256 of its source file,
and all else that the bundle holds. It needs no config, trail or image. Get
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
	fail := func(err error) error {
		if html != "" {
			return replaceFailedPage(html, true, err)
		}
		return err
	}
	key, err := proof.ReadVerifier(keyOrFile)
	if err != nil {
		return fail(err)
	}
	file, info, err := textfile.Open(path)
	if err != nil {
		return fail(err)
	}
	defer func() { _ = file.Close() }()
	bundle, err := proof.Check(cmd.Context(), file, info.Size(), key)
	if err != nil {
		return fail(fmt.Errorf("the bundle fails its check: %s", cli.EscapeLine(err.Error())))
	}
	if html != "" {
		page, err := report.OfBundle(cmd.Context(), bundle, key)
		if err == nil {
			err = replace.File(html, replace.Private, page.Write)
		}
		if err != nil {
			return fail(err)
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
		return au.printRest(p, bundle, key)
	})
}

// bundleMargin keeps a document from passing for an entry or for the verdict.
const bundleMargin = "| "

func (au *auditor) printProven(p *printer, call *proof.Call) error {
	if au.json {
		return cli.PrintJSON(p.out, struct {
			listing.Row
			NearTerms []string          `json:"nearTerms,omitempty"`
			Policies  []json.RawMessage `json:"policies,omitempty"`
			Passages  []shown.Passage   `json:"passages"`
			Sources   []shown.Table     `json:"sources,omitempty"`
		}{listing.RowOf(call.Entry), call.NearTerms(), call.Policies, call.Passages, call.Sources})
	}
	p.entry(call.Entry, nil)
	for _, r := range call.Receipts {
		p.field("receipt", "%s, with the ids of %s", r.ReceiptID, text.Count(len(r.QueryResult.Hits), "hit"))
	}
	for _, policy := range call.Policies {
		p.field("policy", "%s", policy)
	}
	p.tables(call.Entry, call.Sources)
	p.total(call.Entry, bundleMargin)
	for _, passage := range call.Passages {
		p.passage(passage, bundleMargin)
	}
	_, err := fmt.Fprintln(p.out)
	return err
}

// printRest prints what the bundle holds beside its calls, and then the verdict.
func (au *auditor) printRest(p *printer, bundle *proof.Bundle, key *proof.Verifier) error {
	if au.json {
		return cli.PrintJSON(p.out, struct {
			Valid   bool              `json:"valid"`
			Entries int               `json:"entries"`
			Key     string            `json:"key"`
			Signed  *proof.Checkpoint `json:"signed"`
			Losses  []trail.Loss      `json:"losses,omitempty"`
			Held    []proof.Held      `json:"held,omitempty"`
			Caveats []string          `json:"caveats"`
		}{true, bundle.Len(), key.Text, bundle.Checkpoint, bundle.Losses, bundle.Held(), proof.Caveats})
	}
	for _, held := range bundle.Held() {
		what := "the labels"
		if held.IsCard {
			what = "the card"
		} else if held.Whole != nil {
			what = "the labels, and text that no call was shown,"
		}
		p.line(plain, "--- the bundle also holds %s of %s", what, strings.TrimSpace(held.Path+" "+held.ObjectID.String()))
		for _, fact := range held.Facts {
			p.line(plain, "  %s", fact)
		}
		for _, span := range held.Unshown {
			p.line(plain, "  bytes %d-%d:", span[0], span[1])
			p.text(held.Text[span[0]:span[1]], bundleMargin)
		}
		fmt.Fprintln(p.out)
	}
	if bundle.IDs > 0 {
		p.line(plain, "it also holds the ids of all %s of its images", text.Count(bundle.IDs, "object"))
	}
	if bundle.OtherSignatures > 0 {
		p.line(plain, "it also holds %s of other keys, which were not checked", text.Count(bundle.OtherSignatures, "signature"))
	}
	for _, loss := range bundle.Losses {
		p.line(plain, "loss: %s", loss)
	}
	p.line(plain, "ok: the bundle proves %d of the %s that %s signed", bundle.Len(),
		text.Count(int(bundle.Checkpoint.Size), "entry"), key.Name())
	_, err := fmt.Fprintln(p.out, "- "+strings.Join(proof.Caveats, "\n- "))
	return err
}
