// Knolo-pack turns a folder of documents into a Knolo V5 image, and pins it in
// a config that knolo-mcp serves:
//
//	knolo-pack ./docs --out ./knowledge --id handbook
//
// It is a program of its own so that the server cannot write knowledge.
// docs/packing.md is its manual.
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/base/release"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/pack"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

func main() { os.Exit(cli.Main(rootCommand())) }

// options are the flags of a pack, as they were typed.
type options struct {
	out, id, description        string
	policy, principal, auditDir string
	agents                      []string
	settings                    recipe.Recipe // those that a recipe keeps
	check, force, fresh         bool
	verbose, json               bool
}

func rootCommand() *cobra.Command {
	var o options
	root := &cobra.Command{
		Use:   "knolo-pack [DIR] --out OUT",
		Short: "Pack a folder of documents into a pinned Knolo image",
		Long: `Pack a folder of documents into a Knolo V5 image, and pin it for knolo-mcp.

It writes OUT/ID-<12 hex>.knolo and its policy, then moves the pin in
OUT/knolo-mcp.json. A running server moves to the new image by itself. The same
documents always give the same bytes, and old images stay.

The folder and the flags that shape the image are kept in OUT/ID.pack.json.
Without DIR, every mount in OUT is brought up to date by its own. A flag replaces
its setting there, but --include and --exclude add; to lift one, edit the file.

Hidden files, what .gitignore or .knoloignore names, other binaries and links that
leave the folder are skipped. These formats are read:

` + formatsHelp(),
		Example: `  # Pack a folder
  knolo-pack ./docs --out ./knowledge --id handbook

  # Bring every mount up to date
  knolo-pack --out ./knowledge

  # Add source files, and leave a folder out
  knolo-pack . --out ./knowledge --include '*.go' --exclude vendor

  # In CI: fail if the documents have changed since the last pack
  knolo-pack --out ./knowledge --check`,
		Version: release.Version(),
		Args:    cobra.ArbitraryArgs,
		RunE:    o.run,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
	}
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	flags := root.Flags()
	flags.SortFlags = false
	flags.StringVarP(&o.out, "out", "o", "", "`folder` for the image, its policy and the config (required)")
	flags.StringVar(&o.id, "id", "", "the mount's `name` (default: the mount that has DIR, else the name of DIR)")
	flags.StringVar(&o.description, "description", "", "a `line` that tells agents what the image holds")
	flags.StringArrayVar(&o.settings.Include, "include", nil, "also pack, as text, the files that match this `glob`; repeatable")
	flags.StringArrayVar(&o.settings.Exclude, "exclude", nil, "drop the files and folders that match this `glob`; repeatable")
	flags.StringVar(&o.settings.BaseURL, "base-url", "", "give each document a link: this `address`, with {path} or {stem} in it or else the path after it")
	o.addReadingFlags(root)
	flags.StringVar(&o.settings.Pictures, "pictures", "", "store pictures for agents to view: of `figures`, of all pages, or none")
	flags.BoolVar(&o.settings.AllowSecrets, "allow-secrets", false, "pack private keys and tokens too")
	flags.BoolVar(&o.settings.Strict, "strict", false, "stop at a document that cannot be read, instead of skipping it")
	flags.StringSliceVar(&o.agents, "agents", nil, "the `ids` of the agents that may use the mount, with commas (default: the mount's own, else the config's agent)")
	flags.StringVar(&o.policy, "policy", "", "policy `file` (default: the mount's own, else reader may query and read)")
	flags.StringVar(&o.principal, "principal", "", "the agent's `name` in the policy (default: the mount's own, else reader)")
	flags.StringVar(&o.auditDir, "audit-dir", "", "`folder` for receipts (default: the config's own, else a new one in ~/.local/state/knolo)")
	flags.BoolVar(&o.check, "check", false, "write nothing, and exit 1 if the pin is out of date")
	flags.BoolVar(&o.force, "force", false, "go on, this once, where a pack stops at a surprise")
	flags.BoolVar(&o.fresh, "fresh", false, "convert every file again, and take no text from the pinned image")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "name every skipped file")
	root.PersistentFlags().BoolVar(&o.json, "json", false, "print the result as JSON")
	root.AddCommand(diffCommand(&o.json), showCommand(&o.json), newMCPBCommand())
	root.AddCommand(compactCommand(&o.json), restoreCommand(&o.json), withdrawCommand(&o.json))
	return root
}

func formatsHelp() string {
	var lines []string
	for _, format := range pack.Formats() {
		lines = append(lines, fmt.Sprintf("  %-20s %s", format.Name, strings.Join(format.Extensions, " ")))
	}
	return strings.Join(lines, "\n")
}
