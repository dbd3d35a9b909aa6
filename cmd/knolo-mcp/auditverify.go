package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

func (au *auditor) verifyCommand() *cobra.Command {
	var tokens []string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the chain, every receipt's digests and the loose files",
		Long: `Check that no entry was changed, removed, repeated or moved, that every receipt's
digests hold, and that the loose receipt files say what the journal says. Exit 1,
naming the first bad entry, if not. A loss of entries fails too, until audit
acknowledge accepts it, and so does a folder without entries.

Whoever can write the folder can also cut off the journal's end, or rewrite it
whole. Only a checkpoint that was signed, or kept elsewhere, shows that.`,
		Example: `  knolo-mcp audit verify
  knolo-mcp audit verify --signed checkpoint --key verifier.pub
  knolo-mcp audit verify --checkpoint "$(cat last-checkpoint)"`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringArrayVar(&tokens, "checkpoint", nil, "also require the journal to hold this `TOKEN` from audit checkpoint (repeatable)")
	signed := addSignedFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var heads []journal.Head
		for _, token := range tokens {
			head, err := journal.ParseHead(strings.ToLower(strings.Trim(token, "\ufeff \t\r\n")))
			if err != nil {
				return cli.Usagef("%.100q is no checkpoint: %w, as audit checkpoint prints them; a file from audit sign goes with --signed", token, err)
			}
			heads = append(heads, head)
		}
		return au.run(cmd, manyTrails, func(a *audit) (result error) {
			if err := needOneTrail(len(a.trails)); err != nil && len(heads) > 0 {
				return err
			}
			checkpoint, err := signed.load(cmd, len(a.trails))
			if err != nil {
				return err
			}
			for _, t := range a.trails {
				result = cmp.Or(au.verify(a, t, heads, checkpoint), result)
			}
			return result
		})
	}
	return cmd
}

func (au *auditor) verify(a *audit, t filter.Trail, heads []journal.Head, signed *proof.Signed) (err error) {
	verdict := proof.Read(a.cmd.Context(), t.FS, signed, a.visit, heads...)
	a.progress.Done()
	if au.json {
		result := struct {
			Trail string `json:"trail,omitempty"`
			*trail.Verdict
			Signed *proof.Checkpoint `json:"signed,omitempty"`
		}{Trail: t.Name, Verdict: verdict}
		if signed != nil {
			result.Signed = signed.Checkpoint
		}
		err = cli.PrintJSON(a.out, result)
	} else {
		a.verdict(t, verdict, len(heads), signed)
	}
	if !verdict.Valid {
		return a.fail(t.Label(verdict.Err().Error()))
	}
	return err
}

func (p *printer) verdict(t filter.Trail, v *trail.Verdict, checkpoints int, signed *proof.Signed) {
	if t.Name != "" {
		p.line(plain, "trail: %s", t.Name)
	}
	for _, line := range v.Problems.Lines() {
		p.line(plain, "problem: %s", line)
	}
	for _, line := range v.Warnings.Lines() {
		p.line(plain, "warning: %s", line)
	}
	if !v.Valid {
		return
	}
	summary := text.Count(v.Entries, "entry")
	if v.FirstSeq > 1 {
		summary += fmt.Sprintf(" from number %d on", v.FirstSeq)
	}
	if v.Imported > 0 {
		summary += fmt.Sprintf(" (%d imported)", v.Imported)
	}
	summary += fmt.Sprintf(", %s, %s", text.Count(v.Receipts, "receipt"), text.Count(v.LooseFiles, "loose file"))
	if checkpoints > 0 {
		summary += ", " + text.Count(checkpoints, "checkpoint")
	}
	if len(v.Losses) > 0 {
		summary += ", " + listing.CountLosses(len(v.Losses)) + " acknowledged"
	}
	p.line(plain, "ok: %s", summary)
	if v.Head.Seq > 0 {
		p.line(plain, "head: %s", v.Head)
	}
	if signed != nil {
		p.line(plain, "signed: the trail extends the %s that %s signed", text.Count(int(signed.Size), "entry"), signed.Origin)
	}
}

func (au *auditor) checkpointCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "checkpoint",
		Short: "Print the journal's head as one token",
		Long: `Verify the trail, and print the number and hash of its last entry. Keep the token
where whoever can write auditDir cannot; audit verify --checkpoint then shows any
change up to that entry.`,
		Example: `  knolo-mcp audit checkpoint > last-checkpoint`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return au.run(cmd, oneTrail, au.checkpoint)
		},
	}
}

func (au *auditor) checkpoint(a *audit) error {
	verdict := trail.Read(a.cmd.Context(), a.trails[0].FS, a.visit)
	if err := cmp.Or(a.conclude(a.trails[0], verdict), verdict.RequireJournal()); err != nil {
		return err
	}
	if au.json {
		return cli.PrintJSON(a.out, struct {
			Checkpoint journal.Head `json:"checkpoint"`
			Seq        uint64       `json:"seq"`
		}{verdict.Head, verdict.Head.Seq})
	}
	a.line(plain, "%s", verdict.Head)
	return nil
}
