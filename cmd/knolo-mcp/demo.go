package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve a sample handbook to a real MCP client, and show what happens",
		Long: `Unpack a sample handbook, serve it to an MCP client over stdio, and show a search,
a read, a question in everyday words, a total, the receipt, a tampered copy being
refused, and a proof for an outsider.

The sample stays, so that you can register it with your own client. No file that
is already there is overwritten.`,
		Example: `  knolo-mcp demo
  knolo-mcp demo --dir ./sample`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			tour, err := demo.Run(cmd.Context(), self, dir)
			if err != nil {
				return err
			}
			if a.json {
				return cli.PrintJSON(cmd.OutOrStdout(), tour)
			}
			newPrinter(cmd).tour(tour)
			return nil
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "unpack into `DIR` (default: knolo-mcp/demo in your cache folder)")
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))
	return cmd
}

var longDigest = regexp.MustCompile(`([0-9a-f]{12})[0-9a-f]{52}`)

// shorten cuts each digest to its first digits.
func shorten(s string) string { return longDigest.ReplaceAllString(s, "$1…") }

func (p *printer) tour(t *demo.Tour) {
	step := func(format string, args ...any) {
		p.line(plain, "")
		p.line(bold, format, args...)
	}
	p.line(plain, "Serving a sample handbook from %s", t.Dir)
	p.line(plain, "An MCP client connects over stdio and finds %s.", text.Count(len(t.Tools), "tool"))

	step("1. knolo_search %q", t.Query)
	p.demoHits(t.Hits)

	step("2. knolo_get reads the first hit")
	p.excerpt(t.Read, nil)

	step("3. knolo_search %q, alone and then with the alternatives %q", t.Everyday, t.Alternatives)
	p.demoHits(t.HitsAlone)
	p.demoHits(t.HitsTogether)

	step("4. knolo_sql %q", t.SQL)
	var rows [][]string
	for _, row := range t.Total.Rows {
		rows = append(rows, []string{strings.Trim(string(row[0]), `"`), string(row[1])})
	}
	p.aligned("    ", rows)
	for _, note := range t.Total.Notes {
		p.line(plain, "    %s", note)
	}

	step("5. The first search was recorded before it was answered")
	r := t.Receipt
	p.line(plain, "    %s", filepath.Join(filepath.Base(filepath.Dir(t.ReceiptPath)), filepath.Base(t.ReceiptPath)))
	p.line(plain, "    agent %s, decision %s, %s, state root %s", r.Caller.AgentID, r.Authorization.Decision, text.Count(len(r.Returned), "excerpt"), shorten(r.StateRoot.String()))

	step("6. A copy changed from %q to %q is refused", t.Truth, t.Forgery)
	cause, _, _ := strings.Cut(t.Refusal, ";") // the advice that follows is for a real mount
	p.excerpt(strings.Replace(shorten(cause), " sha256 of", "\nsha256 of", 1), nil)

	step("7. The trail is signed, and that search is exported and checked as an outsider would")
	p.line(plain, "    %s: %s", filepath.Join(filepath.Base(filepath.Dir(t.Proof.Bundle)), filepath.Base(t.Proof.Bundle)), t.Proof.Reveals)
	p.line(plain, "    %s", t.Proof.Verdict)

	step("Register the sample with a client, such as Claude Code:")
	p.line(plain, "    %s", t.Register)
}

func (p *printer) demoHits(hits []demo.Hit) {
	if len(hits) == 0 {
		p.line(plain, "    no hits")
	}
	for _, hit := range hits {
		p.line(plain, "    %s, %s: %s", hit.Path, hit.Locator, hit.Heading)
	}
}
