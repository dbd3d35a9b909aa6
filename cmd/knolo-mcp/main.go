// Command knolo-mcp serves pinned Knolo V5 images to an agent over MCP, and
// gives operators the same tools, and the audit trail, on the command line.
package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/base/heap"
	"github.com/knolomcp/knolo-mcp/internal/base/release"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/pin"
)

func main() {
	heap.Tune()
	os.Exit(cli.Main(new(app).command()))
}

// app holds the flags that all commands share.
type app struct {
	config string
	json   bool
}

const configVariable = "KNOLO_MCP_CONFIG"

// configPath returns the config that the flag or the environment names.
func (a *app) configPath() (string, error) {
	if path := cmp.Or(a.config, os.Getenv(configVariable)); path != "" {
		return path, nil
	}
	return "", fault.New(fault.QueryInvalid, "no config: pass --config PATH or set %s; to see the server work without one, run knolo-mcp demo", configVariable)
}

func (a *app) command() *cobra.Command {
	root := &cobra.Command{
		Use:   "knolo-mcp",
		Short: "Serve pinned Knolo images to an agent over MCP",
		Long: `Serve pinned Knolo V5 images to an agent, read-only, as MCP over stdio.

With no command it verifies every mount of the config and then serves. It exits 1
if a pin does not hold. Every search and read is recorded before it is answered.`,
		Example: `  knolo-mcp demo
  knolo-mcp --config ~/knowledge/knolo-mcp.json
  knolo-mcp verify --config knowledge/knolo-mcp.json
  knolo-mcp search "parental leave" --config knowledge/knolo-mcp.json`,
		Version: release.Version(),
		RunE:    a.serve,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.config, "config", "", "the config `FILE` (default $"+configVariable+")")
	flags.BoolVar(&a.json, "json", false, "print JSON, for scripts")
	cobra.CheckErr(root.MarkPersistentFlagFilename("config", "json"))

	cobra.EnableCommandSorting = false
	addGroup(root, "Set up and check:",
		a.demoCommand(),
		a.setupCommand(),
		a.pinCommand(),
		a.verifyCommand(),
		a.auditCommand(),
		schemaCommand(),
	)
	addGroup(root, "Use the agent's tools:",
		a.searchCommand(), a.getCommand(), a.statusCommand(),
		a.listCommand(), a.readCommand(), a.grepCommand(), a.citeCommand(), a.sqlCommand(), a.viewCommand(), a.queryCommand(),
		a.karCommand(), a.cortexCommand(),
	)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the config's JSON Schema, for editors",
		Example: "  knolo-mcp schema > config.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), pin.Schema())
			return err
		},
	}
}
