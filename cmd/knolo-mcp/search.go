package main

import (
	"cmp"
	"slices"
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
  knolo-mcp search when is payday --also 'salary payment date' --also payroll --brief
  knolo-mcp search '"security key" lost' --image handbook --limit 3 --json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, words []string) error {
			request.Query, request.Limit = strings.Join(words, " "), given(cmd, "limit")
			_, err := call(a, cmd, request, func(p *printer, result *tools.SearchResult) { showSearch(p, request, result) })
			return err
		},
	}
	a.imagesFlag(cmd, &request.ImageIDs)
	cmd.Flags().Int("limit", 0, "at most `N` hits (default maxHits)")
	cmd.Flags().StringVar(&request.Path, "path", "", "only this document or folder `PATH`")
	cmd.Flags().StringArrayVar(&request.Alternatives, "also", nil, "another phrasing, in the `WORDS` that the document would use; up to 4")
	cmd.Flags().BoolVar(&request.Brief, "brief", false, "give short excerpts")
	cmd.Flags().BoolVar(&request.Newest, "newest", false, "put the newest of the best hits first")
	return cmd
}

func showSearch(p *printer, request *tools.Search, result *tools.SearchResult) {
	others := slices.Clone(request.Alternatives)
	for _, near := range result.NearTerms {
		others = append(others, near.Terms...)
	}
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
		for _, other := range hit.AlsoIn {
			p.line(faint, "   Also in %s", place(cmp.Or(other.ImageID, hit.ImageID), tools.Source{Path: other.Path}))
		}
		if hit.AlsoInMore {
			p.line(faint, "   Also in more documents")
		}
		if hit.Date != "" {
			p.line(faint, "   Dated %s", hit.Date)
		}
		if hit.Table != "" {
			p.line(faint, "   Table: %s", hit.Table)
		}
		if hit.Columns != "" {
			p.line(faint, "   Columns: %s", hit.Columns)
		}
		p.line(plain, "")
		p.excerpt(hit.Excerpt, search.Highlights(request.Query, hit.Excerpt, others...))
		p.line(plain, "")
	}
	if len(result.Hits) == 0 {
		p.line(plain, "%s", strings.TrimSpace("No hits. "+result.Note))
	} else if result.Note != "" {
		p.line(plain, "%s", result.Note)
	}
	if len(result.UnmatchedTerms) > 0 {
		p.line(plain, "Found nowhere: %s", strings.Join(result.UnmatchedTerms, ", "))
	}
	for _, near := range result.NearTerms {
		p.line(plain, "Searched in place of %s: %s", near.Word, strings.Join(near.Terms, ", "))
	}
	for _, r := range result.Receipts {
		p.line(faint, "Recorded as %s (%s)", r.ReceiptID, r.ImageID)
	}
}
