package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/pack/mcpb"
)

type mcpbOptions struct{ out, config, file, binaries string }

func newMCPBCommand() *cobra.Command {
	var o mcpbOptions
	cmd := &cobra.Command{
		Use:   "mcpb --out OUT --file NAME.mcpb",
		Short: "Write one file that gives Claude Desktop the server and the documents",
		Long: `Write an extension for Claude Desktop, which a colleague opens to install it. It
holds the server, a config, and the pinned image of each mount that the config's
agent may use. Whoever has the file can read all of those images.`,
		Example: `  knolo-pack mcpb --out knowledge --file handbook.mcpb
  knolo-pack mcpb --out knowledge --file handbook.mcpb --binaries dist`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&o.out, "out", "o", "", "the `folder` that was packed into")
	flags.StringVar(&o.config, "config", "", "another agent's config `file`, in place of --out")
	flags.StringVar(&o.file, "file", "", "the extension's `file`, which also gives it its name (required)")
	flags.StringVar(&o.binaries, "binaries", "", "a `folder` with a release's archives, for other systems (default: the knolo-mcp beside this program)")
	return cmd
}

func (o *mcpbOptions) run(cmd *cobra.Command, _ []string) error {
	if (o.out == "") == (o.config == "") {
		return cli.Usagef("give either --out or --config")
	}
	if !strings.EqualFold(filepath.Ext(o.file), mcpb.Suffix) {
		return cli.Usagef("give --file a name that ends in %s, by which Claude Desktop knows an extension", mcpb.Suffix)
	}
	if o.out != "" {
		o.config = filepath.Join(o.out, configedit.FileName)
	}
	file, err := configpath.Absolute(o.file)
	if err != nil {
		return err
	}
	servers, err := o.servers()
	if err != nil {
		return err
	}
	summary, err := mcpb.Write(file, o.config, servers, time.Now())
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return cli.PrintJSON(out, summary)
	}
	fmt.Fprintf(out, "Wrote %s\n  mounts    %s\n", cli.EscapeLine(summary.File), strings.Join(summary.Mounts, ", "))
	if len(summary.LeftOut) > 0 {
		fmt.Fprintf(out, "  left out  %s, which the agent %s may not use\n", strings.Join(summary.LeftOut, ", "), summary.Agent)
	}
	fmt.Fprintf(out, "  runs on   %s\n  trail     %s, on each colleague's machine\n", strings.Join(summary.Systems, ", "), summary.AuditDir)
	if o.binaries == "" {
		fmt.Fprintln(out, "For colleagues on other systems, give --binaries a folder with their release archives.")
	}
	fmt.Fprintln(out, "A colleague opens the file with Claude Desktop. Send a new one after each pack.")
	return nil
}

func (o *mcpbOptions) servers() ([]mcpb.Server, error) {
	if o.binaries == "" {
		return mcpb.Beside()
	}
	dir, err := configpath.Absolute(o.binaries)
	if err != nil {
		return nil, err
	}
	return mcpb.In(dir)
}
