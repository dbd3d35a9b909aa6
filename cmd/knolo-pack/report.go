package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/pack"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
)

// A report is the outcome of a pack or a check, as --json prints it.
type report struct {
	ID         string       `json:"id"`
	Image      string       `json:"image"`
	Policy     string       `json:"policy"`
	Config     string       `json:"config"`
	SHA256     string       `json:"sha256"`
	StateRoot  image.Digest `json:"stateRoot"`
	PolicyRoot image.Digest `json:"policyRoot"`
	Documents  int          `json:"documents"`
	Chunks     int          `json:"chunks"`
	TextBytes  int64        `json:"textBytes"`
	ImageBytes int64        `json:"imageBytes"`
	// UpToDate says that the run found nothing to change.
	UpToDate bool          `json:"upToDate"`
	Stale    *pack.Stale   `json:"stale,omitempty"`
	Skipped  []folder.Skip `json:"skipped"`
	Notes    []string      `json:"notes"`
	Warnings []string      `json:"warnings"`

	// serverName is the config's first mount: one server has them all, so that
	// the pack of each must print the same line to register it.
	serverName string
}

func newReport(p *pack.Packed, target pack.Target, notes, warnings []string) *report {
	r := &report{
		ID: target.ID, Image: target.ImagePath(p), Policy: configedit.PolicyPathFor(target.ImagePath(p)), Config: target.Config(),
		SHA256: p.SHA256.Hex(), StateRoot: p.Image.StateRoot(), PolicyRoot: p.Image.PolicyRoot(),
		Documents: p.Documents, Chunks: p.Image.Len(), TextBytes: p.TextBytes, ImageBytes: p.Image.Size(),
		Skipped: append([]folder.Skip{}, p.Skipped...), Notes: append([]string{}, notes...), Warnings: append([]string{}, warnings...),
	}
	for _, skip := range p.Skipped {
		if _, isDocument := chunk.FormatOf(skip.Path); isDocument && skip.Reason == folder.Binary {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%q is left out: it is named like a document, but holds NUL bytes or other binary data; if it is UTF-16 without a byte order mark, pass --encoding utf-16le or utf-16be, or else save it as UTF-8", skip.Path))
		}
	}
	for _, glob := range p.Unused {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the glob %q matched nothing; paths start inside the packed folder, and hidden or ignored files stay out", glob))
	}
	return r
}

func (o *options) print(cmd *cobra.Command, r *report) error {
	for _, warning := range r.Warnings {
		cli.Warn(cmd, warning)
	}
	var err error
	switch {
	case o.json:
		err = cli.PrintJSON(cmd.OutOrStdout(), r)
	case o.check:
		_, err = fmt.Fprint(cmd.OutOrStdout(), cli.Escape(r.checkSummary()))
	default:
		_, err = fmt.Fprint(cmd.OutOrStdout(), cli.Escape(r.summary(o.out, o.verbose)))
	}
	if err == nil && r.Stale != nil {
		return cli.ErrReported
	}
	return err
}

func (r *report) checkSummary() string {
	if r.Stale == nil {
		return fmt.Sprintf("%s is up to date: %s in %s.\n", r.ID, text.Count(r.Documents, "document"), filepath.Base(r.Image))
	}
	text := fmt.Sprintf("%s is out of date: %s.\n", r.ID, r.Stale.Reason)
	if r.Stale.Changes != nil {
		text += describeChanges(r.Stale.Changes)
	}
	return text + "Run the same command without --check to update it.\n"
}

func (r *report) summary(out string, verbose bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Packed %s (%s) into %s.\n", text.Count(r.Documents, "document"), size(r.TextBytes), text.Count(r.Chunks, "chunk"))
	b.WriteString(describeSkips(r.Skipped, verbose))
	state := "pinned"
	if r.UpToDate {
		state = "already pinned; nothing changed"
	}
	fmt.Fprintf(&b, "\n  Image       %s (%s)\n  State root  %s\n  Config      %s (%s is %s)\n",
		filepath.Join(out, filepath.Base(r.Image)), size(r.ImageBytes), r.StateRoot, filepath.Join(out, configedit.FileName), r.ID, state)
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "  Note        %s\n", note)
	}
	fmt.Fprintf(&b, "\nRegister the server with a client, such as Claude Code:\n  %s\n", configedit.Registration(r.serverName, serverPath(), r.Config))
	return b.String()
}

// serverPath finds the knolo-mcp that was installed with this program, else the
// one on the PATH. With neither it returns the bare name.
func serverPath() string {
	const name = "knolo-mcp"
	candidates := []string{name}
	if self, err := os.Executable(); err == nil {
		candidates = []string{filepath.Join(filepath.Dir(self), name), name}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return name
}

// skipReasons are in the order shown: the least expected first.
var skipReasons = []struct {
	reason folder.Reason
	words  string
}{
	{folder.Binary, "binary"},
	{folder.Empty, "empty"},
	{folder.Special, "not a regular file"},
	{folder.LinkOutside, "link that leaves the folder"},
	{folder.LinkBroken, "broken link"},
	{folder.LinkFolder, "link to a folder"},
	{folder.LinkSkipped, "link to a skipped file"},
	{folder.OtherType, "other type (--include adds it)"},
	{folder.Ignored, "named by .gitignore"},
	{folder.Excluded, "named by --exclude"},
	{folder.Hidden, "hidden"},
	{folder.OwnOutput, "own output"},
}

func describeSkips(skips []folder.Skip, verbose bool) string {
	const namesShown = 5
	if len(skips) == 0 {
		return ""
	}
	byReason := map[folder.Reason][]string{}
	for _, s := range skips {
		byReason[s.Reason] = append(byReason[s.Reason], cli.EscapeLine(s.Path))
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Skipped %d:\n", len(skips))
	for _, r := range skipReasons {
		switch names := byReason[r.reason]; {
		case len(names) == 0:
		case verbose:
			fmt.Fprintf(&b, "  %s:\n    %s\n", r.words, strings.Join(names, "\n    "))
		case len(names) > namesShown:
			fmt.Fprintf(&b, "  %s: %s and %d more (-v names all)\n", r.words, strings.Join(names[:namesShown], ", "), len(names)-namesShown)
		default:
			fmt.Fprintf(&b, "  %s: %s\n", r.words, strings.Join(names, ", "))
		}
	}
	return b.String()
}

func size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return text.Count(int(bytes), "byte")
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}
