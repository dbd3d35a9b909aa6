package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/config/setup"
	"github.com/knolomcp/knolo-mcp/internal/pack"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/history"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A report is the outcome of a pack or a check, as --json prints it.
type report struct {
	ID         string       `json:"id"`
	Image      string       `json:"image"`
	Policy     string       `json:"policy"`
	Config     string       `json:"config"`
	Recipe     string       `json:"recipe"`
	SHA256     string       `json:"sha256"`
	StateRoot  image.Digest `json:"stateRoot"`
	PolicyRoot image.Digest `json:"policyRoot"`
	Documents  int          `json:"documents"`
	Chunks     int          `json:"chunks"`
	Pictures   int          `json:"pictures,omitempty"`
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
}

func newReport(result *pack.Result) *report {
	p, target := result.Packed, result.Target
	return &report{
		ID: target.ID, Image: target.ImagePath(p), Policy: configedit.PolicyPathFor(target.ImagePath(p)), Config: target.Config(),
		Recipe: recipe.Path(target.Dir, target.ID),
		SHA256: p.SHA256.Hex(), StateRoot: p.Image.StateRoot(), PolicyRoot: p.Image.PolicyRoot(),
		Documents: p.Documents, Chunks: p.Chunks, Pictures: p.Pictures, TextBytes: p.TextBytes, ImageBytes: p.Image.Size(),
		UpToDate: result.UpToDate, Stale: result.Stale, Previous: result.Previous, Changes: result.Changes,
		Skipped: append([]folder.Skip{}, p.Skipped...), Notes: append([]string{}, result.Notes...), Warnings: append([]string{}, result.Warnings...),
		Formats: p.Formats, LeftOut: append([]pack.Omission{}, p.Omissions...),
	}
}

// print puts label, unless it is empty, before what does not name the mount.
func (o *options) print(cmd *cobra.Command, r *report, label string) error {
	for _, warning := range r.Warnings {
		cli.Warn(cmd, labelled(label, warning))
	}
	var err error
	switch {
	case o.json:
		err = cli.PrintJSON(cmd.OutOrStdout(), r)
	case o.check:
		_, err = fmt.Fprint(cmd.OutOrStdout(), cli.Escape(r.checkSummary()))
	default:
		_, err = fmt.Fprint(cmd.OutOrStdout(), cli.Escape(labelled(label, r.summary(o.out, o.verbose))+"\n"))
	}
	if err == nil && r.Stale != nil {
		return cli.ErrReported
	}
	return err
}

func (r *report) checkSummary() string {
	if r.Stale == nil {
		return fmt.Sprintf("%s is up to date: %s in %s.\n", r.ID, text.Count(r.Documents, "document"), filepath.Base(r.Image)) + r.describeNotes()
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
	mostFirst := func(a, b string) int { return cmp.Or(r.Formats[b]-r.Formats[a], cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(r.Formats), mostFirst) {
		formats = append(formats, fmt.Sprintf("%s %d", name, r.Formats[name]))
	}
	fmt.Fprintf(&b, "By format: %s\n", strings.Join(formats, ", "))
	if r.Pictures > 0 {
		fmt.Fprintf(&b, "Stored %s.\n", text.Count(r.Pictures, "picture"))
	}
	b.WriteString(describeSkips(r.Skipped, verbose))
	if c := r.Changes; c != nil {
		fmt.Fprintf(&b, "Since the last pack: %d added, %d removed, %d changed.\n", len(c.Added), len(c.Removed), len(c.Changed))
		// However many: one that nobody meant to publish must not hide behind the rest.
		b.WriteString(describeNames("added", c.Added, true) + describeNames("removed", c.Removed, true))
		b.WriteString(describeNames("changed", c.Changed, verbose))
	}
	state := "pinned"
	if r.UpToDate {
		state = "already pinned; nothing changed"
	}
	fmt.Fprintf(&b, "\n  Image       %s (%s)\n  State root  %s\n  Recipe      %s\n  Config      %s (%s is %s)\n",
		filepath.Join(out, filepath.Base(r.Image)), size(r.ImageBytes), r.StateRoot, recipe.Path(out, r.ID), filepath.Join(out, configedit.FileName), r.ID, state)
	return b.String() + r.describeNotes()
}

func (r *report) describeNotes() string {
	var b strings.Builder
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "  Note        %s\n", note)
	}
	return b.String()
}

// closingWords are said once, however many mounts there are.
func (o *options) closingWords(request pack.Request) string {
	var words string
	if hint := history.CompactHint(request.Dir); hint != "" {
		words = "Note: " + hint + "\n"
	}
	if request.Folder != "" {
		words += "To update it later:\n  " + setup.CommandLine("knolo-pack", "--out", o.out) + "\n"
	}
	return words + "To register the server with your client:\n  " + setup.CommandLine("knolo-mcp", "setup", "--config", filepath.Join(o.out, configedit.FileName)) + "\n"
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
