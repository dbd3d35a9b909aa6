package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
)

// verifyFlags are what a trail must hold besides being sound.
type verifyFlags struct {
	heads  []journal.Head
	signed *proof.Checkpoint
	key    *proof.Verifier
}

func (au *auditor) verifyCommand() *cobra.Command {
	var tokens []string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the chain, every receipt's digests and the loose files",
		Long: `Check that no entry was changed, removed, repeated or moved, that every receipt's
digests hold, and that the loose receipt files say what the journal says. Exit 1,
naming the first bad entry, if not.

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
		var flags verifyFlags
		for _, token := range tokens {
			head, err := journal.ParseHead(strings.ToLower(strings.Trim(token, "\ufeff \t\r\n")))
			if err != nil {
				return cli.Usagef("%.100q is no checkpoint: %w, as audit checkpoint prints them; a file from audit sign goes with --signed", token, err)
			}
			flags.heads = append(flags.heads, head)
		}
		_, dirs, err := au.findTrails(cmd)
		if err == nil && len(flags.heads) > 0 {
			err = needOneTrail(len(dirs))
		}
		if err != nil {
			return err
		}
		if flags.signed, flags.key, err = signed.load(cmd, len(dirs)); err != nil {
			return err
		}
		return au.verifyAll(cmd, dirs, flags)
	}
	return cmd
}

func (au *auditor) verifyAll(cmd *cobra.Command, dirs []string, flags verifyFlags) (result error) {
	if len(dirs) == 1 {
		return au.verify(cmd, dirs[0], "", flags)
	}
	for _, dir := range dirs {
		name := filepath.Clean(dir)
		if err := au.verify(cmd, dir, name, flags); err != nil {
			cli.Report(cmd, fmt.Errorf("%s: %w", name, err))
			result = cli.ErrReported
		}
	}
	return result
}

// verify checks one trail. It has a name only if it is one of several.
func (au *auditor) verify(cmd *cobra.Command, dir, name string, flags verifyFlags) (err error) {
	fsys, out := journal.Dir(dir), cmd.OutOrStdout()
	if err := prepareToJudge(cmd, dir); err != nil {
		return err
	}
	var report *trail.Report
	progress := cli.NewProgress(cmd.ErrOrStderr())
	if flags.signed != nil {
		report, err = proof.Verify(cmd.Context(), fsys, flags.heads, flags.signed, flags.key, showChecked(progress))
	} else {
		report, err = trail.VerifyEach(cmd.Context(), fsys, flags.heads, showChecked(progress))
	}
	progress.Done()
	if err != nil {
		return err
	}
	if au.json {
		err = cli.PrintJSON(out, struct {
			Trail string `json:"trail,omitempty"`
			*trail.Report
			Signed *proof.Checkpoint `json:"signed,omitempty"`
		}{name, report, flags.signed})
	} else {
		if name != "" {
			fmt.Fprintf(out, "trail: %s\n", cli.EscapeLine(name))
		}
		printAuditReport(out, report, flags)
	}
	if err == nil && !report.Valid {
		return fmt.Errorf("the audit trail does not verify: %s", cli.EscapeLine(report.Problems.First[0].Message))
	}
	return err
}

func showChecked(progress *cli.Progress) func(*trail.Entry) error {
	checked := 0
	return func(*trail.Entry) error {
		checked++
		progress.Update("%d entries checked", checked)
		return nil
	}
}

func printFindings(out io.Writer, label string, findings trail.Findings) {
	for _, finding := range findings.First {
		fmt.Fprintf(out, "%s: %s\n", label, cli.EscapeLine(finding.Message))
	}
	if more := findings.Count - len(findings.First); more > 0 {
		fmt.Fprintf(out, "%s: and %d more\n", label, more)
	}
}

func printAuditReport(out io.Writer, report *trail.Report, flags verifyFlags) {
	printFindings(out, "problem", report.Problems)
	printFindings(out, "warning", report.Warnings)
	if !report.Valid {
		return
	}
	fmt.Fprintf(out, "ok: %s", text.Count(report.Entries, "entry"))
	if report.FirstSeq > 1 {
		fmt.Fprintf(out, " from number %d on", report.FirstSeq)
	}
	if report.Imported > 0 {
		fmt.Fprintf(out, " (%d imported)", report.Imported)
	}
	fmt.Fprintf(out, ", %s, %s", text.Count(report.Receipts, "receipt"), text.Count(report.LooseFiles, "loose file"))
	if len(flags.heads) > 0 {
		fmt.Fprintf(out, ", %s", text.Count(len(flags.heads), "checkpoint"))
	}
	fmt.Fprintf(out, "\nhead: %s\n", report.Head)
	if signed := flags.signed; signed != nil {
		fmt.Fprintf(out, "signed: the trail extends the %s that %s signed\n", text.Count(int(signed.Size), "entry"), cli.EscapeLine(signed.Origin))
	}
}

func (au *auditor) checkpointCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "checkpoint",
		Short: "Print the journal's head as one token",
		Long: `Print the number and hash of the last entry. Keep the token where whoever can write
auditDir cannot; audit verify --checkpoint then shows any change up to that entry.`,
		Example: `  knolo-mcp audit checkpoint > last-checkpoint`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := au.findTrail(cmd)
			if err == nil {
				err = prepareToJudge(cmd, config.AuditDir)
			}
			if err != nil {
				return err
			}
			head, err := trail.Checkpoint(journal.Dir(config.AuditDir))
			if err != nil {
				return err
			}
			if head.Seq == 0 {
				cli.Warn(cmd, trail.NoEntries)
			}
			if au.json {
				return cli.PrintJSON(cmd.OutOrStdout(), struct {
					Checkpoint journal.Head `json:"checkpoint"`
					Seq        uint64       `json:"seq"`
				}{head, head.Seq})
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), head)
			return err
		},
	}
}
