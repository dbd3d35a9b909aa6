package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
)

func (au *auditor) exportCommand() *cobra.Command {
	var signed, out string
	cmd := &cobra.Command{
		Use:   "export --signed CHECKPOINT --out BUNDLE [ID...]",
		Short: "Bundle chosen entries, and the text that they were shown, for an outsider",
		Long: `Write a zip that proves the chosen entries to anyone who has the verifier key. It
holds their queries, and the whole of each chunk or document that they were shown a
part of, with each document's card. It holds no other entry, but for those that record a loss.
An entry can also hold words of other documents: the
near terms that a search tried for a word that no document had, and the chunks that a
caller sent to an evidence check. The command says how many it reveals.

Choose by ids or entries' numbers, by the filters of audit list, or by both. With
neither, every entry is bundled. All must be within the checkpoint.`,
		Example: `  knolo-mcp audit export --signed checkpoint --out call.zip 42
  knolo-mcp audit export --signed checkpoint --out leave.zip --path people/leave.md --since 30d`,
	}
	selection := au.addSelection(cmd, refuseEmpty)
	cmd.Flags().StringVar(&signed, "signed", "", "the `CHECKPOINT` file from audit sign")
	cmd.Flags().StringVar(&out, "out", "", "write the bundle to the file `BUNDLE`")
	takeOnce(cmd, "signed")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := needFlags(cmd, "signed", "out"); err != nil {
			return err
		}
		if err := mayReplace(bundleOutput, out); err != nil {
			return err
		}
		var request proof.Request
		for _, arg := range args {
			id, err := parseAuditID(arg)
			if err != nil {
				return err
			}
			request.IDs = append(request.IDs, id)
		}
		if request.Signed, err = proof.ReadCheckpoint(signed); err != nil {
			return err
		}
		return au.run(cmd, oneTrail, func(a *audit) error { return au.export(a, request, selection.Picker(a.images), out) })
	}
	return cmd
}

func parseAuditID(arg string) (string, error) {
	id := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(arg)), ".json")
	if !auditID.MatchString(id) {
		return "", cli.Usagef("%q is no id: give qr_, rr_ or er_ and 24 hex digits, or an entry's number", arg)
	}
	if seq, err := strconv.ParseUint(id, 10, 64); err == nil {
		id = strconv.FormatUint(seq, 10)
	}
	return id, nil
}

func (au *auditor) export(a *audit, request proof.Request, picker *filter.Picker, out string) error {
	request.Images, request.Progress = a.images, a.reached
	request.Choose = func(e *trail.Entry) (bool, error) {
		picked, err := picker.Pick(e)
		return picked != nil, err
	}
	var revealed *proof.Revealed
	err := replace.File(out, replace.Private, func(w io.Writer) (err error) {
		var verdict *trail.Verdict
		revealed, verdict, err = proof.Export(a.cmd.Context(), w, a.trails[0].FS, request)
		a.mention(a.trails[0], verdict)
		return err
	})
	if err != nil {
		return a.fail("nothing is exported: " + err.Error())
	}
	if au.json {
		return cli.PrintJSON(a.out, revealed)
	}
	a.line(plain, "exported %s to %s", text.Count(revealed.Entries, "entry"), out)
	_, err = fmt.Fprint(a.out, describeRevealed(revealed))
	return err
}

func describeRevealed(r *proof.Revealed) string {
	lines := fmt.Sprintf("it reveals %s, and text from %s (%s)", text.Count(r.Queries, "query"), text.Count(r.Documents, "document"), text.Count(r.Objects, "whole object"))
	if r.NamedDocuments > 0 {
		lines += fmt.Sprintf(", and names %d more", r.NamedDocuments)
	}
	if r.NearTerms > 0 {
		lines += fmt.Sprintf("\nit also reveals %s, which may be from other documents; audit check prints each", text.Count(r.NearTerms, "near term"))
	}
	if r.EvidenceChecks > 0 {
		lines += fmt.Sprintf("\nit also reveals the arguments of %s, which may hold the text of other chunks; audit check prints them", text.Count(r.EvidenceChecks, "evidence check"))
	}
	if r.Results > 0 {
		lines += fmt.Sprintf("\nit also reveals the rows of %s, and not the tables behind them", text.Count(r.Results, "SQL result"))
	}
	if r.Refusals > 0 {
		lines += fmt.Sprintf("\nit also reveals %s, which may quote names and values of tables", text.Count(r.Refusals, "SQL error"))
	}
	if r.LossEntries > 0 {
		lines += fmt.Sprintf("\nit also shows that the trail has lost entries, in %s", text.Count(r.LossEntries, "entry"))
	}
	return lines + "\nrun audit check on it before you send it, to read all that it holds\n"
}
