package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/pin"
)

// auditor is what the audit commands share.
type auditor struct {
	*app
	dirs      []string // --audit-dir
	imageDirs []string // --images
}

func (a *app) auditCommand() *cobra.Command {
	au := &auditor{app: a}
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List, report on, verify and prove the record of what was served",
		Long: `Every search, read and refusal is an entry in a hash-chained journal under the
config's auditDir. These commands need nothing else from the config, so they work
while a pin is broken, and they can run while servers write.`,
		Example: `  knolo-mcp audit list --agent mcp --since 2026-03-03 --until 2026-03-03
  knolo-mcp audit show 42
  knolo-mcp audit report --out report.html
  knolo-mcp audit verify && knolo-mcp audit replay`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return cli.Usagef("audit needs a command: list, show, report, verify, checkpoint, replay, prune, keygen, sign, export or check")
		},
	}
	cmd.PersistentFlags().StringArrayVar(&au.dirs, "audit-dir", nil, "use `DIR` instead of the config's auditDir; no config is then needed (repeatable for list, report, verify and replay)")
	cmd.AddCommand(au.listCommand(), au.showCommand(), au.reportCommand(), au.verifyCommand(), au.checkpointCommand(), au.replayCommand(), au.pruneCommand(),
		au.keygenCommand(), au.signCommand(), au.exportCommand(), au.checkCommand())
	return cmd
}

// findTrails returns the config, as far as an audit needs it, and the folders
// of the trails, each once. It writes nothing.
func (au *auditor) findTrails(cmd *cobra.Command) (config *pin.Config, dirs []string, err error) {
	var seen []os.FileInfo
	au.dirs = slices.DeleteFunc(au.dirs, func(dir string) bool { return dir == "" })
	if len(au.dirs) > report.MaxTrails {
		return nil, nil, cli.Usagef("--audit-dir is given %d times, over the limit of %d", len(au.dirs), report.MaxTrails)
	}
	for _, dir := range au.dirs {
		info, err := os.Stat(dir)
		if err != nil {
			return nil, nil, fmt.Errorf("--audit-dir: %w", err)
		}
		if !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			seen, dirs = append(seen, info), append(dirs, dir)
		}
	}
	config, err = au.findConfig(cmd)
	if err != nil {
		return nil, nil, err
	}
	if len(dirs) == 0 {
		dirs = []string{config.AuditDir}
	}
	config.AuditDir = dirs[0]
	return config, dirs, nil
}

// findTrail is findTrails for a command that takes one trail: the config's AuditDir.
func (au *auditor) findTrail(cmd *cobra.Command) (*pin.Config, error) {
	config, dirs, err := au.findTrails(cmd)
	if len(dirs) > 1 {
		return nil, cli.Usagef("audit %s takes one trail, and --audit-dir names %d; run it for each", cmd.Name(), len(dirs))
	}
	return config, err
}

func (au *auditor) findConfig(cmd *cobra.Command) (*pin.Config, error) {
	path, err := au.configPath()
	if err != nil && len(au.dirs) > 0 {
		return new(pin.Config), nil
	} else if err != nil {
		return nil, err
	}
	config, err := pin.ReadConfig(path)
	if err == nil {
		return config, nil
	}
	switch dir := configedit.AuditDir(path); {
	case len(au.dirs) > 0 && (dir != "" || au.config == ""):
		cli.Warn(cmd, fmt.Sprintf("the config is not used: %v", err))
		return new(pin.Config), nil
	case dir != "":
		cli.Warn(cmd, fmt.Sprintf("only the config's auditDir is used: %v", err))
		return &pin.Config{AuditDir: dir}, nil
	}
	return nil, err
}

// open is findTrail, and prepares the trail.
func (au *auditor) open(cmd *cobra.Command) (*pin.Config, error) {
	config, err := au.findTrail(cmd)
	if err != nil {
		return nil, err
	}
	return config, prepareToRead(cmd, config.AuditDir)
}

func (au *auditor) addImagesFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&au.imageDirs, "images", nil, "also look for old images and policies under `DIR` (repeatable)")
}

func (au *auditor) openWithImages(cmd *cobra.Command) (auditDir string, shelf *replay.Shelf, err error) {
	config, err := au.open(cmd)
	if err != nil {
		return "", nil, err
	}
	shelf, err = replay.NewShelf(config, au.imageDirs)
	return config.AuditDir, shelf, err
}

// openAll prepares every trail, and names each if there are several.
func (au *auditor) openAll(cmd *cobra.Command, prepare func(*cobra.Command, string) error) ([]report.Trail, *replay.Shelf, error) {
	config, dirs, err := au.findTrails(cmd)
	if err != nil {
		return nil, nil, err
	}
	trails := make([]report.Trail, len(dirs))
	for i, dir := range dirs {
		trails[i].FS = journal.Dir(dir)
		if len(dirs) > 1 {
			trails[i].Name = filepath.Clean(dir)
		}
		if err := prepare(cmd, dir); err != nil {
			return nil, nil, trails[i].Wrap(err)
		}
	}
	shelf, err := replay.NewShelf(config, au.imageDirs)
	return trails, shelf, err
}
