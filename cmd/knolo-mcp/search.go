package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

func (a *app) searchCommand() *cobra.Command {
	request := new(tools.Search)
	cmd := &cobra.Command{
		Use:   "search QUERY...",
		Short: "Search the mounted images",
		Example: `  knolo-mcp search how much parental leave do I get
  knolo-mcp search '"security key" lost' --image handbook --limit 3 --json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, words []string) error {
			request.Query, request.Limit = strings.Join(words, " "), given(cmd, "limit")
			_, err := call(a, cmd, request, func(p *printer, result *tools.SearchResult) { showSearch(p, request.Query, result) })
			return err
		},
	}
	a.imagesFlag(cmd, &request.ImageIDs)
	cmd.Flags().Int("limit", 0, "at most `N` hits (default maxHits)")
	cmd.Flags().StringVar(&request.Path, "path", "", "only this document or folder `PATH`")
	return cmd
}

func showSearch(p *printer, query string, result *tools.SearchResult) {
	for i, hit := range result.Hits {
		p.line(bold, "%d. %s", i+1, place(hit.ImageID, hit.Source))
		if hit.Heading != "" {
			p.line(plain, "   %s", hit.Heading)
		}
		if hit.Match == "partial" {
			p.line(faint, "   %s (partial match)", hit.ObjectID)
		} else {
			p.line(faint, "   %s", hit.ObjectID)
		}
		p.line(plain, "")
		p.excerpt(hit.Excerpt, search.Highlights(query, hit.Excerpt))
		p.line(plain, "")
	}
	if len(result.Hits) == 0 {
		p.line(plain, "%s", strings.TrimSpace("No hits. "+result.Note))
	}
	if len(result.UnmatchedTerms) > 0 {
		p.line(plain, "Found nowhere: %s", strings.Join(result.UnmatchedTerms, ", "))
	}
	for _, r := range result.Receipts {
		p.line(faint, "Recorded as %s (%s)", r.ReceiptID, r.ImageID)
	}
}
