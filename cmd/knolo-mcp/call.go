package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/service"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

// This file is what the commands that stand for tools have in common.

func (a *app) openConfig() (*pin.Set, error) {
	path, err := a.configPath()
	if err != nil {
		return nil, err
	}
	return pin.Open(path)
}

func (a *app) readConfig() (*pin.Config, error) {
	path, err := a.configPath()
	if err != nil {
		return nil, err
	}
	return pin.ReadConfig(path)
}

// call sends a request down the agent's own path. It prints the agent's JSON,
// or has show print the result for a person.
func call[R tools.Result](a *app, cmd *cobra.Command, request tools.Request, show func(*printer, R)) (result R, err error) {
	set, err := a.openConfig()
	if err != nil {
		return result, err
	}
	s, err := service.New(set, service.ViaCLI, func(message string) { cli.Warn(cmd, message) })
	if err != nil {
		return result, err
	}
	answer, err := s.Call(cmd.Context(), service.Client{}, request)
	if err != nil {
		return result, err
	}
	result = answer.Result.(R)
	if a.json {
		return result, cli.PrintJSON(cmd.OutOrStdout(), json.RawMessage(answer.JSON))
	}
	show(newPrinter(cmd), result)
	return result, nil
}

// mount returns the mount that --image names. Without the flag, that is the
// only one open to the agent, or else the only one that it uses by default.
func (a *app) mount(id string) (pin.Mount, error) {
	config, err := a.readConfig()
	if err != nil {
		return pin.Mount{}, err
	}
	if m, found := config.Mount(id); found {
		return m, nil
	} else if id != "" {
		return pin.Mount{ID: id}, nil // for the service to refuse
	}
	open := config.OpenMounts()
	if len(open) > 1 {
		open = slices.DeleteFunc(open, pin.Mount.NeedsNaming)
	}
	switch {
	case len(open) == 1:
		return open[0], nil
	case len(config.Mounts) == 1:
		return config.Mounts[0], nil
	}
	return pin.Mount{}, cli.Usagef("say which image with --image: %s", strings.Join(mountIDs(config), ", "))
}

func mountIDs(config *pin.Config) (ids []string) {
	for _, m := range config.Mounts {
		ids = append(ids, m.ID)
	}
	return ids
}

// imageFlag adds --image for a command that takes one mount.
func (a *app) imageFlag(cmd *cobra.Command, id *string, usage string) {
	cmd.Flags().StringVar(id, "image", "", usage)
	a.completeImages(cmd)
}

// imagesFlag adds --image for a command that takes several.
func (a *app) imagesFlag(cmd *cobra.Command, ids *[]string) {
	cmd.Flags().StringSliceVar(ids, "image", nil, "only the mount with this `ID`; may be repeated")
	a.completeImages(cmd)
}

// completeImages has the shell offer the config's mounts for --image, and no files as arguments.
func (a *app) completeImages(cmd *cobra.Command) {
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("image", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		config, err := a.readConfig()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return mountIDs(config), cobra.ShellCompDirectiveNoFileComp
	}))
}

const theOnlyMount = "the mount's `ID`, if there are several"

func cursorFlag(cmd *cobra.Command, cursor *string) {
	cmd.Flags().StringVar(cursor, "cursor", "", "go on from the `CURSOR` of a truncated reply")
}

// given returns an integer flag's value, or nil if it was left out.
func given(cmd *cobra.Command, name string) *int {
	n, err := cmd.Flags().GetInt(name)
	if err != nil || !cmd.Flags().Changed(name) {
		return nil
	}
	return &n
}
