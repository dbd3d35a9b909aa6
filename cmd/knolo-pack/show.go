package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/pack"
)

func showCommand(asJSON *bool) *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "show FILE",
		Short: "Print the text that a file would be packed as, and what is left out",
		Long: `Print the Markdown that a file would be packed as, and then each piece that is
left out, with its place and reason. It exits 1 if the file would be skipped.`,
		Example: "  knolo-pack show docs/contract.pdf",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			src, err := o.source()
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			preview, err := pack.Show(ctx, args[0], src)
			if err != nil {
				return err
			}
			for _, warning := range preview.Warnings {
				cli.Warn(cmd, warning)
			}
			if *asJSON {
				err = cli.PrintJSON(cmd.OutOrStdout(), preview)
			} else {
				_, err = fmt.Fprint(cmd.OutOrStdout(), cli.Escape(describePreview(preview)))
			}
			if err == nil && preview.Skipped != "" {
				return fmt.Errorf("%s would be skipped: %s", args[0], preview.Skipped)
			}
			return err
		},
	}
	o.addReadingFlags(cmd)
	return cmd
}

// addReadingFlags adds the flags that shape the text of a file.
func (o *options) addReadingFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.settings.Encoding, "encoding", "", "the `encoding` of files that are not UTF-8, such as windows-1252")
	cmd.Flags().BoolVar(&o.settings.SpeakerNotes, "speaker-notes", false, "pack the speaker notes of presentations too")
	cmd.Flags().StringVar(&o.settings.OCR, "ocr", "", "read scans and picture files with the installed Tesseract, in these `languages`, such as eng or eng+deu; none ends that")
	cmd.Flags().BoolVar(&o.settings.LibreOffice, "libreoffice", false, "have the installed LibreOffice convert .doc, .xls, .ppt, .rtf and the like")
}

func describePreview(p *pack.Preview) string {
	var sections []string
	for _, part := range p.Parts {
		text := strings.TrimSuffix(part.Text, "\n") + "\n"
		if part.Place != "" {
			text = "[" + part.Place + "]\n" + text
		}
		sections = append(sections, text)
	}
	if len(p.LeftOut) > 0 {
		var list strings.Builder
		for _, piece := range p.LeftOut {
			fmt.Fprintf(&list, "  %s: %s\n", strings.TrimPrefix(piece.Place+", "+piece.Reason, ", "), piece.Text)
		}
		sections = append(sections, "Left out:\n"+list.String())
	}
	return strings.Join(sections, "\n")
}
