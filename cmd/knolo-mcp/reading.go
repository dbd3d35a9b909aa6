package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// The command-line twins of the reading tools.

func (a *app) listCommand() *cobra.Command {
	request := new(tools.List)
	cmd := &cobra.Command{
		Use:     "list [PATH]",
		Short:   "List documents, or one document's outline",
		Example: "  knolo-mcp list\n  knolo-mcp list people/leave.md",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Path = strings.Join(args, "")
			_, err := call(a, cmd, request, showList)
			return err
		},
	}
	a.imageFlag(cmd, &request.ImageID, "only the mount with this `ID`")
	cursorFlag(cmd, &request.Cursor)
	return cmd
}

func showList(p *printer, result *tools.ListResult) {
	for _, folder := range result.Folders {
		p.line(bold, "%8s  %s: %s  %s", "", folder.ImageID, folder.Path, text.Count(folder.Documents, "document"))
	}
	for _, doc := range result.Documents {
		p.line(plain, "%8d  %s: %s  %s%s", doc.Bytes, doc.ImageID, doc.Path, doc.Title, aside("dated", doc.Date)+aside("unread:", unread(doc.Unread)))
	}
	for _, section := range result.Outline {
		p.line(plain, "  %-16s %s%s", section.Locator, cmp.Or(section.Heading, section.ObjectID.String()), aside("table", section.Table))
	}
	if result.Total == 0 {
		p.line(plain, "No documents.")
	}
	p.page(result.Page)
}

// aside returns a labelled fact to put at the end of a line, or "" if there is none.
func aside(label, fact string) string {
	if fact == "" {
		return ""
	}
	return " (" + label + " " + fact + ")"
}

func unread(u tools.Unread) string {
	if len(u.Pages) == 0 {
		return u.Reason
	}
	return fmt.Sprint(u.Reason, " ", u.Pages)
}

func (a *app) readCommand() *cobra.Command {
	request, shared := new(tools.Read), tools.PassageRequest{}
	cmd := &cobra.Command{
		Use:   "read PATH|OBJECT...",
		Short: "Print documents, some of their lines, or the text around a hit",
		Example: `  knolo-mcp read people/leave.md --start-line 10 --end-line 30
  knolo-mcp read people/leave.md --heading "Sick leave"
  knolo-mcp read reports/2026.pdf --page 12
  knolo-mcp read sha256-578ec1f6... --before 1 --after 1`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, targets []string) error {
			m, err := a.mount(shared.ImageID)
			if err != nil {
				return err
			}
			shared.ImageID, shared.StartLine, shared.EndLine = m.ID, given(cmd, "start-line"), given(cmd, "end-line")
			shared.Page = given(cmd, "page")
			for _, target := range targets {
				q := shared
				if _, err := image.ParseDigest(target); err == nil {
					q.ObjectID = target
				} else {
					q.Path = target
				}
				request.Requests = append(request.Requests, q)
			}
			result, err := call(a, cmd, request, showRead)
			if err == nil && slices.ContainsFunc(result.Passages, func(p tools.Passage) bool { return p.Error != "" }) {
				return cli.ErrReported
			}
			return err
		},
	}
	a.imageFlag(cmd, &shared.ImageID, theOnlyMount)
	cmd.Flags().StringVar(&shared.StateRoot, "state-root", "", "fail unless the image is at this `ROOT`")
	cmd.Flags().Int("start-line", 0, "the first `LINE` to read, from 1")
	cmd.Flags().Int("end-line", 0, "the last `LINE` to read")
	cmd.Flags().StringVar(&shared.Heading, "heading", "", "only the section with this `HEADING`")
	cmd.Flags().Int("page", 0, "only this `PAGE` or slide, from 1")
	cmd.Flags().StringVar(&shared.Sheet, "sheet", "", "only the sheet of this `NAME`")
	cmd.Flags().IntVar(&shared.Before, "before", 0, "add `N` chunks before")
	cmd.Flags().IntVar(&shared.After, "after", 0, "add `N` chunks after")
	cursorFlag(cmd, &request.Cursor)
	return cmd
}

func showRead(p *printer, result *tools.ReadResult) {
	for _, passage := range result.Passages {
		if passage.Error != "" {
			p.note("knolo-mcp: %s", passage.Error)
			continue
		}
		p.note("==> %s", place(passage.ImageID, passage.Source))
		if passage.Reason != "" {
			p.note("Unread: %s", unread(passage.Unread))
		}
		p.columns(passage.Source)
		p.content(passage.Content)
	}
	p.page(result.Page)
}

func (a *app) grepCommand() *cobra.Command {
	request := new(tools.Grep)
	cmd := &cobra.Command{
		Use:     "grep PATTERN",
		Short:   "Print the lines that hold some text",
		Example: "  knolo-mcp grep \"security key\"\n  knolo-mcp grep --regex '[0-9]+ days' --path people",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Pattern, request.Limit = args[0], given(cmd, "limit")
			_, err := call(a, cmd, request, showGrep)
			return err
		},
	}
	a.imagesFlag(cmd, &request.ImageIDs)
	cmd.Flags().BoolVar(&request.Regex, "regex", false, "read the pattern as an RE2 regular expression")
	cmd.Flags().BoolVar(&request.CaseSensitive, "case-sensitive", false, "tell capitals from small letters")
	cmd.Flags().StringVar(&request.Path, "path", "", "only this document or folder `PATH`")
	cmd.Flags().Int("limit", 0, "at most `N` lines (default 50, at most 200)")
	cursorFlag(cmd, &request.Cursor)
	return cmd
}

func showGrep(p *printer, result *tools.GrepResult) {
	for _, m := range result.Matches {
		line := cmp.Or(m.Locator, m.Heading)
		if m.Line > 0 {
			line = strconv.Itoa(m.Line)
		}
		if m.OCR {
			line += " (read by OCR)"
		}
		p.line(plain, "%s: %s:%s: %s", m.ImageID, cmp.Or(m.Path, m.ObjectID.String()), line, strings.ReplaceAll(m.Text, "\t", "    "))
	}
	if len(result.Matches) == 0 {
		p.line(plain, "No matches.")
	}
	p.page(result.Page)
}

func (a *app) citeCommand() *cobra.Command {
	var imageID string
	cmd := &cobra.Command{
		Use:     "cite OBJECT QUOTE",
		Short:   "Check that a quote stands in a chunk, and print its citation",
		Long:    "Check that a quote stands in a chunk, markup and typography aside, and print its citation.\nIf it does not, print the closest passage and exit 1.",
		Example: `  knolo-mcp cite sha256-578ec1f6... "within ten working days"`,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.mount(imageID)
			if err != nil {
				return err
			}
			result, err := call(a, cmd, &tools.Cite{Citations: []tools.Quotation{{ImageID: m.ID, ObjectID: args[0], Quote: args[1]}}}, showCite)
			if err == nil && !result.Citations[0].Verified {
				return cli.ErrReported
			}
			return err
		},
	}
	a.imageFlag(cmd, &imageID, theOnlyMount)
	return cmd
}

func showCite(p *printer, result *tools.CiteResult) {
	switch c := result.Citations[0]; {
	case c.Error != "":
		p.note("knolo-mcp: %s", c.Error)
	case c.Verified:
		p.line(plain, "Verified: %s", c.Citation)
		if c.Differences != nil {
			p.line(plain, "The stored text differs in %s:", strings.Join(c.Differences, ", and in "))
		}
		if c.Text != "" {
			p.excerpt(c.Text, nil)
		}
	default:
		p.line(plain, "Not verified. The closest passage is in %s:", place(c.ImageID, c.Source))
		p.excerpt(c.Closest, nil)
	}
	if note := result.Citations[0].Note; note != "" {
		p.line(plain, "%s", note)
	}
	p.page(result.Page)
}

func (a *app) queryCommand() *cobra.Command {
	request := new(tools.Query)
	cmd := &cobra.Command{
		Use:     "query EQL",
		Short:   "Select objects with Knolo's query language",
		Long:    "Select objects with EQL, Knolo's query language. The mount's tools must name query,\nwhich knolo-pack leaves out.",
		Example: `  knolo-mcp query 'FROM chunk WHERE meta.path = "people/leave.md" ORDER BY meta.offset'`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.mount(request.ImageID)
			if err != nil {
				return err
			}
			request.ImageID, request.EQL = m.ID, args[0]
			_, err = call(a, cmd, request, func(p *printer, result *tools.QueryResult) {
				for _, hit := range result.Hits {
					p.line(plain, "%s  %s", hit.ObjectID, hit.Kind)
				}
				if len(result.Hits) == 0 {
					p.line(plain, "No hits.")
				}
				p.page(result.Page)
			})
			return err
		},
	}
	a.imageFlag(cmd, &request.ImageID, theOnlyMount)
	cursorFlag(cmd, &request.Cursor)
	return cmd
}
