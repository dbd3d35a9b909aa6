package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "List the mounts that are open to the agent",
		Example: "  knolo-mcp status --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := call(a, cmd, new(tools.Status), showStatus)
			return err
		},
	}
}

func showStatus(p *printer, result *tools.StatusResult) {
	if len(result.Mounts) == 0 {
		p.line(plain, "No mount is open to this agent.")
	}
	for _, m := range result.Mounts {
		p.line(bold, "%s: %s", m.ImageID, m.Status)
		if m.Description != "" {
			p.line(plain, "  %s", m.Description)
		}
		if m.Documents != nil {
			p.line(plain, "  %s, %s", text.Count(*m.Documents, "document"), text.Count(*m.Chunks, "chunk"))
		}
		if m.Unread != nil && *m.Unread > 0 {
			p.line(plain, "  %s unread, wholly or in part", text.Count(*m.Unread, "file"))
		}
		if len(m.Tools) > 0 {
			p.line(plain, "  reading tools: %s", strings.Join(m.Tools, ", "))
		}
		if m.SearchByDefault != nil {
			p.line(plain, "  used only when it is named")
		}
		p.line(faint, "  state root %s", m.StateRoot)
	}
}
