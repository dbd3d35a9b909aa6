package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/checkup"
	"github.com/knolomcp/knolo-mcp/internal/config/setup"
)

func (a *app) setupCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Check the config, and print how to register the server with each client",
		Long: `Check the config as verify does, and print each client's own one-step way to
register the server. It changes no client's settings itself.`,
		Example: "  knolo-mcp setup --config knowledge/knolo-mcp.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server, err := a.checkedServer(cmd)
			if err != nil {
				return err
			}
			if name != "" {
				server.Name = name
			}
			if a.json {
				return cli.PrintJSON(cmd.OutOrStdout(), struct {
					Steps []setup.Step `json:"steps"`
				}{server.Steps()})
			}
			printSteps(cmd, server)
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the server's `name` in the client (default: the first mount's id, and the agent's unless it is mcp)")
	return cmd
}

func (a *app) checkedServer(cmd *cobra.Command) (setup.Server, error) {
	path, err := a.configPath()
	if err != nil {
		return setup.Server{}, err
	}
	set, err := a.openConfig()
	if err != nil {
		return setup.Server{}, err
	}
	var failures error
	warnings, err := checkup.Config(set, func(r checkup.Result) { failures = errors.Join(failures, r.Err) })
	if err := errors.Join(err, failures); err != nil {
		return setup.Server{}, err
	}
	for _, warning := range warnings {
		cli.Warn(cmd, warning)
	}
	snapshot, err := set.Snapshot()
	if err != nil {
		return setup.Server{}, err
	}
	return setup.Running(path, snapshot.Config)
}

func printSteps(cmd *cobra.Command, server setup.Server) {
	out, run := cmd.OutOrStdout(), "run this"
	if server.Windows {
		run += " in PowerShell"
	}
	fmt.Fprintln(out, "Every pin of the config holds. Register the server with your client.")
	for _, step := range server.Steps() {
		action := run
		switch {
		case step.Link != "":
			action = "open this link in a browser"
		case step.Opens != "":
			action += ", and open " + step.Opens + ", which holds a copy of today's documents"
		}
		fmt.Fprintf(out, "\n%s: %s.\n    %s\n", step.Client, action, cli.EscapeLine(step.Command+step.Link))
	}
}
