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
	UpToDate bool            `json:"upToDate"`
	Stale    *pack.Stale     `json:"stale,omitempty"`
	Skipped  []folder.Skip   `json:"skipped"`
	Notes    []string        `json:"notes"`
	Warnings []string        `json:"warnings"`
	Formats  map[string]int  `json:"formats"`
	LeftOut  []pack.Omission `json:"leftOut"`
	// Previous is the image that was pinned before, and Changes lead from it if it loads.
	Previous string        `json:"previous,omitempty"`
	Changes  *pack.Changes `json:"changes,omitempty"`

	// serverName is the config's first mount: one server has them all, so that
	// the pack of each must print the same line to register it.
	serverName string
}

func newReport(p *pack.Packed, target pack.Target, notes, warnings []string) *report {
	r := &report{
		ID: target.ID, Image: target.ImagePath(p), Policy: configedit.PolicyPathFor(target.ImagePath(p)), Config: target.Config(),
		SHA256: p.SHA256.Hex(), StateRoot: p.Image.StateRoot(), PolicyRoot: p.Image.PolicyRoot(),
		Documents: p.Documents, Chunks: p.Chunks, TextBytes: p.TextBytes, ImageBytes: p.Image.Size(),
		Skipped: append([]folder.Skip{}, p.Skipped...), Notes: append([]string{}, notes...), Warnings: append(append([]string{}, warnings...), p.Warnings...),
		Formats: p.Formats, LeftOut: append([]pack.Omission{}, p.Omissions...),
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
	var formats []string
	for _, format := range pack.Formats() {
		if n := r.Formats[format.Name]; n > 0 {
			formats = append(formats, fmt.Sprintf("%s %d", format.Name, n))
		}
	}
	fmt.Fprintf(&b, "By format: %s\n", strings.Join(formats, ", "))
	b.WriteString(describeSkips(r.Skipped, verbose))
	if c := r.Changes; c != nil {
		fmt.Fprintf(&b, "Since the last pack: %d added, %d removed, %d changed.\n", len(c.Added), len(c.Removed), len(c.Changed))
		// However many: one that nobody meant to publish must not hide behind the rest.
		b.WriteString(describeNames("added", c.Added, true) + describeNames("removed", c.Removed, true))
	}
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

func size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return text.Count(int(bytes), "byte")
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}
