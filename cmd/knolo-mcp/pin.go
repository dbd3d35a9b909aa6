package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/pin"
)

func (a *app) pinCommand() *cobra.Command {
	var request configedit.Request
	cmd := &cobra.Command{
		Use:   "pin IMAGE",
		Short: "Verify an image, and add or move its mount in the config",
		Long: `Verify an image and its policy, and add its mount to the config or move that
mount's paths and pins. All else in the config stays as it was written, and a
running server follows at its next call.

A config that does not exist yet is made. Without --config or $` + configVariable + `,
a new config is printed.`,
		Example: `  knolo-mcp pin handbook.knolo --config knolo-mcp.json
  knolo-mcp pin v2.knolo --id handbook --policy staff.json --config knolo-mcp.json
  knolo-mcp pin handbook.knolo --graph handbook.kar.json --config knolo-mcp.json
  knolo-mcp pin handbook.knolo --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Image = args[0]
			if path, none := a.configPath(); none == nil {
				err = a.pinInConfig(cmd, request, path)
			} else {
				err = printNewConfig(cmd, request)
			}
			if errors.Is(err, configedit.ErrBadID) {
				return cli.Usagef("%w", err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.ID, "id", "", "the mount's `ID` (default: the mount that has this file, else the file's name)")
	flags.StringVar(&request.Policy, "policy", "", "the policy `FILE` (default: the mount's own, or NAME.policy.json or policy.json beside the image)")
	flags.StringVar(&request.Graph, "graph", "", "the graph `FILE` that Knolo built for the image, for the evidence-check tools (default: the mount's own)")
	flags.StringVar(&request.Principal, "principal", "", "the agent's `NAME` in the policy (default: the mount's own, else reader)")
	return cmd
}

func printNewConfig(cmd *cobra.Command, request configedit.Request) error {
	draft := configedit.New()
	pinned, err := draft.PinFile(request)
	if err != nil {
		return err
	}
	config, err := draft.Bytes()
	if err != nil {
		return err
	}
	for _, warning := range pinned.Warnings {
		cli.Warn(cmd, warning)
	}
	_, err = cmd.OutOrStdout().Write(config)
	return err
}

// pinReport is what --json prints of a change to a config.
type pinReport struct {
	Config     string       `json:"config"`
	ImageID    string       `json:"imageId"`
	Outcome    string       `json:"outcome"` // added, moved or unchanged
	Path       string       `json:"path"`
	SHA256     string       `json:"sha256"`
	StateRoot  image.Digest `json:"stateRoot"`
	PolicyPath string       `json:"policyPath"`
	PolicyRoot image.Digest `json:"policyRoot"`
	KAR        *pin.KAR     `json:"kar,omitempty"`
}

func (a *app) pinInConfig(cmd *cobra.Command, request configedit.Request, path string) error {
	path, err := configpath.Absolute(path)
	if err != nil {
		return err
	}
	var m *configedit.Pinned
	changed, err := configedit.Update(cmd.Context(), path, nil, func(draft *configedit.Draft) (err error) {
		m, err = draft.PinFile(request)
		return err
	})
	if err != nil {
		return err
	}
	for _, warning := range m.Warnings {
		cli.Warn(cmd, warning)
	}
	outcome := "moved"
	if m.Was == nil {
		outcome = "added"
	} else if !changed {
		outcome = "unchanged"
	}
	if a.json {
		return cli.PrintJSON(cmd.OutOrStdout(), pinReport{path, m.ID, outcome, m.Path, m.SHA256.Hex(), m.StateRoot, m.PolicyPath, m.PolicyRoot, m.KAR})
	}
	p := newPrinter(cmd)
	p.line(bold, "Mount %s: %s in %s", m.ID, outcome, path)
	p.line(plain, "  image       %s", m.Path)
	p.line(plain, "  sha256      %s", m.SHA256.Hex())
	p.line(plain, "  state root  %s", m.StateRoot)
	p.line(plain, "  policy      %s", m.PolicyPath)
	p.line(plain, "  policy root %s", m.PolicyRoot)
	if m.KAR != nil {
		p.line(plain, "  graph       %s", m.KAR.GraphPath)
	}
	if m.Was != nil && m.Was.PolicyRoot != "" && m.Was.PolicyRoot != m.PolicyRoot.String() {
		p.line(highlight, "The policy differs from the one that was pinned.")
	}
	return nil
}
